# Any image with Python 3.11 or later and pip.
ARG BASE=python:3.13-slim

FROM ${BASE} AS build
COPY requirements.txt /
RUN python3 -m pip install --no-cache-dir --require-hashes --only-binary=:all: --target /app -r /requirements.txt
COPY exporter /app/exporter
RUN python3 -m compileall -q /app

FROM ${BASE}
# Slim images ship no bytecode. On a read-only file system it would be compiled again at every start.
RUN python3 -m compileall -q -x '/tests?/|lib2to3|site-packages' "$(python3 -c 'import os; print(os.path.dirname(os.__file__))')"
COPY --from=build /app /app
ENV PYTHONPATH=/app PYTHONDONTWRITEBYTECODE=1
USER 65532:65532
EXPOSE 10180
ENTRYPOINT ["python3", "-m", "exporter"]
CMD ["serve", "--web.listen-address=:10180"]

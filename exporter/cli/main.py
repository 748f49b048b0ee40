"""The entry point of `kube-headroom` and `kubectl headroom`: signals, errors and the exit status.

All else is imported late, so that Ctrl-C or a lack of memory during start-up ends as it does afterwards.
"""

import os
import signal
import sys

ERROR_STATUS = 2  # 1 is a report saying no, and Python's own status for an uncaught exception.


def main() -> None:
    signal.signal(signal.SIGINT, lambda *_: os._exit(128 + signal.SIGINT))
    status = ERROR_STATUS
    try:
        status = _run()
    except SystemExit:  # --help and --version
        status = 0
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except BrokenPipeError:
        status = 128 + signal.SIGPIPE
    except BaseException as error:
        os.write(2, f"kube-headroom: {_explain(error)}\n".encode(errors="backslashreplace"))
    finally:
        # An ordinary exit would free every pod one by one, and wait for a name lookup that may never return.
        os._exit(status)


def _run() -> int:
    import importlib

    from exporter.cli.finder import start_finding
    from exporter.cli.options import make_parser
    from exporter.cli.startup import import_aiohttp, occupy_closed_streams, tune_memory
    from exporter.errors import UserError

    occupy_closed_streams()
    tune_memory()
    try:
        options = make_parser().parse_args()
        if options.command == "serve":
            for number in (signal.SIGTERM, signal.SIGINT):
                signal.signal(number, lambda *_: os._exit(0))  # Until the server takes the signal over.
        elif sys.stdout is None:
            raise UserError("standard output is closed")
        if not (options.demo or options.from_file):
            options.target = start_finding(options.kubeconfig, options.context)
            import_aiohttp()
        # Each command imports only what it needs: the HTTP libraries alone take 0.2 s.
        status: int = importlib.import_module(f"exporter.cli.{options.command}").run(options)
        return status
    finally:
        if sys.stdout:
            sys.stdout.flush()


def _explain(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    from exporter.cli.terminal import printable
    from exporter.errors import UserError

    if isinstance(error, UserError | OSError):  # OSError: the output could not be written.
        return printable(str(error))
    return printable(f"internal error: {error!r}")

"""The entry point of `kube-headroom` and `kubectl headroom`."""

import importlib
import os
import signal
import sys
from typing import NoReturn

from exporter.cli.finder import start_finding
from exporter.cli.options import make_parser
from exporter.cli.startup import import_aiohttp, tune_memory
from exporter.cli.terminal import printable
from exporter.errors import UserError

ERROR_STATUS = 2  # 1 is `fit --count` saying no.


def main() -> NoReturn:
    tune_memory()
    try:
        options = make_parser().parse_args()
        if options.command == "serve":
            signal.signal(signal.SIGTERM, lambda *_: os._exit(0))  # Until the server takes the signal over.
        if not (options.demo or options.from_file):
            options.target = start_finding(options.kubeconfig, options.context)
            import_aiohttp()
        # Each command imports only what it needs: the HTTP libraries alone take 0.2 s.
        status = importlib.import_module(f"exporter.cli.{options.command}").run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except BrokenPipeError:
        status = 128 + signal.SIGPIPE
    except (UserError, OSError) as error:  # OSError: the output could not be written.
        print(f"kube-headroom: {printable(str(error))}", file=sys.stderr, flush=True)
        status = ERROR_STATUS
    # An ordinary exit would free every pod one by one, and wait for a name lookup that may never return.
    os._exit(status)

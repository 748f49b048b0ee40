"""The entry point of `kube-headroom` and `kubectl headroom`: signals, errors and the exit status.

All else is imported late, so that Ctrl-C or a lack of memory during start-up ends as it does afterwards.
"""

import gc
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
        # An ordinary exit makes a report on a file or the demo over a tenth slower, by freeing every object.
        # It would also wait for a name lookup that may never return.
        os._exit(status)


def _run() -> int:
    _occupy_closed_streams()
    # Nearly all that is allocated lives long and holds no cycles. So young collections are kept small enough
    # not to stall the loop, and full ones, which visit every footprint, are made rare.
    gc.set_threshold(20_000, 2, 1000)

    from exporter.cli.arguments import parse_command
    from exporter.cli.commands import COMMANDS

    as_plugin = sys.argv[0].rpartition(os.sep)[2].startswith("kubectl-")
    try:
        return parse_command(
            COMMANDS, "kubectl headroom" if as_plugin else "kube-headroom", sys.argv[1:]
        ).run()
    finally:
        if sys.stdout:
            sys.stdout.flush()


def _occupy_closed_streams() -> None:
    """A closed standard stream's number would go to the next socket, and log lines with it."""
    while (number := os.open(os.devnull, os.O_RDONLY)) <= 2:
        pass
    os.close(number)


def _explain(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    from exporter.cli.terminal import printable
    from exporter.errors import UserError

    if isinstance(error, UserError | OSError):  # OSError: the output could not be written.
        return printable(str(error))
    return printable(f"internal error: {error!r}")

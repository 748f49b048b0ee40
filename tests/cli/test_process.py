"""Signals, streams and exit statuses."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from testbed.headroom import COMMAND
from testbed.processes import eventually, free_port, isolated, run
from testbed.web import fetch

FIT = "fit cpu=1 --count 1"


def test_a_full_stderr_pipe_stops_neither_probes_nor_sigterm(tmp_path):
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with suppress(BlockingIOError):
        while True:
            os.write(writer, bytes(4096))
    os.set_blocking(writer, True)
    address = f"127.0.0.1:{free_port()}"
    command = [*COMMAND, "serve", "--demo", f"--web.listen-address={address}"]
    process = subprocess.Popen(command, stderr=writer, env=isolated(tmp_path))
    try:
        assert eventually(lambda: fetch(f"http://{address}/healthz", timeout=5), seconds=20).status == 200
        process.terminate()
        assert process.wait(10) == 0
    finally:
        process.kill()
        process.wait()
        os.close(reader)
        os.close(writer)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{FIT} --from-file=- <&-", "standard input is closed"),
        (f"{FIT} --demo >&-", "standard output is closed"),
        (f"{FIT} --demo >/dev/full", "No space left"),
        (f"{FIT} --demo >/dev/full 2>/dev/full", ""),
        (f"{FIT} --from-file=/no/such 2>&-", ""),
    ],
)
def test_trouble_with_a_stream_is_never_taken_for_no(line, cause):
    done = run("sh", "-c", f'"$@" {line}', "sh", *COMMAND)
    assert (done.returncode, done.stderr.count("\n")) == (2, bool(cause))
    assert cause in done.stderr


def test_a_closed_stderr_changes_nothing():
    assert run("sh", "-c", f'"$@" {FIT} --demo 2>&-', "sh", *COMMAND).returncode == 0


def test_running_out_of_memory_is_never_taken_for_no():
    endless = f"""ulimit -v 400000; (echo '{{"a": ['; yes 1,) 2>&- | "$@" {FIT} --from-file=-"""
    done = run("sh", "-c", endless, "sh", *COMMAND)
    assert (done.returncode, done.stderr) == (2, "kube-headroom: out of memory\n")


@pytest.mark.parametrize("module", ["argparse", "exporter.accounting.nodes", "msgspec"])
def test_ctrl_c_during_start_up_prints_nothing(module):
    launcher = f"""
import os, sys
sys.addaudithook(lambda event, what: event == "import" and what[0] == {module!r} and os.kill(os.getpid(), 2))
import exporter.__main__
"""
    done = run(sys.executable, "-c", launcher, "nodes", "--demo")
    assert (done.returncode, done.stderr) == (128 + signal.SIGINT, "")

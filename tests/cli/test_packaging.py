"""Installed as users install it, and run from outside the checkout."""

import subprocess
import sys

import pytest

from testbed.binaries import binary
from testbed.processes import ROOT, output, run


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_serves_the_demo(tmp_path, serve, monkeypatch, route):
    def call(*command):  # With the user's own environment, which says where packages come from.
        subprocess.run(command, check=True)

    folder = tmp_path / "venv" / "bin"
    call(sys.executable, "-m", "venv", folder.parent)
    source = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        call(sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}")
        (source,) = tmp_path.glob("*.whl")
    call(folder / "pip", "install", "--quiet", "--no-compile", source)
    monkeypatch.chdir(tmp_path)
    assert serve("--demo", command=[folder / "kube-headroom"]).synced().series("headroom_node_info")
    plugin = run(binary("kubectl"), "headroom", "fit", "cpu=1", "--demo", env={"PATH": str(folder)})
    assert "Room for" in plugin.stdout
    assert output(folder / "kubectl-headroom", "--help").startswith("usage: kubectl headroom")

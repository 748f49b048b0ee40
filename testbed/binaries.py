"""Programs from conda-forge, fetched once into a cache."""

import asyncio
import fcntl
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import rattler
from rattler.exceptions import SolverError

NEWEST = "1.34.3"
OLDEST = "1.29.4"
_FROM_PATH = ("promtool", "alertmanager")
_PACKAGES = {
    "etcd": "etcd=3.4.16",
    "prometheus": "prometheus=2.34.0",
    "helm": "kubernetes-helm=3.19.0",
    "kubectl": "kubernetes-client={version}",
    "kube-apiserver": "kubernetes-server={version}",
    "kube-controller-manager": "kubernetes-server={version}",
    "kube-scheduler": "kubernetes-server={version}",
}


class UnavailableError(Exception):
    """This platform has no such program."""


def binary(name: str, version: str = NEWEST) -> str:
    if name in _FROM_PATH:
        if found := shutil.which(name) or shutil.which(f"prometheus-{name}"):  # Debian's name.
            return found
        raise UnavailableError(f"{name} is not on PATH; Debian has it, but conda-forge does not")
    spec = _PACKAGES[name].format(version=version)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kube-headroom"
    prefix = cache / spec.replace("=", "-")
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Tests run in several processes.
        if not (prefix / ".complete").exists():
            with ThreadPoolExecutor(1) as thread:  # The caller may be inside an event loop.
                thread.submit(asyncio.run, _install(spec, prefix)).result()
            (prefix / ".complete").touch()
    return str(prefix / "bin" / name)


async def _install(spec: str, prefix: Path) -> None:
    try:
        records = await rattler.solve(
            ["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect()
        )
    except SolverError as error:
        raise UnavailableError(f"conda-forge has no {spec} for this platform") from error
    await rattler.install(records, target_prefix=prefix, show_progress=False)

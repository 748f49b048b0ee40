import os
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from testbed.binaries import NEWEST, UnavailableError
from testbed.control_plane import ControlPlane
from testbed.headroom import Exporter
from testbed.link import Link

pytest.register_assert_rewrite("tests.objects", "tests.clock", "tests.deploy.installs")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite the files in tests/golden")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """A program that this platform lacks skips the test. In CI nothing may be skipped."""
    report = yield
    if os.environ.get("CI"):
        if report.skipped:
            report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    elif call.excinfo and call.excinfo.errisinstance(UnavailableError):
        report.outcome, report.longrepr = "skipped", (*item.location[:2], str(call.excinfo.value))
    return report


@pytest.fixture
def start():
    """Enters a server or process, and ends it after the test."""
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def serve(start):
    return lambda *arguments, **settings: start(Exporter(*arguments, **settings))


@pytest.fixture(scope="session")
def planes():
    running = {}
    with ExitStack() as stack:

        def plane_of(version):
            if version not in running:
                running[version] = stack.enter_context(ControlPlane(version))
                running[version].start()
            running[version].clear()
            return running[version]

        yield plane_of


@pytest.fixture
def version():
    return NEWEST


@pytest.fixture
def plane(planes, version):
    """An empty cluster on a control plane that tests share."""
    return planes(version)


@pytest.fixture
def own_plane(start, version):
    """A control plane that the test may stop."""
    plane = start(ControlPlane(version))
    plane.start()
    return plane


@pytest.fixture
def severable(start, version):
    """A control plane, and the link over which its API server reaches etcd."""
    plane = start(ControlPlane(version))
    link = start(Link(plane.etcd_port))
    plane.server_flags["etcd-servers"] = f"http://127.0.0.1:{link.port}"
    plane.start()
    return plane, link

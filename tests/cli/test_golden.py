"""The demo's whole output, against files in tests/golden. `make golden` rewrites them."""

from pathlib import Path

import pytest

from tests.objects import headroom

FOLDER = Path(__file__).parent.parent / "golden"
VARYING = ("process_", "# HELP process_", "# TYPE process_", "headroom_build_info", "headroom_placement_")
REPORTS = {
    "nodes": "nodes",
    "describe": "describe ip-10-0-18-71.eu-west-1.compute.internal",
    "fit": "fit cpu=2,memory=4Gi --count=5",
    "can-drain": "can-drain --zone=eu-west-1c",
    "pending": "pending",
    "workloads": "workloads",
    "namespaces": "workloads --by=namespace",
}


@pytest.fixture
def golden(request):
    def content(name, found):
        if request.config.getoption("--update-golden"):
            (FOLDER / name).write_text(found)
        return (FOLDER / name).read_text()

    return content


def test_metrics(serve, golden):
    exporter = serve("--demo", "--shape=large:cpu=2,memory=4Gi", "--node-label=kubernetes.io/arch")
    lines = [
        line
        for line in exporter.until(lambda scrape: "stranded_pods" in scrape.text).text.splitlines(
            keepends=True
        )
        if not line.startswith(VARYING)
    ]
    # Nodes come in no particular order within a family.
    families = "".join(lines).split("# HELP ")[1:]
    found = "".join("".join(sorted(f"# HELP {family}".splitlines(keepends=True))) for family in families)
    assert found == golden("metrics.txt", found)


@pytest.mark.parametrize("name", REPORTS)
def test_reports(golden, name):
    found = headroom(*REPORTS[name].split(), "--demo").stdout
    assert found == golden(f"{name}.txt", found)

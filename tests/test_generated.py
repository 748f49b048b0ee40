import dataclasses
import re

import pytest

from exporter.api.failures import Reason
from exporter.cli.commands import COMMANDS
from testbed.generated import GENERATED, METRIC_TABLES
from testbed.processes import ROOT
from tests.objects import headroom

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


@pytest.mark.parametrize("path", GENERATED)
def test_no_drift(path):
    assert (ROOT / path).read_text() == GENERATED[path](), "run `make generate`"


def test_every_option_and_error_reason_is_documented():
    fields = [field for command in COMMANDS for field in dataclasses.fields(command)]
    options = {flag for field in fields for flag in field.metadata["flags"]}
    page = (ROOT / "docs/options.md").read_text()
    assert {name for name in options if f"`{name}" not in page} == set()
    page = (ROOT / "docs/operations.md").read_text()
    assert [reason for reason in Reason if f"`{reason}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_docs_name_only_real_metrics_and_pages(page):
    text = page.read_text()
    declared = {entry.name for table in METRIC_TABLES for entry in table}
    assert set(re.findall(r"(?<![\w:])headroom_\w+(?![\w*])", text)) <= declared
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([\w-]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", entry.lower().replace(" ", "-")) for entry in headings]


def test_the_readme_shows_real_output():
    shown = re.findall(
        r"^\$ kube-headroom (.*)\n((?:(?!\$|```).*\n)*)", (ROOT / "README.md").read_text(), re.MULTILINE
    )
    assert len(shown) == 3
    for command, text in shown:
        assert headroom(*command.split()).stdout.strip() == text.strip()

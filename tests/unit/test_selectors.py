import pytest

from exporter.accounting.selectors import parse_selector, selects

LABELS = {"a.io/tier": "web", "size": "7", "empty": ""}


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("a.io/tier=web", True),
        ("a.io/tier == web, size", True),
        ("a.io/tier!=web", False),
        ("other!=web", True),
        ("size in (5, 7),a.io/tier notin (db)", True),
        ("other in (a)", False),
        ("!other", True),
        ("!empty", False),
        ("empty=", True),
        ("size>6,size<8", True),
        ("size>7", False),
        ("a.io/tier>1", False),
    ],
)
def test_kubectls_syntax(text, holds):
    assert selects(parse_selector(text), LABELS) == holds


@pytest.mark.parametrize("text", ["", "a,", "a b", "a in (b", "a>b", "=b", "a=b=c", "!a=b"])
def test_what_is_no_selector(text):
    with pytest.raises(ValueError, match="not a label selector"):
        parse_selector(text)

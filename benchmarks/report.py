"""Results as a table and as a chart."""

from collections.abc import Mapping

from benchmarks.contenders import Figures

OURS = "kube-headroom"
_CHARTED = {
    "synced_s": "Start to synced, s",
    "cpu_until_synced_s": "CPU until synced, s",
    "peak_mib": "Peak memory, MiB",
    "scrape_ms": "Scrape, ms",
    "cpu_per_event_us": "CPU per pod event, µs",
}


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def table(results: Mapping[str, Figures]) -> str:
    """Markdown. The last column is the better peer's figure over ours."""
    lines = [f"| | {' | '.join(results)} | ratio |", "|---" * (len(results) + 2) + "|"]
    for row, ours in results[OURS].items():
        cells = [_number(figures[row]) if row in figures else "" for figures in results.values()]
        peers = [figures[row] for name, figures in results.items() if name != OURS and row in figures]
        lines.append(
            f"| {row} | {' | '.join(cells)} | {f'{min(peers) / ours:.1f}' if peers and ours else ''} |"
        )
    return "\n".join(lines)


def chart(results: Mapping[str, Figures], title: str) -> str:
    """SVG, with a group of bars for each measure, each to its own linear scale from zero."""
    parts, y = (
        [f'<text x="16" y="26" font-weight="bold" font-size="15">{title}. Shorter is better.</text>'],
        34,
    )
    for row, heading in _CHARTED.items():
        parts.append(f'<text x="16" y="{(y := y + 24)}" font-weight="bold">{heading}</text>')
        most = max(figures[row] for figures in results.values())
        for name, figures in results.items():
            width, colour = 420 * figures[row] / most, "#1f6feb" if name == OURS else "#a8b0ba"
            parts += [
                f'<text x="150" y="{(y := y + 19)}" text-anchor="end">{name}</text>',
                f'<rect x="158" y="{y - 12}" width="{width:.1f}" height="14" fill="{colour}"/>',
                f'<text x="{164 + width:.1f}" y="{y}">{_number(figures[row])}</text>',
            ]
    size = f'width="650" height="{y + 16}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])

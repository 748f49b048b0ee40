"""Writing to a terminal or a pipe: safe text, colour, tables and progress."""

import io
import json
import os
import shutil
import sys
import textwrap
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

BOLD, DIM, RED, YELLOW, GREEN = "1", "2", "31", "33", "32"
_PROGRESS_AFTER = 0.5
_PROGRESS_EVERY = 0.1


def printable(text: str) -> str:
    """Text from a cluster or a file must not move the cursor or start a line of its own."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


class Cell(NamedTuple):
    text: str
    style: str = ""


Row = Sequence[Cell | str] | Cell  # A lone cell is a line of its own, outside the columns.


class Screen:
    """Standard output. A pipe gets plain ASCII with nothing shortened."""

    def __init__(self) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        terminal = sys.stdout.isatty()
        self.width = shutil.get_terminal_size().columns if terminal else None
        self.colour = terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self.blocks = self.colour and sys.stdout.encoding.lower() == "utf-8"

    def _paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if style and self.colour and text.strip() else text

    def line(self, text: str = "", style: str = "") -> None:
        print(self._paint(printable(text), style))

    def paragraph(self, text: str, style: str = "") -> None:
        print("\n".join(self._wrapped(Cell(printable(text), style))))

    def _wrapped(self, cell: Cell) -> list[str]:
        """Broken between words to fit a terminal, with further lines indented."""
        indent = " " * (len(cell.text) - len(cell.text.lstrip()) + 2)
        lines = (
            textwrap.wrap(cell.text, self.width, subsequent_indent=indent, break_on_hyphens=False)
            if self.width
            else []
        )
        return [self._paint(line, cell.style) for line in lines or [cell.text]]

    def table(self, align: str, rows: Iterable[Row]) -> None:
        """`align` has < or > for each column. The first row is the heading.

        To fit a terminal, gaps narrow, a last column of text drops to its own line, and the first is cut.
        """
        table = [row if isinstance(row, Cell) else [_clean(cell) for cell in row] for row in rows]
        columns = zip(*(row for row in table if not isinstance(row, Cell)), strict=True)
        widths = [max(len(cell.text) for cell in column) for column in columns]
        droppable = align[-1] == "<"
        roomy = not self.width or sum(widths) + 2 * (len(widths) - 1) <= self.width
        gap = "  " if roomy else " "
        if self.width:
            last = len(table[0][-1][0]) if droppable else widths[-1]
            others = sum(widths[1:-1]) + last + len(gap) * (len(widths) - 1)
            widths[0] = min(widths[0], max(self.width - others, 20))
        if droppable:
            widths[-1] = 0
        start = sum(widths[:-1]) + len(gap) * (len(widths) - 1)
        lines = []
        for number, row in enumerate(table):
            if isinstance(row, Cell):
                lines += self._wrapped(_clean(row))
                continue
            texts = [_shorten(row[0].text, widths[0]), *(cell.text for cell in row[1:])]
            cells = [
                self._paint(f"{text:{side}{width or ''}}", cell.style if number else DIM)
                for text, cell, side, width in zip(texts, row, align, widths, strict=True)
            ]
            if droppable and number and self.width and start + len(texts[-1]) > self.width and texts[-1]:
                lines += [
                    gap.join(cells[:-1]).rstrip(),
                    *self._wrapped(Cell(f"    {texts[-1]}", row[-1].style)),
                ]
            else:
                lines.append(gap.join(cells).rstrip())
        print("\n".join(lines))


def _clean(cell: Cell | str) -> Cell:
    return Cell(printable(cell)) if isinstance(cell, str) else Cell(printable(cell.text), cell.style)


def _shorten(text: str, width: int) -> str:
    """Cut the middle out: generated names differ at their ends."""
    if len(text) <= width:
        return text
    tail = (width - 2) // 2
    return f"{text[: width - 2 - tail]}..{text[-tail:]}"


def warn(text: str) -> None:
    if sys.stderr:
        print(f"kube-headroom: {printable(text)}", file=sys.stderr, flush=True)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))


class ProgressLine:
    """A count on standard error, shown only on a terminal and only once reading has been slow."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _PROGRESS_AFTER if os.isatty(2) else float("inf")
        self._shown = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown:
            print(f"\r{' ' * self._shown}\r", end="", file=sys.stderr, flush=True)

    def show(self, counts: Mapping[str, int]) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _PROGRESS_EVERY
            text = "Reading: " + ", ".join(f"{count:,} {what}" for what, count in counts.items())
            self._shown = max(self._shown, len(text))
            print(f"\r{text}", end="", file=sys.stderr, flush=True)

"""Commands as dataclasses whose fields are their options, and the types that those share."""

import argparse
import dataclasses
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar, NoReturn

from exporter import __version__
from exporter.errors import UserError

NAME = r"[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?"
_PATH = re.compile(r"/|\.(json|ya?ml|gz|txt)$", re.IGNORECASE)


def option(*flags: str, **settings: Any) -> Any:
    """A field with the arguments of argparse's `add_argument`. With no flags it is positional.

    A `type` may raise ValueError with the cause. `repeatable` makes it a list, which is empty by default.
    """
    return dataclasses.field(metadata={"flags": flags, "settings": settings})


@dataclasses.dataclass(frozen=True)
class Command:
    name: ClassVar[str]
    summary: ClassVar[str]

    def run(self) -> int:
        """Returns the exit status."""
        raise NotImplementedError


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message} (see {self.prog} --help)")


def _explained(convert: Callable[[str], object]) -> Callable[[str], object]:
    """argparse would replace the text of a ValueError with the name of the function."""

    def wrapper(text: str) -> object:
        try:
            return convert(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return wrapper


def _declare(parser: argparse.ArgumentParser, command: type[Command]) -> None:
    sections: dict[str, Any] = {"": parser}
    rivals: dict[str, Any] = {}
    for field in dataclasses.fields(command):
        flags, settings = field.metadata["flags"], dict(field.metadata["settings"])
        title, one_of = settings.pop("section", ""), settings.pop("one_of", "")
        if title not in sections:
            sections[title] = parser.add_argument_group(title)
        if one_of and one_of not in rivals:
            rivals[one_of] = sections[title].add_mutually_exclusive_group()
        if settings.pop("repeatable", False):
            settings |= {"action": "extend" if "nargs" in settings else "append", "default": []}
        if "type" in settings:
            settings["type"] = _explained(settings["type"])
        if flags:
            settings["dest"] = field.name
        (rivals[one_of] if one_of else sections[title]).add_argument(*flags or [field.name], **settings)


def _paths_apart(arguments: Sequence[str]) -> list[str]:
    """In `--from-file a.json b.json NODE` the paths end at the first word that is not plainly one."""
    words: list[str] = []
    for word in arguments:
        follows_path = bool(words) and words[-1].startswith("--from-file=")
        if words[-1:] == ["--from-file"] and (word == "-" or not word.startswith("-")):
            words[-1] += f"={word}"
        elif follows_path and _PATH.search(word) and Path(word).exists():
            words.append(f"--from-file={word}")
        else:
            words.append(word)
    return words


def parse_command(commands: Sequence[type[Command]], program: str, arguments: Sequence[str]) -> Command:
    parser = _Parser(
        prog=program, description="What each Kubernetes node has, what is booked, and what still fits."
    )
    parser.add_argument("--version", action="version", version=f"kube-headroom {__version__}")
    choices = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in commands:
        chosen = choices.add_parser(command.name, help=command.summary, description=command.summary)
        chosen.set_defaults(command=command)
        _declare(chosen, command)
        has_operands = any(not field.metadata["flags"] for field in dataclasses.fields(command))
        if has_operands and command.name in arguments[:1]:
            arguments = _paths_apart(arguments)
    values = vars(parser.parse_args(arguments))
    made: Command = values.pop("command")(**values)
    return made


def whole_number(least: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", text) or int(text) < least:
            raise ValueError(f"{text!r} is not a whole number of at least {least}")
        return int(text)

    return convert


def label_key(text: str) -> str:
    if not re.fullmatch(rf"({NAME}/)?{NAME}", text, re.ASCII):
        raise ValueError(f"{text!r} is not a label key such as example.com/team")
    return text

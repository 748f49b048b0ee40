"""The command line."""

import argparse
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from exporter import __version__, logs
from exporter.accounting.nodes import POOL_LABELS, Labelling
from exporter.accounting.quantity import PODS
from exporter.accounting.shapes import check_container_resource, parse_shape
from exporter.errors import UserError

T = TypeVar("T")

_NAME = r"[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message} (see {self.prog} --help)")


def _explained(convert: Callable[[str], T]) -> Callable[[str], T]:
    """argparse would replace the text of a ValueError with the name of the function."""

    def wrapper(text: str) -> T:
        try:
            return convert(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return wrapper


def _whole(least: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", text) or int(text) < least:
            raise ValueError(f"{text!r} is not a whole number of at least {least}")
        return int(text)

    return _explained(convert)


@_explained
def _label_key(text: str) -> str:
    if not re.fullmatch(rf"({_NAME}/)?{_NAME}", text, re.ASCII):
        raise ValueError(f"{text!r} is not a label key such as example.com/team")
    return text


@_explained
def _named_shape(text: str) -> tuple[str, dict[str, int]]:
    name, _, shape = text.partition(":")
    if not shape or not re.fullmatch(_NAME, name, re.ASCII):
        raise ValueError(f"{text!r} is not NAME:SHAPE, as in large:cpu=2,memory=4Gi")
    return name, parse_shape(shape)


@_explained
def _resource(text: str) -> str:
    if text != PODS:
        check_container_resource(text)
    return text


@_explained
def _address(text: str) -> tuple[str, int]:
    match = re.fullmatch(r"(?:\[([^\]]+)\]|([^:\[\]]*)):([0-9]{1,5})", text)
    if match is None or int(match[3]) > 65535:
        raise ValueError(f"{text!r} is not HOST:PORT, [IPV6]:PORT or :PORT")
    return match[1] or match[2], int(match[3])


def _add_source(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the cluster")
    one = group.add_mutually_exclusive_group()
    one.add_argument("--kubeconfig", metavar="PATH", help="default: as kubectl, then in-cluster")
    group.add_argument("--context", metavar="NAME", help="default: the current context")
    one.add_argument(
        "--from-file",
        action="append",
        metavar="PATH",
        help="a saved cluster, as JSON or YAML; repeatable; - is standard input",
    )
    one.add_argument("--demo", action="store_true", help="the packaged sample cluster")
    group.add_argument(
        "--pool-label",
        action="append",
        type=_label_key,
        metavar="KEY",
        help="the label that names a pool; the first of several that is present (default: well-known ones)",
    )


def _add_serve(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--node-label",
        action="append",
        default=[],
        type=_label_key,
        metavar="KEY",
        help="add this node label to headroom_node_info; repeatable",
    )
    add(
        "--shape",
        action="append",
        default=[],
        type=_named_shape,
        metavar="NAME:cpu=2,memory=4Gi",
        help="a pod size for headroom_pool_fits; repeatable",
    )
    add(
        "--watch-timeout",
        type=_whole(1),
        default=60,
        metavar="SECONDS",
        help="while up, no figure is older than 1.5 times this (default: %(default)s)",
    )
    add(
        "--max-staleness",
        type=_whole(0),
        default=300,
        metavar="SECONDS",
        help="out of contact for longer, cluster series are withheld (default: %(default)s)",
    )
    add(
        "--web.listen-address",
        dest="address",
        type=_address,
        default="127.0.0.1:10180",
        metavar="HOST:PORT",
        help=":PORT listens on every address, IPv6 too (default: %(default)s)",
    )
    add("--web.config.file", dest="web_config", type=Path, metavar="PATH", help="TLS and authentication")
    add("--log.level", dest="log_level", choices=logs.LEVELS, default="info", help="default: %(default)s")
    add(
        "--log.format", dest="log_format", choices=logs.FORMATS, default="logfmt", help="default: %(default)s"
    )


def make_parser() -> argparse.ArgumentParser:
    as_plugin = Path(sys.argv[0]).name.startswith("kubectl-")
    parser = _Parser(
        prog="kubectl headroom" if as_plugin else "kube-headroom",
        description="What each Kubernetes node has, what is booked, and what still fits.",
    )
    parser.add_argument("--version", action="version", version=f"kube-headroom {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=summary, description=summary)
        _add_source(own)
        return own

    _add_serve(command("serve", "serve /metrics for Prometheus"))
    nodes = command("nodes", "list nodes by pool: requests, limits, swap and pressure")
    nodes.add_argument(
        "--resource",
        action="append",
        type=_resource,
        metavar="NAME",
        help="show this resource, and only nodes that have it; repeatable (default: cpu and memory)",
    )
    nodes.add_argument(
        "--sort",
        type=lambda text: text if text == "name" else _resource(text),
        default="name",
        metavar="name|RESOURCE",
        help="order pools and nodes by name, or fullest first (default: %(default)s)",
    )
    describe = command("describe", "show a node's pods, and which containers leave it unbounded")
    describe.add_argument("node", metavar="NODE")
    fit = command("fit", "count how many more pods of a size fit in each pool")
    fit.add_argument("shape", type=_explained(parse_shape), metavar="cpu=2,memory=4Gi")
    fit.add_argument("--count", type=_whole(1), metavar="N", help="exit with status 1 unless N fit")
    for report in (nodes, fit):
        report.add_argument("--pool", action="append", metavar="NAME", help="only this pool; repeatable")
    for report in (nodes, describe, fit):
        report.add_argument(
            "-o", "--output", choices=("table", "json"), default="table", help="default: table"
        )
    return parser


def labelling(options: argparse.Namespace) -> Labelling:
    kept = tuple(dict.fromkeys(getattr(options, "node_label", ())))
    return Labelling(tuple(options.pool_label or POOL_LABELS), kept)

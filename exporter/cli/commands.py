"""Every command, in the order of `--help`."""

from exporter.cli.arguments import Command
from exporter.cli.can_drain import CanDrain
from exporter.cli.describe import Describe
from exporter.cli.fit import Fit
from exporter.cli.nodes import Nodes
from exporter.cli.pending import Pending
from exporter.cli.serve import Serve
from exporter.cli.workloads import Workloads

COMMANDS: list[type[Command]] = [Serve, Nodes, Describe, Fit, CanDrain, Pending, Workloads]

"""`kube-headroom fit`, for a pod size or for manifests."""

from dataclasses import dataclass

from exporter.accounting.quantity import Amounts, is_device
from exporter.accounting.shapes import parse_shape
from exporter.api.kinds import ADMISSION_KINDS, CLAIM_TEMPLATES, DEVICE_KINDS, NODES, PODS
from exporter.cli.arguments import option, whole_number
from exporter.cli.fit_shape import report_shape
from exporter.cli.placing import PLACING, notes_on
from exporter.cli.reports import PoolReport
from exporter.errors import UserError


@dataclass(frozen=True)
class Fit(PoolReport):
    name = "fit"
    summary = "count how many more pods of a size fit, or tell whether some manifests do"

    shape: Amounts | None = option(nargs="?", type=parse_shape, metavar="cpu=2,memory=4Gi")
    manifests: list[str] = option(
        "-f",
        "--filename",
        repeatable=True,
        metavar="FILE",
        help="manifests, in place of a size; repeatable; - is standard input",
    )
    namespace: str | None = option(
        "-n", "--namespace", metavar="NAME", help="for manifests that name none (default: the context's)"
    )
    count: int | None = option(
        "--count",
        type=whole_number(1),
        metavar="N",
        help="exit with status 1 unless N pods, or N replicas of each workload, fit",
    )

    def run(self) -> int:
        if (self.shape is None) == (not self.manifests):
            raise UserError("give either a size, such as cpu=2,memory=4Gi, or -f FILE")
        if self.shape is None:
            return self._fit_manifests()
        if self.namespace:
            raise UserError("--namespace goes with -f")
        statement = self.statement([NODES, PODS, *(DEVICE_KINDS if any(map(is_device, self.shape)) else [])])
        pools, as_json = self.chosen_pools(statement), self.output == "json"
        return report_shape(
            pools, self.shape, self.count, named=bool(self.pools), partial=statement.partial, as_json=as_json
        )

    def _fit_manifests(self) -> int:
        if "-" in self.manifests and "-" in self.files:
            raise UserError("-f and --from-file cannot both be standard input")
        namespace = self.namespace or (self.is_live and self.target.namespace) or "default"
        # Late, because the `kubernetes` package's models take 0.3 s to import.
        from exporter.api.manifests import MOST_REPLICAS
        from exporter.cli.fit_manifests import report_manifests
        from exporter.saved.manifests import Manifests

        if self.count and self.count > MOST_REPLICAS:
            raise UserError(f"with -f, --count can be at most {MOST_REPLICAS}")
        files = Manifests(self.manifests, namespace)
        kinds = [*PLACING, CLAIM_TEMPLATES, *ADMISSION_KINDS]
        statement = self.statement(kinds)
        usable = [account.node.name for account in self.chosen_accounts(statement)]
        notes = notes_on(statement, kinds, saved=bool(self.files))
        return report_manifests(
            files, statement, usable, self.count, notes=notes, as_json=self.output == "json"
        )

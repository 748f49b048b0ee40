"""A Prometheus server."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from testbed.binaries import binary
from testbed.processes import NotYetError, Process, free_port
from testbed.web import Answer, fetch


def job(addresses: Sequence[str], name: str = "kube-headroom", **labels: str) -> dict[str, Any]:
    return {
        "job_name": name,
        "honor_labels": True,
        "static_configs": [{"targets": addresses, "labels": labels}],
    }


class Prometheus(Process):
    def __init__(
        self,
        jobs: Sequence[Mapping[str, Any]],
        *,
        rules: Sequence[Path] = (),
        interval: int = 1,
        alertmanager: str = "",
    ) -> None:
        self._files = tempfile.TemporaryDirectory(prefix="headroom-")
        folder, address = Path(self._files.name), f"127.0.0.1:{free_port()}"
        self._url = f"http://{address}/api/v1"
        every = dict.fromkeys(("scrape_interval", "scrape_timeout", "evaluation_interval"), f"{interval}s")
        config: dict[str, Any] = {
            "global": every,
            "scrape_configs": jobs,
            "rule_files": list(map(str, rules)),
        }
        if alertmanager:
            config["alerting"] = {"alertmanagers": [{"static_configs": [{"targets": [alertmanager]}]}]}
        (folder / "config.yml").write_text(json.dumps(config))
        super().__init__(
            [
                binary("prometheus"),
                f"--config.file={folder / 'config.yml'}",
                f"--storage.tsdb.path={folder / 'data'}",
                f"--web.listen-address={address}",
            ]
        )

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        self._files.cleanup()

    def fetch(self, path: str, **parameters: object) -> Answer:
        answer = fetch(f"{self._url}/{path}?{urlencode(parameters)}")
        if answer.status == 503:
            raise NotYetError("Prometheus is starting")
        assert answer.status == 200, answer.body
        return answer

    def api(self, path: str, **parameters: object) -> Any:
        return self.fetch(path, **parameters).json()["data"]

    def query(self, expression: str, **parameters: object) -> list[tuple[dict[str, str], float]]:
        found = self.api("query", query=expression, **parameters)["result"]
        return [(series["metric"], float(series["value"][1])) for series in found]

    def values(self, expression: str) -> list[float]:
        return [value for _, value in self.query(expression)]

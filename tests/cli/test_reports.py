import fcntl
import json
import os
import pty
import re
import socket
import struct
import subprocess
import termios
from contextlib import suppress

import pytest

from testbed.control_plane import write_kubeconfig
from testbed.headroom import COMMAND
from testbed.processes import free_port, isolated
from tests.objects import GI, as_list, container, headroom, node, pod, refusal, taint

DEMO_NODE = "ip-10-0-18-71.eu-west-1.compute.internal"
CLUSTER = as_list(
    node("a", pool="web", info={"swap": {"capacity": 4 * GI}}),
    node("b", pool="web", PIDPressure="True"),
    node("g", "16", pool="gpu", has={"a.io/gpu": "2"}, taints=[taint("a.io/gpu")]),
    pod("big", "b", "6", memory="1Gi", limits={"cpu": "7", "memory": "2Gi"}),
    pod("mixed", "a", containers=[container("app", {"cpu": "1"}), container("proxy", None, {"cpu": "250m"})]),
)


def report(*arguments, cluster=CLUSTER):
    return headroom(*arguments, "--from-file=-", stdin=json.dumps(cluster).encode())


def as_json(*arguments):
    return json.loads(report(*arguments, "-o", "json").stdout)


def rows(text):
    return {line.split()[0]: line.split()[1:] for line in text.splitlines() if line}


@pytest.fixture
def terminal(tmp_path):
    def shown(*arguments, stdin=b"", **env):
        near, far = pty.openpty()
        fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("4H", 40, 100, 0, 0))
        env = isolated(tmp_path, {"TERM": "xterm", "PYTHONUTF8": "1", **env})
        with subprocess.Popen([*COMMAND, *arguments], stdin=subprocess.PIPE, stdout=far, env=env) as process:
            os.close(far)
            process.stdin.write(stdin)
            process.stdin.close()
            data = b""
            with suppress(OSError):
                while chunk := os.read(near, 2**16):
                    data += chunk
        os.close(near)
        assert process.returncode == 0
        return data.decode()

    return shown


def test_nodes_table():
    table = rows(report("nodes").stdout)
    assert " ".join(table["a"]) == "1.25/8 #.... 16% 0.25+ 0/32Gi ..... 0% 0+ 4Gi ok"
    assert " ".join(table["b"]) == "6/8 ####. 75% 7 1/32Gi ..... 3% 2Gi - PIDPressure"
    assert " ".join(table["web"]) == "7.25/16 ##... 45% 7.25+ 1/64Gi ..... 2% 2Gi+ 4Gi 1/2 open"
    assert table["TOTAL"][0] == "7.25/32"


def test_nodes_sorts_and_filters():
    def names(*arguments):
        return [listed["name"] for pool in as_json("nodes", *arguments)["pools"] for listed in pool["nodes"]]

    assert names() == ["g", "a", "b"]
    assert names("--sort=cpu") == ["b", "a", "g"]
    assert names("--pool=web") == ["a", "b"]
    assert names("--resource=a.io/gpu") == ["g"]
    assert "did you mean general?" in refusal("nodes", "--demo", "--pool=genral")
    assert "did you mean nvidia.com/gpu?" in refusal("nodes", "--demo", "--resource=nvidia.com/gpus")


def test_nodes_json():
    (pool,) = as_json("nodes", "--pool=web", "--resource=cpu")["pools"]
    assert pool["resources"]["cpu"] == {
        "allocatable": 16,
        "requests": 7.25,
        "limits": 7.25,
        "unboundedPods": 1,
        "daemonUnboundedPods": 0,
        "free": 6.75,
        "largestFree": 6.75,
        "freeAfterLoss": {"node": -1.25},
    }
    assert pool["nodes"][1] == {
        "name": "b",
        "pool": "web",
        "zone": "",
        "instanceType": "",
        "kubeletVersion": "v1.34.3",
        "schedulable": False,
        "open": False,
        "stranded": {"room": 0, "rules": 0, "uncertain": 0},
        "reasons": ["PIDPressure"],
        "pressure": {"MemoryPressure": "false", "DiskPressure": "false", "PIDPressure": "true"},
        "pressureSince": {"PIDPressure": None},
        "use": None,
        "swapBytes": 0,
        "resources": {
            "cpu": {
                "allocatable": 8,
                "requests": 6,
                "limits": 7,
                "unboundedPods": 0,
                "daemonUnboundedPods": 0,
            }
        },
    }


def test_describe_names_the_containers_that_leave_a_pod_unbounded():
    line = " ".join(rows(report("describe", "a").stdout)["default/mixed"])
    assert line == "1250m unbounded 0 unbounded app (cpu, memory), proxy (memory)"
    assert as_json("describe", "node/a")["pods"] == [
        {
            "namespace": "default",
            "name": "mixed",
            "workload": {"kind": "Pod", "namespace": "default", "name": "mixed"},
            "daemon": False,
            "qos": "Burstable",
            "priority": 0,
            "critical": False,
            "swapAllowanceBytes": None,
            "use": None,
            "requests": {"cpu": 1.25},
            "limits": {"cpu": None, "memory": None, "ephemeral-storage": None},
            "unbounded": {"cpu": ["app"], "memory": ["app", "proxy"], "ephemeral-storage": ["app", "proxy"]},
        }
    ]


@pytest.mark.parametrize("typed", ["ip-10-0-18-71", DEMO_NODE.replace("71", "17")])
def test_describe_suggests_close_names(typed):
    assert DEMO_NODE in refusal("describe", typed, "--demo").partition("did you mean")[2]


@pytest.mark.parametrize(
    ("arguments", "fits"),
    [("cpu=2", 3), ("cpu=2 --pool=gpu", 8), ("cpu=2,a.io/gpu=1", 2), ("memory=33Gi", 0)],
)
def test_fit_counts_a_dedicated_pool_only_for_pods_meant_for_it(arguments, fits):
    assert as_json("fit", *arguments.split())["fits"] == fits
    assert report("fit", *arguments.split(), f"--count={fits + 1}").returncode == 1
    assert report("fit", *arguments.split(), *[f"--count={fits}"] * bool(fits)).returncode == 0


def test_fit_leaves_windows_out_unless_it_is_named():
    cluster = as_list(node("linux", "1"), node("win", labels={"kubernetes.io/os": "windows"}))
    shown = report("fit", "cpu=2", cluster=cluster).stdout
    assert rows(shown)["windows"][1] == "(4)"
    assert "Not counted: windows, runs windows" in shown
    assert "Room for 0 more" in shown
    assert "Room for 4 more" in report("fit", "cpu=2", "--pool=windows", cluster=cluster).stdout


def test_a_virtual_node_stays_out_of_the_total():
    virtual = node("v", "10k", taints=[taint("virtual-kubelet.io/provider")])
    table = rows(report("nodes", cluster=as_list(node("a", "1900m"), virtual, pod("p", "a", "1500m"))).stdout)
    assert (table["TOTAL"][0], table["TOTAL"][-2], table["v"][-1]) == ("1.5/1.9", "1/1", "virtual")


def test_withdrawn_devices_are_named():
    sick = node("g", has={"a.io/gpu": "8"})
    sick["status"]["allocatable"] = sick["status"]["capacity"] | {"a.io/gpu": "5"}
    for command in (["nodes", "--resource=a.io/gpu"], ["describe", "g"]):
        assert "3 of 8 a.io/gpu withdrawn" in report(*command, cluster=sick).stdout
    described = json.loads(report("describe", "g", "-ojson", cluster=sick).stdout)
    assert described["resources"]["a.io/gpu"]["withdrawn"] == 3


def test_fit_says_what_runs_out():
    assert rows(report("fit", "cpu=1,memory=8Gi").stdout)["web"] == ["1/2", "4", "memory"]


@pytest.mark.parametrize(
    "arguments", [["nodes"], ["describe", DEMO_NODE], ["fit", "cpu=1"], ["pending"], ["workloads"]]
)
def test_colour_only_on_a_terminal_that_wants_it(terminal, arguments):
    assert "\x1b[" in terminal(*arguments, "--demo")
    for plain in (terminal(*arguments, "--demo", NO_COLOR="1"), headroom(*arguments, "--demo").stdout):
        assert plain.isascii()
        assert "\x1b" not in plain


@pytest.mark.parametrize("command", ["nodes", "describe"])
def test_long_names_fit_100_columns_and_stay_distinct(terminal, command):
    names = [f"gke-production-europe-west4-general-purpose-pool-3f9a1c2b-{end}" for end in ("x7k2", "m4q9")]
    cluster = as_list(
        *(node(name, "96", "1400Gi", MemoryPressure="True", PIDPressure="True") for name in names),
        *(pod(f"{'long-' * 15}{end}", names[0], "11111m", memory="333Gi") for end in ("x7k2", "m4q9")),
    )
    arguments = [command, *names[: command == "describe"], "--from-file=-"]
    text = re.sub(r"\x1b\[\d+m", "", terminal(*arguments, stdin=json.dumps(cluster).encode()))
    assert max(map(len, text.splitlines())) <= 100
    assert all(part in text for part in ("x7k2", "m4q9", "MemoryPressure, PIDPressure"))


@pytest.mark.parametrize(
    "arguments",
    [
        ["nodes"],
        ["describe", "n"],
        ["fit", "cpu=1"],
        ["describe", "m"],
        ["can-drain", "n"],
        ["pending"],
        ["workloads"],
    ],
)
def test_text_from_the_cluster_cannot_drive_the_terminal(arguments):
    evil = "x\x1b[2J\x9b\n\u202e"
    cluster = as_list(
        node("n", pool=evil, taints=[taint(evil)], info={"kubeletVersion": evil}),
        node(f"m{evil}"),
        pod(evil, "n", containers=[container(evil)]),
        pod(f"{evil}2", None, "99"),
    )
    done = report(*arguments, cluster=cluster)
    shown = done.stdout + done.stderr
    assert r"x\x1b[2J\x9b\n\u202e" in shown
    assert shown.replace("\n", "").isprintable()


def test_an_unreachable_cluster_is_named(tmp_path, start):
    silent = start(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
    for port, cause in ((free_port(), "cannot reach"), (silent, "no answer from")):
        server = f"https://127.0.0.1:{port}"
        path = write_kubeconfig(tmp_path / "config", {"server": server}, {})
        assert f"{cause} {server}" in refusal("nodes", "--kubeconfig", path)

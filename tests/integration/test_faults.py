"""The checks against an API server that misbehaves. The cluster has one fault, so losing it would be a false green."""

import collections
import json
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from plugins.module_utils._evidence import pod_logs
from plugins.module_utils._run.cluster import check_cluster
from plugins.module_utils._sources.live import client, source
from plugins.module_utils._sources.live.kubeconfig import find_login, with_environment
from tests.lab.fault_proxy import FAULTS, FaultProxy
from tests.unit.harness import codes

BROKEN = [("on_delete", "fail")]
FEW = ["daemonset_images", "node_health"]
QUICK = {"request_timeout": 1, "retry_timeout": 0.1}


def daemon_set(name, strategy, image):
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "main", "image": image}]}}
    spec = {"selector": {"matchLabels": {"app": name}}, "template": template, "updateStrategy": {"type": strategy}}
    return {
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {"name": name, "namespace": "default"},
        "spec": spec,
    }


@pytest.fixture(scope="module")
def proxy(control_plane, kubelet):
    for name in ("node-1", "node-2", "node-3"):
        kubelet.add_node(name)
    kubelet.roll_out(control_plane.apply(daemon_set("broker", "OnDelete", "broker:v1")))
    control_plane.apply(daemon_set("broker", "OnDelete", "broker:v2"))
    with FaultProxy(control_plane) as started:
        control_plane.wait_for(lambda: codes(run(started, lambda path: None, only=FEW)) == BROKEN)
        yield started


def run(proxy, schedule, **params):
    return check_cluster({**proxy.connection(schedule), **params}, environ={})


def statuses(result):
    return {row["id"]: row["status"] for row in result["checks"]}


def first_time(fault, on=""):
    """The fault hits the first request for each path."""
    seen = set()

    def schedule(path):
        is_new = path not in seen and on in path
        seen.add(path)
        return fault if is_new else None

    return schedule


@pytest.mark.parametrize("fault", [fault for fault in FAULTS if fault not in ("410", "401", "stall")])
def test_a_transient_fault_on_every_path_changes_nothing(proxy, fault):
    clean, faulted = run(proxy, lambda path: None), run(proxy, first_time(fault))
    assert codes(clean) == BROKEN
    assert (faulted["findings"], statuses(faulted)) == (clean["findings"], statuses(clean))


@pytest.mark.parametrize("fault", ["410", "401", "stall", "plain_404"])
def test_a_transient_fault_on_one_list_changes_nothing(proxy, fault):
    assert codes(run(proxy, first_time(fault, on="/daemonsets"), only=FEW, request_timeout=2)) == BROKEN


def test_a_list_that_expires_halfway_is_started_again(proxy, monkeypatch):
    monkeypatch.setattr(source, "PAGE_SIZE", 1)
    continued = []

    def schedule(path):
        continued.extend([path] if "/pods" in path and "continue=" in path else [])
        return "410" if len(continued) == 2 and path == continued[-1] else None

    result = run(proxy, schedule, only=FEW)
    assert len(continued) == 4
    assert result["findings"][0]["message"].startswith("3 of 3 pods")


@pytest.fixture
def pauses(monkeypatch):
    """The client's pauses, which pass on its clock alone."""
    taken = []
    clock = {"monotonic": lambda: time.monotonic() + sum(taken), "sleep": taken.append}
    monkeypatch.setattr(client, "time", type("Time", (), clock))
    return taken


@pytest.mark.parametrize("seconds", [7, 32])
def test_retry_after_is_honoured(proxy, pauses, seconds):
    assert codes(run(proxy, first_time(f"429 after {seconds}", on="/daemonsets"), only=FEW)) == BROKEN
    assert pauses == [seconds]


@pytest.mark.parametrize(("seconds", "most"), [(1, 120), (32, 600), (3600, 0)])
def test_a_pass_ends_although_every_list_is_throttled(proxy, pauses, seconds, most):
    result = run(proxy, lambda path: f"429 after {seconds}" if "limit=" in path else None)
    assert (result["verdict"], statuses(result)["daemonset_images"]) == ("error", "error")
    assert "HTTP 429" in json.dumps(result["findings"])
    assert sum(pauses) <= most


def test_a_pass_ends_although_every_page_comes_in_time(proxy, pauses, monkeypatch):
    monkeypatch.setattr(source, "PAGE_SIZE", 1)
    result = run(proxy, lambda path: pauses.append(400) if "/nodes" in path else None, only=["node_health"])
    assert "took more than 600 seconds in all" in result["findings"][0]["message"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("429", "HTTP 429"),
        ("500", "HTTP 500"),
        ("503", "HTTP 503"),
        ("410", "410 Gone"),
        ("401", "401 Unauthorized"),
        ("reset", "Cannot read from"),
        ("truncated", "cut short"),
        ("half_json", "cut short"),
        ("stall", "did not answer in time"),
        ("html", "HTML page"),
        ("html_200", "HTML page"),
        ("html_404", "HTML page"),
        ("plain_404", "HTTP 404"),
    ],
)
def test_a_lasting_fault_costs_only_the_checks_that_it_touches(proxy, fault, cause):
    result = run(
        proxy, lambda path: fault if "/daemonsets" in path else None, only=FEW, **QUICK | {"request_timeout": 2}
    )
    assert statuses(result) == {"daemonset_images": "error", "node_health": "pass"}
    assert cause in result["findings"][0]["message"]


def test_a_server_that_is_gone_is_not_waited_for_once_per_kind(proxy):
    asked = []
    result = run(proxy, lambda path: asked.append(path) or "503", **QUICK)
    assert set(statuses(result).values()) <= {"error", "skip"}
    assert set(asked) == {"/version", "/api"}


def test_a_server_that_denies_everything_for_a_moment_is_asked_again(proxy):
    denials = iter(["403"] * 7)
    assert codes(run(proxy, lambda path: next(denials, None), only=FEW)) == BROKEN


def test_a_lasting_denial_is_not_taken_for_a_start(proxy):
    result = run(proxy, lambda path: "403" if "/daemonsets" in path or path == "/healthz" else None, only=FEW)
    assert "Reading daemonsets is denied" in result["findings"][0]["message"]


def test_stalled_logs_share_one_deadline(proxy, monkeypatch):
    monkeypatch.setattr(pod_logs, "LOG_SECONDS_IN_ALL", 0.5)
    asked = []
    connection = proxy.connection(lambda path: asked.append(path) or "stall")
    options = with_environment(connection | {"request_timeout": 1}, {})
    logs = pod_logs.PodLogs(source.LiveSource(find_login(options, {}), options, {}))
    names = [("default", f"pod-{number}", "main", False) for number in range(25)]
    logs.prefetch(names[:20])
    assert {logs.tail(name) for name in names} == {""}
    assert 1 < len(asked) <= pod_logs.PARALLEL_LOGS


def test_a_token_that_expires_is_renewed_by_its_plugin(proxy, control_plane, tmp_path):
    plugin = tmp_path / "plugin.py"
    answer = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential"}
    plugin.write_text(
        f"import json, pathlib\nused = pathlib.Path({str(tmp_path / 'used')!r})\n"
        f"token = {control_plane.admin_token!r} if used.exists() else 'expired'\nused.touch()\n"
        f"print(json.dumps({json.dumps(answer)} | {{'status': {{'token': token}}}}))\n"
    )
    user = {"exec": {"apiVersion": answer["apiVersion"], "command": sys.executable, "args": [str(plugin)]}}
    kubeconfig = control_plane.write_kubeconfig("expiring", user)
    assert codes(check_cluster({"kubeconfig": str(kubeconfig), "only": FEW}, environ={})) == BROKEN


def test_no_seeded_schedule_of_faults_lets_a_broken_cluster_pass(proxy):
    def verdict(seed):
        chance = random.Random(seed)
        rate, kinds = chance.choice([0.05, 0.2, 0.5]), chance.sample([*FAULTS, "plain_404"], chance.randint(1, 4))
        lasting_on = chance.choice(["/pods", "/daemonsets", "/apis/", "/version", *["nothing"] * 4])
        asked = collections.Counter()

        def schedule(path):
            # Seeded by the request, so that the order in which threads ask does not matter.
            asked[path] += 1
            draw = random.Random(f"{seed} {path} {asked[path]}")
            return draw.choice(kinds) if lasting_on in path or draw.random() < rate else None

        result = run(proxy, schedule, only=FEW, request_timeout=0.5, retry_timeout=0.1)
        assert "internal_error" not in dict(codes(result)), (seed, result["findings"])
        assert statuses(result)["daemonset_images"] in ("fail", "error"), (seed, result)
        return result["verdict"]

    with ThreadPoolExecutor(12) as pool:
        assert set(pool.map(verdict, range(300))) == {"fail", "error"}


def test_a_wait_outlives_a_restart_of_the_real_server(proxy, control_plane, kubelet, monkeypatch):
    kubelet.roll_out(control_plane.apply(daemon_set("agent", "RollingUpdate", "agent:v1")))
    control_plane.apply(daemon_set("agent", "RollingUpdate", "agent:v2"))
    options = {"daemonset_images": {"namespace": "default", "name": "agent"}}
    # Like kubeadm's admin, this login has its rights from a role, which a starting server has not read yet.
    control_plane.kubectl("create", "clusterrolebinding", "admin", "--clusterrole=cluster-admin", "--user=unprivileged")
    params = {"kubeconfig": str(control_plane.unprivileged_kubeconfig), "only": list(options), "check_options": options}
    control_plane.wait_for(lambda: "in_progress" in dict(codes(check_cluster(params, environ={}))))
    progress = []
    with ThreadPoolExecutor(2) as pool:
        waiting = pool.submit(check_cluster, params | QUICK | {"wait_timeout": 300}, None, {}, progress.append)
        control_plane.wait_for(lambda: progress)
        control_plane.kill_apiserver()
        control_plane.wait_for(lambda: "connection refused" in progress[-1])
        # The moment is short, so this run asks without a pause until it has the answer.
        monkeypatch.setattr(client, "LONGEST_PAUSE", 0.01)
        eager = pool.submit(check_cluster, params | {"retry_timeout": 120}, None, {})
        control_plane.start_apiserver()
        assert "error" not in statuses(eager.result()).values()
        with kubelet:
            assert waiting.result()["verdict"] == "pass"

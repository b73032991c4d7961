"""Both ways between a node and the API server. test_kubelet_access.py has a real API server make the call."""

import shutil
import socket

import pytest

from plugins.module_utils._checks.control_plane.control_plane.check import control_plane
from plugins.module_utils._checks.gates.node_return import node_return
from plugins.module_utils._checks.network.api_access.check import api_access
from plugins.module_utils._checks.network.cluster_dns.check import cluster_dns
from plugins.module_utils._checks.network.kubelet_access import kubelet_access
from plugins.module_utils._checks.nodes.node_health import node_health
from plugins.module_utils._model.errors import Unreadable
from plugins.module_utils._model.plan import Run
from tests.unit.comparing import compared
from tests.unit.harness import MemorySource, ago, codes, links, run_check
from tests.unit.module_utils._checks.gates.builders import after, master
from tests.unit.module_utils._checks.gates.test_node_return import lease
from tests.unit.module_utils._checks.network import test_node_network as dns
from tests.unit.module_utils._checks.nodes.test_host_services import DOWN, UP, running
from tests.unit.module_utils._checks.workload_builders import crashing, node, only, pod, unschedulable
from tests.unit.staged_host import KUBEADM_NODE, SHELLS, StagedHost, only_finding, status

SERVER = "https://198.51.100.7:7443"
ANSWERS = "echo connected 0.000412"
SILENT = "echo 'curl: (28) Connection timed out'; echo connected 0.000000; exit 28"
SLOW = "echo 'curl: (28) Operation timed out'; echo connected 0.003; exit 28"
OUT = "-A OUTPUT -p tcp -m tcp --dport 7443 -j DROP"
IN = '-A INPUT -p tcp -m multiport --dports 22,10250 -m comment --comment "no entry" -j REJECT'
REFUSED = 'Get "https://198.51.100.8:10250/containerLogs/kube-system/p/main": dial tcp: connect: connection refused'
WAS_OPEN = {"before": {"reached": ["w1"]}}


def host(folder, curl, rules=(), server=SERVER, files=None, shell="dash"):
    kubeconfig = {"/etc/kubernetes/kubelet.conf": f"clusters:\n- cluster:\n    server: {server}\n"}
    staged = StagedHost(
        folder, KUBEADM_NODE | {"/var/lib/kubelet/pods": None} | kubeconfig | (files or {}), shell, "w1"
    )
    iptables = "\n".join(f"[ $5 != {rule.split()[1]} ] || echo '{rule}'" for rule in rules)
    return staged.tools(curl=curl, xtables_nft_multi=iptables, sleep=":")


def gather(staged, **params):
    return staged.check("api_access", name="w1", **params)


class Relaying(MemorySource):
    def __init__(self, *failures, heard=5, namespace="kube-system"):
        w1 = node("w1")
        w1["status"] |= {"daemonEndpoints": {"kubeletEndpoint": {"Port": 10250}}}
        w1["status"]["conditions"][0]["lastHeartbeatTime"] = ago(seconds=5)
        super().__init__([w1, lease(heard), pod(namespace=namespace, on="w1")])
        self.failures = list(failures)

    def log_byte(self, namespace, pod, container):
        if self.failures:
            failure = self.failures.pop()
            raise Unreadable(failure, denied="403" in failure)
        return "I"


@pytest.mark.parametrize("curl", [ANSWERS, SLOW])
def test_a_server_that_takes_the_connection_is_reached_whatever_the_rules(tmp_path, curl):
    assert status(gather(host(tmp_path, curl, [OUT, IN]))) == "pass"


@pytest.mark.parametrize("listens", [True, False])
def test_a_real_curl_tells_an_open_port_from_a_closed_one(tmp_path, listens):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listens:
            port.listen()
        curl = f'exec {shutil.which("curl")} "$@" --max-time 1'
        result = gather(host(tmp_path, curl, server=f"https://127.0.0.1:{port.getsockname()[1]}"))
    assert codes(result) == ([] if listens else [("no_connection", "fail")])


@pytest.mark.parametrize("shell", SHELLS)
def test_the_nodes_own_rule_is_named_and_explains_the_node(tmp_path, shell):
    result = gather(host(tmp_path, SILENT, [IN, OUT], shell=shell))
    assert "\niptables -D OUTPUT -p tcp -m tcp --dport 7443 -j DROP\n" in only_finding(result)["remedy"]
    assert links(result, after(node_return, "w1", node("w1"), lease(50))) == {
        "node_return:lease_lapsed": "api_access:firewalled"
    }
    assert links(result, run_check(node_health, [node("w1", ready=False)])) == {
        "node_health:not_ready": "api_access:firewalled"
    }


def test_a_rule_for_another_address_is_not_blamed(tmp_path):
    result = gather(host(tmp_path, SILENT, [OUT.replace("OUTPUT", "OUTPUT -d 198.51.100.70/32")]))
    assert only_finding(result)["code"] == "no_connection"
    assert links(result, run_check(node_health, [node("w1", ready=False)])) == {
        "node_health:not_ready": "api_access:no_connection"
    }


def test_a_kubelet_that_goes_through_a_proxy_is_not_cut_off(tmp_path):
    files = {"/proc/7/comm": "kubelet\n", "/proc/7/environ": "A=1\0HTTPS_PROXY=http://proxy.lab.test\0"}
    assert status(gather(host(tmp_path, SILENT, files=files))) == "pass"


@pytest.mark.parametrize(
    ("source", "intent", "expected"),
    [
        (Relaying(), {}, "pass"),
        (Relaying(REFUSED), {}, "pass"),
        (Relaying(REFUSED, REFUSED), WAS_OPEN, "fail"),
        (Relaying(*["Cannot read from the server: it did not answer in time."] * 2), WAS_OPEN, "fail"),
        (Relaying(REFUSED, REFUSED), {"before_node": {"reached": ["w1"]}}, "fail"),
        (Relaying(REFUSED, REFUSED), {"diagnosing": True}, "fail"),
        (Relaying(REFUSED, REFUSED), {}, "warn"),
        (Relaying(REFUSED, REFUSED), {"before": {"unreachable": [], "reached": ["w2"]}}, "warn"),
        (Relaying(REFUSED, REFUSED), {"phase": "pre"}, "warn"),
        (Relaying(REFUSED, REFUSED), {"before": {"unreachable": ["w1"]}}, "warn"),
        (Relaying(REFUSED, REFUSED, heard=200), {}, "skip"),
        (Relaying(REFUSED, REFUSED, namespace="shop"), {}, "skip"),
        (Relaying("403", "403"), {}, "unknown"),
    ],
)
def test_the_api_server_reaches_a_kubelet_that_is_alive(source, intent, expected):
    assert run_check(kubelet_access, source, **intent).status == expected


def test_a_rule_before_the_kubelet_is_the_cause_only_if_the_call_fails(tmp_path):
    result = gather(
        host(tmp_path, ANSWERS, [IN]), phase="post", recorded={"observations": {"api_access": {"rules": []}}}
    )
    assert compared(api_access, result, Relaying(), Run()).findings == []
    rule = compared(api_access, result, Relaying(REFUSED, REFUSED), Run())
    assert (only(rule).status, "--comment 'no entry' -j REJECT" in only(rule).remedy) == ("fail", True)
    assert links(rule, run_check(kubelet_access, Relaying(REFUSED, REFUSED))) == {
        "kubelet_access:unreachable": "api_access:firewalled"
    }


@pytest.mark.parametrize("observations", [{"api_access": {"rules": [IN]}}, {}])
def test_a_rule_that_is_not_known_to_be_new_stops_no_upgrade(tmp_path, observations):
    recorded = {"observations": observations}
    result = gather(host(tmp_path, ANSWERS, [IN]), phase="post", recorded=recorded)
    assert only(compared(api_access, result, Relaying(REFUSED, REFUSED), Run())).status == "warn"


@pytest.mark.parametrize("cordoned", [True, False])
def test_dns_may_wait_for_the_uncordon_of_the_only_node(tmp_path, cordoned):
    staged = dns.node(tmp_path, silent=[dns.SERVICE]).tools(xtables_nft_multi=None)
    result = staged.check("cluster_dns", name="w1", phase="post", moments=["after_node"])
    waiting = unschedulable(pod(namespace="kube-system", labels={"k8s-app": "kube-dns"}))
    source = MemorySource([node("w1", unschedulable=cordoned), waiting])
    withdrawn = compared(cluster_dns, result, source, Run(node="w1")).withdrawn
    assert withdrawn == ({only_finding(result)["id"]} if cordoned else set())


def test_a_program_that_is_down_is_the_cause_and_not_the_path_to_it(tmp_path):
    dead = running(tmp_path / "dead", kubelet=DOWN, containerd=UP).check("host_services", name="w1")
    assert links(dead, run_check(kubelet_access, Relaying(REFUSED, REFUSED))) == {
        "kubelet_access:unreachable": "host_services:inactive"
    }
    cp1, _etcd, server, *_others = master("cp1")
    assert links(gather(host(tmp_path, SILENT)), run_check(control_plane, [cp1, crashing(server)])) == {
        "api_access:no_connection": "control_plane:crash_loop"
    }


def test_a_slow_lookup_is_no_closed_path(tmp_path):
    result = gather(host(tmp_path, SILENT.replace("Connection", "Resolving"), server="https://api.lab.test:6443"))
    assert (status(result), "did not resolve in time" in str(result["checks"])) == ("pass", True)


@pytest.mark.parametrize(("silent", "expected"), [(SERVER, "pass"), ("https://127.0.0.1:6444", "fail")])
def test_only_the_installers_own_kubeconfig_counts(tmp_path, silent, expected):
    files = {
        "/var/lib/kubelet/pods": None,
        "/etc/kubernetes/kubelet.conf": f"server: {SERVER}\n",
        "/var/lib/rancher/k3s/agent/kubelet.kubeconfig": "server: https://127.0.0.1:6444\n",
        "/etc/systemd/system/multi-user.target.wants/k3s-agent.service": "[Unit]\n",
    }
    curl = f'case "$*" in *{silent[6:]}*) {SILENT};; *) {ANSWERS};; esac'
    assert status(gather(StagedHost(tmp_path, files, "dash", "w1").tools(curl=curl, sleep=":"))) == expected

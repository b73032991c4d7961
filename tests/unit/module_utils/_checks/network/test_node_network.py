"""The host checks, with stand-ins for dig and kube-proxy's rules. test_kubeadm.py runs them on real nodes."""

import subprocess

import pytest

from plugins.module_utils._checks.network.cluster_dns.check import cluster_dns
from plugins.module_utils._checks.network.cluster_dns.queries import IS_CLOUD_SERVICE
from plugins.module_utils._checks.network.service_endpoints.check import service_endpoints
from plugins.module_utils._checks.nodes.node_health import node_health
from plugins.module_utils._checks.workloads.pod_health import pod_health
from plugins.module_utils._model.plan import Run
from tests.unit.comparing import compared
from tests.unit.edited import edited
from tests.unit.harness import MemorySource, ago, codes, links, run_check
from tests.unit.module_utils._checks.network.test_service_endpoints import dns_pod, dns_without_udp
from tests.unit.module_utils._checks.workload_builders import crashing, daemon_pod, unschedulable
from tests.unit.module_utils._checks.workload_builders import node as node_object
from tests.unit.staged_host import SHELLS, StagedHost, only_finding, status

SERVICE, NEAR, FAR = "198.51.100.138", "203.0.113.2", "203.0.113.66"
CONFIG, FORWARD = "/var/lib/kubelet/config.yaml", "/proc/sys/net/ipv4/ip_forward"
NODE = {
    CONFIG: f"kind: KubeletConfiguration\nclusterDNS:\n- {SERVICE}\nclusterDomain: lab.test\n",
    "/var/lib/kubelet/pods": None,
    "/etc/cni/net.d/10-flannel.conflist": '{"plugins": [{"type": "flannel"}, {"type": "portmap"}]}',
    FORWARD: "1\n",
    "/proc/net/route": "Iface\tDestination\neth0\t00000000\n",
}
CALICO = {"/etc/cni/net.d/10-calico.conflist": '{"plugins": [{"type":"calico"}]}'}
IPTABLES = f"""case $7 in
KUBE-SERVICES)
  echo "-A KUBE-SERVICES -d {SERVICE}/32 -p tcp -m tcp --dport 9153 -j KUBE-SVC-METRICS"
  echo "-A KUBE-SERVICES -d {SERVICE}/32 -p udp -m udp --dport 53 -j KUBE-SVC-DNS";;
KUBE-SVC-DNS) echo "-A KUBE-SVC-DNS -j KUBE-SEP-NEAR"; echo "-A KUBE-SVC-DNS -j KUBE-SEP-FAR";;
KUBE-SEP-NEAR) echo "-A KUBE-SEP-NEAR -p udp -m udp -j DNAT --to-destination {NEAR}:53";;
KUBE-SEP-FAR) echo "-A KUBE-SEP-FAR -p udp -m udp -j DNAT --to-destination {FAR}:53";;
esac"""


def node(folder, files=None, silent=(), code="NOERROR", shell="dash"):
    dig = f"""echo "$5 $6" >>{folder}/asked
    case " {" ".join(silent)} " in *" ${{5#@}} "*) echo ";; no servers could be reached"; exit 9;; esac
    echo ";; ->>HEADER<<- opcode: QUERY, status: {code}, id: 1" """
    return StagedHost(folder, NODE | (files or {}), shell).tools(dig=dig, xtables_nft_multi=IPTABLES)


def asked(folder):
    return sorted((folder / "asked").read_text().splitlines())


@pytest.mark.parametrize("shell", SHELLS)
def test_the_service_and_its_pods_are_asked_and_nothing_else(tmp_path, shell):
    assert status(node(tmp_path, shell=shell).check("cluster_dns")) == "pass"
    assert asked(tmp_path) == [f"@{address} kubernetes.default.svc.lab.test." for address in (SERVICE, NEAR, FAR)]


@pytest.mark.parametrize(
    "files",
    [
        {CONFIG: '{"clusterDomain":"lab.test","clusterDNS":["198.51.100.9","198.51.100.8"]}'},
        {CONFIG: "# clusterDNS: [198.51.100.7]\r\nclusterDNS:\r\n  - '198.51.100.9'\r\nclusterDomain: lab.test.\r\n"},
        {"/etc/default/kubelet": 'KUBELET_EXTRA_ARGS="--cluster-dns=198.51.100.9"\n'},
    ],
)
def test_the_address_is_the_one_that_the_kubelet_uses(tmp_path, files):
    result = node(tmp_path, files).check("cluster_dns")
    assert (status(result), asked(tmp_path)) == ("pass", ["@198.51.100.9 kubernetes.default.svc.lab.test."])


def test_pods_are_found_in_ipvs_too(tmp_path):
    table = (
        "Prot LocalAddress:Port Scheduler Flags\n  -> RemoteAddress:Port Forward Weight ActiveConn InActConn\n"
        "TCP  C633648A:0035 rr\n  -> CB007109:0035 Masq 1 0 0\n"
        "UDP  C633648A:0035 rr\n  -> CB007142:0035 Masq 1 0 0\n  -> CB007108:0035 Masq 0 0 0\n"
    )
    node(tmp_path, {"/proc/net/ip_vs": table}).tools(xtables_nft_multi=None).check("cluster_dns")
    assert [line.split()[0] for line in asked(tmp_path)] == [f"@{SERVICE}", f"@{FAR}"]


def test_pods_are_found_in_nftables_too(tmp_path):
    chain = "service-FY5PMXPG-kube-system/kube-dns/udp/dns"
    nft = f"""case $5 in
    service-ips) echo "{SERVICE} . tcp . 53 : goto service-A-a/b/tcp/c,"; echo " {SERVICE} . udp . 53 : goto {chain},";;
    {chain}) echo "numgen random mod 1 vmap {{ 0 : goto endpoint-FYFLZRZV-kube-system/kube-dns/udp/dns__{FAR}/53 }}";;
    esac"""
    node(tmp_path).tools(xtables_nft_multi=None, nft=nft).check("cluster_dns")
    assert [line.split()[0] for line in asked(tmp_path)] == [f"@{SERVICE}", f"@{FAR}"]


def test_a_silent_pod_fails_although_the_service_answers(tmp_path):
    finding = only_finding(node(tmp_path, silent=[FAR]).check("cluster_dns"))
    assert (finding["code"], finding["status"]) == ("pods_silent", "fail")
    assert FAR in finding["message"]
    assert NEAR not in finding["message"]


def test_where_policy_may_forbid_the_path_silence_fails_only_if_it_is_new(tmp_path):
    before = node(tmp_path / "before", CALICO).check("cluster_dns")["observations"]["checks"]
    host = node(tmp_path / "after", CALICO, silent=[SERVICE, NEAR, FAR])
    assert status(host.check("cluster_dns", phase="post")) == "unknown"
    assert status(host.check("cluster_dns", phase="post", recorded={"observations": before})) == "fail"


def test_a_silent_service_with_answering_pods_is_not_policy(tmp_path):
    assert codes(node(tmp_path, CALICO, silent=[SERVICE]).check("cluster_dns")) == [("service_silent", "fail")]


def test_a_port_without_endpoints_is_why_the_service_is_silent(tmp_path):
    silent = node(tmp_path, silent=[SERVICE]).tools(xtables_nft_multi=None).check("cluster_dns")
    found = links(silent, run_check(service_endpoints, dns_without_udp()))
    assert found == {"cluster_dns:service_silent": "service_endpoints:port_unserved"}


def test_a_dead_node_is_why_a_service_without_pods_is_silent(tmp_path):
    not_ready = {"conditions": [{"type": "Ready", "status": "Unknown"}]}
    dead = run_check(node_health, [{"kind": "Node", "metadata": {"name": "cp1"}, "status": not_ready}])
    host = node(tmp_path, silent=[SERVICE])
    assert links(host.check("cluster_dns"), dead) == {}
    without_pods = host.tools(xtables_nft_multi=None).check("cluster_dns")
    assert links(without_pods, dead) == {"cluster_dns:service_silent": "node_health:not_ready"}


def test_a_server_that_does_not_know_the_cluster_fails(tmp_path):
    assert codes(node(tmp_path, code="SERVFAIL").check("cluster_dns")) == [("wrong_answer", "fail")]


def test_without_dig_or_bash_it_is_unknown(tmp_path):
    assert status(node(tmp_path).tools(dig=None).check("cluster_dns")) == "unknown"


@pytest.mark.parametrize(("address", "cloud"), [("169.254.169.254", True), ("169.254.20.10", False), (SERVICE, False)])
def test_a_metadata_service_is_told_from_a_node_local_cache(address, cloud):
    """Only the comparison runs: nothing here can send."""
    assert (subprocess.run(["sh", "-c", f"{IS_CLOUD_SERVICE}\nis_cloud_service {address}"]).returncode == 0) == cloud


@pytest.mark.parametrize("check", ["cluster_dns", "host_forwarding"])
def test_a_host_without_pods_is_skipped(tmp_path, check):
    host = node(tmp_path, {FORWARD: "0\n"}, silent=[SERVICE])
    (host.root / "var/lib/kubelet/pods").rmdir()
    assert status(host.check(check)) == "skip"


@pytest.mark.parametrize("shell", SHELLS)
def test_forwarding_that_is_off_is_why_another_node_gets_no_answer(tmp_path, shell):
    off = node(tmp_path / "off", {FORWARD: "0\n"}, shell=shell).check("host_forwarding", name="w1")
    silent = node(tmp_path / "other", silent=[FAR]).check("cluster_dns", name="w2")
    assert links(off, silent) == {"cluster_dns:pods_silent": "host_forwarding:off"}


@pytest.mark.parametrize("address", [FAR, SERVICE])
@pytest.mark.parametrize(("down", "explained"), [("w1", True), ("w2", False)])
def test_its_own_node_being_down_is_why_a_host_gets_no_answer(tmp_path, address, down, explained):
    silent = node(tmp_path, silent=[address]).check("cluster_dns", name="w1")
    assert bool(links(silent, run_check(node_health, [{"kind": "Node", "metadata": {"name": down}}]))) == explained


def test_the_fix_corrects_the_file_that_turns_it_off(tmp_path):
    hardening = "/etc/sysctl.d/60-hardening.conf"
    host = node(tmp_path, {FORWARD: "0\n", hardening: "net.ipv4.ip_forward = 0\nfs.suid_dumpable = 0\n"})
    text = (host.root / hardening[1:]).read_text()
    assert (
        edited(only_finding(host.check("host_forwarding")), text) == "net.ipv4.ip_forward = 1\nfs.suid_dumpable = 0\n"
    )


@pytest.mark.parametrize(
    "files",
    [
        {},
        {FORWARD: "0\n", "/proc/sys/net/ipv4/conf/ovn-k8s-mp0/forwarding": "1\n"},
        {FORWARD: "0\n", "/proc/sys/net/ipv4/conf/eth0/forwarding": "1\n"},
        {FORWARD: "0\n", CONFIG: "clusterDNS: ['2001:db8::a']\n", "/proc/sys/net/ipv6/conf/all/forwarding": "1\n"},
    ],
    ids=["on", "OVN-Kubernetes", "on for the uplink", "IPv6 only"],
)
def test_a_node_that_forwards_passes(tmp_path, files):
    assert status(node(tmp_path, files).check("host_forwarding")) == "pass"


def test_a_dead_kube_proxy_comes_before_its_nodes_silence(tmp_path):
    silent = node(tmp_path, silent=[SERVICE]).check("cluster_dns", name="w1")
    for on, expected in (("w1", {"cluster_dns:service_silent": "pod_health:crash_loop"}), ("w2", {})):
        proxy = crashing(daemon_pod(of="kube-proxy", namespace="kube-system", on=on))
        assert links(silent, run_check(pod_health, [proxy])) == expected


def dns_at(address, age=9000, ends_in=None):
    item = dns_pod(address)
    item["metadata"]["creationTimestamp"] = ago(seconds=age)
    if ends_in is not None:
        item["metadata"]["deletionTimestamp"] = ago(seconds=-ends_in)
    item["status"]["podIP"] = address
    return item


NEW, EVERY = "203.0.113.70", [SERVICE, NEAR, FAR]


@pytest.mark.parametrize(
    ("silent", "pods", "diagnosing", "withdrawn", "left"),
    [
        ([FAR], [dns_at(NEAR), dns_at(FAR, ends_in=20)], False, True, []),
        ([FAR], [dns_at(NEAR), dns_at(NEW, age=10)], False, True, []),
        # The pod network is broken, whatever else is going on.
        ([FAR], [dns_at(NEAR, ends_in=20), dns_at(FAR), dns_at(NEW, age=10)], True, False, []),
        (EVERY, [dns_at(NEAR, age=10), dns_at(FAR, age=10)], True, False, []),
        # A dead node keeps its pod terminating, and a dead kube-proxy keeps its rules.
        ([FAR], [dns_at(NEAR), dns_at(FAR, ends_in=-600)], True, False, []),
        ([FAR], [dns_at(NEAR), dns_at(NEW)], True, False, []),
        (EVERY, [dns_at(NEW, age=300)], True, False, []),
        (EVERY, [dns_at(FAR, ends_in=20), dns_at(NEW, age=10)], True, True, [("pods_replaced", "warn")]),
        (EVERY, [dns_at(FAR, ends_in=20), dns_at(NEW, age=10)], False, False, []),
        ([FAR], [], True, False, []),
    ],
)
def test_a_dns_pod_that_is_stopping_may_be_silent(tmp_path, silent, pods, diagnosing, withdrawn, left):
    result = node(tmp_path, silent=silent).check("cluster_dns", name="w1")
    outcome = compared(cluster_dns, result, MemorySource(pods), Run("post", diagnosing=diagnosing))
    assert outcome.withdrawn == ({only_finding(result)["id"]} if withdrawn else set())
    assert codes(outcome) == left


@pytest.mark.parametrize("cordoned", [True, False])
def test_dns_pods_may_wait_for_the_only_node_to_be_uncordoned(tmp_path, cordoned):
    result = node(tmp_path, silent=[SERVICE]).tools(xtables_nft_multi=None).check("cluster_dns", name="w1")
    only_node = node_object("w1") | {"spec": {"unschedulable": cordoned}}
    source = MemorySource([only_node, unschedulable(dns_pod())])
    assert bool(compared(cluster_dns, result, source, Run("post", node="w1")).withdrawn) == cordoned

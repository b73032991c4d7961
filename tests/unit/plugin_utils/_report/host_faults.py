"""Faults of host1, and of the checks that the report finishes: each a function from a folder to real findings."""

import subprocess

from plugins.module_utils._checks.declaration import Observed
from plugins.module_utils._checks.registry import BY_ID
from plugins.module_utils._model.findings import Finding
from plugins.module_utils._model.fixes import by_hand
from plugins.module_utils._model.results import finding_record
from plugins.module_utils._run.cluster import check_cluster
from tests.lab import ROOT
from tests.unit.harness import run_check, run_host, write_files
from tests.unit.made_certificates import Made
from tests.unit.module_utils._checks.bootstrap import bundles
from tests.unit.module_utils._checks.control_plane import test_host_static_pods as static_pods
from tests.unit.module_utils._checks.etcd import test_host_etcd as etcd
from tests.unit.module_utils._checks.nodes import test_host_certificates as certificates
from tests.unit.module_utils._checks.nodes import test_host_dns as dns
from tests.unit.module_utils._checks.nodes import test_host_services as services
from tests.unit.module_utils._checks.nodes.test_host_disk import with_df
from tests.unit.module_utils._checks.nodes.test_host_packages import debian
from tests.unit.module_utils._checks.openshift3 import test_node_config as node_config
from tests.unit.plugin_utils._report.cluster_faults import NODE, deployment, node
from tests.unit.staged_host import KUBEADM_NODE

EXPIRED = "F0301 x509: certificate has expired or is not yet valid"


def compared(check, hosts=None, cluster=None, before=None):
    events = BY_ID[check].compare(Observed("post", None, hosts or {}, cluster, before, {}))
    return {"findings": [finding_record(check, event) for event in events if isinstance(event, Finding)]}


def skewed_clock(_folder):
    readings = {NODE: 900, "m1": 0, "m2": 0}
    clock = {"limit": 2, "synchronized": True}
    return compared("host_clock", {name: {"node": name, "low": s, "high": s, **clock} for name, s in readings.items()})


def odd_nameserver(_folder):
    def answers(name, server, found):
        return {"node": name, "nameservers": [server], "answers": {"api.test": found}, "etcd_names": []}

    return compared("host_dns", {NODE: answers(NODE, "10.0.0.9", []), "m1": answers("m1", "10.0.0.2", ["10.0.0.5"])})


def blocked_path(_folder):
    states = {NODE: "unreachable", "m1": "healthy"}
    return compared("host_etcd", {name: {"node": name, "endpoints": {etcd.OTHER: s}} for name, s in states.items()})


def etcd_answers(reply, name=NODE):
    return lambda folder: etcd.asking(folder, etcd.LAYOUTS["kubespray"][0], reply).check("host_etcd", name=name)


def other_member_down(folder):
    staged = etcd.asking(folder, etcd.LAYOUTS["kubespray"][0], "exit 7")
    return staged.tools(ip="echo '2: eth0 inet 198.51.100.11/24 scope global eth0'").check("host_etcd", name="m1")


def certificate(made):
    files = certificates.OPENSHIFT3 | {f"{certificates.MASTER}/master.server.crt": made.pem}
    return lambda folder: certificates.check(folder, files)


def unit_down(**states):
    return lambda folder: services.running(folder, **states).check("host_services")


def static_pod_down(logs=None):
    return lambda folder: static_pods.check(folder, logs or {})


def no_environment_file(folder):
    staged = services.running(folder)
    return services.enable(staged, "kubelet.service", "EnvironmentFile=/etc/kubelet.env").check("host_services")


def openshift3_node(content=None, files=node_config.NODE_310, **params):
    files = node_config.without(files, node_config.FILE) | ({} if content is None else {node_config.FILE: content})
    return lambda folder: run_host(write_files(folder, files), ["node_config"], phase="post", **params)


def against_config_map(settings):
    disk = {"synced": True, "sysconfig": None, "config_name": "a", "settings": {"dnsIP": "1"}, "md5": []}
    disk |= {"path": node_config.FILE, "hostname_override": "", "fix": by_hand("true").record()}
    cluster = {"sync": None, "all_daemon_sets": True, "config_maps": {"a": {"settings": settings}}, "md5": {}}
    return lambda _folder: compared("node_config", {NODE: disk}, cluster)


def master_env(*steps, content=None):
    def check(folder):
        subprocess.run([ROOT / "examples/demo/host", folder, *steps], check=True)
        write_files(folder, {"/etc/origin/master/master.env": content} if content else {})
        return run_host(folder, ["sysconfig_credentials"], phase="post", target_version="3.10")

    return check


def regression(before, now):
    before, now = (run_check(BY_ID["regressions"], [item]).observation for item in (before, now))
    return lambda _folder: compared("regressions", cluster=now, before=before)


def bundle(files):
    return lambda folder: check_cluster({"source": str(write_files(folder, files))})


def stopped_masters(bootkube, **more):
    return bundle(bundles.bundle([*bundles.RENDERED, *bootkube], *(bundles.master(n, **more) for n in range(3))))


HOST_FAULTS = {
    "bootstrap_progress:certificates_not_signed": stopped_masters([*bundles.ETCD_UP, *bundles.API_UP]),
    "bootstrap_progress:etcd_not_formed": bundle(bundles.incident()),
    "bootstrap_progress:no_containers": stopped_masters(bundles.ETCD_DOWN, containers=()),
    "host_certificates:expired": certificate(certificates.EXPIRED),
    "host_certificates:not_yet_valid": certificate(Made("early", certificates.CA, start=5, end=400)),
    "host_clock:skewed": skewed_clock,
    "host_disk:low_inodes": lambda folder: with_df(folder, KUBEADM_NODE, 30, inodes="1000 990 10 99%").check(
        "host_disk"
    ),
    "host_dns:odd_nameserver": odd_nameserver,
    "host_dns:resolver_broken": lambda folder: dns.resolving(folder, zone={}).check("host_dns"),
    "host_dns:srv_missing": lambda folder: dns.resolving(folder, srv=()).check("host_dns"),
    "host_dns:unresolved": lambda folder: dns.resolving(folder, zone=dns.without("api-int")).check("host_dns"),
    "host_etcd:blocked": blocked_path,
    "host_etcd:member_down": etcd_answers("exit 7"),
    "host_etcd:member_down on m1": other_member_down,
    "host_etcd:tls_failed": etcd_answers("exit 60"),
    "host_etcd:unhealthy": etcd_answers("""echo '{"health": "false"}'"""),
    "host_etcd:unreachable": etcd_answers("exit 7"),
    "host_packages:not_upgraded": lambda folder: debian(folder).check(
        "host_packages", phase="post", target_version="1.34"
    ),
    "host_services:inactive": unit_down(kubelet=services.DOWN, containerd=services.UP),
    "host_services:inactive runtime": unit_down(kubelet=services.UP, containerd=services.DOWN),
    "host_services:no_environment_file": no_environment_file,
    "host_services:inactive on a certificate": lambda folder: services.dead_kubelet(
        folder, services.journal([EXPIRED, services.EXITED])
    ),
    "host_services:not_restarted": services.replaced_kubelet,
    "host_static_pods:down": static_pod_down(),
    "host_static_pods:down of etcd": static_pods.dead_etcd,
    "host_static_pods:down on a certificate": static_pod_down(static_pods.log(EXPIRED)),
    "node_config:config_empty": openshift3_node(""),
    "node_config:config_invalid": openshift3_node("kind: Other\n"),
    "node_config:config_missing": openshift3_node(),
    "node_config:differs_from_config_map": against_config_map({"dnsIP": "2"}),
    "node_config:no_sync": against_config_map({"dnsIP": "1"}),
    "node_config:not_upgraded": openshift3_node(node_config.CONFIG, node_config.NODE_39, target_version="3.10"),
    "regressions:node_cordoned": regression(node(), node(unschedulable=True)),
    "regressions:node_not_ready": regression(node(), node(ready=False)),
    "regressions:workload_unhealthy": regression(deployment(), deployment(readyReplicas=0)),
    "sysconfig_credentials:master_env_aborts": master_env("master", "upgrade", content="A=x y\n"),
    "sysconfig_credentials:no_master_env": master_env("master"),
}

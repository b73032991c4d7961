import base64
import hashlib
import subprocess

import pytest

from plugins.module_utils._checks import declaration as engine
from plugins.module_utils._checks.openshift3.node_config.check import node_config as check
from plugins.module_utils._checks.openshift3.node_sync import node_sync
from plugins.module_utils._evidence import cluster as evidence
from plugins.module_utils._evidence.host import Inventory
from plugins.module_utils._evidence.identity import identify
from plugins.module_utils._evidence.script import build_script
from plugins.module_utils._evidence.source import Coverage
from plugins.module_utils._model.editing import BACKUPS
from plugins.module_utils._model.errors import BadInput
from plugins.module_utils._run.runner import evaluate
from plugins.module_utils._run.waiting import time
from tests.unit.harness import MemorySource, codes, links, run_check, run_host, write_files
from tests.unit.module_utils._checks import workload_builders as build

DIR, SYSCONFIG, STRAY = "/etc/origin/node", "/etc/sysconfig/atomic-openshift-node", "/etc/sysconfig/origin-node"
FILE, OVERRIDE = f"{DIR}/node-config.yaml", "/etc/sysconfig/KUBELET_HOSTNAME_OVERRIDE"
CERTIFICATE = f"{DIR}/certificates/kubelet-client-current.pem"
CONFIG = """kind: NodeConfig
apiVersion: v1
dnsRecursiveResolvConf: /etc/origin/node/resolv.conf
masterKubeConfig: node.kubeconfig
kubeletArguments:
  cloud-config: ["/etc/origin/cloudprovider/aws.conf"]
servingInfo: {certFile: "", clientCA: client-ca.crt}
"""
NAME = "BOOTSTRAP_CONFIG_NAME=node-config-compute\n"
PRIVATE = "private material of some length"
NODE_39 = {
    SYSCONFIG: "IMAGE_VERSION=v3.9.29\n",
    FILE: CONFIG,
    "/etc/origin/cloudprovider/aws.conf": "",
    **{f"{DIR}/{name}": PRIVATE for name in ("node.kubeconfig", "resolv.conf", "client-ca.crt")},
}
NODE_310 = NODE_39 | {
    SYSCONFIG: "IMAGE_VERSION=v3.10.45\n" + NAME,
    f"{DIR}/bootstrap.kubeconfig": PRIVATE,
    f"{DIR}/bootstrap-node-config.yaml": CONFIG,
    CERTIFICATE: PRIVATE,
}


def without(files, *paths):
    return {path: text for path, text in files.items() if path not in paths}


@pytest.fixture
def on_host(tmp_path):
    def on_host(files, groups=("nodes",), variables=None, **params):
        inventory = Inventory(groups, (variables or {}).get)
        return run_host(write_files(tmp_path, files), ["node_config"], inventory=inventory, **params)

    return on_host


class TestChain:
    @pytest.mark.parametrize("phase", ["pre", "post"])
    def test_a_healthy_node_passes(self, on_host, phase):
        assert on_host(NODE_310 | {STRAY: None}, phase=phase)["verdict"] == "pass"

    def test_the_community_flavour_and_another_folder(self, on_host):
        files = {path.replace(DIR, "/srv/my node").replace(SYSCONFIG, STRAY): text for path, text in NODE_310.items()}
        options = {"node_config": {"config_dir": "/srv/my node/"}}
        assert on_host(files | {f"{DIR}/resolv.conf": "x"}, check_options=options)["verdict"] == "pass"

    @pytest.mark.parametrize(
        ("lost", "expected"),
        [
            (SYSCONFIG, "no_sysconfig"),
            (f"{DIR}/bootstrap.kubeconfig", "no_bootstrap_file"),
            (f"{DIR}/bootstrap-node-config.yaml", "no_bootstrap_file"),
            (f"{DIR}/node.kubeconfig", "no_credentials"),
            (CERTIFICATE, "no_credentials"),
            (FILE, "config_missing"),
        ],
    )
    def test_only_the_first_broken_link_is_named(self, on_host, lost, expected):
        result = on_host(without(NODE_310, lost, FILE))
        assert codes(result) == [(expected, "fail")]
        assert "node-config.yaml" in result["findings"][0]["message"]

    @pytest.mark.parametrize(("phase", "target", "named"), [("pre", "3.11", False), ("post", "3.10", True)])
    def test_no_fix_starts_the_coming_upgrade(self, on_host, phase, target, named):
        result = on_host(without(NODE_310, f"{DIR}/bootstrap.kubeconfig"), phase=phase, target_version=target)
        (finding,) = result["findings"]
        assert ("upgrade_nodes.yml" in finding["remedy"], "upgrades/v3_" in finding["remedy"]) == (True, named)

    def test_a_stray_folder_points_at_the_sync_pod(self, on_host):
        (finding,) = on_host(without(NODE_310, FILE) | {STRAY: None, OVERRIDE: "n1\n"})["findings"]
        assert f"{STRAY} is a folder" in finding["message"]
        assert "oc extract configmap/node-config-compute -n openshift-node" in finding["remedy"]
        assert "nodeName: n1" in finding["remedy"]

    @pytest.mark.parametrize(
        ("line", "expected"),
        [
            ("", "no_config_name"),
            (f" {NAME}", "no_config_name"),
            (f"export {NAME}", "no_config_name"),
            ('BOOTSTRAP_CONFIG_NAME="node-config-compute"\n', "bad_config_name"),
            (NAME.replace("\n", " \n") + NAME, "bad_config_name"),
            (NAME.replace("\n", " # infra\n"), "bad_config_name"),
            (NAME.replace("\n", "\r\n"), "bad_config_name"),
        ],
    )
    def test_the_name_is_read_as_the_sync_pod_reads_it(self, on_host, tmp_path, line, expected):
        variables = {} if line else {"openshift_node_group_name": "node-config-compute"}
        result = on_host(NODE_310 | {SYSCONFIG: line}, variables=variables)
        assert codes(result) == [(expected, "fail")]
        remedy = result["findings"][0]["remedy"].replace("/etc/", f"{tmp_path}/etc/")
        subprocess.run(["sh", "-ec", remedy.replace(BACKUPS, f"{tmp_path}/backups")], check=True)
        assert on_host({})["observations"]["checks"]["node_config"]["config_name"] == "node-config-compute"

    @pytest.mark.parametrize(
        ("content", "expected", "words"),
        [
            ("", "config_empty", "is empty"),
            (" \n", "config_empty", "is empty"),
            (None, "config_missing", "is a folder"),
            ("kind: [NodeConfig\n", "config_invalid", "YAML"),
            ("kind: ConfigMap\n", "config_invalid", "its kind is ConfigMap"),
            ("- a\n", "config_invalid", "no kind"),
            ("kind: NodeConfig\n", "config_invalid", "apiVersion"),
            (CONFIG.replace('["/etc/origin/cloudprovider/aws.conf"]', "a"), "config_invalid", "cloud-config must"),
            (CONFIG.replace("aws.conf", "gce.conf"), "named_file_missing", "gce.conf"),
            (CONFIG.replace("client-ca", "ca"), "named_file_missing", f"{DIR}/ca.crt"),
            (CONFIG.replace("client-ca", "../ca"), "named_file_missing", "../ca.crt"),
        ],
    )
    def test_a_bad_file(self, on_host, content, expected, words):
        result = on_host(NODE_310 | {FILE: content})
        assert codes(result) == [(expected, "fail")]
        assert words in result["findings"][0]["message"]

    def test_a_path_that_was_not_looked_at_is_noted(self, on_host):
        (row,) = on_host(NODE_310 | {FILE: CONFIG.replace("aws.conf", "a b.conf")})["checks"]
        assert (row["status"], "cloud-config" in row["reason"]) == ("pass", True)

    def test_no_key_or_kubeconfig_leaves_the_host(self, tmp_path):
        probes = check.probes(engine.Run(options={"config_dir": DIR}))
        script = build_script(probes, str(write_files(tmp_path, NODE_310)), "marker")
        output = subprocess.run(["sh", "-c", script], capture_output=True, check=True).stdout
        assert base64.b64encode(CONFIG.encode()) in output
        assert base64.b64encode(PRIVATE.encode()) not in output

    def test_a_file_that_arrives_is_waited_for(self, on_host, tmp_path, monkeypatch):
        monkeypatch.setattr(time, "sleep", lambda _: write_files(tmp_path, {FILE: CONFIG}))
        assert on_host(without(NODE_310, FILE), wait_timeout=600)["verdict"] == "pass"

    def test_a_relative_folder_is_refused(self, on_host):
        with pytest.raises(BadInput, match="config_dir"):
            on_host(NODE_310, check_options={"node_config": {"config_dir": "node"}})


class TestOldNode:
    GROUP = (("openshift_node_group_name", "node-config-compute"),)

    def test_it_needs_no_bootstrap_files_before_the_upgrade(self, on_host):
        assert on_host(NODE_39, phase="pre", variables=dict(self.GROUP))["verdict"] == "pass"

    def test_it_needs_its_own_file(self, on_host):
        assert codes(on_host(without(NODE_39, FILE), target_version="3.9")) == [("config_missing", "fail")]

    def test_an_upgrade_that_never_ran_fails(self, on_host):
        assert codes(on_host(NODE_39, target_version="3.10")) == [("not_upgraded", "fail")]

    @pytest.mark.parametrize(("group", "verdict"), [("nodes", "pass"), ("masters", "fail")])
    def test_only_a_worker_may_wait_under_the_scope_control_plane(self, on_host, group, verdict):
        assert on_host(NODE_39, [group], target_version="3.10", scope="control_plane")["verdict"] == verdict

    def test_a_cloud_node_of_39_has_no_sync_pod(self, on_host):
        files = NODE_39 | {SYSCONFIG: NODE_39[SYSCONFIG] + NAME, f"{DIR}/bootstrap.kubeconfig": "x"}
        assert on_host(files, target_version="3.9")["verdict"] == "pass"

    def test_the_inventory_must_suit_310(self, on_host):
        result = on_host(NODE_39, phase="pre", variables={"openshift_hostname": "n1"})
        assert codes(result) == [("hostname_variable", "fail"), ("no_node_group", "fail")]
        assert on_host({}, phase="pre", target_version="3.9.99")["verdict"] == "pass"

    def test_another_kind_of_inventory_is_not_held_to_that(self, on_host):
        assert on_host(NODE_39, groups=(), phase="pre")["verdict"] == "pass"


def config_map(text=CONFIG, name="node-config-compute"):
    metadata = {"name": name, "namespace": "openshift-node"}
    return {"kind": "ConfigMap", "metadata": metadata, "data": {"node-config.yaml": text}}


def sync(path="/etc/sysconfig"):
    pod = {
        "containers": [{"name": "sync", "volumeMounts": [{"name": "sysconfig", "mountPath": path}]}],
        "volumes": [{"name": "sysconfig", "hostPath": {"path": path}}, {"name": "unused", "hostPath": {"path": "/"}}],
    }
    metadata = {"name": "sync", "namespace": "openshift-node"}
    return {"kind": "DaemonSet", "metadata": metadata, "spec": {"template": {"spec": pod}}}


def node(text=CONFIG):
    annotations = text and {"node.openshift.io/md5sum": hashlib.md5(text.encode()).hexdigest()}
    return {"kind": "Node", "metadata": {"name": "ip-1.internal", "annotations": annotations}}


@pytest.fixture
def compared(on_host):
    def compared(files, objects, phase="post", variables=None, version="3.10.45", **source):
        snapshot = evidence.Snapshot(MemorySource(objects, version, **source))
        cluster = evidence.Cluster(snapshot, identify(snapshot), check.observer.uses)
        hosts = {"host1": on_host(files, phase=phase, variables=variables)["observations"]["checks"]["node_config"]}
        half = check.observer.collect(cluster, engine.Run())
        observed = engine.Observed(phase, None, hosts, half, None, {"host1": "ip-1.internal"})
        assert all(event.host == "host1" for event in check.compare(observed))
        return evaluate(check, lambda: check.compare(observed))

    return compared


class TestAgainstTheCluster:
    @pytest.mark.parametrize("mount", ["/etc/sysconfig/", SYSCONFIG])
    def test_agreement(self, compared, mount):
        outcome = compared(NODE_310, [config_map(), sync(mount), node()])
        assert (codes(outcome), outcome.reasons) == ([], [])

    def test_the_appended_node_name(self, compared):
        text = CONFIG + "nodeName: n1\n"
        objects = [config_map(), sync(), node(text)]
        assert codes(compared(NODE_310 | {FILE: text}, objects)) == [("differs_from_config_map", "fail")]
        assert codes(compared({OVERRIDE: "n1\n"}, objects)) == []

    @pytest.mark.parametrize(
        "saved", [CONFIG.replace("\n", "\r\n"), "\ufeff" + CONFIG, CONFIG.encode("utf-16")], ids=["crlf", "bom", "16"]
    )
    def test_a_file_saved_on_windows_agrees(self, compared, on_host, saved):
        assert codes(compared(NODE_310 | {FILE: saved}, [config_map(), sync(), node()])) == []
        assert on_host({})["verdict"] == "pass"

    @pytest.mark.parametrize("saved", [f"[root@n1 ~]# cat node-config.yaml\n{CONFIG}", f"---\na: 1\n---\n{CONFIG}"])
    def test_a_prompt_or_another_document_above_it_stops_the_node(self, on_host, saved):
        assert on_host(NODE_310 | {FILE: saved})["verdict"] == "fail"

    @pytest.mark.parametrize(("phase", "status"), [("pre", "warn"), ("post", "fail")])
    def test_a_hand_edit_under_a_healthy_annotation(self, compared, phase, status):
        outcome = compared(NODE_310 | {FILE: CONFIG + "dnsIP: 10.0.0.1\n"}, [config_map(), sync(), node()], phase)
        assert codes(outcome) == [("differs_from_config_map", status)]
        assert "in dnsIP. If it was edited by hand" in outcome.findings[0].message

    def test_a_change_that_was_not_fetched(self, compared):
        outcome = compared(NODE_310, [config_map(CONFIG + "dnsIP: 10.0.0.1\n"), sync(), node()])
        assert "has not fetched" in outcome.findings[0].message

    @pytest.mark.parametrize(
        ("version", "expected"), [("3.11.117", []), ("3.11.200", [("annotation_differs", "warn")])]
    )
    def test_the_annotation_is_of_an_archive_in_some_releases(self, compared, version, expected):
        files = NODE_310 | {SYSCONFIG: f"IMAGE_VERSION=v{version}\n{NAME}", f"{DIR}/volume-config.yaml": "x"}
        assert codes(compared(files, [config_map(), sync(), node("other")])) == expected

    @pytest.mark.parametrize(
        ("objects", "expected"),
        [
            ([config_map(name="node-config-infra"), sync()], "no_config_map"),
            ([config_map("kind: Pod"), sync()], "config_map_invalid"),
            ([{**config_map(), "data": None}, sync()], "config_map_invalid"),
            ([config_map()], "no_sync"),
            ([config_map(), sync(STRAY)], "sync_mounts_wrong_file"),
            ([config_map(), {**sync(), "spec": None}], "sync_mounts_wrong_file"),
        ],
    )
    def test_why_the_file_never_comes(self, compared, objects, expected):
        assert codes(compared(without(NODE_310, FILE), [*objects, node(None)])) == [(expected, "fail")]

    @pytest.mark.parametrize(("objects", "expected"), [([], [("no_config_map", "fail")]), ([config_map()], [])])
    def test_a_39_node_needs_its_config_map_but_no_sync_pod(self, compared, objects, expected):
        assert codes(compared(NODE_39, objects, "pre", dict(TestOldNode.GROUP), "3.9.29")) == expected

    def test_a_capture_without_the_namespace_is_unknown(self, compared):
        gaps = dict.fromkeys(("ConfigMap", "DaemonSet"), Coverage("Not saved."))
        assert compared(NODE_310, [node()], gaps=gaps).status == "unknown"

    def test_another_platform_is_noted_unless_it_has_a_sync_pod(self, compared):
        assert "No OpenShift 3 cluster was read" in compared(NODE_310, [], version="1.34.3").reasons[0]
        assert codes(compared({}, [sync()], version="1.34.3")) == [("no_config_map", "fail")]


def test_a_script_that_reads_another_file_than_its_pod_mounts(compared):
    item = sync(SYSCONFIG)
    item["spec"]["template"]["spec"]["containers"][0]["args"] = [f"grep BOOTSTRAP_CONFIG_NAME {STRAY}"]
    outcome = compared(without(NODE_310, FILE), [config_map(), item, node(None)])
    assert f"reads {STRAY}, and the pod mounts {SYSCONFIG}" in outcome.findings[0].message
    sdn = build.crashing(build.daemon_pod(of="sdn", namespace="openshift-sdn", on="host1"))
    cluster = MemorySource([sdn], "3.10.45", logs={"sdn-host1-2": f"open {FILE}: no such file or directory"})
    found = links(outcome, run_check(node_sync, cluster))
    assert found == {"node_sync:not_delivered": "node_config:sync_reads_wrong_file"}

import json
import shlex

import pytest

from plugins.module_utils._checks.openshift3.node_config.sync import describe_sync, mount_fix, reads_file
from plugins.module_utils._checks.openshift3.node_sync import node_sync
from plugins.module_utils._checks.workloads.pod_health import pod_health
from tests.unit.harness import MemorySource, links, run_check, run_host, write_files
from tests.unit.module_utils._checks import workload_builders as build
from tests.unit.module_utils._checks.openshift3.test_node_config import FILE, NODE_310, STRAY, SYSCONFIG, without

DIES = "F0301 11:58:00.1 1 network.go:46] open /etc/origin/node/node-config.yaml: no such file or directory\n"
BOTH = f"for file in {SYSCONFIG} {STRAY}; do . $file; done"


def sync(script=BOTH, at="/etc/sysconfig", of=None, image="lab.test/ose-node:v3.11"):
    item = build.daemon_set({"sync": image}, "sync", "openshift-node")
    pod = item["spec"]["template"]["spec"]
    pod["containers"][0] |= {"command": ["bash", "-c", script], "volumeMounts": [{"name": "v", "mountPath": at}]}
    pod["volumes"] = [{"name": "v", "hostPath": {"path": of or at}}]
    return item


def sync_pod():
    return build.daemon_pod(of="sync", namespace="openshift-node", on="host1")


def source(*objects, said=DIES, version="3.11.0"):
    sdn = build.crashing(build.daemon_pod(of="sdn", namespace="openshift-sdn", on="host1"))
    logs = {"sdn-host1-2": said, "sync-host1-2": "info: Waiting for BOOTSTRAP_CONFIG_NAME to be set\n"}
    return MemorySource([sdn, *objects], version, logs=logs)


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        (sync(), True),
        (sync("/usr/local/bin/sync"), True),
        (sync(f". {STRAY}", STRAY, SYSCONFIG), True),
        (sync(f". {STRAY}"), False),
        (sync(f". {STRAY}", SYSCONFIG), False),
        (sync(f"  # Not {SYSCONFIG}\n. {STRAY}"), False),
        (sync(at="/host/etc/sysconfig", of="/etc/sysconfig"), False),
    ],
)
def test_a_script_reads_the_hosts_file_only_through_a_mount(item, expected):
    assert reads_file(describe_sync(item), SYSCONFIG) is expected


@pytest.mark.parametrize("item", [sync(f". {STRAY}"), sync(f". {STRAY}", SYSCONFIG), sync(f". {STRAY}", STRAY)])
def test_the_fix_puts_the_file_where_the_script_looks(item):
    patch = json.loads(shlex.split(mount_fix(describe_sync(item), SYSCONFIG).steps[-1].command)[-1])
    pod, change = item["spec"]["template"]["spec"], patch["spec"]["template"]["spec"]
    # A strategic merge: volumes go by their name, and mounts by their path.
    pod["volumes"] = list({volume["name"]: volume for volume in pod["volumes"] + change["volumes"]}.values())
    mounts = pod["containers"][0]["volumeMounts"] + change.get("containers", [{"volumeMounts": []}])[0]["volumeMounts"]
    merged = {mount["mountPath"]: mount for mount in mounts}.values()
    pod["containers"][0]["volumeMounts"] = [mount for mount in merged if "$patch" not in mount]
    assert reads_file(describe_sync(item), SYSCONFIG)


@pytest.mark.parametrize(
    ("objects", "words", "patches"),
    [
        ([sync(f". {STRAY}", STRAY), sync_pod()], f"have {SYSCONFIG}", True),
        ([sync(f". {SYSCONFIG}", image="lab.test/origin-node:v3.11"), sync_pod()], f"have {STRAY}", True),
        ([sync(f". {STRAY}", SYSCONFIG, image="lab.test/node:v3.11"), sync_pod()], "never learns", False),
        ([sync(), sync_pod()], "Waiting for BOOTSTRAP_CONFIG_NAME", False),
        ([sync()], "No sync pod", False),
    ],
)
def test_a_dying_sdn_pod_is_followed_to_the_sync_pod(objects, words, patches):
    outcome = run_check(node_sync, source(*objects))
    (finding,) = outcome.findings
    assert (words in finding.message, "oc patch" in finding.remedy) == (True, patches)
    assert links(outcome, run_check(pod_health, source(*objects))) == {
        "pod_health:crash_loop": "node_sync:not_delivered"
    }


def test_an_sdn_pod_that_dies_of_something_else_is_not_the_sync_pods_doing():
    assert run_check(node_sync, source(sync(), said="F0301 11:58:00.1 1 a.go:1] no OVS\n")).status == "pass"
    assert run_check(node_sync, source(sync(), version="3.9.41")).status == "skip"


def test_a_sync_pod_that_is_down_is_the_deeper_cause():
    cluster = source(sync(), build.waiting(sync_pod(), "ErrImagePull"))
    found = links(run_check(node_sync, cluster), run_check(pod_health, cluster))
    assert found["node_sync:not_delivered"] == "pod_health:image_pull"


@pytest.mark.parametrize(
    ("lost", "symptom", "cause"),
    [
        ("", "node_config:config_missing", "node_sync:not_delivered"),
        ("/etc/origin/node/node.kubeconfig", "node_sync:not_delivered", "node_config:no_credentials"),
    ],
)
def test_the_host_is_the_cause_only_where_it_knows_more(tmp_path, lost, symptom, cause):
    on_host = run_host(write_files(tmp_path, without(NODE_310, FILE, lost)), ["node_config"], phase="post")
    assert links(on_host, run_check(node_sync, source(sync(), sync_pod()))) == {symptom: cause}

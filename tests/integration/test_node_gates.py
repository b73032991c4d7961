"""The roles pre_node and post_node in plays with `serial`, against a real control plane."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.fixtures import upgraders
from tests.fixtures.openshift3 import daemon_set
from tests.fixtures.upgraders import HOOKS, NEEDS_A_MACHINE, did, folder_host, hook_report, steps, stop_messages
from tests.lab import ROOT
from tests.lab.ansible import Ansible
from tests.lab.control_plane import ControlPlane
from tests.lab.kubelet import RUNNING, pod_status
from tests.unit.harness import codes, write_files

PRE_NODE, POST_NODE = ({"include_role": {"name": f"upgrade_guard.cluster.{when}_node"}} for when in ("pre", "post"))
NOT_DONE = "inventory_hostname not in query('upgrade_guard.cluster.done_hosts')"


@pytest.fixture(scope="module")
def control_plane():
    with ControlPlane(audit=True) as cluster:
        cluster.kubectl("apply", "-f", ROOT / "examples/rbac/cluster-role.yml")
        cluster.kubectl("create", "clusterrolebinding", "gates", "--clusterrole=upgrade-guard", "--user=unprivileged")
        yield cluster


@pytest.fixture
def pool(control_plane, kubelet, tmp_path):
    """Adds Nodes, and gives their inventory. The tests share the cluster, so each has names of its own."""

    def add(*names, group="kube_node", **variables):
        hosts = {}
        for name in names:
            kubelet.add_node(name, None, {"pool": names[0]})
            root = write_files(tmp_path / "hosts" / name, {"/etc/kubernetes/kubelet.conf": "kind: Config"})
            hosts[name] = {"ansible_connection": "local", "upgrade_guard_host_root": root}
        shared = {
            "upgrade_guard_kubeconfig": control_plane.unprivileged_kubeconfig,
            "upgrade_guard_only": ["node_health", "pod_health"],
            "upgrade_guard_wait_timeout": 0,
        }
        return {group: {"hosts": hosts, "vars": shared | variables}}

    return add


def set_pressure(node, status):
    patch = {"status": {"conditions": [{"type": "DiskPressure", "status": status}]}}
    return ["patch", "node", node, "--subresource=status", "-p", json.dumps(patch)]


def rolling(*upgrade, **keywords):
    tasks = [{"block": [PRE_NODE, did("upgrade"), *upgrade, POST_NODE], "when": NOT_DONE}]
    return [upgraders.play("all", tasks=tasks, max_fail_percentage=100, **keywords)]


@pytest.mark.parametrize("version", ["oldest", "newest"])
def test_a_bad_node_ends_the_run_and_the_next_run_carries_on(version, control_plane, pool, tmp_path):
    ansible, inventory = Ansible(tmp_path, version), pool("a1", "a2", "a3")
    kubectl = [control_plane.bin / "kubectl", f"--kubeconfig={control_plane.kubeconfig}"]
    breaks = {"command": {"argv": [*kubectl, *set_pressure("a2", "True")]}, "delegate_to": "localhost"}
    later = upgraders.play("all", tasks=[did("later")])

    run = ansible.run([*rolling(breaks | {"when": "inventory_hostname == 'a2'"}), later], inventory=inventory)

    assert (run.rc, steps(run)) == (2, ["upgrade a1", "upgrade a2"])
    report = hook_report(run, "a2", "post_node")
    assert codes(report) == [("pressure", "fail")]
    assert report["nodes"] == {"done": ["a1"], "failed": ["a2"], "under_way": [], "untouched": ["a3"]}
    assert "Nodes:    Done: a1. Failed: a2. Untouched: a3." in run.output
    assert "Done: a1. Failed: a2. Untouched: a3." in stop_messages(run)["a2"]

    control_plane.kubectl(*set_pressure("a2", "False"))
    control_plane.kubectl("cordon", "a2")
    again = ansible.run(rolling(), inventory=inventory)
    control_plane.kubectl("delete", "nodes", "a1", "a2", "a3")

    assert (again.rc, steps(again)) == (0, ["upgrade a2", "upgrade a3"])
    assert hook_report(again, "a3", "post_node")["nodes"]["done"] == ["a1", "a2", "a3"]


def test_what_the_last_try_left_unfinished_does_not_stop_the_next(ansible, tmp_path):
    variables = {"upgrade_guard_only": "node_config", "upgrade_guard_wait_timeout": 0}
    host = folder_host(tmp_path, "n1", "node", "upgrade", "sync", upgrade_guard_target_version="3.10", **variables)
    options = {"inventory": {"nodes": {"hosts": {"n1": host}}}}
    plays = [upgraders.play("all", tasks=[PRE_NODE])]
    assert ansible.run(plays, **options).rc == 0
    (tmp_path / "hosts/n1/etc/origin/node/node-config.yaml").unlink()

    retry = ansible.run(plays, **options)
    assert (retry.rc, codes(hook_report(retry, "n1", "pre_node"))) == (0, [("config_missing", "warn")])

    (tmp_path / "upgrade-guard/baseline.nodes.json").unlink()
    first = ansible.run(plays, **options)
    assert (first.rc, codes(hook_report(first, "n1", "pre_node"))) == (2, [("config_missing", "fail")])


def test_one_node_that_may_not_go_down_keeps_its_whole_batch_up(ansible, control_plane, pool):
    inventory = pool("b1", "b2", "b3")
    control_plane.kubectl(*set_pressure("b2", "True"))
    run = ansible.run(rolling(serial=2), inventory=inventory)
    assert (run.rc, steps(run), list(stop_messages(run))) == (2, [], ["b2"])
    assert hook_report(run, "b2", "pre_node")["nodes"]["untouched"] == ["b1", "b3"]


def test_a_failed_step_that_the_play_tolerates_ends_the_run_at_the_next_gate(ansible, pool):
    fails = {"fail": {"msg": "No such package."}, "when": "inventory_hostname == 'c1'"}
    run = ansible.run(rolling(fails, serial=2), inventory=pool("c1", "c2", "c3"))
    assert (run.rc, sorted(steps(run))) == (2, ["upgrade c1", "upgrade c2"])
    report = hook_report(run, "c2", "post_node")
    assert [finding["id"] for finding in report["findings"]] == ["upgrade_guard:no_result:c1"]
    assert report["nodes"] == {"done": ["c2"], "failed": ["c1"], "under_way": [], "untouched": ["c3"]}


def test_two_masters_do_not_go_down_together(ansible, pool):
    run = ansible.run(rolling(serial=2), inventory=pool("d1", "d2", group="kube_control_plane"))
    assert (run.rc, steps(run)) == (2, [])
    assert codes(hook_report(run, "d1", "pre_node")) == [("masters_together", "fail")]


def test_the_gates_list_only_their_nodes_pods_and_the_platforms(ansible, control_plane, kubelet, pool):
    inventory = pool("e1", "e2", upgrade_guard_only=[], upgrade_guard_skip=NEEDS_A_MACHINE, upgrade_guard_fail_on=[])
    control_plane.namespace("shop")
    kubelet.roll_out(control_plane.apply(daemon_set("shop", "agent", "1", nodeSelector={"pool": "e1"})))
    since = len(control_plane.audit_events("unprivileged"))

    run = ansible.run(rolling(), inventory=inventory, args=["--limit", "e1"])

    rows = {row["id"]: row for row in hook_report(run, "e1", "post_node")["checks"]}
    assert (run.rc, rows["pod_health"]["examined"], "control_plane" in rows) == (0, 1, False)
    assert "One node's gate leaves these to pre_upgrade and post_upgrade." in " ".join(run.output.split())
    urls = [urlsplit(event["requestURI"]) for event in control_plane.audit_events("unprivileged")[since:]]
    lists = [(url.path, parse_qs(url.query)) for url in urls if url.path.endswith("/pods")]
    wider = [
        (path, query)
        for path, query in lists
        if "spec.nodeName=e1" not in query.get("fieldSelector", [""])[0].split(",")
        and not ("labelSelector" in query or path == "/api/v1/namespaces/kube-system/pods")
    ]
    # One for each gate.
    assert len([query for _path, query in lists if "spec.nodeName=e1" in str(query)]) == 2
    assert wider == []


def test_a_container_that_dies_between_clean_looks_fails_the_gate(ansible, control_plane, kubelet, pool):
    inventory = pool("f1", upgrade_guard_wait_timeout=1, upgrade_guard_settle_seconds=10)
    kubelet.roll_out(control_plane.apply(daemon_set("kube-system", "cni", "1", nodeSelector={"pool": "f1"})))
    (pod,) = control_plane.get("/api/v1/pods?fieldSelector=spec.nodeName=f1")["items"]
    status = pod_status(pod, RUNNING)
    status["containerStatuses"][0]["restartCount"] = 1

    process = ansible.start([upgraders.play("all", tasks=[POST_NODE])], inventory=inventory)
    assert any("Settling" in line for line in process.stdout)
    control_plane.patch(f"/api/v1/namespaces/kube-system/pods/{pod['metadata']['name']}/status", {"status": status})
    run = ansible.finish(process)

    (finding,) = hook_report(run, "f1", "post_node")["findings"]
    assert (run.rc, finding["id"]) == (2, "pod_health:unsettled:DaemonSet/kube-system/cni")


@pytest.mark.parametrize("program", ["", upgraders.MODERN], ids=["natively", "in a second Ansible"])
def test_a_hook_file_runs_after_an_imported_playbook(ansible, control_plane, pool, program):
    node = f"g{len(program)}"
    inventory = pool(node, upgrade_guard_ansible_playbook=program)
    control_plane.kubectl(*set_pressure(node, "True"))
    imported = {"import_playbook": "upgrade_guard.cluster.pre_upgrade", "when": False}
    hook = upgraders.play("all", tasks=[{"include_tasks": HOOKS / "post_upgrade_hooks.yml"}])

    run = ansible.run([imported, hook], inventory=inventory)

    assert (run.rc, codes(hook_report(run, node, "post_upgrade_hooks"))) == (2, [("pressure", "fail")])
    message = stop_messages(run)[node]
    assert message.startswith(f"The upgrade stops at {node}, which is upgraded and still cordoned. Node/{node}: ")
    assert ("gate : Stop if the checks say so" in run.output.partition("Find upgrade_guard")[2]) == (not program)

"""The manual's examples, run as they are written. Pages on hooks, fleets and custom checks have tests of their own."""

import json
import shutil

import pytest
import yaml

from tests.fixtures.manual import commands, examples
from tests.fixtures.small_cluster import old_master
from tests.fixtures.stuck_upgrade import CAUSE, write_must_gather
from tests.lab import ROOT
from tests.lab.kubelet import CRASH_LOOP
from tests.unit.harness import codes, write_files


def workload(kind, namespace, name, image):
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "main", "image": image}]}}
    spec = {"selector": {"matchLabels": {"app": name}}, "template": template}
    return {"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name, "namespace": namespace}, "spec": spec}


@pytest.fixture
def logged_in(ansible, control_plane, kubelet):
    kubelet.add_node("node-1")
    ansible.env |= {
        "KUBECONFIG": str(control_plane.kubeconfig),
        "PATH": f"{ansible.bin}:{control_plane.env['PATH']}",
    }
    return ansible


def bash(ansible, script, **options):
    return ansible.command("bash", "-ec", script, **options)


def test_the_readme_installs_from_the_clone_and_diagnose_reads_an_archive(ansible, tmp_path):
    del ansible.env["ANSIBLE_COLLECTIONS_PATH"]
    assert bash(ansible, commands("README.md")[-1], cwd=ROOT).rc == 0

    shutil.make_archive(tmp_path / "must-gather", "gztar", write_must_gather(tmp_path / "unpacked"))
    run = bash(ansible, commands("docs/diagnose.md")[1])
    report = run.report("diagnose")
    assert (run.rc, report["state"], report["cluster"]["name"]) == (2, "during", "must-gather.tar.gz")
    assert CAUSE in report["findings"][0]["message"]
    assert not (tmp_path / "upgrade-guard/baseline.json").exists()


def test_a_login_with_the_least_rights(logged_in, control_plane, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    run = bash(logged_in, examples("docs/connecting.md", "sh")[0])
    assert (run.rc, run.report("diagnose")["state"], run.report("diagnose")["findings"]) == (0, "before", [])

    # So it was that token, and not the kubeconfig's administrator.
    control_plane.kubectl("delete", "clusterrolebinding", "upgrade-guard")
    run = bash(logged_in, commands("docs/connecting.md")[-1])
    assert "system:serviceaccount:default:upgrade-guard" in run.report("diagnose")["findings"][0]["message"]


def test_objects_that_were_saved_by_hand(logged_in):
    run = bash(logged_in, examples("docs/sources.md", "sh")[1])
    report = run.report("diagnose")
    assert (run.rc, report["cluster"]["name"]) == (0, "saved")
    assert [row["status"] for row in report["checks"] if row["id"] == "node_health"] == ["pass"]


def test_the_modules(logged_in, control_plane, kubelet, tmp_path):
    control_plane.namespace("logging")
    kubelet.roll_out(control_plane.apply(workload("DaemonSet", "logging", "collector", "collector:v2.1.3")))
    plays = [play for text in examples("docs/modules.md", "yaml") for play in yaml.safe_load(text)]
    host = {"ansible_connection": "local", "upgrade_guard_host_root": old_master(tmp_path / "node-1")}
    run = logged_in.run(plays, inventory={"all": {"hosts": {"node-1": host}}})
    rows = {(row["id"], row["host"]) for row in run.report("clocks_and_nodes")["checks"]}
    assert (run.rc, rows) == (0, {("host_clock", "node-1"), ("node_health", None)})


def test_the_gate_with_an_inventory_and_a_waiver(logged_in, control_plane, kubelet, tmp_path):
    control_plane.namespace("openshift-logging")
    control_plane.apply(workload("Deployment", "openshift-logging", "kibana", "kibana:1"))
    path = "/api/v1/namespaces/openshift-logging/pods"
    kubelet.settle(lambda: control_plane.get(path)["items"], quiet=0.5)
    kubelet.set_state(control_plane.get(path)["items"][0], CRASH_LOOP)
    # Without the date, on which this test would start to fail.
    accepted = yaml.safe_load("".join(examples("docs/gate.md", "yaml")))
    assert accepted["upgrade_guard_waivers"][0].pop("expires")
    write_files(
        tmp_path,
        {
            "hosts": f"bastion ansible_connection=local ansible_become=false upgrade_guard_host_root={tmp_path}/home\n",
            "group_vars/all.yml": json.dumps(accepted),
        },
    )
    run = bash(logged_in, commands("docs/gate.md")[0])
    report = run.report("pre_upgrade")
    assert (run.rc, codes(report)) == (0, [("crash_loop", "fail")])
    assert report["findings"][0]["waiver"] == accepted["upgrade_guard_waivers"][0]["reason"]

import shutil
import subprocess

import yaml

from plugins.module_utils._checks.workloads.disruption_budgets.check import disruption_budgets
from plugins.module_utils._run.cluster import check_cluster
from tests.fixtures import stuck_upgrade
from tests.lab import ROOT
from tests.unit.harness import run_check, run_host, write_files
from tests.unit.module_utils._checks.bootstrap import bundles
from tests.unit.plugin_utils._report import cluster_faults

DEMO = ROOT / "examples/demo"


def roots(report):
    return [(f["check"], f["code"]) for f in report["findings"] if f["status"] == "fail" and not f["caused_by"]]


def demo_cluster(folder, *namespaces, nodes="before"):
    """The part of the demo's broken cluster that one incident touches."""
    shutil.copytree(DEMO / "cluster-after", folder)
    shutil.copy(DEMO / f"cluster-{nodes}" / "nodes.yaml", folder)
    for name in ("pods", "daemonsets", "configmaps", "apiservices"):
        saved = yaml.safe_load((folder / f"{name}.yaml").read_text())
        items = [i for i in saved["items"] if (i["metadata"].get("namespace") or "kube-service-catalog") in namespaces]
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(saved | {"items": items}))
    return check_cluster({"source": str(folder), "skip": ["component_versions", "cluster_version"]})


def demo_host(root, *steps):
    subprocess.run([DEMO / "host", root, *steps], check=True)
    return root


def test_bz_1540521_is_the_on_delete_strategy(gate, tmp_path):
    report = gate.report(demo_cluster(tmp_path / "saved", "openshift-template-service-broker"))
    assert roots(report) == [("daemonset_images", "on_delete")] == [(report["findings"][0]["check"], "on_delete")]


def test_bz_1579227_is_the_credentials(gate, tmp_path):
    master = demo_host(tmp_path / "master-1", "master", "rotate")
    gate.report(gate.host("pre", master, target_version="3.10"))
    demo_host(master, "upgrade", "sync")
    cluster = demo_cluster(tmp_path / "saved", "kube-system", "kube-service-catalog")
    report = gate.report(gate.host("post", master), cluster)
    assert roots(report) == [("sysconfig_credentials", "credentials_differ")]
    chain = [finding["code"] for finding in report["findings"][:4]]
    assert chain == ["credentials_differ", "crash_loop", "not_observed", "x509"]


def test_bz_1564809_is_the_file_that_the_sync_pod_mounts(gate, tmp_path):
    node = run_host(demo_host(tmp_path / "node-1", "node", "upgrade", "stall"), ["node_config"], "node-1")
    report = gate.report(node, demo_cluster(tmp_path / "saved", "openshift-node", "openshift-sdn", nodes="after"))
    assert roots(report) == [("node_config", "sync_mounts_wrong_file")]
    assert [finding["code"] for finding in report["findings"][:2]] == ["sync_mounts_wrong_file", "config_missing"]


def test_the_stuck_upgrade_is_one_master_and_the_crash_loop_stays_apart(gate, tmp_path):
    report = gate.report(check_cluster({"source": str(stuck_upgrade.write_must_gather(tmp_path)), "phase": "auto"}))
    assert roots(report) == [("machine_config", "node_degraded"), ("pod_health", "crash_loop")]
    assert stuck_upgrade.STUCK_MASTER in report["findings"][0]["subject"]
    assert stuck_upgrade.CAUSE in report["findings"][0]["message"]


def test_bz_1768051_is_the_first_stage_that_failed(gate, tmp_path):
    report = gate.report(check_cluster({"source": str(write_files(tmp_path / "bundle", bundles.incident()))}))
    assert report["findings"][0]["code"] == "etcd_not_formed"


def test_a_budget_explains_a_real_failed_drain_and_its_pool(gate, captures):
    result = check_cluster(
        {"source": str(captures / "oc-status/4.16.0-ec2-control-plane-updated-pdb-prohibits-draining")}
    )
    drain = next(finding for finding in result["findings"] if finding["code"] == "drain_failed")
    (node,) = drain["evidence"]["nodes"]
    objects = [cluster_faults.budget()[0], cluster_faults.web(on=node), cluster_faults.node(node, unschedulable=True)]
    (budget,) = run_check(disruption_budgets, [*objects, cluster_faults.node()]).records()
    report = gate.report(result | {"findings": [*result["findings"], budget]})
    causes = {finding["id"]: finding["caused_by"] for finding in report["findings"]}
    assert (causes[budget["id"]], causes[drain["id"]]) == (None, budget["id"])
    assert ("machine_config", "pool_degraded") not in roots(report)

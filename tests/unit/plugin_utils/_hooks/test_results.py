from plugins.module_utils._model.errors import NotCarried
from plugins.module_utils._run.cluster import check_cluster
from plugins.plugin_utils._hooks.moments import plan
from plugins.plugin_utils._hooks.results import results_for_report
from plugins.plugin_utils._report.assembly import assemble
from plugins.plugin_utils._report.joining import Joined
from tests.fixtures.small_cluster import old_master, save_cluster
from tests.unit.harness import NOW, codes, run_host

SKIPPED = {"skipped": True}


def report(folder, hook, host, cluster=SKIPPED):
    joined = Joined()
    for result in results_for_report(plan(hook), host, cluster):
        joined.add_result(result)
    return assemble(joined, {"report_dir": str(folder), "baseline_mode": "read"}, NOW)


def test_a_missing_master_env_stops_the_upgrade_only_after_the_restart(tmp_path):
    host = run_host(old_master(tmp_path / "m1"), ["sysconfig_credentials"], target_version="3.10")
    before, after = (report(tmp_path, f"openshift_master_upgrade_{name}", host) for name in ("hook", "post_hook"))
    assert (codes(before), before["blocked"]) == ([("no_master_env", "unknown")], False)
    assert (codes(after), after["blocked"]) == ([("no_master_env", "fail")], True)


def test_a_hook_without_a_login_stops_the_upgrade(tmp_path):
    host = run_host(old_master(tmp_path / "m1"), ["sysconfig_credentials"], phase="pre")

    def no_login(*_):
        raise NotCarried("No kubeconfig was found.")

    cluster = check_cluster({"phase": "pre", "only": "control_plane"}, environ={}, login=no_login)
    assert cluster["verdict"] != "pass"
    assert report(tmp_path, "openshift_master_upgrade_pre_hook", host, cluster)["blocked"]


def test_a_node_that_was_named_by_hand_is_the_hosts_and_no_next_minor_is_guessed(tmp_path):
    gate = {"phase": "pre", "moments": ["drained"]}
    host = run_host(old_master(tmp_path / "alias"), ["sysconfig_credentials"], "alias", **gate)
    source = save_cluster(tmp_path / "saved.json", "1.9.1+a0ce1bc", down=["m1"])
    cluster = check_cluster({**gate, "only": "node_health", "node": "m2", "source": source})
    done = report(tmp_path, "openshift_node_upgrade_pre_hook", host, cluster)
    assert (done["hosts"][0]["node"], done["findings"], done["target"]["origin"]) == ("m2", [], "current")

import shutil
import stat
from datetime import timedelta

import pytest

from plugins.module_utils._run.cluster import check_cluster
from plugins.plugin_utils._report.baseline import load_baseline
from tests.fixtures.small_cluster import kubeadm_master, migrate, old_master, save_capture, save_cluster
from tests.unit.harness import codes, write_files


def faults(report):
    return [pair for pair in codes(report) if pair[1] != "unknown"]


def test_the_baseline_is_private_and_holds_no_secret(gate, tmp_path):
    gate.report(gate.host("pre", old_master(tmp_path / "m1")))
    assert stat.S_IMODE(gate.path.stat().st_mode) == 0o600
    assert "AWS_SECRET_ACCESS_KEY" in gate.path.read_text()
    assert "first-secret" not in gate.path.read_text()


@pytest.mark.parametrize("target", ["1.34", None])
def test_an_upgrade_that_never_ran_fails(gate, target):
    gate.run("pre", target)
    report = gate.run("post")
    assert report["target"] == {"version": "1.34", "origin": "baseline"}
    assert ("not_at_target", "fail") in faults(report)
    assert gate.baseline["closed_at"] is None


def test_it_fails_too_where_only_the_report_is_given_the_baseline(gate, tmp_path):
    def post(version):
        source = save_cluster(tmp_path / "saved.json", version)
        return gate.report(check_cluster({"source": source}))

    gate.run("pre", "1.34")
    assert (faults(post("1.33.4")), gate.baseline["closed_at"]) == ([("not_at_target", "fail")], None)
    done = post("1.34.1")
    assert (faults(done), done["target"]["origin"], bool(gate.baseline["closed_at"])) == ([], "baseline", True)


def test_the_baseline_of_an_earlier_upgrade_does_not_judge_a_later_one(gate, tmp_path):
    master = old_master(tmp_path / "m1")
    gate.report(gate.host("pre", master, target_version="3.10"), gate.cluster("pre", version="1.9.1+a0ce1bc"))
    gate.report(gate.host("post", migrate(master)), gate.cluster("post", version="1.10.0+b81c8f8"))

    def changed(version):
        node = {"/etc/sysconfig/atomic-openshift-node": f"IMAGE_VERSION=v3.{version}.1\n"}
        host = gate.host("post", write_files(migrate(master, "renewed"), node))
        return gate.report(host, gate.cluster("post", version=f"1.{version}.0+d4cacc0", nodes=["m1"]))

    assert {"credentials_differ", "node_gone"} <= set(dict(faults(changed(10))))
    later = changed(11)
    assert (later["blocked"], later["baseline"]["note"][:8]) == (False, "Not used")


def test_a_run_with_a_mistake_in_its_variables_leaves_the_baseline_alone(gate):
    gate.run("pre", "1.34")
    good = gate.baseline
    assert gate.report(gate.cluster("pre", uid="two"), {"msg": "'path' is undefined"})["blocked"]
    assert (gate.baseline, gate.archived) == (good, [])


def test_a_target_from_another_clusters_baseline_is_no_pass(gate, tmp_path):
    gate.report(gate.host("pre", old_master(tmp_path / "m1"), target_version="3.11"))
    other = old_master(tmp_path / "x1")
    assert faults(gate.report(gate.host("pre", other), inventory=["x1"])) == [("baseline", "error")]
    assert (faults(gate.report(gate.host("pre", other), inventory=["x1"])), gate.baseline["target"]) == ([], "3.10")


def test_an_assumed_target_gives_way_to_a_patch_release(gate):
    gate.run("pre")
    assert not gate.run("post", version="1.33.9")["blocked"]


def test_a_passing_post_check_closes_and_the_next_pre_check_starts_anew(gate):
    gate.run("pre", "1.34")
    gate.run("post", version="1.34.1")
    closed = gate.baseline
    assert closed["closed_at"]
    assert not gate.run("post", version="1.34.1")["blocked"]
    gate.run("pre", version="1.34.1")
    assert gate.archived == [closed]
    assert (gate.baseline["target"], gate.baseline["closed_at"]) == ("1.35", None)


@pytest.mark.parametrize(
    "partial",
    [
        {"params": {"scope": "control_plane"}},
        {"params": {"only": ["node_health"]}},
        {"options": {"baseline_mode": "read"}},
        {"options": {"fail_on": []}, "down": ["m1"]},
    ],
)
def test_only_a_whole_passing_post_check_closes(gate, partial):
    gate.run("pre", "1.34")
    assert not gate.run("post", version="1.34.1", **partial)["blocked"]
    assert gate.baseline["closed_at"] is None


def test_the_hosts_scope_keeps_the_baseline_open_too(gate, tmp_path):
    master = old_master(tmp_path / "m1")
    gate.report(gate.host("pre", master, target_version="3.10"))
    report = gate.report(gate.host("post", migrate(master, "first-secret"), scope="control_plane"))
    assert (report["scope"], report["blocked"], gate.baseline["closed_at"]) == ("control_plane", False, None)


def test_a_post_check_without_the_hosts_does_not_close(gate, tmp_path):
    gate.report(gate.cluster("pre", {"target_version": "1.34"}), gate.host("pre", old_master(tmp_path / "m1")))
    assert "stays open" in gate.run("post", version="1.34.1")["baseline"]["note"]


def test_the_entry_follows_the_cluster_until_its_version_changes(gate):
    gate.run("pre", "1.34", down=["m1"])
    gate.run("pre", "1.34")
    before, (replaced,) = gate.baseline["cluster"]["checks"], gate.archived
    assert replaced["cluster"]["checks"]["node_health"]["status"] == "fail"
    assert before["node_health"]["status"] == "pass"
    for target, behind in (("1.34", {}), (None, {"m3": "1.33.4"})):
        report = gate.run("pre", target, version="1.34.1", down=["m2"], behind=behind)
        assert "Kept as it was" in report["baseline"]["note"]
    assert (gate.baseline["cluster"]["checks"], gate.baseline["target"], gate.archived) == (before, "1.34", [replaced])


def test_a_rerun_after_the_migration_keeps_the_old_credentials(gate, tmp_path):
    master = old_master(tmp_path / "m1")
    gate.report(gate.host("pre", master, target_version="3.10"))
    gate.report(gate.host("pre", migrate(master, "second-secret"), target_version="3.10"))
    assert faults(gate.report(gate.host("post", master))) == [("credentials_differ", "fail")]


def test_a_later_target_starts_anew_only_once_the_recorded_one_is_reached(gate):
    gate.run("pre", "1.34")
    created_at = gate.baseline["created_at"]
    gate.run("pre", "1.35")
    assert (gate.baseline["created_at"], gate.baseline["target"]) == (created_at, "1.35")
    gate.run("pre", "1.36", version="1.35.2")
    assert (gate.archived[-1]["target"], gate.baseline["target"]) == ("1.35", "1.36")


def test_what_could_not_be_read_or_was_skipped_replaces_nothing(gate, tmp_path):
    master = old_master(tmp_path / "m1")
    gate.report(gate.host("pre", master), gate.cluster("pre", down=["m1"]))
    good = gate.baseline
    write_files(master, {"/etc/sysconfig/atomic-openshift-master-api": b"x" * (5 << 20)})
    skipping = gate.cluster("pre", {"skip": ["node_health"]}, down=["m1"])
    assert ("unreadable", "error") in codes(gate.report(gate.host("pre", master), skipping))
    gate.report(gate.host("pre", tmp_path / "gone", name="m1"), gate.cluster("pre", {"source": str(tmp_path / "gone")}))
    assert gate.baseline["hosts"]["m1"]["checks"] == good["hosts"]["m1"]["checks"]
    assert gate.baseline["cluster"]["checks"] == good["cluster"]["checks"]


def test_another_clusters_baseline_is_refused_after_and_archived_before(gate):
    gate.run("pre", "1.34")
    first = gate.baseline
    report = gate.run("post", uid="two")
    assert (faults(report), report["target"]["origin"], gate.baseline) == ([("baseline", "error")], "current", first)
    gate.run("pre", uid="two")
    assert (gate.archived, gate.baseline["identity"]["ids"]) == ([first], {"kube_system_uid": "two"})


def test_without_an_api_the_hosts_tell_clusters_apart(gate, tmp_path):
    gate.report(gate.host("pre", old_master(tmp_path / "m1")))
    gate.report(gate.host("pre", old_master(tmp_path / "m2")), inventory=["m1", "m2"])
    assert list(gate.baseline["hosts"]) == ["m1", "m2"]
    namesake = migrate(old_master(tmp_path / "other", "second-secret"), "second-secret")
    assert faults(gate.report(gate.host("post", namesake, name="m1"))) == [("baseline", "error")]
    assert ("baseline", "error") in faults(gate.report(gate.host("post", namesake), inventory=["other"]))


def test_a_rebuilt_host_is_not_held_to_the_old_machines_record(gate, tmp_path):
    kept, old = old_master(tmp_path / "m1"), old_master(tmp_path / "m2")
    gate.report(gate.host("pre", kept), gate.host("pre", old))
    new = migrate(old_master(tmp_path / "new"), "second-secret")
    hosts = (migrate(kept), "m1"), (new, "m2")
    report = gate.report(*(gate.host("post", *host, scope="control_plane") for host in hosts))
    assert (report["verdict"], faults(report)) == ("unknown", [])
    assert any("another /etc/machine-id" in finding["message"] for finding in report["findings"])


@pytest.mark.parametrize("has_begun", [False, True])
def test_a_rebuilt_host_is_recorded_anew_only_before_the_upgrade(gate, tmp_path, has_begun):
    kept = old_master(tmp_path / "m1")
    gate.report(gate.host("pre", kept), gate.host("pre", old_master(tmp_path / "m2")))
    first = gate.baseline["hosts"]["m2"]
    rebuilt = old_master(tmp_path / "new", "second-secret")
    gate.report(gate.host("pre", migrate(kept) if has_begun else kept), gate.host("pre", rebuilt, "m2"))
    assert (gate.baseline["hosts"]["m2"] == first) == has_begun
    assert gate.baseline["identity"]["hosts"]["m2"] == ("id-of-m2" if has_begun else "id-of-new")
    assert [old["hosts"]["m2"] for old in gate.archived] == ([] if has_begun else [first])


@pytest.mark.parametrize(("trace", "is_kept"), [("config.yaml", True), ("", False)], ids=["upgrade", "dry run"])
def test_kubeadm_upgrade_node_is_a_sign_while_the_kubelet_is_old(gate, tmp_path, trace, is_kept):
    root = kubeadm_master(tmp_path / "m1")
    gate.report(gate.host("pre", root, checks=["static_manifests"]))
    backup = root / "etc/kubernetes/tmp/kubeadm-kubelet-config123"
    backup.mkdir(parents=True)
    (backup / trace).touch()
    note = gate.report(gate.host("pre", root, checks=["static_manifests"]))["baseline"]["note"]
    assert note.startswith("Kept as it was") == is_kept


def test_a_failed_post_check_holds_the_baseline_although_a_node_was_old(gate):
    gate.run("pre", "1.34")
    before = gate.baseline["cluster"]
    assert gate.run("post", version="1.34.1", behind={"m3": "1.33.4"})["blocked"]
    gate.run("pre", version="1.34.1", nodes=["m1", "m2"])
    assert (gate.baseline["cluster"], gate.archived) == (before, [])


def test_a_pre_check_that_came_after_the_upgrade_does_not_hide_what_it_lost(gate):
    gate.run("pre", "1.34")
    after = {"version": "1.34.1", "nodes": ["m1", "m2"]}
    gate.run("pre", **after)
    assert faults(gate.run("post", "1.34.1", **after)) == [("node_gone", "fail")]
    assert faults(gate.run("post", "1.35", version="1.35.0", nodes=["m1", "m2"])) == []


@pytest.mark.parametrize("mistake", [{"uid": "two"}, {"version": "1.32.1"}], ids=["another cluster", "an old capture"])
def test_a_mistaken_pre_check_does_not_displace_an_unfinished_upgrade(gate, mistake):
    gate.run("pre", "1.34")
    gate.run("post", version="1.34.1", down=["m1"])
    held = gate.baseline
    assert ("baseline", "error") in faults(gate.run("pre", "1.34", **mistake))
    assert gate.baseline == held


def test_an_upgrade_that_was_undone_holds_the_baseline_for_a_week(gate):
    gate.run("pre", "1.34")
    gate.run("post", version="1.34.1", down=["m1"])
    assert "Kept as it was" in gate.run("pre", "1.34")["baseline"]["note"]
    gate.now += timedelta(days=8)
    assert "Recorded" in gate.run("pre", "1.34")["baseline"]["note"]


@pytest.mark.parametrize(("uid", "expected"), [("one", []), ("two", [("baseline", "error")])])
def test_a_cluster_whose_nodes_were_all_replaced_is_known_by_its_workloads(gate, tmp_path, uid, expected):
    def run(phase, version, node, uid):
        source = save_capture(tmp_path / phase, version, {}, {node: version}, ["kube-system/coredns"], uid=uid)
        return gate.run(phase, "1.34", {"source": source, "only": ["regressions", "node_health"]})

    run("pre", "1.33.4", "a", "one")
    assert faults(run("post", "1.34.1", "b", uid)) == expected


def test_a_rebuilt_hosts_fault_is_new_though_the_old_machine_had_it_too(gate, tmp_path):
    def broken(folder):
        return write_files(migrate(old_master(tmp_path / folder)), {"/etc/origin/master/master.env": "A=x y\n"})

    kept = broken("m1")
    gate.report(gate.host("pre", kept), gate.host("pre", broken("m2")))
    report = gate.report(gate.host("post", kept), gate.host("post", broken("new"), "m2"))
    assert {f["host"]: f["change"] for f in report["findings"] if f["host"]} == {"m1": "existing", "m2": "new"}


def test_hosts_that_are_no_nodes_of_the_cluster_are_an_error(gate, tmp_path):
    node = write_files(old_master(tmp_path / "M1.example.com"), {"/etc/origin/node": None})
    stranger = gate.report(gate.host("pre", node), gate.cluster("pre", nodes=["x1"]))
    assert (faults(stranger), gate.path.exists()) == ([("wrong_cluster", "error")], False)
    assert gate.report(gate.host("pre", node), gate.cluster("pre"))["hosts"][0]["node"] == "m1"


@pytest.mark.parametrize("phase", ["pre", "post"])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:200], "not valid JSON"),
        (lambda text: "", "not valid JSON"),
        (lambda text: "[]", "is not a baseline"),
        (lambda text: text.replace('"checks"', '"chacks"'), "is corrupt"),
        (lambda text: text.replace('"pass"', "7"), "is corrupt"),
        (lambda text: text.replace('"pass"', '"fine"'), "is corrupt"),
        (lambda text: text.replace('"reached": false', '"reached": 0'), "$.reached"),
        (lambda text: '{"format_version": 1, "cluster": [], "hosts": 3}', "is corrupt"),
        (lambda text: text.replace('"1.34"', '"next"'), "is corrupt"),
        (lambda text: text.replace('"format_version": 2', '"format_version": 99'), "has format 99"),
    ],
)
def test_a_corrupt_baseline_is_named_and_left(gate, phase, damage, cause):
    gate.run("pre")
    damaged = damage(gate.path.read_text())
    gate.path.write_text(damaged)
    report = gate.run(phase)
    assert (faults(report), report["blocked"], gate.path.read_text()) == ([("baseline", "error")], True, damaged)
    assert cause in report["findings"][0]["message"]
    assert str(gate.path) in report["findings"][0]["message"]


def test_a_baseline_that_is_named_must_exist(gate):
    assert not gate.run("post", "1.33")["blocked"]
    assert faults(gate.run("post", options={"baseline": str(gate.path)})) == [("baseline", "error")]


def test_a_baseline_of_format_1_opens_whole(gate, tmp_path, request):
    shutil.copy(request.config.rootpath / "tests/fixtures/formats/baseline-1.json", gate.path)
    recorded = load_baseline(gate.path)
    cluster = gate.cluster("post", version="1.10.0+b81c8f8", down=["m1"], nodes=["m1", "m2"])
    report = gate.report(gate.host("post", migrate(old_master(tmp_path / "m1"), "second-secret")), cluster)
    changes = {(f["code"], f["change"]) for f in report["findings"]}
    assert changes >= {("credentials_differ", "new"), ("not_ready", "existing"), ("node_gone", "new")}
    assert (report["target"]["version"], gate.baseline) == (
        "3.10",
        {**recorded, "unfinished_at": report["generated_at"]},
    )
    assert "credentials_differ" not in dict(codes(gate.host("post", migrate(tmp_path / "m1"))))

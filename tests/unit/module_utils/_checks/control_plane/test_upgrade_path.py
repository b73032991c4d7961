import pytest

from plugins.module_utils._checks.control_plane.upgrade_path.check import upgrade_path as CHECK
from tests.fixtures.openshift import clusterversion, cond, config_map, infrastructure
from tests.unit.harness import MemorySource, codes, run_check

DISCONNECTED = cond("RetrievedUpdates", False, "The update channel has not been configured.")
KUBEADM_NODE = {
    "kind": "Node",
    "metadata": {"name": "m", "annotations": {"kubeadm.alpha.kubernetes.io/cri-socket": ""}},
}


def check(cluster, target, **intent):
    source = MemorySource(version=cluster) if isinstance(cluster, str) else [cluster]
    return run_check(CHECK, source, "pre", target, **intent)


def offering(*versions, current="4.15.3", conditional=(), **more):
    available = [{"version": version} for version in versions]
    return clusterversion(current, availableUpdates=available, conditionalUpdates=list(conditional), **more)


def conditional(version, recommended):
    risks = [{"name": name, "url": f"https://risks.invalid/{n}"} for n, name in ((1, "Elsewhere"), (12, "SlowDisks"))]
    verdict = cond("Recommended", recommended, "Disks get slow. https://risks.invalid/12", "MultipleReasons")
    return {"release": {"version": version}, "risks": risks, "conditions": [verdict] if recommended is not None else []}


@pytest.mark.parametrize(
    ("current", "target", "code"),
    [
        ("1.33.4", "1.34", None),
        ("1.33.4", "1.33", None),
        ("1.33.4", "1.33.4", None),
        ("1.33.4-eks-4f4795d", "1.34.1", None),
        ("1.33.4-gke.100", "1.33.4-gke.200", None),
        ("1.9.3", "1.10", None),
        ("1.33.4", "1.35", "skipped_minor"),
        ("1.33.4", "1.32", "downgrade"),
        ("1.33.4", "1.33.2", "downgrade"),
        ("1.33.4", "4.20", "wrong_numbering"),
        ("3.7.72", "3.9", None),
        ("3.9.41", "3.10", None),
        ("3.7.72", "3.10", "skipped_minor"),
        ("3.9.41", "3.11", "skipped_minor"),
        ("3.10.14", "3.9", "downgrade"),
        ("3.11.200", "3.12", "not_offered"),
        ("3.11.200", "4.6", "wrong_numbering"),
    ],
)
def test_hops_without_an_update_service(current, target, code):
    assert codes(check(current, target)) == ([(code, "fail")] if code else [])


@pytest.mark.parametrize(
    ("current", "target", "code"),
    [
        ("4.9.3", "4.10", None),
        ("4.22.4", "5.0", None),
        ("4.23.1", "5.1", None),
        ("4.22.4", "5.1", "skipped_minor"),
        ("4.14.9", "4.16", "skipped_minor"),
        ("5.0.1", "4.22", "downgrade"),
        ("4.16.0", "4.16.0-rc.3", "downgrade"),
        ("4.16.0-rc.3", "4.16.0", None),
        ("4.15.3", "1.29", "wrong_numbering"),
    ],
)
def test_hops_on_a_disconnected_openshift_4(current, target, code):
    assert codes(check(clusterversion(current, DISCONNECTED), target)) == ([(code, "fail")] if code else [])


def test_a_disconnected_cluster_is_told_what_was_not_checked():
    assert "risks of 4.16 were not checked" in check(clusterversion("4.15.3", DISCONNECTED), "4.16").row()["reason"]


def test_a_minor_is_met_by_its_newest_recommended_release():
    outcome = check(offering("4.16.9", "4.16.10", conditional=[conditional("4.16.11", False)]), "4.16")
    assert outcome.status == "pass"
    assert "4.16.10" in outcome.row()["reason"]


def test_a_target_that_is_not_offered_fails_and_names_the_channel_to_take():
    (finding,) = check(offering("4.15.9"), "4.16.2").findings
    assert (finding.code.name, finding.status) == ("not_offered", "fail")
    assert "4.15.9" in finding.message
    assert finding.remedy.startswith("oc adm upgrade channel stable-4.16\n")


def test_no_channel_is_suggested_that_lacks_the_current_release():
    cluster = offering("4.15.9", desired={"version": "4.15.3", "channels": ["stable-4.15"]})
    assert "upgrade channel" not in check(cluster, "4.16").findings[0].remedy


def test_an_assumed_target_that_is_not_offered_is_only_noted():
    outcome = check(offering("4.15.9"), "4.16", target_origin="next_minor")
    assert outcome.status == "pass"
    assert outcome.reasons


def test_a_cluster_at_its_target_passes():
    assert check(offering(), "4.15.3").status == "pass"


@pytest.mark.parametrize(
    ("recommended", "origin", "expected"),
    [
        (True, "given", []),
        (False, "given", [("not_recommended", "fail")]),
        (False, "next_minor", [("not_recommended", "warn")]),
        ("Unknown", "given", [("risk_undecided", "warn")]),
        (None, "given", [("risk_undecided", "warn")]),
    ],
)
def test_conditional_updates(recommended, origin, expected):
    cluster = offering(conditional=[conditional("4.16.2", recommended)])
    assert codes(check(cluster, "4.16.2", target_origin=origin)) == expected


def test_only_the_risks_that_apply_are_named():
    (finding,) = check(offering(conditional=[conditional("4.16.2", False)]), "4.16.2").findings
    assert finding.details["risks"] == ["SlowDisks"]


def test_the_current_version_is_the_newest_that_completed():
    outcome = check(clusterversion("4.14.9", to="4.15.3"), "4.16")
    assert codes(outcome) == [("skipped_minor", "fail"), ("update_unfinished", "fail")]


def test_a_request_that_has_not_begun_is_an_unfinished_update():
    cluster = offering("4.16.2", spec={"desiredUpdate": {"version": "4.15.9"}})
    assert codes(check(cluster, "4.16.2")) == [("update_unfinished", "fail")]


@pytest.mark.parametrize(
    ("current", "channel", "known", "target", "wanted"),
    [
        ("4.14.9", "eus-4.14", None, "4.15", "eus-4.16"),
        ("4.14.9", "eus-4.14", ["eus-4.14", "stable-4.15"], "4.15", "stable-4.15"),
        ("4.14.9", "fast-4.14", None, "4.15", "fast-4.15"),
        ("4.14.9", "stable-4.14", None, "4.16", "eus-4.16"),
        ("4.14.9", "eus-4.16", None, "4.15", None),
        ("4.15.0-0.okd-2024-03-10-010116", "stable-4", None, "4.16", None),
        ("4.18.0-okd-scos.9", "stable-scos-4", None, "4.19", None),
    ],
)
def test_only_a_channel_that_exists_and_helps_is_suggested(current, channel, known, target, wanted):
    cluster = offering(current=current, spec={"channel": channel}, desired={"version": current, "channels": known})
    (finding,) = check(cluster, target).findings
    assert finding.remedy.partition("upgrade channel ")[2].split()[:1] == ([wanted] if wanted else [])


@pytest.mark.parametrize(
    ("flavour", "words"),
    [
        ({"service": "rosa"}, "rosa upgrade cluster"),
        ({"service": "rosa", "topology": "External"}, "rosa upgrade cluster"),
        ({"service": "osd"}, "Cluster Manager"),
        ({"domain": "p1.openshiftapps.com"}, "Cluster Manager"),
        ({"topology": "External"}, "HostedCluster"),
        ({"domain": "eastus.aroapp.io"}, "oc adm upgrade"),
    ],
)
def test_the_fix_goes_through_whoever_updates_the_cluster(flavour, words):
    for cluster in (offering(), offering(conditional=[conditional("4.16.2", False)])):
        (finding,) = run_check(CHECK, [cluster, infrastructure(**flavour)], "pre", "4.16.2").findings
        assert words in finding.remedy
        assert ("oc adm upgrade" in finding.remedy) == (words == "oc adm upgrade")


@pytest.mark.parametrize(
    ("current", "offered", "target", "expected"),
    [
        ("4.14.9", "4.15.7", "4.16.2", []),
        ("4.14.9", "4.14.11", "4.16", [("not_offered", "fail")]),
        ("4.13.9", "4.14.11", "4.15", [("skipped_minor", "fail")]),
        ("4.12.9", "4.13.11", "4.16", [("skipped_minor", "fail")]),
    ],
)
def test_an_eus_update_is_judged_by_its_first_hop(current, offered, target, expected):
    outcome = check(offering(offered, current=current, spec={"channel": "eus-4.16"}), target)
    assert codes(outcome) == expected
    assert expected or "run pre_upgrade again at 4.15" in outcome.unchecked[0]


def hops_of(cluster, target):
    (finding,) = check(cluster, target).findings
    assert (finding.code.name, finding.status) == ("skipped_minor", "fail")
    return {hop["version"]: " ".join(hop["needs"]) for hop in finding.details["hops"]}


@pytest.mark.parametrize(
    ("current", "target", "way"),
    [
        ("4.21.7", "5.0.2", ["4.22", "5.0"]),
        ("4.19.1", "5.1", ["4.20", "4.21", "4.22", "5.0", "5.1"]),
        ("4.23.1", "5.2", ["5.1", "5.2"]),
        ("4.21.7", "4.23", ["4.22", "4.23"]),
    ],
)
def test_the_way_to_5_leads_through_4_22(current, target, way):
    assert list(hops_of(clusterversion(current, DISCONNECTED), target)) == way


def test_each_hop_of_kubernetes_has_its_own_needs():
    needs = hops_of("1.23.9", "1.27")
    assert list(needs) == ["1.24", "1.25", "1.26", "1.27"]
    assert [hop for hop, text in needs.items() if "cri-dockerd" in text] == ["1.24"]
    assert [hop for hop, text in needs.items() if "batch/v1beta1" in text] == ["1.25"]
    assert [hop for hop, text in needs.items() if "containerd 1.6" in text] == ["1.26"]


def test_kubeadm_brings_its_own_etcd():
    source = MemorySource(
        [config_map("kube-system", "kubeadm-config", {"ClusterConfiguration": "{}"}), KUBEADM_NODE], "1.32.4"
    )
    fix = run_check(CHECK, source, "pre", "1.35").findings[0].fix
    assert ["etcd 3.6" in step.text for step in fix.steps] == [False, False, True, False]
    assert "cgroup v2" in fix.steps[-1].text


def test_each_hop_of_openshift_has_its_own_needs():
    needs = hops_of(clusterversion("4.11.3", DISCONNECTED), "4.19")
    assert [hop for hop, text in needs.items() if "x86-64-v2" in text] == ["4.13"]
    assert [hop for hop, text in needs.items() if "OpenShiftSDN" in text] == ["4.17"]
    assert "policy/v1beta1" in needs["4.12"]
    assert "runc" in hops_of(clusterversion("4.18.0-okd-scos.9", DISCONNECTED), "4.20")["4.20"]


def test_hops_beyond_the_tables_say_so_and_end():
    needs = hops_of("1.33.4", "1.9999")
    assert len(needs) == 12
    assert "not known" in needs["1.45"]


@pytest.mark.parametrize(("mode", "expected"), [("Preflight", []), (None, [("update_unfinished", "fail")])])
def test_a_preflight_request_is_no_update(mode, expected):
    cluster = offering("4.15.9", spec={"desiredUpdate": {"version": "4.15.9", "mode": mode}})
    assert codes(check(cluster, "4.15.9")) == expected

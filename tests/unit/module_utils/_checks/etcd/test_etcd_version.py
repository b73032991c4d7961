import subprocess

import pytest

from plugins.module_utils._checks.etcd.etcd_version import etcd_version
from plugins.plugin_utils._actions.inventory_options import with_inventory_options
from tests.unit.harness import codes, run_check
from tests.unit.module_utils._checks import kubeadm_builders as build
from tests.unit.staged_host import SHELLS, StagedHost, inventory, only_finding, status


def before(target, *versions, others=(), **intent):
    pods = [build.mirror_pod(program="etcd", on=f"cp{n}", version=version) for n, version in enumerate(versions)]
    return run_check(etcd_version, [build.mirror_pod(), *pods, *others], "pre", target, **intent)


@pytest.mark.parametrize(
    ("target", "version", "found", "advised"),
    [
        ("1.34", "3.5.21-0", [("patch_too_old", "warn")], False),
        ("1.34", "v3.5.26", [], True),
        ("1.34", "3.5.32-0", [], False),
        ("1.33.9", "3.5.21-0", [], False),
        ("1.35", "3.6.4-0", [], False),
        ("1.37", "3.6.8-0", [("patch_too_old", "warn")], False),
        ("1.34", "3.4.13-0", [("skips_a_minor", "fail")], False),
    ],
)
def test_the_path(target, version, found, advised):
    outcome = before(target, version)
    assert (codes(outcome), bool(outcome.advice)) == (found, advised)


def test_the_oldest_member_counts():
    assert "etcd is 3.5.9 on cp1," in before("1.34", "3.5.32-0", "3.5.9-0").findings[0].message


def test_a_risk_at_an_assumed_target_is_advice():
    outcome = before("1.34", "3.5.21-0", target_origin="next_minor")
    assert (outcome.status, len(outcome.advice)) == ("pass", 1)


@pytest.mark.parametrize(
    ("target", "tag", "found"),
    [
        ("1.35", "3.5.21-0", []),
        ("1.36", "3.5.21-0", [("pinned_too_old", "fail")]),
        ("1.33.9", "3.6.5-0", [("patch_too_old", "warn")]),
    ],
)
def test_a_pinned_image_decides_which_etcd_comes(target, tag, found):
    assert codes(before(target, "3.5.21-0", others=[build.stored_config(etcd={"local": {"imageTag": tag}})])) == found


def test_kubespray_moves_a_release_later_and_others_bring_their_own():
    assert [before(t, "v3.5.21", others=[build.KUBESPRAY_MARK]).status for t in ("1.34", "1.35")] == ["pass", "warn"]
    assert before("1.34", "v3.5.21-k3s1", others=[build.node(version="v1.33.4+rke2r1")]).status == "skip"


@pytest.mark.parametrize(
    ("marks", "pin", "found"),
    [
        ([build.KUBESPRAY_MARK], "3.5.22", []),
        ([build.KUBESPRAY_MARK], 3.5, []),
        ([build.KUBESPRAY_MARK], "3.6.5", [("patch_too_old", "warn")]),
        ([build.KUBESPRAY_MARK], "v3.4.9", [("will_go_back", "fail")]),
        ([], "3.4.9", [("patch_too_old", "warn")]),
    ],
)
def test_only_kubespray_takes_the_pods_version_from_the_inventory(marks, pin, found):
    options = with_inventory_options(None, {"etcd_version": pin}.get)["etcd_version"]
    assert codes(before("1.35", "v3.5.21", others=marks, options=options)) == found


def test_etcd_outside_pods_is_noted():
    assert "No pod shows" in before("1.34").unchecked[0]


def member(folder, first_line, shell="dash"):
    return StagedHost(
        folder, {"/etc/etcd.env": f"{first_line}\nETCD_TOKEN=hunter2\n", "/etc/ssl/etcd/ssl": None}, shell
    )


@pytest.mark.parametrize("shell", SHELLS)
def test_kubespray_stops_at_an_old_member_on_a_host(tmp_path, shell):
    staged = member(tmp_path, "# Environment file for etcd v3.5.22", shell)
    finding = only_finding(staged.check("host_etcd_version", target_version="1.35"))
    assert (finding["status"], "etcd_version" in finding["remedy"], "hunter2" in staged.sent()) == ("fail", True, False)


@pytest.mark.parametrize(
    ("first_line", "target", "verdict"),
    [
        ("# Environment file for etcd 3.5.26", "1.35", "pass"),
        ("# Environment file for etcd 3.5.22", "1.34", "pass"),
        ("# Environment file for etcd 3.5.22", None, "unknown"),
        ("ETCD_NAME=hunter2", "1.35", "unknown"),
    ],
)
def test_other_members_on_hosts(tmp_path, first_line, target, verdict):
    assert status(member(tmp_path, first_line).check("host_etcd_version", target_version=target)) == verdict


@pytest.mark.parametrize(
    ("pin", "found"),
    [("3.5.22", []), ("v3.5.24", []), ("3.6.5", [("patch_too_old", "fail")]), ("3.4.9", [("will_go_back", "fail")])],
)
def test_a_version_in_the_inventory_decides_which_etcd_comes(tmp_path, pin, found):
    staged = member(tmp_path, "# Environment file for etcd 3.5.22")
    result = staged.check("host_etcd_version", inventory=inventory(["etcd"], etcd_version=pin), target_version="1.35")
    assert codes(result) == found
    assert "3.5.32" not in str(result["findings"])


def test_diagnose_only_warns_about_the_next_minor():
    pinned, intent = build.stored_config(etcd={"local": {"imageTag": "3.5.21-0"}}), {"target_origin": "next_minor"}
    assert codes(before("1.34", "3.4.13-0", diagnosing=True, **intent)) == [("skips_a_minor", "warn")]
    assert codes(before("1.36", "3.5.21-0", others=[pinned], diagnosing=True, **intent)) == [("pinned_too_old", "warn")]


def test_the_fix_for_a_pinned_image_leaves_the_tag_of_dns():
    pinned = build.stored_config(etcd={"local": {"imageTag": "3.5.21-0"}})
    (step,) = before("1.36", "3.5.21-0", others=[pinned]).findings[0].fix.steps
    (edit,) = (part.partition(' < "$old')[0] for part in step.command.split(" && ") if part.startswith("sed"))
    kept = "dns:\n  imageTag: v1\netcd:\n  local:\n    dataDir: /a\n{}kind: ClusterConfiguration\n"
    done = subprocess.run(
        ["sh", "-c", edit], input=kept.format("    imageTag: 3.5.21-0\n"), capture_output=True, text=True
    )
    assert done.stdout == kept.format("")

import json
import subprocess

import pytest

from plugins.module_utils._checks.control_plane.component_flags.check import component_flags
from plugins.module_utils._checks.control_plane.control_plane.check import control_plane
from tests.unit.edited import edited
from tests.unit.harness import codes, links, run_check
from tests.unit.module_utils._checks import kubeadm_builders as build
from tests.unit.module_utils._checks.kubeadm_builders import MANIFESTS, alarms, manifest, mirror_pod, staged_node
from tests.unit.staged_host import RHCOS_NODE, SHELLS, StagedHost, only_finding, status

API_SERVER = f"{MANIFESTS}/kube-apiserver.yaml"
SOUND = manifest()[API_SERVER]


def check(folder, files, shell="dash", **params):
    return staged_node(folder, manifest() | files, shell=shell).check("static_manifests", name="cp1", **params)


@pytest.mark.parametrize("shell", SHELLS)
def test_what_the_kubelet_leaves_alone_passes(tmp_path, shell):
    files = {
        f"{MANIFESTS}/.kubelet-keep": "",
        f"{MANIFESTS}/.kube-apiserver.yaml.swp": b"\xff\0",
        f"{MANIFESTS}/backup/kube-apiserver.yaml": SOUND,
        f"{MANIFESTS}/etcd.json": json.dumps(build.static_pod(program="etcd"), indent="\t"),
        f"{MANIFESTS}/vip.yaml": "\ufeff---\r\n" + SOUND.replace("kube-apiserver", "vip").replace("\n", "\r\n"),
    }
    result = check(tmp_path, files, shell)
    assert (status(result), result["checks"][0]["examined"]) == ("pass", 3)


@pytest.mark.parametrize("name", ["kube-apiserver.yaml.bak", "kube-apiserver.yaml~", "a copy; $(touch x)"])
def test_a_copy_fails_and_the_fix_moves_it_out(tmp_path, name):
    staged = staged_node(tmp_path, manifest() | {f"{MANIFESTS}/{name}": SOUND})
    finding = only_finding(staged.check("static_manifests"))
    assert (finding["id"], finding["status"]) == (f"static_manifests:duplicate:host1:{MANIFESTS}/{name}", "fail")
    fix = finding["remedy"].replace("/etc/kubernetes", f"{staged.root}/etc/kubernetes").replace("systemctl", ":")
    subprocess.run(["sh", "-ec", fix], cwd=tmp_path, check=True)
    assert (status(staged.check("static_manifests")), (tmp_path / "x").exists()) == ("pass", False)


@pytest.mark.parametrize(
    ("name", "content", "verdict", "words"),
    [
        ("kube-apiserver.yaml", SOUND + " - hunter2: [\n", "fail", "near line"),
        ("kube-apiserver.yaml", "", "fail", "is empty"),
        ("etcd.yaml", "kind: Pod\n", "fail", "is not a Pod"),
        ("audit-policy.yaml", "apiVersion: audit.k8s.io/v1\nkind: Policy\n", "warn", "is not a Pod"),
        ("backup.tar.gz", b"\x1f\x8b\x08\0", "warn", "runs no pod for this"),
        ("snapshot.db", b"x" * (5 << 20), "warn", "too large"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_is_no_pod(tmp_path, name, content, verdict, words):
    result = check(tmp_path, {f"{MANIFESTS}/{name}": content})
    assert (codes(result), words in only_finding(result)["message"]) == ([("unparsable", verdict)], True)
    assert "hunter2" not in json.dumps(result)


def test_a_worker_and_openshift_are_skipped(tmp_path):
    hosts = [staged_node(tmp_path / "a"), StagedHost(tmp_path / "b", RHCOS_NODE | {f"{MANIFESTS}/x": "x"})]
    assert [status(host.check("static_manifests")) for host in hosts] == ["skip", "skip"]


@pytest.mark.parametrize(
    ("flag", "code"),
    [
        ("--cloud-provider=external", "removed_flag"),
        ("--feature-gates=CPUManager=true", "refused_gate"),
        ("--enable-admission-plugins=SecurityContextDeny", "removed_plugin"),
    ],
)
def test_what_the_program_refuses_now_is_one_cause_with_what_the_api_shows(tmp_path, flag, code):
    host = check(tmp_path, manifest(flag), phase="post")
    source = build.cluster(build.node(), mirror_pod(flag, ready=False))
    assert links(host, run_check(control_plane, source))["control_plane:pod_not_ready"] == f"static_manifests:{code}"
    assert links(host, run_check(component_flags, source)) == {f"static_manifests:{code}": f"component_flags:{code}"}


@pytest.mark.parametrize(("api", "told_by"), [(True, "component_flags"), (False, "static_manifests")])
def test_what_the_target_refuses_is_told_once(tmp_path, api, told_by):
    flag, checks = "--feature-gates=ElasticIndexedJob=true", ["static_manifests", "component_flags", "manifest_changes"]
    result = build.report(
        tmp_path, checks, objects=[mirror_pod(flag)] * api, host=staged_node(tmp_path / "h", manifest(flag))
    )
    assert [(f["check"], f["code"]) for f in result["findings"] if f["status"] == "fail"] == [(told_by, "refused_gate")]


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    ("api", "running", "target", "words"),
    [
        ("v1beta3", "v1.28.9", "1.29", "the new kube-scheduler will not start"),
        ("v1beta2", "v1.28.9", "1.28.10", "so kube-scheduler cannot start"),
        ("v1beta3", "v1.27.9", "1.28", None),
        ("v1", "v1.28.9", "1.29", None),
    ],
)
def test_the_version_of_the_schedulers_configuration(tmp_path, shell, api, running, target, words):
    files = manifest("--config=/etc/kubernetes/s.yaml", program="kube-scheduler", version=running)
    files["/etc/kubernetes/s.yaml"] = f'apiVersion: "kubescheduler.config.k8s.io/{api}"\nextenders: [hunter2]\n'
    staged = staged_node(tmp_path, files, shell=shell)
    result = staged.check("static_manifests", target_version=target)
    assert alarms(result) == [("removed_config", "fail")] * bool(words)
    assert all(words in finding["message"] for finding in result["findings"])
    assert "hunter2" not in staged.sent()


def test_a_target_past_the_tables_is_unknown(tmp_path):
    assert status(check(tmp_path, {}, target_version="1.99")) == "unknown"


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    ("provider", "gates", "target", "refused"),
    [
        ("kms:\n    name: a", "", "1.29", True),
        ("kms: {apiVersion: v1, name: a} # apiVersion: v2", "", "1.29", True),
        ("kms:\n    apiVersion: v2", "", "1.29", False),
        ("kms:\n    name: a", "KMSv1=true", "1.29", False),
        ("kms:\n    name: a", "", "1.28.9", False),
        ("identity: {}", "", "1.29", False),
    ],
)
def test_the_first_kms_provider(tmp_path, shell, provider, gates, target, refused):
    files = manifest("--encryption-provider-config=/etc/enc.yaml", f"--feature-gates={gates}", version="v1.28.2")
    files["/etc/enc.yaml"] = f"providers:\n- {provider}\n- aescbc: {{keys: [{{secret: hunter2}}]}}\n"
    staged = staged_node(tmp_path, files, "1.28.2", shell)
    assert alarms(staged.check("static_manifests", target_version=target)) == [("removed_config", "fail")] * refused
    assert "hunter2" not in staged.sent()


def test_a_misspelt_flag_fails_and_its_value_stays_out(tmp_path):
    result = check(tmp_path, manifest("--oidc-clientid=hunter2"))
    assert codes(result) == [("removed_flag", "fail")]
    assert "s/--oidc-clientid/--oidc-client-id/" in only_finding(result)["remedy"]
    assert "hunter2" not in json.dumps(result)


def test_two_files_for_a_pod_outside_the_control_plane_warn(tmp_path):
    pod = "{apiVersion: v1, kind: Pod, metadata: {name: balancer}, spec: {containers: [{name: a}]}}"
    result = check(tmp_path, {f"{MANIFESTS}/balancer.{ending}": pod for ending in ("yaml", "old")})
    assert codes(result) == [("duplicate", "warn")]


def test_an_old_audit_policy_is_converted(tmp_path):
    policy = "apiVersion: audit.k8s.io/v1beta1\n"
    files = manifest("--audit-policy-file=/etc/kubernetes/a.yaml", version="v1.23.9") | {
        "/etc/kubernetes/a.yaml": policy
    }
    result = staged_node(tmp_path, files, "1.23.9").check("static_manifests", target_version="1.24")
    assert codes(result) == [("removed_config", "fail")]
    assert edited(only_finding(result), policy) == "apiVersion: audit.k8s.io/v1\n"

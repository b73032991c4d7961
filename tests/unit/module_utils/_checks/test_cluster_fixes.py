"""What the cluster checks tell an operator to type. The kubeadm tier pastes the planted faults' fixes."""

import json
import shlex
import subprocess

import pytest
import yaml

from plugins.module_utils._checks.common.logs.quote import quote_line
from plugins.module_utils._checks.common.settings.corefile import correct_corefile
from plugins.module_utils._checks.common.settings.stored_config import set_stored
from plugins.module_utils._checks.common.signatures.signature import Program, Speaker
from plugins.module_utils._checks.registry import BY_ID
from plugins.module_utils._evidence.installers.kubeadm import Kubeadm
from plugins.module_utils._model.fixes import Fix
from plugins.module_utils._model.refs import Ref
from tests.unit.harness import MemorySource, codes, run_check
from tests.unit.module_utils._checks import kubeadm_builders as kubeadm
from tests.unit.module_utils._checks import workload_builders as build
from tests.unit.module_utils._checks.readiness_builders import MASTER, thing
from tests.unit.module_utils._checks.workload_builders import only

DNS = Ref("Deployment", "kube-system", "coredns")


def judged(check, objects, phase="post", target=None, version="1.33.4", **intent):
    return run_check(BY_ID[check], MemorySource(objects, version), phase, target, **intent)


def commands(fix):
    return "\n".join(step.command for step in fix.steps)


def edited(fix, text):
    """What the fix's own sed makes of a ConfigMap's text."""
    words = shlex.split(fix.steps[0].command)
    sed = words[words.index("sed") : words.index("<", words.index("sed"))]
    return subprocess.run(sed, input=text, capture_output=True, text=True, check=True).stdout


def patch_of(step):
    return json.loads(shlex.split(step.command)[-1])


@pytest.mark.parametrize(
    ("word", "is_plugin", "text", "result"),
    [
        ("cach", True, "  cach 30\n  cache 5\n  # cach\n", "  cache 30\n  cache 5\n  # cach\n"),
        ("proxy", True, "\tproxy . 10.0.0.1\n", "\tforward . 10.0.0.1\n"),
        ("falthrough", False, "    falthrough\n", "    fallthrough\n"),
        ("upstream", False, "  pods insecure\n  upstream\n", "  pods insecure\n"),
    ],
)
def test_a_word_of_the_corefile_is_corrected_where_it_starts_a_line(word, is_plugin, text, result):
    assert edited(correct_corefile("kubectl", DNS, [word], is_plugin), text) == result


@pytest.mark.parametrize("word", ["k8s_gateway", "kubernetai", "federation", "ready"])
def test_a_plugin_that_is_no_slip_is_left_to_a_person(word):
    assert "sed" not in commands(correct_corefile("kubectl", DNS, [word]))


@pytest.mark.parametrize(
    ("field", "result"),
    [("imageRepository", ["new/a", "b", "c"]), ("dns.imageRepository", ["a", "new/a", "c"])],
)
def test_a_stored_field_is_set_and_its_namesakes_are_not(field, result):
    text = "dns:\n  imageRepository: b\netcd:\n  local:\n    imageRepository: c\nimageRepository: a\n"
    document = yaml.safe_load(edited(set_stored(field, "new/a"), text))
    assert [one["imageRepository"] for one in (document, document["dns"], document["etcd"]["local"])] == result


@pytest.mark.parametrize(("second", "is_exact"), [("/mnt/etcd", True), ("/var/lib/etcd", False)])
def test_etcds_folder_is_stored_only_if_every_member_has_it(second, is_exact):
    config = kubeadm.stored_config(etcd={"local": {"dataDir": "/var/lib/etcd"}})
    pods = [kubeadm.mirror_pod(program="etcd", on=on, data=data) for on, data in (("a", "/mnt/etcd"), ("b", second))]
    fix = only(judged("kubeadm_config", [config, *pods], "pre", "1.34")).fix
    assert "upgrade diff" not in str(fix)
    assert bool(commands(fix)) == is_exact
    assert not is_exact or "dataDir: /mnt/etcd\n" in edited(fix, config["data"]["ClusterConfiguration"])


@pytest.mark.parametrize("check", ["control_plane", "version_skew"])
@pytest.mark.parametrize(("stored", "verb"), [("v1.33.4", "apply --yes v1.34.2"), ("v1.34.2", "node")])
def test_an_apply_that_was_cut_short_is_repeated(check, stored, verb):
    pods = kubeadm.mirror_pod(version="v1.34.2"), kubeadm.mirror_pod(program="kube-scheduler")
    objects = [kubeadm.node(labels=MASTER), kubeadm.stored_config(kubernetesVersion=stored), *pods]
    found = judged(check, objects, target="1.34.2", version="1.34.2").findings
    (fix,) = (finding.fix for finding in found if finding.code.name in ("pod_outdated", "left_behind"))
    assert [step.command for step in fix.steps if step.command.startswith("kubeadm")] == [f"kubeadm upgrade {verb}"]


def test_no_fix_for_a_windows_node_has_a_linux_command():
    nodes = [
        kubeadm.node(name, "v1.32.1", ready=False, operatingSystem=system)
        for name, system in (("lin", "linux"), ("win", "windows"))
    ]
    outcomes = [
        judged(check, [*nodes, kubeadm.mirror_pod()], target="1.33.4") for check in ("node_health", "version_skew")
    ]
    fixes = [(one.subject.name, one.remedy) for outcome in outcomes for one in outcome.findings]
    assert [(name, "journalctl" in fix or "systemctl" in fix, "PowerShell" in fix) for name, fix in fixes] == [
        ("lin", True, False),
        ("win", False, True),
    ] * 2


def test_kubeadm_is_not_asked_to_upgrade_a_kube_proxy_that_is_not_its_own():
    proxies = [
        build.daemon_set({"kube-proxy": "registry.example.com/kube-proxy:v1.32.1"}, name, "kube-system")
        for name in ("kube-proxy", "proxy-win")
    ]
    found = judged("core_addons", [kubeadm.mirror_pod(), *proxies], target="1.33.4").findings
    assert {one.subject.name: "kubeadm upgrade" in one.remedy for one in found} == {
        "kube-proxy": True,
        "proxy-win": False,
    }


def test_a_stored_slip_is_also_mended_on_the_nodes_that_it_may_have_stopped():
    text = "kubeReserved:\n  memroy: 1Gi\n"
    nodes = kubeadm.node("up"), kubeadm.node("down", ready=False)
    fix = only(
        judged("stored_settings", [kubeadm.mirror_pod(), kubeadm.shared_kubelet_config(text), *nodes], "pre")
    ).fix
    assert {step.machine for step in fix.steps} == {"down", ""}
    assert edited(Fix(fix.steps[-1:]), text) == "kubeReserved:\n  memory: 1Gi\n"


def stateful_set(*pods, strategy="RollingUpdate", updated=1):
    spec = {"replicas": len(pods), "updateStrategy": {"type": strategy}}
    status = {"replicas": len(pods), "readyReplicas": 2, "updatedReplicas": updated, "currentRevision": "a"}
    return [build.workload("StatefulSet", "db", "brokers", build.NEW, spec, {**status, "updateRevision": "b"}), *pods]


def member(number, image):
    return build.pod(f"db-{number}", image, owner=("StatefulSet", "db"))


def test_a_stateful_sets_broken_pod_is_to_be_deleted_after_the_template_changes():
    objects = stateful_set(member(0, build.OLD), build.crashing(member(1, build.NEW)))
    fix = only(judged("workload_rollouts", objects)).fix
    assert "delete pod -n brokers db-1" in str(fix)
    assert "delete" not in commands(fix)


def test_a_stateful_sets_broken_pod_is_deleted_once_the_template_is_another():
    objects = stateful_set(member(0, build.NEW), build.waiting(member(1, build.OLD), "ErrImagePull"))
    finding = only(judged("workload_rollouts", objects))
    assert (finding.code.name, commands(finding.fix)) == (
        "stuck_image_pull",
        "kubectl delete pod -n brokers db-1 --timeout=2m",
    )


@pytest.mark.parametrize(("comes_back", "deleted"), [(0, ["db-0", "db-1"]), (1, ["db-0"])])
def test_old_pods_go_one_at_a_time_and_only_while_each_is_replaced(comes_back, deleted):
    objects = stateful_set(member(0, build.OLD), member(1, build.OLD), strategy="OnDelete", updated=0)
    stand_ins = f'kubectl() {{ echo "$5"; }}; sleep() {{ :; }}; timeout() {{ return {comes_back}; }}; '
    script = stand_ins + commands(only(judged("workload_rollouts", objects)).fix)
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=False).stdout.split() == deleted


@pytest.mark.parametrize(
    ("kind", "loss"), [("PersistentVolumeClaim", "its data"), ("Namespace", "everything in it"), ("Job", "")]
)
def test_what_a_deletion_would_lose_is_said_first(kind, loss):
    line = f'{kind} "a" is invalid: spec.x: Invalid value: "b": field is immutable'
    fix = quote_line(line, Program.POD).fix(Speaker(Kubeadm()))
    assert (loss in fix.risk, bool(fix.risk), commands(fix)) == (True, bool(loss), "")


@pytest.mark.parametrize(("namespace", "is_pasted"), [("kube-system", True), ("shop", False)])
@pytest.mark.parametrize(
    "line", ['violates PodSecurity "restricted:v1.33"', "ValidatingAdmissionPolicy 'a' with binding 'b' denied request"]
)
def test_a_paste_lifts_a_rule_only_for_the_platform(line, namespace, is_pasted):
    fix = quote_line(line, Program.STATUS).fix(Speaker(Kubeadm(), workload=Ref("Deployment", namespace, "web")))
    assert [bool(fix.risk), bool(fix.way_back), "annotate" in commands(fix)] == [is_pasted] * 3


def agents(**status):
    item = build.daemon_set(name="agent", namespace="kube-system", **status)
    return [item, thing("ResourceQuota", "q", "kube-system", spec={"hard": {"memory": "9Gi", "pods": "50"}})]


def test_a_quota_loses_only_what_the_pods_do_not_state():
    fix = only(judged("platform_pods", agents(), "pre")).fix
    assert [patch_of(step)["spec"]["hard"] for step in (*fix.steps, *fix.way_back)] == [
        {"memory": None},
        {"memory": "9Gi"},
    ]


def test_after_an_upgrade_a_rule_counts_only_once_it_has_cost_pods():
    assert judged("platform_pods", agents()).status == "skip"
    assert "annotate" in commands(only(judged("platform_pods", agents(updatedNumberScheduled=0))).fix)


@pytest.mark.parametrize("crashes", [True, False])
def test_after_an_upgrade_a_config_map_counts_only_once_its_pods_crash(crashes):
    pod = build.pod("kube-proxy-a", namespace="kube-system", owner=("DaemonSet", "kube-proxy"))
    config = kubeadm.config_map("kube-proxy", "config.conf", "mode: nftabels\n")
    outcome = judged("stored_settings", [kubeadm.mirror_pod(), config, build.crashing(pod) if crashes else pod])
    assert [edited(one.fix, "mode: nftabels\n") for one in outcome.findings] == ["mode: nftables\n"] * crashes


def test_a_rule_only_warns_where_a_webhook_may_amend_the_pods():
    rule = {"apiGroups": [""], "operations": ["CREATE"], "resources": ["pods"]}
    policy = {"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": "false"}]}
    objects = [
        *agents(),
        thing("MutatingWebhookConfiguration", "defaults", webhooks=[{"rules": [rule]}]),
        thing("ValidatingAdmissionPolicy", "p", spec=policy),
        thing("ValidatingAdmissionPolicyBinding", "b", spec={"policyName": "p", "validationActions": ["Deny"]}),
    ]
    assert codes(judged("platform_pods", objects, "pre")) == [("policy_refuses", "warn"), ("quota_refuses", "warn")]


def webhook(resources=("pods",), port=443, **client):
    service = {"namespace": "policy", "name": "gate", "port": port}
    hook = {"name": "a.test", "clientConfig": {"service": service, **client}, "rules": [{"resources": list(resources)}]}
    spec = {"selector": {"app": "gate"}, "ports": [{"port": 443}]}
    configuration = thing(
        "MutatingWebhookConfiguration", "gate", webhooks=[hook], apiVersion="admissionregistration.k8s.io/v1"
    )
    return [configuration, thing("Service", "gate", "policy", spec=spec)]


@pytest.mark.parametrize("has_pod", [True, False])
def test_a_webhook_is_opened_only_if_it_has_no_pod_to_mend(has_pod):
    pods = [build.crashing(build.pod(namespace="policy", labels={"app": "gate"}))] * has_pod
    fix = only(judged("webhooks", [*webhook(), *pods])).fix
    assert ("Ignore" in str(fix), "Ignore" in commands(fix), bool(fix.risk)) == (True, not has_pod, not has_pod)


@pytest.mark.parametrize(("port", "code"), [(443, "no_ready_backend"), (8443, "no_port")])
def test_a_webhook_that_no_request_reaches_warns_and_is_not_touched(port, code):
    outcome = judged("webhooks", webhook((), port))
    assert (codes(outcome), "patch" in commands(only(outcome).fix)) == ([(code, "warn")], False)


@pytest.mark.parametrize(
    ("code", "objects", "options"),
    [
        ("not_observed", [build.daemon_set(observedGeneration=1), build.daemon_pod()], {}),
        ("not_replaced", [build.daemon_set(), build.daemon_pod(build.OLD)], {}),
        ("stuck_image_pull", [build.daemon_set(), build.waiting(build.daemon_pod(), "ErrImagePull")], {}),
        ("stuck_not_ready", [build.daemon_set(), build.unready(build.daemon_pod())], {}),
        ("stuck_scheduling", [build.daemon_set(), build.unschedulable(build.daemon_pod())], {}),
        ("wrong_template", [build.daemon_set(), build.daemon_pod()], {"expected_tag": "v3.10"}),
    ],
)
def test_before_an_upgrade_a_daemon_sets_faults_only_warn(code, objects, options):
    assert codes(judged("daemonset_images", objects, "pre", options=options)) == [(code, "warn")]


OLD_RUNTIME = kubeadm.node(version="v1.25.3", containerRuntimeVersion="containerd://1.5.9")
EMULATES = kubeadm.mirror_pod("--emulated-version=1.30", program="kube-scheduler")
HAS_POLICIES = kubeadm.mirror_pod("--enable-admission-plugins=PodSecurityPolicy", version="v1.24.3")


@pytest.mark.parametrize(
    ("check", "code", "minor", "objects"),
    [
        ("component_flags", "removed_plugin", 24, [HAS_POLICIES]),
        ("kubeadm_config", "unusable", 36, [kubeadm.mirror_pod(), kubeadm.stored_config("v1beta3")]),
        ("node_runtime", "runtime_too_old", 25, [OLD_RUNTIME]),
        ("version_skew", "emulation_too_old", 33, [kubeadm.node(), EMULATES]),
        ("version_skew", "too_old_for_target", 33, [kubeadm.node(version="v1.30.2")]),
    ],
)
def test_diagnose_only_warns_of_what_breaks_at_a_target_that_nobody_gave(check, code, minor, objects):
    intent = {"target_origin": "next_minor", "diagnosing": True}
    assert (code, "warn") in codes(judged(check, objects, "pre", f"1.{minor + 1}", f"1.{minor}.3", **intent))

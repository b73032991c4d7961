"""What platform_pods works out by itself, beside what the real API server answers to a dry run."""

import contextlib
import subprocess
from pathlib import Path

import pytest

from plugins.module_utils._checks.common.logs.quote import quote_line
from plugins.module_utils._checks.common.signatures.signature import Program, Speaker
from plugins.module_utils._evidence.installers.rancher import Rke2
from plugins.module_utils._run.cluster import check_cluster
from tests.lab.control_plane import ApiError, ControlPlane
from tests.unit.harness import codes

EXAMPLE = Path(__file__).parents[2] / "examples/dry-run-role.yml"
PODS, LOGIN = "/api/v1/namespaces/kube-system/pods", "system:serviceaccount:default:upgrade-guard"
ADMISSION, RBAC = "admissionregistration.k8s.io/v1", "rbac.authorization.k8s.io/v1"
SPEC = {"serviceAccountName": "dns", "containers": [{"name": "coredns", "image": "registry.lab.test/dns:1"}]}


def manifest(version, kind, name="rule", namespace=None, **fields):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": namespace}, **fields}


ACCOUNT = manifest("v1", "ServiceAccount", "dns", "kube-system")
BINDING = manifest(
    RBAC,
    "ClusterRoleBinding",
    roleRef={"kind": "ClusterRole", "name": "system:coredns"},
    subjects=[{"kind": "ServiceAccount", "name": "dns", "namespace": "kube-system"}],
)


@pytest.fixture(scope="module")
def cluster():
    with ControlPlane(controllers=False, audit=True) as plane:
        labels = {"app": "dns"}
        spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": SPEC}}
        rules = [{"apiGroups": [""], "resources": ["services", "namespaces"], "verbs": ["list", "watch"]}]
        plane.create(manifest("apps/v1", "Deployment", "dns", "kube-system", spec=spec))
        plane.create(manifest(RBAC, "ClusterRole", "system:coredns", rules=rules))
        for one in (ACCOUNT, BINDING, manifest("v1", "ServiceAccount", "default", "kube-system")):
            plane.create(one)
        yield plane


def judged(cluster, dry_run=False, **params):
    options = {"phase": "pre", "only": ["platform_pods"], "check_options": {"platform_pods": {"dry_run": dry_run}}}
    return check_cluster({"kubeconfig": str(cluster.kubeconfig), **options, **params}, environ={}, with_nodes=False)


@contextlib.contextmanager
def present(cluster, *manifests):
    for one in manifests:
        cluster.create(one)
    try:
        yield
    finally:
        for one in manifests:
            cluster.delete(one)
        cluster.wait_for(lambda: not codes(judged(cluster, dry_run=True)))


def policy(*expressions, **match):
    pods = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}
    rules = {"matchConstraints": {"resourceRules": [pods]}, "validations": [{"expression": one} for one in expressions]}
    binding = {"policyName": "rule", "validationActions": ["Deny"], "matchResources": match}
    return (
        manifest(ADMISSION, "ValidatingAdmissionPolicy", spec=rules),
        manifest(ADMISSION, "ValidatingAdmissionPolicyBinding", spec=binding),
    )


def quota(**spec):
    return manifest("v1", "ResourceQuota", namespace="kube-system", spec={"hard": {"limits.memory": "9Gi"}, **spec})


def test_a_dry_run_creates_nothing_and_its_role_allows_no_more(cluster):
    def as_login(*words):
        with contextlib.suppress(subprocess.CalledProcessError, AssertionError, RuntimeError):
            return cluster.kubectl("--as", LOGIN, "-n", "kube-system", *words)

    cluster.kubectl("apply", "-f", EXAMPLE.parent / "rbac/cluster-role.yml")
    cluster.kubectl("create", "clusterrolebinding", "guard", "--clusterrole=upgrade-guard", f"--user={LOGIN}")
    assert "may not create pods" in str(judged(cluster, True, impersonate_user=LOGIN)["findings"])

    cluster.kubectl("apply", "-f", EXAMPLE)
    cluster.wait_for(lambda: "may not create" not in str(judged(cluster, True, impersonate_user=LOGIN)["findings"]))
    assert judged(cluster, True)["verdict"] == "pass"
    assert cluster.get(PODS)["items"] == []
    sent = [event for event in cluster.audit_events("admin") if event.get("userAgent") == "upgrade-guard"]
    writes = {(event["verb"], event["requestURI"]) for event in sent if event["verb"] not in ("get", "list")}
    assert writes == {("create", f"{PODS}?dryRun=All")}

    def is_held_to_dry_runs():
        created = as_login("run", "real", "--image=registry.lab.test/a:1")
        with contextlib.suppress(ApiError):
            cluster.delete(f"{PODS}/real", now=True)
        return not created

    cluster.wait_for(is_held_to_dry_runs)
    assert as_login("run", "dry", "--image=registry.lab.test/a:1", "--dry-run=server")
    cluster.kubectl("delete", "-f", EXAMPLE)


@pytest.mark.parametrize(
    "expression",
    [
        "object.spec.containers.all(c, c.image.startsWith('mirror.lab.test/'))",
        "has(object.metadata.annotations) && 'owner' in object.metadata.annotations",
        "!(object.metadata.labels['app'] in ['dns', 'a&&b']) || size(object.spec.containers) > 1",
    ],
)
def test_a_policy_that_refuses_is_seen_with_and_without_a_dry_run(cluster, expression):
    with present(cluster, *policy("true", expression)):
        cluster.wait_for(lambda: codes(judged(cluster, dry_run=True)) == [("refused", "fail")])
        assert codes(judged(cluster)) == [("policy_refuses", "fail")]


def test_only_the_dry_run_sees_through_an_unusual_expression(cluster):
    with present(cluster, *policy("object.spec.containers[0].image.matches('^mirror')")):
        cluster.wait_for(lambda: codes(judged(cluster, dry_run=True)) == [("refused", "fail")])
        result = judged(cluster)
    assert result["verdict"] == "pass"
    assert "Only the option dry_run can tell" in str(result["checks"])


def test_a_policy_for_other_namespaces_passes(cluster):
    others = {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["kube-system"]}
    with present(cluster, *policy("false", namespaceSelector={"matchExpressions": [others]})):
        assert judged(cluster)["verdict"] == "pass"


def test_the_fix_spares_the_platform_and_its_way_back_restores_the_binding(cluster):
    own = [{"key": "team", "operator": "DoesNotExist"}]
    rule, binding = policy("false", namespaceSelector={"matchExpressions": own})
    with present(cluster, rule, binding):
        cluster.wait_for(lambda: codes(judged(cluster, dry_run=True)) == [("refused", "fail")])
        (finding,) = judged(cluster)["findings"]
        cluster.shell(finding["fix"]["steps"][0]["command"])
        cluster.wait_for(lambda: judged(cluster, dry_run=True)["verdict"] == "pass")
        cluster.shell(finding["fix"]["way_back"][0]["command"])
        selector = cluster.get(cluster.path(binding))["spec"]["matchResources"]["namespaceSelector"]
    assert selector == {"matchExpressions": own}


def test_a_program_that_a_webhook_keeps_from_starting_is_let_through(cluster):
    client = {"service": {"namespace": "default", "name": "gone"}}
    hook = {"admissionReviewVersions": ["v1"], "sideEffects": "None", "clientConfig": client}
    hooks = [{**hook, "name": name} for name in ("ns.policy.test", "other.ns.policy.test")]
    configuration = manifest(ADMISSION, "ValidatingWebhookConfiguration", webhooks=hooks)
    quote = quote_line('failed calling webhook "ns.policy.test": no route to host', Program.ANY)
    fix, seen = quote.fix(Speaker(Rke2(), unit="rke2-server")), []
    with present(cluster, configuration):
        for (step,) in (fix.steps, fix.way_back):
            cluster.shell(step.command)
            seen.append([one["failurePolicy"] for one in cluster.get(cluster.path(configuration))["webhooks"]])
    assert seen == [["Ignore", "Fail"], ["Fail", "Fail"]]


def test_a_full_quota_only_warns_since_the_pod_that_goes_frees_its_share(cluster):
    full = quota(hard={"pods": "0"})
    with present(cluster, full):
        cluster.patch(f"{cluster.path(full)}/status", {"status": {"hard": {"pods": "0"}, "used": {"pods": "0"}}})
        cluster.wait_for(lambda: codes(judged(cluster, dry_run=True)) == [("refused", "warn")])


def test_a_quota_refuses_pods_that_state_nothing(cluster):
    limits = {"limits": [{"type": "Container", "default": {"memory": "1Gi"}}]}
    with present(cluster, quota()):
        # As the quota's controller would.
        status = {"hard": {"limits.memory": "9Gi"}, "used": {"limits.memory": "0"}}
        cluster.patch(f"{cluster.path(quota())}/status", {"status": status})
        cluster.wait_for(lambda: codes(judged(cluster, dry_run=True)) == [("refused", "fail")])
        assert codes(judged(cluster)) == [("quota_refuses", "fail")]
        defaults = cluster.create(manifest("v1", "LimitRange", namespace="kube-system", spec=limits))
        assert judged(cluster)["verdict"] == "pass"
        cluster.delete(defaults)
    with present(cluster, quota(scopes=["NotBestEffort"])):
        assert judged(cluster)["verdict"] == "pass"


@pytest.mark.parametrize(
    ("bounds", "resources", "refused"),
    [
        ({"max": {"memory": "100Mi", "cpu": "1"}}, {"limits": {"memory": "170Mi"}}, True),
        ({"min": {"cpu": "200m"}}, {"requests": {"cpu": "100m"}}, True),
        ({"default": {"cpu": "50m"}}, {"requests": {"cpu": "100m"}}, True),
        ({"max": {"memory": "1Gi"}}, {"limits": {"memory": "170Mi"}}, False),
        ({"max": {"memory": "100Mi"}, "min": {"cpu": "200m"}}, {}, False),
    ],
)
def test_a_limit_range_refuses_what_the_api_server_refuses(cluster, bounds, resources, refused):
    labels, spec = {"app": "sized"}, {"containers": [{"name": "a", "image": "a.test/a:1", "resources": resources}]}
    template = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": spec}}
    sized = manifest("apps/v1", "Deployment", "sized", "kube-system", spec=template)
    limits = manifest("v1", "LimitRange", namespace="kube-system", spec={"limits": [{"type": "Container", **bounds}]})
    with present(cluster, sized, limits):
        cluster.wait_for(lambda: bool(codes(judged(cluster, dry_run=True))) == refused)
        result = judged(cluster)
        assert codes(result) == ([("range_refuses", "fail")] if refused else [])
        for finding in result["findings"]:
            second = cluster.create(manifest("v1", "LimitRange", "second", "kube-system", spec={"limits": []}))
            assert codes(judged(cluster)) == [("range_refuses", "warn")]
            cluster.delete(second)
            cluster.shell(finding["fix"]["steps"][0]["command"])
            cluster.wait_for(lambda: not codes(judged(cluster, dry_run=True)))


def test_ten_quotas_are_named_and_the_rest_is_said(cluster):
    many = [manifest("v1", "ResourceQuota", f"q{n}", "kube-system", spec={"hard": {"cpu": "9"}}) for n in range(11)]
    with present(cluster, *many):
        result = judged(cluster)
    assert (len(result["findings"]), "More than 10 rules" in str(result["checks"])) == (10, True)


@pytest.mark.parametrize(("lost", "code"), [(ACCOUNT, "no_account"), (BINDING, "no_rights")])
def test_the_fix_gives_back_an_account_or_its_rights(cluster, lost, code):
    cluster.delete(lost)
    (finding,) = judged(cluster)["findings"]
    assert finding["code"] == code
    # No controller runs here, so a wait for the rollout would not end.
    cluster.shell(finding["fix"]["steps"][0]["command"])
    assert judged(cluster)["verdict"] == "pass"

import pytest

from plugins.module_utils._checks.control_plane.webhooks.check import webhooks
from plugins.module_utils._model import errors
from tests.unit.harness import MemorySource, codes, run_check
from tests.unit.made_certificates import Made, encoded
from tests.unit.module_utils._checks.readiness_builders import archive, node, openshift, pod, thing

CONFIG = {"service": {"namespace": "policy", "name": "gate"}}
SERVICE = thing("Service", "gate", "policy")


def admission(kind="Validating", version="v1", **hook):
    hooks = [{"clientConfig": CONFIG, "rules": [{"resources": ["pods"]}], **hook}]
    api_version = f"admissionregistration.k8s.io/{version}"
    return thing(f"{kind}WebhookConfiguration", "gate", webhooks=hooks, apiVersion=api_version)


def crd(versions=("v1", "v2"), **conversion):
    served = [{"name": name, "served": True} for name in versions]
    spec = {"versions": served, "conversion": {"strategy": "Webhook", **conversion}}
    return thing("CustomResourceDefinition", "widgets.example.com", spec=spec)


def endpoint_slice(*ready):
    labels = {"labels": {"kubernetes.io/service-name": "gate"}}
    return thing("EndpointSlice", "gate-x", "policy", labels, endpoints=[{"conditions": {"ready": r}} for r in ready])


@pytest.mark.parametrize("ready", [(False, True), (None,)])
def test_one_ready_endpoint_is_enough(ready):
    assert run_check(webhooks, [admission(), SERVICE, endpoint_slice(*ready)]).status == "pass"


@pytest.mark.parametrize("slices", [[], [endpoint_slice()], [endpoint_slice(False)]])
def test_no_ready_endpoint_fails_without_reading_deprecated_endpoints(slices):
    source = MemorySource([admission(), SERVICE, *slices], faults={"Endpoints": errors.Unreadable("It was read.")})
    assert codes(run_check(webhooks, source)) == [("no_ready_backend", "fail")]


@pytest.mark.parametrize(("key", "status"), [("addresses", "pass"), ("notReadyAddresses", "fail")])
def test_an_old_server_has_only_endpoints(key, status):
    endpoints = thing("Endpoints", "gate", "policy", subsets=[{key: [{"ip": "192.0.2.1"}]}])
    assert run_check(webhooks, MemorySource([admission(), SERVICE, endpoints], "1.17.5")).status == status


def test_one_missing_service_is_one_finding_whose_remedy_deletes_nothing():
    (finding,) = run_check(
        webhooks, [admission(), admission("Mutating"), crd(webhook={"clientConfig": CONFIG})]
    ).findings
    assert (finding.code.name, finding.status, str(finding.subject)) == ("no_service", "fail", "Service/policy/gate")
    assert len(finding.details["webhooks"]) == 3
    assert all(line.startswith("#") for line in finding.remedy.splitlines() if "delete" in line)


@pytest.mark.parametrize(
    ("version", "policy", "status"),
    [("v1", None, "fail"), ("v1beta1", None, "pass"), ("v1", "Ignore", "pass"), ("v1beta1", "Fail", "fail")],
)
def test_the_default_policy_depends_on_the_api_version(version, policy, status):
    assert run_check(webhooks, [admission(version=version, failurePolicy=policy)]).status == status


def test_the_old_form_of_a_conversion_webhook_is_read():
    assert codes(run_check(webhooks, [crd(webhookClientConfig=CONFIG)])) == [("no_service", "fail")]


@pytest.mark.parametrize("idle", [admission(rules=None), crd(["v1"], webhook={"clientConfig": CONFIG})])
def test_a_webhook_that_nothing_calls_only_warns(idle):
    assert codes(run_check(webhooks, [idle])) == [("no_service", "warn")]


def test_a_url_is_unknown_and_never_shown():
    outcome = run_check(webhooks, [admission(clientConfig={"url": "https://example.com/s3cret"})])
    assert outcome.status == "unknown"
    assert "s3cret" not in str(outcome.records())


def test_an_external_name_is_unknown():
    assert run_check(webhooks, [admission(), SERVICE | {"spec": {"type": "ExternalName"}}]).status == "unknown"


@pytest.mark.parametrize(("whole", "status"), [("policy", "fail"), ("other", "unknown")])
def test_an_uncollected_namespace_is_unknown(whole, status):
    source = archive([admission()], partial=["Service", "EndpointSlice", "Endpoints"], whole=[whole])
    assert run_check(webhooks, source).status == status


def with_ports(**ports):
    return SERVICE | {"spec": {"ports": [{"name": name, "port": port} for name, port in ports.items()]}}


@pytest.mark.parametrize(
    ("asked", "served", "code"),
    [(8443, "https", None), (None, "https", "no_port"), (8443, "metrics", "no_ready_backend")],
)
def test_the_port_must_be_the_services_and_have_an_endpoint(asked, served, code):
    hook = admission(clientConfig={"service": CONFIG["service"] | {"port": asked}})
    backend = endpoint_slice(True) | {"ports": [{"name": served, "port": 9443}]}
    assert codes(run_check(webhooks, [hook, with_ports(https=8443, metrics=80), backend])) == [(code, "fail")] * bool(
        code
    )


MESH = {"matchLabels": {"mesh": "on"}}
WEB = {"matchLabels": {"app": "web"}}
SHOP = [thing("Namespace", "shop", metadata={"labels": {"team": "a"}}), thing("Namespace", "empty"), pod("web-1")]
GROUPS = [thing("APIService", group, spec={"group": group}) for group in ("apps", "here.example")]


def rule(resource, group="", **more):
    return [{"apiGroups": [group], "resources": [resource], **more}]


@pytest.mark.parametrize(
    ("hook", "status"),
    [
        ({"namespaceSelector": MESH}, "warn"),
        ({"namespaceSelector": {"matchLabels": {"team": "a"}}}, "fail"),
        ({"namespaceSelector": MESH, "rules": rule("nodes")}, "fail"),
        ({"namespaceSelector": MESH, "rules": rule("*")}, "fail"),
        ({"namespaceSelector": MESH, "rules": rule("*", scope="Namespaced")}, "warn"),
        ({"objectSelector": MESH}, "warn"),
        ({"objectSelector": WEB}, "fail"),
        ({"objectSelector": {"matchExpressions": [{"key": "app", "operator": "DoesNotExist"}]}}, "fail"),
        ({"objectSelector": MESH, "rules": rule("configmaps")}, "fail"),
        (
            {
                "objectSelector": WEB,
                "namespaceSelector": {"matchExpressions": [{"key": "team", "operator": "DoesNotExist"}]},
            },
            "warn",
        ),
        ({"matchConditions": [{"expression": "true"}, {"expression": "false"}]}, "warn"),
        ({"matchConditions": [{"expression": "request.name == 'a'"}]}, "fail"),
        ({"rules": rule("toys", "gone.example")}, "warn"),
        ({"rules": rule("toys", "here.example")}, "fail"),
    ],
)
def test_a_dead_webhook_fails_only_if_a_request_can_reach_it(hook, status):
    assert codes(run_check(webhooks, [admission(**hook), *SHOP, *GROUPS])) == [("no_service", status)]


@pytest.mark.parametrize(("replicas", "status"), [(2, "fail"), (0, "warn")])
def test_the_pods_that_a_dead_webhook_keeps_out_count(replicas, status):
    spec = {"replicas": replicas, "template": {"metadata": {"labels": {"mesh": "on"}}}}
    objects = [admission(objectSelector=MESH), *SHOP, thing("Deployment", "cart", "shop", spec=spec)]
    assert codes(run_check(webhooks, objects)) == [("no_service", status)]


@pytest.mark.parametrize(
    ("kind", "hook"),
    [
        ("Namespace", {"namespaceSelector": MESH}),
        ("Pod", {"objectSelector": MESH}),
        ("APIService", {"rules": rule("toys", "gone.example")}),
    ],
)
def test_what_the_source_holds_in_part_may_match(kind, hook):
    assert codes(run_check(webhooks, archive([admission(**hook), *SHOP, *GROUPS], [kind]))) == [("no_service", "fail")]


LOOPBACK = admission(clientConfig={"url": "https://127.0.0.1:9743/node"})


@pytest.mark.parametrize(("ready", "status"), [(3, "pass"), (0, "fail")])
@pytest.mark.parametrize(
    ("name", "daemon_set"),
    [
        ("network-node-identity.openshift.io", ("network-node-identity", "openshift-network-node-identity")),
        ("ovn-kubernetes-admission-webhook-pod", ("ovnkube-identity", "ovn-kubernetes")),
    ],
)
def test_ovns_webhook_is_judged_by_its_daemon_set(name, daemon_set, ready, status):
    hook = LOOPBACK | {"metadata": {"name": name}}
    assert run_check(webhooks, [hook, thing("DaemonSet", *daemon_set, status={"numberReady": ready})]).status == status
    assert "not to be seen" in run_check(webhooks, [hook]).unchecked[0]


@pytest.mark.parametrize(
    ("topology", "host", "status"),
    [
        ("External", "validation.clusters-a.svc.cluster.local.:8443", "pass"),
        ("External", "validation.svc.example.com", "unknown"),
        ("HighlyAvailable", "validation.clusters-a.svc", "unknown"),
    ],
)
def test_a_service_beside_a_hosted_control_plane_is_the_providers(topology, host, status):
    layout = thing("Infrastructure", "cluster", status={"controlPlaneTopology": topology})
    hook = admission(clientConfig={"url": f"https://{host}/check"})
    assert run_check(webhooks, [hook, layout, openshift("4.18.3")]).status == status


@pytest.mark.parametrize(("version", "status"), [("v1.33.4-eks-4f4795d", "pass"), ("v1.33.4", "unknown")])
def test_a_loopback_url_is_the_providers_on_a_managed_cluster(version, status):
    assert run_check(webhooks, [LOOPBACK, node("a", version)]).status == status


@pytest.mark.parametrize(
    ("ends", "policy", "found"),
    [([-3000], "Fail", [("bundle_expired", "fail")]), ([-3000, 300], "Fail", []), ([-3000], "Ignore", [])],
)
def test_a_bundle_is_as_good_as_its_best_authority(ends, policy, found):
    bundle = encoded("".join(Made("ca", start=-4000, end=end).pem for end in ends))
    hook = admission(clientConfig=CONFIG | {"caBundle": bundle}, failurePolicy=policy)
    assert codes(run_check(webhooks, [hook, SERVICE, endpoint_slice(True)])) == found


def test_the_expired_bundle_of_a_webhook_that_nothing_calls_only_warns():
    hook = admission(clientConfig=CONFIG | {"caBundle": encoded(Made("ca", start=-4000, end=-3000).pem)}, rules=None)
    assert codes(run_check(webhooks, [hook, SERVICE, endpoint_slice(True)])) == [("bundle_expired", "warn")]


ON_PODS = [{"apiGroups": [""], "operations": ["CREATE"], "resources": ["pods"]}]
NOT_ITS_OWN = {"matchExpressions": [{"key": "name", "operator": "NotIn", "values": ["policy"]}]}


@pytest.mark.parametrize(
    ("hook", "nodes", "owner", "locks"),
    [
        ({}, "a", "ReplicaSet", True),
        ({}, "aa", "ReplicaSet", True),
        ({}, "ab", "ReplicaSet", False),
        ({}, "a", "DaemonSet", False),
        ({"namespaceSelector": NOT_ITS_OWN}, "a", "ReplicaSet", False),
        ({"objectSelector": {"matchLabels": {"inject": "yes"}}}, "a", "ReplicaSet", False),
        ({"matchConditions": [{"expression": "request.namespace != 'policy'"}]}, "a", "ReplicaSet", False),
        ({"rules": [ON_PODS[0] | {"operations": ["DELETE"]}]}, "a", "ReplicaSet", False),
        ({"rules": [ON_PODS[0] | {"apiGroups": ["acme.io"], "resources": ["*"]}]}, "a", "ReplicaSet", False),
    ],
)
def test_a_webhook_that_one_drain_locks_out(hook, nodes, owner, locks):
    objects = [
        admission(**{"rules": ON_PODS} | hook),
        SERVICE | {"spec": {"selector": {"app": "web"}}},
        endpoint_slice(True),
        thing("Namespace", "policy", None, {"labels": {"name": "policy"}}),
        *(pod(f"gate-{number}", on, namespace="policy", owner=owner) for number, on in enumerate(nodes)),
    ]
    assert codes(run_check(webhooks, objects, "pre")) == [("admits_itself", "warn")] * locks
    assert codes(run_check(webhooks, objects, "post")) == []

from plugins.module_utils._checks.control_plane.api_services import api_services as CHECK
from plugins.module_utils._evidence.source import Coverage
from tests.unit.harness import MemorySource, codes, run_check
from tests.unit.module_utils._checks.workload_builders import condition, crashing, only, pod, with_each_field_nulled

X509 = "failing or missing response from https://10.0.0.1:6443: x509: certificate signed by unknown authority"
SERVICE = {"kind": "Service", "metadata": {"name": "api", "namespace": "catalog"}, "spec": {"selector": {"app": "api"}}}


def api(name="v1beta1.servicecatalog.k8s.io", available=False, **state):
    spec = {"service": {"namespace": "catalog", "name": "api"}}
    status = {"conditions": [condition("Available", available, **state)]}
    return {"kind": "APIService", "metadata": {"name": name}, "spec": spec, "status": status}


def test_available_and_local_apis_pass():
    outcome = run_check(CHECK, [api(available=True), {"kind": "APIService", "metadata": {"name": "v1.apps"}}])
    assert (outcome.status, outcome.examined) == ("pass", 2)


def test_an_untrusted_certificate_is_mended_by_new_pods():
    finding = only(run_check(CHECK, [api(reason="FailedDiscoveryCheck", message=X509), SERVICE]))
    assert (finding.code.name, str(finding.subject)) == ("x509", "APIService/v1beta1.servicecatalog.k8s.io")
    assert "unknown authority" in finding.message
    assert finding.fix.steps[-1].command == "kubectl delete pod -n catalog -l app=api --timeout=2m"


def test_no_pod_is_deleted_without_a_selector():
    assert "delete pod" not in only(run_check(CHECK, [api(message=X509), SERVICE | {"spec": {}}])).remedy


def test_one_dead_server_is_one_finding():
    finding = only(run_check(CHECK, [api(f"v1.{group}.io", reason="MissingEndpoints") for group in "abcde"]))
    assert (finding.code.name, str(finding.subject), finding.details["count"]) == (
        "unavailable",
        "Service/catalog/api",
        5,
    )
    assert finding.patience > 3600


def test_some_apis_cannot_speak_for_all():
    gaps = {"APIService": Coverage("Only some.")}
    assert run_check(CHECK, MemorySource([api(available=True)], gaps=gaps)).status == "unknown"


def test_null_fields_never_raise():
    for variant in with_each_field_nulled([api(reason="a", message=X509), SERVICE]):
        assert ("internal_error", "error") not in codes(run_check(CHECK, variant))


def test_the_pod_behind_it_says_why():
    server = crashing(pod(namespace="catalog", labels={"app": "api"}), reason="OOMKilled")
    finding = only(run_check(CHECK, [api(reason="MissingEndpoints"), SERVICE, server]))
    assert finding.details["signature"] == "out_of_memory"
    assert "Raise its memory limit" in finding.remedy

import pytest

from plugins.module_utils._checks.control_plane.certificates import certificates
from plugins.module_utils._checks.control_plane.control_plane.check import control_plane
from tests.unit.harness import MemorySource, links, run_check
from tests.unit.module_utils._checks import workload_builders as build
from tests.unit.module_utils._checks.control_plane.test_api_services import SERVICE, api
from tests.unit.module_utils._checks.control_plane.test_certificates import (
    FROM_SERVICE_CA,
    OTHER_KEY,
    api_service,
    pem,
    secret,
)

NAME = "master-controllers-m1"
UNKNOWN = "I0301 11:58:00.1 1 request.go:1] Error: 'x509: certificate signed by unknown authority'\n"
REACH = "Trying to reach: 'https://10.1.0.5:443/apis/example.com/v1?timeout=32s'\n"
FATAL = "F0301 11:58:01.1 1 c.go:1] unable to retrieve the complete list of server APIs: example.com/v1: unavailable\n"
AVAILABLE = api("v1.example.com", available=True)


def source(log, *objects, dying=True):
    labels = {"openshift.io/component": "controllers", "openshift.io/control-plane": "true"}
    pod = build.pod(
        NAME, namespace="kube-system", on="m1", labels=labels, annotations={"kubernetes.io/config.mirror": "x"}
    )
    pods = [build.crashing(pod) if dying else pod]
    return MemorySource([build.node("m1", master=True), *pods, *objects], "3.10.45", logs={NAME: log})


@pytest.mark.parametrize(
    "log", [UNKNOWN + REACH + FATAL, FATAL.replace("unavailable", "x509: certificate has expired")]
)
def test_the_pods_of_an_api_that_kills_the_controllers_are_to_be_deleted(log):
    cluster = source(log, AVAILABLE, api("v1.other.io", available=True), SERVICE)
    outcome = run_check(certificates, cluster)
    (finding,) = outcome.findings
    assert "\noc delete pod -n catalog -l app=api --timeout=2m\n" in finding.remedy
    assert links(outcome, run_check(control_plane, cluster)) == {
        "control_plane:crash_loop": "certificates:not_accepted"
    }


def test_no_pod_is_deleted_without_a_selector():
    (finding,) = run_check(certificates, source(UNKNOWN + REACH + FATAL, AVAILABLE)).findings
    assert "oc delete" not in finding.remedy


@pytest.mark.parametrize(
    "cluster",
    [
        source(UNKNOWN + REACH, AVAILABLE, dying=False),
        source(UNKNOWN + "Trying to reach: 'https://cloud.lab.test/'\n" + FATAL, AVAILABLE),
        source(UNKNOWN + REACH + FATAL, api("v1.example.com")),
        source(UNKNOWN + REACH + FATAL, api("v1.ample.com", available=True)),
        source(FATAL.replace("unavailable", "x509: bad"), api("v1.ample.com", available=True)),
    ],
    ids=["they live", "another server", "left to api_services", "another group's URL", "another group"],
)
def test_it_takes_a_death_over_this_apis_certificate(cluster):
    assert not run_check(certificates, cluster).findings


def test_new_pods_do_not_help_where_the_secret_is_not_trusted():
    served = secret(pem(name="api.catalog.svc", key=OTHER_KEY), namespace="catalog", metadata=FROM_SERVICE_CA)
    cluster = source(UNKNOWN + REACH + FATAL, api_service(pem()) | {"status": AVAILABLE["status"]}, served)
    findings = run_check(certificates, cluster, options={"read_secrets": True}).findings
    assert [finding.code.name for finding in findings] == ["untrusted"]

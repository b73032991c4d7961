import pytest

from plugins.module_utils._checks.nodes.pending_csrs.check import pending_csrs
from tests.unit.harness import MemorySource, ago, codes, run_check
from tests.unit.module_utils._checks.readiness_builders import (
    Coverage,
    archive,
    node,
    openshift,
    signing_request,
    thing,
)

CLIENT, SERVING = "kubernetes.io/kube-apiserver-client-kubelet", "kubernetes.io/kubelet-serving"
APPROVED = {"conditions": [{"type": "Approved"}]}
ISSUED = APPROVED | {"certificate": "eA=="}


def csr(name="csr-1", minutes=30, status=None, **spec):
    spec = {"signerName": CLIENT, "username": "system:node:a", **spec}
    created = {"creationTimestamp": ago(minutes=minutes)}
    return thing("CertificateSigningRequest", name, None, created, spec=spec, status=status)


def test_a_nodes_requests_make_one_finding_that_approves_the_newest():
    (finding,) = run_check(pending_csrs, [csr("new", 1), csr("old", 30)]).findings
    assert (finding.code.name, finding.status, str(finding.subject)) == ("client_pending", "fail", "Node/a")
    assert "30 minutes" in finding.message
    assert finding.fix.steps[-1].command == "kubectl certificate approve new"


@pytest.mark.filterwarnings("error")
def test_a_bootstrap_request_names_its_node_inside():
    request = csr(username="system:bootstrap:abcdef", request=signing_request("system:node:fresh"))
    assert run_check(pending_csrs, [request]).findings[0].details["nodes"] == ["fresh"]


def test_a_request_that_cannot_be_parsed_is_still_reported():
    (finding,) = run_check(pending_csrs, [csr(username="system:bootstrap:abcdef", request="!")]).findings
    assert str(finding.subject) == "CertificateSigningRequest/csr-1"


def test_a_serving_request_fails_only_where_the_platform_should_have_approved_it():
    assert codes(run_check(pending_csrs, [csr(signerName=SERVING)])) == [("serving_pending", "warn")]
    (finding,) = run_check(pending_csrs, [openshift("4.16.1"), csr(signerName=SERVING)]).findings
    assert finding.status == "fail"
    assert finding.fix.steps[-1].command == "oc adm certificate approve csr-1"


def test_before_signers_the_usages_tell():
    source = MemorySource(
        [csr(signerName=None, usages=["server auth"]), csr(signerName=None, username="bob")], "3.11.0"
    )
    assert codes(run_check(pending_csrs, source)) == [("serving_pending", "fail")]


@pytest.mark.parametrize(
    "requests",
    [
        [csr(minutes=1)],
        [csr(status=ISSUED)],
        [csr(status={"conditions": [{"type": "Approved", "lastUpdateTime": ago(seconds=5)}]})],
        [csr(status={"certificate": "eA=="})],
        [csr(status={"conditions": [{"type": "Denied", "status": "True"}]})],
        [csr(signerName="example.com/mesh")],
        [csr("abandoned", 60), csr("granted", 30, ISSUED)],
    ],
)
def test_what_needs_no_approval_passes(requests):
    assert run_check(pending_csrs, requests).status == "pass"


def test_an_earlier_grant_does_not_excuse_a_renewal():
    assert run_check(pending_csrs, [csr("granted", 60, ISSUED), csr("renewal", 30)]).status == "fail"


def test_the_grace_period_is_an_option():
    assert run_check(pending_csrs, [csr(minutes=1)], options={"grace_seconds": 0}).status == "fail"


def test_an_archive_without_requests_is_unknown():
    assert run_check(pending_csrs, archive([], absent=["CertificateSigningRequest"])).status == "unknown"


@pytest.mark.parametrize(
    ("requests", "nodes", "found"),
    [
        ([csr(minutes=300)], [node("a")], ("abandoned", "warn")),
        ([csr(minutes=300, signerName=SERVING)], [node("b")], ("abandoned", "warn")),
        ([csr(minutes=300)], [node("b")], ("client_pending", "fail")),
        ([csr(minutes=300)], [node("a", ready=False)], ("client_pending", "fail")),
        ([csr(minutes=300), csr("again", 14)], [node("a")], ("client_pending", "fail")),
    ],
)
def test_pending_requests_outlive_the_granted_one_and_the_machine(requests, nodes, found):
    assert codes(run_check(pending_csrs, [*requests, *nodes])) == [found]


@pytest.mark.parametrize(("has_unhealthy", "status"), [(True, "pass"), (False, "unknown")])
def test_a_source_with_every_pending_request_is_enough(has_unhealthy, status):
    gaps = {"CertificateSigningRequest": Coverage("Only some.", has_unhealthy=has_unhealthy)}
    assert run_check(pending_csrs, MemorySource(gaps=gaps, layout="insights")).status == status


def test_undated_files_grant_no_grace():
    assert run_check(pending_csrs, MemorySource([csr(minutes=0)], layout="saved")).status == "unknown"


def test_a_serving_request_that_nothing_signs_only_warns():
    assert codes(run_check(pending_csrs, [csr(status=APPROVED, signerName=SERVING)])) == [("not_issued", "warn")]


def test_an_approved_request_that_nothing_signs_needs_no_more_approval():
    (finding,) = run_check(pending_csrs, [csr(status=APPROVED), csr("again", 15, APPROVED)]).findings
    assert (finding.code.name, finding.status, str(finding.subject)) == ("not_issued", "fail", "Node/a")
    assert "certificate approve" not in finding.remedy


@pytest.mark.parametrize("kind", ["Denied", "Failed"])
def test_a_refusal_counts_for_a_node_until_a_later_request_is_issued(kind):
    refused = csr(status={"conditions": [{"type": kind, "message": "The name is not allowed"}]})
    (finding,) = run_check(pending_csrs, [refused, node("a")]).findings
    assert (finding.code.name, finding.status, "name is not allowed" in finding.message) == ("refused", "warn", True)
    assert run_check(pending_csrs, [refused, csr("later", 10, ISSUED), node("a")]).status == "pass"
    assert run_check(pending_csrs, [refused, node("b")]).status == "pass"

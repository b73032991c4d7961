import sys

import pytest

from plugins.module_utils._checks.control_plane.removed_apis.check import removed_apis
from plugins.module_utils._model import errors
from plugins.module_utils._releases.known import KNOWN_THROUGH
from plugins.module_utils._sources.live.transport import USER_AGENT
from tests.unit.harness import MemorySource, codes, run_check
from tests.unit.module_utils._checks.readiness_builders import archive, openshift, thing

INGRESSES = "ingresses.v1beta1.extensions"


def request_count(*callers, name=INGRESSES, removed="1.22"):
    users = [{"username": user, "userAgent": agent, "requestCount": 3} for user, agent in callers]
    hour = {"byNode": [{"byUser": users}]}
    status = {"removedInRelease": removed, "requestCount": 3 * len(users), "currentHour": hour, "last24h": [hour, {}]}
    return thing("APIRequestCount", name, status=status)


def on_openshift(*counts, target="4.9"):
    never = {"/metrics": errors.Unreadable("The metrics were read.")}
    return run_check(removed_apis, MemorySource([openshift("4.8.2"), *counts], "1.21.1", never), "pre", target)


def from_metrics(group, version, resource, removed, *verbs, server="1.24.0", target="1.25"):
    labels = f'group="{group}",resource="{resource}",subresource="",version="{version}"'
    lines = [f'apiserver_requested_deprecated_apis{{removed_release="{removed}",{labels}}} 1']
    lines += [f'apiserver_request_total{{code="200",{labels},verb="{verb}"}} 7' for verb in verbs]
    return run_check(removed_apis, MemorySource([], server, {"/metrics": "\n".join(lines)}), "pre", target)


def test_a_caller_is_named_with_the_version_to_move_to():
    (finding,) = on_openshift(request_count(("jenkins", "helm/3.2"))).findings
    assert (finding.code.name, finding.status, str(finding.subject)) == (
        "in_use",
        "fail",
        f"APIRequestCount/{INGRESSES}",
    )
    assert "3 requests in the last 24 hours from jenkins (helm/3.2)" in finding.message
    assert "networking.k8s.io/v1." in finding.remedy


@pytest.mark.parametrize(
    "caller",
    [
        ("system:serviceaccount:kube-system:generic-garbage-collector", "x"),
        ("system:serviceaccount:kube-system:namespace-controller", "x"),
        ("system:kube-controller-manager", "x"),
        ("system:admin", "kube-controller-manager/v1.21.1+38b3ecc"),
        ("system:admin", "cluster-policy-controller/v0.0.0"),
        ("system:serviceaccount:openshift-kube-storage-version-migrator:kube-storage-version-migrator-sa", "migrator"),
        ("system:serviceaccount:openshift-cluster-version:default", "cluster-version-operator/v0.0.0"),
        ("system:serviceaccount:openshift-oauth-apiserver:oauth-apiserver-sa", "oauth-apiserver/v0.0.0"),
        ("system:node:worker-0", "kubelet/v1.21.1"),
        ("alice", USER_AGENT),
    ],
)
def test_the_control_plane_and_we_are_no_callers(caller):
    assert on_openshift(request_count(caller)).status == "pass"


@pytest.mark.parametrize(
    "namespace", ["openshift-logging", "openshift-operators", "openshift-dns-extra", "kube-system"]
)
def test_an_add_on_is_a_caller_whatever_its_namespace_is_called(namespace):
    assert on_openshift(request_count((f"system:serviceaccount:{namespace}:agent", "x"))).status == "fail"


def test_an_administrator_is_a_caller():
    assert on_openshift(request_count(("system:admin", "oc/4.8.0"))).status == "fail"


@pytest.mark.parametrize(("target", "status"), [("4.8.9", "skip"), ("4.11", "pass"), ("4.12", "fail")])
def test_only_removals_up_to_the_target_count(target, status):
    cron_jobs = request_count(("ci", "x"), name="cronjobs.v1beta1.batch", removed="1.25")
    assert on_openshift(cron_jobs, target=target).status == status


def test_the_table_stands_in_where_the_server_does_not_say():
    assert on_openshift(request_count(("ci", "x"), removed=None)).status == "fail"


def test_requests_without_callers_warn():
    count = thing("APIRequestCount", INGRESSES, status={"removedInRelease": "1.22", "requestCount": 4})
    assert codes(on_openshift(count)) == [("maybe_in_use", "warn")]


@pytest.mark.parametrize(
    ("api", "verbs", "found"),
    [
        (("batch", "v1beta1", "cronjobs", "1.25"), ["LIST", "WATCH"], [("in_use", "fail")]),
        (("policy", "v1beta1", "podsecuritypolicies", "1.25"), ["LIST", "WATCH"], [("maybe_in_use", "warn")]),
        (("policy", "v1beta1", "podsecuritypolicies", "1.25"), ["WATCH", "POST"], [("in_use", "fail")]),
        (("autoscaling", "v2beta2", "horizontalpodautoscalers", "1.26"), ["GET"], []),
        (("", "v1", "componentstatuses", ""), ["GET"], []),
    ],
)
def test_metrics_tell_clients_from_the_garbage_collector(api, verbs, found):
    assert codes(from_metrics(*api, *verbs)) == found


@pytest.mark.parametrize(("server", "target", "status"), [("1.17.5", "1.18", "skip"), ("1.15.3", "1.16", "unknown")])
def test_an_old_server_records_no_calls(server, target, status):
    assert run_check(removed_apis, MemorySource([], server), "pre", target).status == status


@pytest.mark.parametrize(("answer", "status"), [("<html>", "unknown"), (errors.Unreadable("Denied."), "error")])
def test_without_metrics_there_is_no_pass(answer, status):
    assert run_check(removed_apis, MemorySource([], documents={"/metrics": answer}), "pre", "1.34").status == status


def test_an_archive_without_request_counts_is_unknown():
    assert run_check(removed_apis, archive([], absent=["APIRequestCount"]), "pre", "1.34").status == "unknown"


def test_an_assumed_target_is_said_to_be_assumed():
    source = MemorySource([openshift("4.8.2"), request_count(("ci", "x"))], "1.21.1")
    assert (
        "4.9 is assumed"
        in run_check(removed_apis, source, "pre", "4.9", target_origin="next_minor").findings[0].message
    )


def test_diagnose_only_warns_of_an_assumed_target():
    source = MemorySource([openshift("4.8.2"), request_count(("ci", "x"))], "1.21.1")
    outcome = run_check(removed_apis, source, "pre", "4.9", target_origin="next_minor", diagnosing=True)
    assert codes(outcome) == [("in_use", "warn")]


def with_metrics(*lines, target="1.25"):
    return run_check(removed_apis, MemorySource([], "1.24.0", {"/metrics": "\n".join(lines)}), "pre", target)


CRON_JOBS = 'apiserver_requested_deprecated_apis{group="batch",resource="cronjobs",version="v1beta1"} 1'


def test_only_the_metrics_that_matter_are_parsed():
    assert codes(with_metrics('apiserver_request_total_other{broken="', CRON_JOBS)) == [("in_use", "fail")]


def test_a_line_that_is_cut_short_is_no_pass():
    assert with_metrics(CRON_JOBS[:50]).status == "unknown"


def test_a_missing_parser_costs_only_the_metrics(monkeypatch):
    monkeypatch.setitem(sys.modules, "prometheus_client.parser", None)
    (finding,) = with_metrics(CRON_JOBS).findings
    assert finding.status == "error"
    assert finding.remedy.endswith("pip install prometheus_client")
    assert on_openshift(request_count(("ci", "x"))).status == "fail"


@pytest.mark.parametrize(("ahead", "status"), [(0, "pass"), (1, "unknown")])
def test_a_target_beyond_the_tables_is_unknown(ahead, status):
    assert with_metrics("apiserver_storage_objects 1", target=f"1.{KNOWN_THROUGH[1] + ahead}").status == status

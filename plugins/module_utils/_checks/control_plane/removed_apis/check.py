"""Clients that still call an API that the target no longer serves."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...._releases.api_removals import REMOVALS, Api
from ...api import FAIL, PRE, WARN, Cluster, Code, Events, Examined, Finding, Fix, NotApplicable, NotCarried, Note, Ref
from ...api import Run, by_hand, cluster_check, command, counted, excerpt, listed, shell
from ...common.target.step import Step, step_of
from ...common.target.versions import assumption, severity
from .usage import METRICS, REQUEST_COUNTS, Usage, usage_in_metrics

# The first Kubernetes minor that records requests to deprecated APIs.
FIRST_WITH_METRIC = 19
# All that the garbage collector and the namespace controller do to a resource that has no objects.
_HOUSEKEEPING_VERBS = {"LIST", "WATCH", "DELETECOLLECTION", "DELETE"}


IN_USE = Code(
    "in_use",
    "A client calls an API that the target removes.",
    severity=[FAIL, WARN],
    fix="Upgrade or change each caller, so that it uses the API's successor.",
)
MAYBE_IN_USE = Code(
    "maybe_in_use",
    "An API that the target removes is called, perhaps only by the control plane itself.",
    severity=[WARN],
    fix="Find the callers in the audit log. If they are all part of the control plane, nothing needs doing.",
)


@cluster_check(
    codes=[IN_USE, MAYBE_IN_USE],
    phases=[PRE],
    uses=[REQUEST_COUNTS, METRICS],
)
def removed_apis(cluster: Cluster, run: Run) -> Events:
    """No client calls an API that the target removes, by OpenShift's APIRequestCounts or else the API server's
    metrics. Manifests that nothing has applied lately are not seen."""
    run.require_target()
    step = step_of(cluster, run)
    if step.goal == step.now:
        raise NotApplicable("The target brings no later Kubernetes minor, so it removes no API.")
    if step.now < FIRST_WITH_METRIC:
        _refuse_old_server(step)
    if usages := cluster.optional(REQUEST_COUNTS):
        judge = _from_request_count
    elif cluster.live:
        usages, judge = _read_metrics(cluster), _from_metrics
        yield Note("Metrics cover the one API server that answered, since it last started.")
    else:
        raise NotCarried("The source holds no APIRequestCounts, so it does not show which APIs are called.")
    yield Examined(len(usages) or 1)
    for usage in usages:
        if step.crosses(usage.removed_in):
            for finding in judge(cluster, usage, f"Kubernetes 1.{usage.removed_in} removes {usage.api}"):
                status = severity(run) if finding.status == FAIL else finding.status
                yield replace(finding, status=status, message=finding.message + assumption(run))


def _refuse_old_server(step: Step) -> None:
    removed = sorted({f"{api.group}/{api.version}" for api, gone in REMOVALS.items() if step.crosses(gone.series[1])})
    if not removed:
        raise NotApplicable(f"No API is removed between Kubernetes 1.{step.now} and 1.{step.goal}.")
    raise NotCarried(
        f"The target removes APIs in {listed(removed)}, and Kubernetes 1.{step.now} does not record their use.",
        "Search your manifests and the audit log for these API versions.",
    )


def _read_metrics(cluster: Cluster) -> list[Usage]:
    text = cluster.document(METRICS)
    with contextlib.suppress(ValueError):
        if "apiserver_" in text:
            return usage_in_metrics(text)
    raise NotCarried("/metrics did not answer with the API server's metrics.", "Search the audit log instead.")


def _from_request_count(cluster: Cluster, usage: Usage, removal: str) -> Iterator[Finding]:
    show = command(cluster.cli, "get", "apirequestcount", str(usage.api), "-o", "yaml")
    fix = _migration(usage.api) + shell(show, purpose="Counts take 24 hours to clear.")
    finding = partial(Finding, subject=Ref("APIRequestCount", name=str(usage.api)), fix=fix)
    if usage.callers:
        callers = [f"{excerpt(user, 150)} ({excerpt(agent, 60)})" for (user, agent), _n in usage.callers.most_common()]
        requests = counted(usage.callers.total(), "request")
        message = f"{removal}, which had {requests} in the last 24 hours from {listed(callers)}."
        yield finding(IN_USE, status=FAIL, message=message, details={"callers": callers, "count": len(callers)})
    elif usage.unattributed:
        message = f"{removal}, which had {counted(usage.unattributed, 'request')} from callers that are not recorded."
        yield finding(MAYBE_IN_USE, status=WARN, message=message)


def _from_metrics(cluster: Cluster, usage: Usage, removal: str) -> Iterator[Finding]:
    verbs = sorted(usage.verbs)
    message = (
        f"{removal}, and it has been called{f' ({listed(verbs, 9)})' if verbs else ''} since the API server started."
    )
    fix = _migration(usage.api) + by_hand(
        "The audit log names them, in events annotated k8s.io/removed-release; "
        "the metric clears when the API server restarts."
    )
    code, status = IN_USE, FAIL
    # The garbage collector watches the newest version of each resource in each group.
    superseded = usage.api in REMOVALS and REMOVALS[usage.api].successor.startswith(f"{usage.api.group}/")
    if not superseded and "WATCH" in usage.verbs and usage.verbs <= _HOUSEKEEPING_VERBS:
        code, status = MAYBE_IN_USE, WARN
        message += " That may be only the garbage collector: metrics do not name the caller."
    subject = Ref("API", name=str(usage.api))
    yield Finding(code, status=status, subject=subject, message=message, fix=fix, details={"verbs": verbs})


def _migration(api: Api) -> Fix:
    successor = REMOVALS[api].successor if api in REMOVALS else "a newer version of the API"
    return by_hand(
        f"Move the callers to {successor}." if successor else "Stop the callers from using it: it has no successor."
    )

"""Check a cluster: open its source, run the selected checks, and wait where that can help."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._evidence.description import describe
from .._evidence.source import Source
from .._formats.documents import collector_paused
from .._formats.values import as_bool, as_number
from .._model.errors import NotCarried, Unreadable
from .._model.plan import AUTO, PRE
from .._model.results import Result
from .._sources.files.source import open_source
from .._sources.live.kubeconfig import Login, find_login, with_environment
from .._sources.live.source import LiveSource
from .for_report import observe_for_report
from .gate import FailOn
from .polling import Poller
from .runner import Outcome
from .session import Session
from .settling import Settling
from .target import Recorded
from .waiting import Progress, statuses_waited_for, wait_for

FindLogin = Callable[[Mapping[str, Any], Mapping[str, str]], Login]


def check_cluster(
    params: Mapping[str, Any],
    recorded: Recorded | None = None,
    environ: Mapping[str, str] | None = None,
    progress: Progress = lambda line: None,
    login: FindLogin = find_login,
    with_nodes: bool = True,
) -> Result:
    """Without `with_nodes`, only the checks' evidence is read."""
    session = Session(params, recorded or {})
    timeout = 0 if params.get("source") else as_number(params.get("wait_timeout") or 0, "wait_timeout")
    try:
        source = _open(params, os.environ if environ is None else environ, login)
    except (Unreadable, NotCarried) as error:
        return session.result(session.without_source(error))
    with contextlib.closing(source), collector_paused():
        outcomes, waited = _wait(session, source, timeout, progress)
        result = session.result(outcomes)
        result["cluster"] = describe(session.snapshot, session.identity)
        result["observations"]["waited"] = waited
        if with_nodes:
            result["observations"].update(observe_for_report(session, outcomes))
    return result


def _open(params: Mapping[str, Any], environ: Mapping[str, str], login: FindLogin) -> Source:
    if params.get("source"):
        return open_source(str(params["source"]))
    options = with_environment(params, environ)
    return LiveSource(login(options, environ), options, environ)


def _wait(session: Session, source: Source, timeout: float, progress: Progress) -> tuple[list[Outcome], bool]:
    statuses, poll = statuses_waited_for(session.params), None
    # All that is read for one node is little already.
    if isinstance(source, LiveSource) and not session.node_names:
        poll = Poller(source, functools.partial(session.judge_again, source), statuses)
    return wait_for(
        [check.id for check in session.checks],
        functools.partial(session.run, source),
        timeout,
        progress,
        statuses,
        poll,
        _settling(session) if timeout else None,
    )


def _settling(session: Session) -> Settling | None:
    seconds = as_number(session.params.get("settle_seconds") or 0, "settle_seconds")
    if not seconds or session.params.get("phase") in (PRE, AUTO):
        return None
    policy = session.params.get("policy") or session.params
    fail_on = FailOn.parse(policy.get("fail_on"))
    may_excuse = policy.get("waivers") or as_bool(policy.get("only_new") or False, "only_new")

    def is_lost(outcomes: Sequence[Outcome]) -> bool:
        return not may_excuse and any(fail_on.stops(outcome.status) for outcome in outcomes)

    return Settling(seconds, session.platform_pods, lambda: session.cluster().cli, is_lost)

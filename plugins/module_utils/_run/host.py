"""One pass of host checks: one command, then pure functions."""

from __future__ import annotations

import contextlib
import functools
import secrets
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .._checks.declaration import HostCheck
from .._checks.registry import CHECKS, HOST_CHECKS
from .._evidence import host_identity as identity
from .._evidence.host import ABSENT, Host, Inventory, hung
from .._evidence.probes import ProbeRun
from .._evidence.script import build_script, overall_limit, parse_answer
from .._formats.values import as_names, as_number
from .._model.codes import UNREADABLE
from .._model.errors import NotApplicable, NotCarried, Unreadable
from .._model.findings import Events, Gap
from .._model.plan import ETCD, HOST_ROLES, PLATFORMS, POST, Plan, Run, moments_for
from .._model.results import Observations, Result
from .._model.statuses import UNKNOWN
from .._model.versions import Version, parse_version
from .gate import refuse_empty
from .planning import aimed, as_it_stands, asked_plan, following, moments_of
from .runner import Outcome, concluded, evaluate, observed_by_check, result_of, skipped
from .selection import select
from .target import Recorded, UnclearTarget, is_outlived
from .waiting import Progress, pending_in, statuses_waited_for, wait_for

# Runs (script, marker) on the host and returns its whole output, or raises Unreadable.
Execute = Callable[[str, str], str]


@dataclass(frozen=True)
class HostAccess:
    name: str
    execute: Execute
    inventory: Inventory = field(default_factory=Inventory)


def check_host(
    access: HostAccess, params: Mapping[str, Any], recorded: Recorded, progress: Progress = lambda line: None
) -> Result:
    one_pass = _HostPass(access, params, recorded)
    listed = [check.id for check in HOST_CHECKS if one_pass.selection.lists(check)]
    timeout = as_number(params.get("wait_timeout") or 0, "wait_timeout")
    if started := params.get("wait_started"):
        timeout -= time.time() - started
    statuses = statuses_waited_for(params)
    outcomes, _waited = wait_for(
        listed, one_pass.run, timeout, lambda line: progress(f"{access.name}: {line}"), statuses
    )
    host, result = one_pass.host, result_of(outcomes, params)
    # On a host that belongs here a check may simply not apply. Anywhere else, this is the wrong host or root.
    if host is None or not (host.platform or host.roles == {ETCD} or identity.is_bystander(host)):
        result = refuse_empty(result, access.name)
    observations: Observations = {
        "host": identity.describe(host) if host else {"name": access.name},
        "may_clear": bool(pending_in(outcomes, statuses)),
        "checks": observed_by_check(outcomes),
    }
    return {**result, "phase": one_pass.plan.phase, "plan": one_pass.plan.record(), "observations": observations}


def collect(
    access: HostAccess,
    probes: Sequence[str],
    root: str = "/",
    roles: Sequence[str] = (),
    command_limits: Iterable[int] = (),
) -> Host:
    marker, probes = "ug" + secrets.token_hex(8), [*identity.identity_probes(), *probes]
    asked_at = time.time()
    output = access.execute(build_script(probes, root, marker, overall_limit(command_limits)), marker)
    host = Host(access.name, parse_answer(output, marker, probes), root, access.inventory, asked_at, time.time())
    identity.identify(host, roles)
    return host


class _HostPass:
    def __init__(self, access: HostAccess, params: Mapping[str, Any], recorded: Recorded) -> None:
        self.selection = select(CHECKS, params)
        self.plan = asked_plan(params, self.selection, recorded)
        self.host: Host | None = None
        self._access, self._params, self._recorded = access, params, recorded
        self._roles = as_names(params.get("host_roles"), "host_roles", HOST_ROLES)

    def run(self, ids: Collection[str]) -> list[Outcome]:
        name, checks = self._access.name, [check for check in HOST_CHECKS if check.id in ids]
        reasons = {check.id: self.selection.reason_to_skip(check, self.plan.phase) for check in checks}
        judge = self._read([check for check in checks if not reasons[check.id]])
        outcomes = [
            skipped(check, reason, name) if (reason := reasons[check.id]) else self._outcome(check, judge)
            for check in checks
        ]
        return [_unreadable_as_unknown(outcome) for outcome in outcomes] if self.plan.diagnosing else outcomes

    def _outcome(self, check: HostCheck, judge: Callable[[HostCheck, Run], Events]) -> Outcome:
        run = self._run_of(check)
        outcome = evaluate(check, functools.partial(judge, check, run), self._access.name)
        return concluded(outcome, run, self.host.version if self.host else None)

    def _read(self, checks: Sequence[HostCheck]) -> Callable[[HostCheck, Run], Events]:
        # Probes are chosen before the host's version is known, so they see only a target that needs none.
        with contextlib.suppress(UnclearTarget):
            self.plan = self._plan_at(None)
        asked = {check.id: check.probes(self._run_of(check)) for check in checks}
        probes = [probe for own in asked.values() for probe in own]
        limits = [self.selection.options[check.id].get("timeout_seconds", 0) for check in checks]
        try:
            host = self.host = collect(self._access, probes, self._params.get("root") or "/", self._roles, limits)
        except Unreadable as error:
            return functools.partial(_raise, error)
        self.plan = self._plan_at(host.version)
        return functools.partial(self._judge, host, asked)

    def _plan_at(self, version: Version | None) -> Plan:
        if self.plan.diagnosing:
            return as_it_stands(self.plan, version, None)
        if settled := self._params.get("plan"):
            return following(self.plan, settled)
        return aimed(self.plan, self._params.get("target_version"), version, None, self._recorded)

    def _judge(self, host: Host, asked: Mapping[str, Sequence[str]], check: HostCheck, run: Run) -> Events:
        own_moments = moments_for(run.moments, host.roles)
        if run.moments.intersection(check.moments) and own_moments.isdisjoint(check.moments):
            raise NotApplicable("At this gate it applies only to a master or an etcd host.")
        run = replace(run, moments=own_moments)
        if not _is_pointed_at(check, host, run):
            _require_fit(check, host, named=check.id in self.selection.only)
        if not host.answer.unanswered.isdisjoint(asked[check.id]):
            raise hung("what this check needs")
        if is_outlived(self._recorded, host.version):
            run = replace(run, before=None, started_from=None)
        elif identity.is_another_machine(self._recorded.get("machine_id"), identity.machine_id(host)):
            if run.phase == POST and run.before is not None:
                yield Gap(
                    f"The baseline's record of {host.name} is of a machine with another /etc/machine-id, "
                    "so nothing was compared with the state before the upgrade.",
                    "If the host was rebuilt, compare its settings with a similar host's. If not, check the inventory.",
                )
            run = replace(run, before=None, started_from=None)
        yield from check.function(host, run)

    def _run_of(self, check: HostCheck) -> Run:
        return ProbeRun(
            self.plan.phase,
            self.plan.target.version,
            self.plan.target.origin,
            parse_version(self._recorded.get("version")),
            scope=self.plan.scope,
            diagnosing=self.plan.diagnosing,
            options=self.selection.options[check.id],
            options_of=self.selection.options,
            enabled=frozenset(["target_programs"] if self._params.get("target_programs") else []),
            before=(self._recorded.get("observations") or {}).get(check.id),
            moments=moments_of(self._params),
            before_node=self._recorded.get("before_node", {}).get(check.id),
            done_nodes=tuple(self._recorded.get("done_nodes", ())),
            inventory=self._access.inventory,
        )


def _raise(error: Unreadable, _check: HostCheck, _run: Run) -> Events:
    raise error


def _unreadable_as_unknown(outcome: Outcome) -> Outcome:
    """To `diagnose` the hosts are further evidence, and one that is closed to it is no fault of the cluster."""
    findings = [replace(f, status=UNKNOWN) if f.code is UNREADABLE else f for f in outcome.findings]
    return replace(outcome, findings=findings)


def _is_pointed_at(check: HostCheck, host: Host, run: Run) -> bool:
    """Options can be set for a whole inventory, so they do not draw in a host that is known to be something else."""
    given = [run.options[name] for name in check.located_by if run.options[name] != check.options[name].default]
    paths = [path for value in given for path in ([value] if isinstance(value, str) else value)]
    if any(host.raw_state(path.rstrip("/")) not in (None, ABSENT) for path in paths):
        return True
    return bool(paths) and not (host.platform or host.roles or identity.is_bystander(host))


def _require_fit(check: HostCheck, host: Host, named: bool) -> None:
    if not host.platform and not host.roles:
        if identity.is_bystander(host):
            raise NotApplicable("The host is no master, node or etcd member.")
        # Otherwise a sound clock and disk would pass a host that is not the cluster's at all.
        if not named:
            raise NotApplicable("The host has none of the files of OpenShift or Kubernetes.")
    if host.platform:
        check.require_platform(host.platform)
    if check.roles and not host.roles & set(check.roles):
        raise NotApplicable(f"Applies to a host with the role {' or '.join(check.roles)}.")
    if not host.platform and tuple(check.platforms) != PLATFORMS:
        if not host.roles or host.roles == {ETCD}:
            raise NotApplicable("The host has none of the files of OpenShift or Kubernetes.")
        raise NotCarried(
            f"The host should be a {' and '.join(sorted(host.roles))}, but has none of the files of one.",
            "Check the inventory and upgrade_guard_host_root.",
        )

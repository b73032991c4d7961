"""Which findings stop the play: fail_on, only_new and waivers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from ...module_utils._checks.registry import BY_ID
from ...module_utils._formats.values import as_bool
from ...module_utils._model.errors import BadInput
from ...module_utils._model.results import FindingRecord, GivenPolicy
from ...module_utils._model.statuses import ERROR, SKIP, WARN
from ...module_utils._model.text import sentence, suggestion
from ...module_utils._run.gate import NOTHING_EXAMINED, RUN, FailOn
from .about_run import ALWAYS_BLOCKING, EXPIRED_WAIVER, UNUSED_WAIVER, has_code, options_finding, run_finding
from .changes import EXISTING
from .joining import Joined
from .waivers import Waiver, parse_waivers


@dataclass(frozen=True)
class Policy:
    fail_on: FailOn = field(default_factory=FailOn)
    only_new: bool = False
    waivers: Sequence[Waiver] = ()

    def excuses(self, finding: FindingRecord) -> bool:
        if finding["waiver"]:
            return True
        check = BY_ID.get(finding["check"])
        code = check.code(finding["code"]) if check else None
        shows_unfinished = code is not None and code.unfinished
        return self.only_new and finding["change"] == EXISTING and finding["status"] != ERROR and not shows_unfinished


class Policies:
    """A host's findings are judged by its own variables, and all others by the report's options.

    The roles take those options from the play's first host, whose leniency must not pass for everyone's.
    """

    def __init__(self, options: GivenPolicy, joined: Joined, today: date) -> None:
        self._joined, self._today = joined, today
        self._used: set[Waiver] = set()
        first = self._parse(options)
        self._by_host = {host: self._parse(given) for host, given in joined.policies.items() if given}
        every = [first, *self._by_host.values()]
        fail_on = FailOn(list(dict.fromkeys(status for policy in every for status in policy.fail_on.statuses)))
        self.general = Policy(fail_on, all(policy.only_new for policy in every), first.waivers)

    def of(self, finding: FindingRecord) -> Policy:
        return self._by_host.get(finding["host"] or "", self.general)

    def apply(self, finding: FindingRecord) -> FindingRecord:
        policy = self.of(finding)
        is_binding = has_code(finding, *ALWAYS_BLOCKING)
        if not is_binding and not has_code(finding, NOTHING_EXAMINED):
            matching = [w for w in policy.waivers if w.matches(finding) and not w.has_expired(self._today)]
            self._used.update(matching)
            finding["waiver"] = matching[0].reason if matching else None
        finding["blocking"] = is_binding or (policy.fail_on.stops(finding["status"]) and not policy.excuses(finding))
        return finding

    def idle_waivers(self, all_visited: bool) -> list[FindingRecord]:
        """To be asked once every finding has been through `apply`."""
        known = {*BY_ID, RUN, *(check for check, _host in self._joined.rows)}
        ran = {RUN, *(row["id"] for row in self._joined.rows.values() if row["status"] != SKIP)}
        findings = []
        for waiver in dict.fromkeys(w for policy in (self.general, *self._by_host.values()) for w in policy.waivers):
            if waiver.has_expired(self._today):
                message = f"This waiver expired on {waiver.expires}. Its reason: {sentence(waiver.reason)}"
                findings.append(run_finding(EXPIRED_WAIVER, waiver.name, message, "Remove it, or renew it.", WARN))
            elif waiver.check not in known and not self._joined.narrowed:
                message = f"This waiver names no check. {suggestion(waiver.check, known)}"
                findings.append(run_finding(UNUSED_WAIVER, waiver.name, message, "Correct it, or remove it.", WARN))
            elif waiver not in self._used and waiver.check in ran and all_visited:
                message = f"This waiver matches no finding. Its reason: {sentence(waiver.reason)}"
                remedy = "Remove it, or compare its code and subject with the findings'."
                findings.append(run_finding(UNUSED_WAIVER, waiver.name, message, remedy, WARN))
        return findings

    def _parse(self, given: GivenPolicy) -> Policy:
        try:
            only_new = as_bool(given.get("only_new") or False, "only_new")
            return Policy(FailOn.parse(given.get("fail_on")), only_new, parse_waivers(given.get("waivers")))
        except BadInput as error:
            self._joined.findings.append(options_finding(error))
            return Policy()

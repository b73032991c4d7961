"""Findings about the run itself, rather than about the cluster."""

from __future__ import annotations

from collections.abc import Mapping

from ...module_utils._model.codes import Area, Code
from ...module_utils._model.errors import GuardError
from ...module_utils._model.findings import Finding
from ...module_utils._model.fixes import Fix, as_fix
from ...module_utils._model.refs import Ref
from ...module_utils._model.results import FindingRecord, finding_record
from ...module_utils._model.statuses import ERROR, FAIL, UNKNOWN, WARN, Status
from ...module_utils._run.gate import NOTHING_EXAMINED, RUN

NO_RESULT = Code(
    "no_result",
    "A host of the play has no result of its own, so nothing is known of it.",
    severity=[ERROR],
    fix="Find the host's failure earlier in the run, mend it, and run the checks again.",
)
NOT_VISITED = Code(
    "not_visited",
    "A host of the inventory or of the baseline has not been checked, so a fault on it would go unnoticed.",
    severity=[UNKNOWN],
    fix="Run the checks with the whole inventory. If the host was removed on purpose, waive the finding.",
)
NOTHING_TO_COMPARE = Code(
    "nothing_to_compare",
    "With no target and no baseline, nothing shows that the cluster moved to a new release.",
    severity=[ERROR],
    fix="Run the post-check from the folder of the pre-check, or set upgrade_guard_target_version.",
)
NO_BASELINE = Code(
    "no_baseline",
    "With no record from before the upgrade, nothing shows what the upgrade lost.",
    severity=[UNKNOWN],
    fix="Run the post-check from the folder of the pre-check, or set upgrade_guard_baseline to its file.",
)
CLUSTER_NOT_READ = Code(
    "cluster_not_read",
    "Cluster checks were selected, but no cluster was read, and sound hosts say nothing of the cluster.",
    severity=[ERROR],
    fix="Log in, or set upgrade_guard_kubeconfig or upgrade_guard_source. To check the hosts alone, name their checks"
    " in upgrade_guard_only.",
)
NOT_IN_INVENTORY = Code(
    "not_in_inventory",
    "A Node of the cluster is no host of the inventory, so the host checks did not run on it.",
    severity=[UNKNOWN],
    fix="Add it to the inventory. If it is left out on purpose, waive the finding.",
)
ALL_SKIPPED = Code(
    "all_skipped",
    "Every check was skipped on one of the cluster's hosts, so nothing is known of it.",
    severity=[UNKNOWN],
    fix="Correct the host's upgrade_guard_skip or upgrade_guard_host_roles.",
)
MASTERS_TOGETHER = Code(
    "masters_together",
    "One batch of a rolling upgrade holds several masters or etcd hosts, which can cost the quorum.",
    severity=[FAIL],
    fix="Give the masters and etcd hosts a play of their own, with serial: 1.",
)
BAD_INPUT = Code(
    "bad_input",
    "An option is wrong, or a task failed before it could check anything.",
    severity=[ERROR],
    fix="Correct what the message names, and run the checks again.",
)
MISSPELT_VARIABLE = Code(
    "misspelt_variable",
    "A variable's name is close to one of the collection's, so what it was meant to set is not set.",
    severity=[ERROR],
    fix="Rename the variable as the message says.",
)
WRONG_CLUSTER = Code(
    "wrong_cluster",
    "No host of the inventory is a Node of the cluster that was read, so the two are different clusters.",
    severity=[ERROR],
    fix="Set upgrade_guard_kubeconfig or upgrade_guard_context to the inventory's cluster.",
)
BAD_BASELINE = Code(
    "baseline",
    "The baseline is missing, corrupt or from another cluster, or cannot be written, so before and after cannot be "
    "compared.",
    severity=[ERROR, WARN],
    fix="Give every host and task the path of this cluster's baseline, in a folder that can be written. Move a file "
    "that does not belong there away.",
)
REPORT_NOT_WRITTEN = Code(
    "report_not_written",
    "The report files cannot be written, so any that are there are from an earlier run.",
    severity=[ERROR],
    fix="Free space there, or set upgrade_guard_report_dir to a folder that can be written.",
)
EXPIRED_WAIVER = Code(
    "expired_waiver",
    "A waiver is past its date, so it no longer excuses anything.",
    severity=[WARN],
    fix="Remove the waiver, or give it a later date.",
)
UNUSED_WAIVER = Code(
    "unused_waiver",
    "A waiver matches no finding: it is misspelt, or it would hide a fault that comes back.",
    severity=[WARN],
    fix="Correct the waiver, or remove it.",
)
UPGRADER_FAILED = Code(
    "upgrader_failed",
    "The last run in the upgrader's log failed, so the upgrade stopped part of the way.",
    severity=[FAIL, WARN],
    fix="Mend what the quoted error names, and run the upgrader again.",
    area=Area.NODES,
)
UPGRADER_LOG = Code(
    "upgrader_log",
    "The log that upgrade_guard_upgrader_log names cannot be read, so a failure in it would go unnoticed.",
    severity=[ERROR],
    fix="Give the path of the upgrader's saved output on the controller, or leave the variable unset.",
)
RUN_CODES = (
    NOTHING_EXAMINED,
    NO_RESULT,
    NOT_VISITED,
    NOTHING_TO_COMPARE,
    NO_BASELINE,
    CLUSTER_NOT_READ,
    NOT_IN_INVENTORY,
    ALL_SKIPPED,
    MASTERS_TOGETHER,
    BAD_INPUT,
    MISSPELT_VARIABLE,
    WRONG_CLUSTER,
    BAD_BASELINE,
    REPORT_NOT_WRITTEN,
    EXPIRED_WAIVER,
    UNUSED_WAIVER,
    UPGRADER_FAILED,
    UPGRADER_LOG,
)
# These stop the play whatever fail_on says: what was asked for has not been done.
ALWAYS_BLOCKING = (BAD_INPUT, MISSPELT_VARIABLE, REPORT_NOT_WRITTEN)


def run_finding(
    code: Code, subject: str, message: str, fix: Fix | str, status: Status = ERROR, host: str | None = None
) -> FindingRecord:
    return finding_record(
        RUN, Finding(code, status=status, subject=Ref.named(subject), message=message, fix=as_fix(fix)), host
    )


def empty_settings(settings: Mapping[str, object]) -> list[FindingRecord]:
    """An unset CI variable leaves one of these empty, and whichever cluster is current would then be checked."""
    message = "It is set, but empty, so it is not clear which cluster is meant."
    return [
        run_finding(BAD_INPUT, f"upgrade_guard_{name}", message, "Give it a value, or do not set it at all.")
        for name in ("source", "kubeconfig", "context", "api_host")
        if name in settings and not str(settings[name] or "").strip()
    ]


def has_code(finding: FindingRecord, *codes: Code) -> bool:
    return finding["check"] == RUN and any(finding["code"] == code.name for code in codes)


def baseline_finding(error: GuardError) -> FindingRecord:
    return run_finding(BAD_BASELINE, "baseline", error.message, error.fix)


def options_finding(error: GuardError) -> FindingRecord:
    return run_finding(BAD_INPUT, "options", error.message, error.fix or "Correct it.")

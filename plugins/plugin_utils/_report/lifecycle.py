"""What a report does with the baseline file. `stages` decides; this reads, writes and says so."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ...module_utils._formats.objects import dig, format_time
from ...module_utils._model.errors import Unreadable
from ...module_utils._model.plan import ALL, BASELINE, GIVEN, Plan
from ...module_utils._model.text import listed
from ...module_utils._model.versions import parse_version
from ...module_utils._run.gate import examined_something
from .._render.wording import moment
from .about_run import ALWAYS_BLOCKING, WRONG_CLUSTER, baseline_finding, has_code
from .baseline import Baseline, archive_baseline, last_recorded, load_baseline, new_baseline, save_baseline
from .changes import findings_before, rows_before
from .files import locked
from .joining import Joined
from .recording import has_lost_records, record
from .shape import BaselineSummary
from .signs import shows_upgrade
from .stages import Stage, is_being_retried, is_running, runs_target, stage_of, starts_anew


@dataclass
class Lifecycle:
    """Its problems become findings of `joined`."""

    path: Path
    joined: Joined
    now: datetime
    inventory: Sequence[str] = ()
    # The one that this run has recorded, or is compared with.
    baseline: Baseline | None = None
    note: str = "Not recorded."

    def record(self) -> None:
        # With a misspelt kubeconfig another cluster is read, and would take this one's place.
        is_mistaken = any(has_code(finding, WRONG_CLUSTER, *ALWAYS_BLOCKING) for finding in self.joined.findings)
        if is_mistaken or not examined_something(self.joined.rows.values()):
            self.note = "Not recorded, since this run did not get a true view of the cluster."
            return
        with self._guarded(), locked(self.path):
            earlier, now = load_baseline(self.path), format_time(self.now)
            stage = self._stage(earlier) if earlier else Stage.WAITING
            if earlier and starts_anew(stage, earlier, self.joined, self.now):
                self._start_anew(earlier, stage)
                return
            baseline = copy.deepcopy(earlier) if earlier else new_baseline(now)
            has_begun = stage is not Stage.WAITING
            kept = record(baseline, self.joined, now, has_begun)
            if has_begun:
                baseline["reached"] |= runs_target(baseline, self.joined)
                is_moving = stage is Stage.UNDER_WAY and shows_upgrade(baseline, self.joined)
                baseline["unfinished_at"] = now if is_moving else baseline["unfinished_at"] or baseline["created_at"]
            if earlier and has_lost_records(earlier, baseline):
                archive_baseline(self.path, earlier)
            save_baseline(self.path, baseline)
            self.baseline, self.note = baseline, "Recorded for the post-check."
            if has_begun:
                self.note = (
                    f"Kept as it was, since the upgrade to {baseline['target'] or 'another release'} has begun. "
                    "A passing post-check starts a new one, and so does moving the file away."
                )
            elif kept:
                self.note += f" Where an earlier pre-check saw more of {listed(kept)}, its records were kept."

    def _start_anew(self, earlier: Baseline, stage: Stage) -> None:
        if stage in (Stage.FOREIGN, Stage.WENT_BACK) and is_being_retried(earlier, self.now):
            raise Unreadable(
                f"The baseline {self.path} {stage.value}, but its upgrade is unfinished, so it was left as it is.",
                "Check the kubeconfig, the source and the inventory. If they are right, move the file away.",
            )
        baseline = new_baseline(format_time(self.now))
        record(baseline, self.joined, baseline["created_at"], has_begun=False)
        archived = archive_baseline(self.path, earlier).name
        if stage in (Stage.UNDER_WAY, Stage.ARRIVED) and shows_upgrade(earlier, self.joined):
            baseline["follows"] = archived
        save_baseline(self.path, baseline)
        self._disown_target()
        self.baseline = baseline
        self.note = f"Recorded for the post-check. The earlier one {stage.value}, and is now {archived}."

    def open(self, required: bool) -> None:
        self.note = "Not used."
        with self._guarded():
            baseline = load_baseline(self.path)
            if baseline is None and required:
                raise Unreadable(f"The baseline {self.path} does not exist.", "Correct the path, or run without one.")
            if baseline is None:
                self.note = "There is none, so nothing is compared with the state before the upgrade."
            elif (stage := self._stage(baseline)) is Stage.FOREIGN:
                other = baseline["identity"]["name"] or listed(baseline["identity"]["hosts"])
                raise Unreadable(
                    f"The baseline {self.path} is from another cluster ({other}), so it was not used.",
                    "Check the kubeconfig and the inventory, or set upgrade_guard_baseline to this cluster's file.",
                )
            elif stage is Stage.OUTLIVED:
                self.note = f"Not used: it is of an earlier upgrade, to {baseline['target']}."
            elif stage is Stage.WAITING and baseline["follows"] and self._asks_about_earlier_upgrade(baseline):
                self.path = self.path.with_name(Path(baseline["follows"]).name)
                self.open(required=True)
            else:
                self.baseline = baseline
                self.note = f"Compared with the pre-check of {moment(last_recorded(baseline))}."

    def conclude(self, plan: Plan, passed: bool, all_visited: bool) -> None:
        """Only a post-check that passed, and saw all that the pre-check saw, ends the upgrade."""
        baseline = self.baseline
        if baseline is None or baseline["closed_at"]:
            return
        if passed and all_visited and self._saw_everything(baseline, plan):
            if self._replace({**baseline, "closed_at": format_time(self.now)}):
                self.note += " It is now closed: the next pre-check starts a new one."
            return
        if passed:
            self.note += " It stays open until a post-check of everything passes."
        stage = self._stage(baseline)
        is_unfinished = stage is Stage.UNDER_WAY or (stage is Stage.ARRIVED and not passed)
        if is_unfinished and shows_upgrade(baseline, self.joined):
            self._replace({**baseline, "unfinished_at": format_time(self.now)})

    def describe(self, compared: bool) -> BaselineSummary:
        before = self.baseline if compared else None
        return {
            "path": str(self.path),
            "note": self.note,
            "recorded_at": dig(self.baseline, "created_at"),
            "version": dig(self.baseline, "cluster.state.version"),
            "checks": rows_before(before) if before else [],
            "findings": findings_before(before) if before else [],
        }

    def _stage(self, baseline: Baseline) -> Stage:
        return stage_of(baseline, self.joined, self.inventory)

    def _asks_about_earlier_upgrade(self, baseline: Baseline) -> bool:
        """As when a pipeline is retried: its pre-check came after the upgrade that this post-check is to judge."""
        wanted, aim = self.joined.plan.target, parse_version(baseline["target"])
        if wanted.origin != GIVEN or not (wanted.version and aim):
            return False
        announces_patch = aim.patch is None and is_running(aim, self.joined)
        return is_running(wanted.version, self.joined) and not announces_patch

    def _saw_everything(self, baseline: Baseline, plan: Plan) -> bool:
        joined, target = self.joined, plan.target.version
        hosts_read = {name for name, host in joined.hosts.items() if "version" in host}
        if joined.narrowed or plan.scope != ALL or set(baseline["hosts"]) - hosts_read:
            return False
        if baseline["cluster"] is None:
            return True
        version = parse_version(dig(joined.cluster, "version"))
        saw_nodes = bool(joined.nodes) or not baseline["identity"]["nodes"]
        return bool(version and target and not target.is_after(version) and saw_nodes)

    def _replace(self, baseline: Baseline) -> bool:
        with self._guarded(), locked(self.path):
            # Another run may have started a new one meanwhile.
            if load_baseline(self.path) == self.baseline:
                save_baseline(self.path, baseline)
                return True
        return False

    def _disown_target(self) -> None:
        """Only the report sees enough to tell some clusters apart, and by then the checks have run."""
        if (target := self.joined.plan.target).origin == BASELINE:
            message = f"The checks took their target, {target.version}, from a baseline that does not apply."
            remedy = "That one is now archived: run the checks again."
            self.joined.findings.append(baseline_finding(Unreadable(message, remedy)))

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except Unreadable as error:
            self.joined.findings.append(baseline_finding(error))
        except OSError as error:
            message = f"The baseline {self.path} cannot be written: {error.strerror}."
            remedy = "Free space there, or set upgrade_guard_report_dir or upgrade_guard_baseline to another place."
            self.joined.findings.append(baseline_finding(Unreadable(message, remedy)))

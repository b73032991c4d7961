from __future__ import annotations

from datetime import datetime, timezone

from ..module_utils._formats.objects import dig
from ..module_utils._model.errors import BadInput
from ..module_utils._model.results import Json
from ..module_utils._model.statuses import UNKNOWN
from ..module_utils._model.text import counted, excerpt, listed, sentence
from ..module_utils._run.gate import FailOn
from ..plugin_utils._actions.arguments import plain
from ..plugin_utils._actions.base import GuardAction
from ..plugin_utils._actions.variables import read_settings
from ..plugin_utils._fleet.overview import entry_without_report, overview_of, write_overview
from ..plugin_utils._fleet.places import cluster_hosts, fleet_folder, safe_name
from ..plugin_utils._fleet.shape import ClusterEntry
from ..plugin_utils._jobs.artifacts import carried_by_cluster, fleet_artifacts
from ..plugin_utils._render.fleet import render_fleet_console


class ActionModule(GuardAction):
    module = "fleet_report"

    def perform(self, params: Json, task_vars: Json) -> Json:
        settings, _mistakes = read_settings(task_vars, self.templar)
        folder, in_play = fleet_folder(settings), set(task_vars["ansible_play_hosts_all"])
        hosts = cluster_hosts(task_vars)
        results = {h: plain(task_vars["hostvars"][h].get(params["member_results"])) for h in hosts if h in in_play}
        entries = [self._entry(host, result) for host, result in results.items()]
        if task_vars.get("ansible_limit"):
            entries += [_left_out(host, settings) for host in hosts if host not in in_play]
        overview = overview_of(entries if results else [*entries, _no_cluster()], folder, datetime.now(timezone.utc))
        try:
            files = write_overview(overview, folder)
        except OSError as error:
            self.show(render_fleet_console({**overview, "blocked": True}, []))
            raise BadInput(
                f"The overview cannot be written in {folder}: {error.strerror}.",
                "Free space there, or set upgrade_guard_report_dir to a folder that can be written.",
            ) from None
        summary = render_fleet_console(overview, files)
        self.show(summary)
        # A cluster that this job left out keeps the baseline that it came with.
        carried = carried_by_cluster(task_vars)
        carried |= {safe_name(host): result["carried"] for host, result in results.items() if dig(result, "carried")}
        verdicts = {safe_name(entry["host"]): entry["verdict"] for entry in overview["clusters"]}
        artifacts = fleet_artifacts(overview, verdicts, carried)
        result = {**overview, "changed": False, "files": files, "summary": summary, "artifacts": artifacts}
        stopping = [entry["host"] for entry in overview["clusters"] if entry["blocked"]]
        result["stopped_by"] = [host for host in stopping if host in task_vars["ansible_play_batch"]]
        why = f"Stopped by {counted(len(stopping), 'cluster')}: {listed(stopping)}" if results else "No cluster"
        return {**result, "failed": True, "msg": f"{why}. See the summary above, or {files[0]}"} if stopping else result

    def _entry(self, host: str, result: Json | None) -> ClusterEntry:
        if dig(result, "observations.play") == self.play_id and (entry := dig(result, "entry")):
            return entry
        reason = excerpt(dig(result, "msg", "")) or "it failed earlier in this run"
        message = sentence(f"The cluster has no result: {reason}")
        return entry_without_report(host, message, "Look for its failure above, and run the checks again.")


def _left_out(host: str, settings: Json) -> ClusterEntry:
    blocked = FailOn.parse(settings.get("fail_on")).stops(UNKNOWN)
    message = "--limit leaves this cluster out."
    return entry_without_report(host, message, "Run the checks without --limit.", UNKNOWN, blocked)


def _no_cluster() -> ClusterEntry:
    message = "No cluster was checked: the play has no host other than localhost."
    return entry_without_report("(inventory)", message, "Give -i an inventory with a host for each cluster.")

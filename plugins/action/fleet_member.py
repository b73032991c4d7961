from __future__ import annotations

from ansible.errors import AnsibleError

from ..module_utils._formats.paths import as_path
from ..module_utils._model.results import FindingRecord, Json
from ..module_utils._model.text import listed
from ..plugin_utils._actions.arguments import plain
from ..plugin_utils._actions.cluster import ClusterAction
from ..plugin_utils._actions.variables import misspelt, read_settings, unknown_warnings
from ..plugin_utils._fleet.member import check_member
from ..plugin_utils._fleet.places import cluster_hosts, safe_name
from ..plugin_utils._jobs.artifacts import carried_by_cluster
from ..plugin_utils._report.about_run import BAD_INPUT, empty_settings, run_finding

_BASELINE = "upgrade_guard_baseline"


class ActionModule(ClusterAction):
    module = "fleet_member"

    def perform(self, params: Json, task_vars: Json) -> Json:
        host = plain(task_vars["inventory_hostname"])
        settings, mistakes = read_settings(task_vars, self.templar)
        mistakes += misspelt(task_vars) + empty_settings(settings) + _shared_baseline(host, settings, task_vars)
        for warning in unknown_warnings(task_vars):
            self.display.warning(warning)
        carried = carried_by_cluster(task_vars).get(safe_name(host))
        with self.as_a_module():
            result = check_member(host, settings, mistakes, carried, lambda line: self.show_progress(f"{host}: {line}"))
        return {**result, "changed": False}


def _shared_baseline(host: str, settings: Json, task_vars: Json) -> list[FindingRecord]:
    """Each pre-check would archive the other cluster's baseline."""
    if not settings.get("baseline"):
        return []

    def has_the_same(other: str) -> bool:
        try:
            return as_path(task_vars["hostvars"][other].get(_BASELINE)) == as_path(settings["baseline"])
        except AnsibleError:
            return False

    others = [other for other in cluster_hosts(task_vars) if other != host and has_the_same(other)]
    message = f"It is the same file as for {listed(others)}, and a baseline holds one cluster."
    remedy = "Unset it, or put {{ inventory_hostname }} in the path."
    return [run_finding(BAD_INPUT, _BASELINE, message, remedy)] if others else []

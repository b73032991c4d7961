# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from typing import Any

from ..plugin_utils._actions.arguments import plain
from ..plugin_utils._hooks.results import results_for_report

DOCUMENTATION = r"""
name: hook_results
short_description: Prepare a hook's results for its report
version_added: 1.0.0
author: The upgrade_guard maintainers (!UNKNOWN)
description:
  - For the node gates and the hooks. It is not a stable interface.
positional: host, cluster
options:
  _input:
    description: The result of P(upgrade_guard.cluster.hook_plan#filter).
    type: dict
    required: true
  host:
    description: The result of M(upgrade_guard.cluster.host_checks).
    type: dict
    required: true
  cluster:
    description: The result of M(upgrade_guard.cluster.cluster_checks) for the host's Node, if the hook read it.
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Report on one node
  upgrade_guard.cluster.report:
    results: "{{ plan | upgrade_guard.cluster.hook_results(host_result, cluster_result) }}"
"""

RETURN = r"""
_value:
  description: The results for M(upgrade_guard.cluster.report).
  type: list
  elements: dict
"""


def hook_results(plan: Any, host: Any, cluster: Any) -> list[dict[str, Any]]:
    return results_for_report(*plain([plan, host, cluster]))


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"hook_results": hook_results}

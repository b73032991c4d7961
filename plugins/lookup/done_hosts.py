# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: done_hosts
short_description: Name the hosts that have passed post_node in this upgrade
version_added: 1.2.0
author: The upgrade_guard maintainers (!UNKNOWN)
description:
  - With it, a rolling upgrade that is run again leaves out the nodes that are done.
  - It finds the nodes' progress as the roles do, by C(upgrade_guard_report_dir) and C(upgrade_guard_baseline). A new
    baseline, or another C(upgrade_guard_target_version), begins a new upgrade, in which no host is done.
"""

EXAMPLES = r"""
- name: Upgrade the node, unless an earlier run has
  ansible.builtin.include_tasks: upgrade_node.yml
  when: inventory_hostname not in query('upgrade_guard.cluster.done_hosts')
"""

RETURN = r"""
_raw:
  description: Their inventory names, in the order in which they passed.
  type: list
  elements: str
"""

from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils._formats.paths import as_path
from ..module_utils._model.errors import GuardError
from ..plugin_utils._actions.ansible_internals import templar_of
from ..plugin_utils._actions.variables import read_settings
from ..plugin_utils._report.files import report_folder
from ..plugin_utils._report.node_progress import ProgressFile, summary_of


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **_options: Any) -> list[str]:
        # Of a value that cannot be worked out, pre_node tells.
        settings, _mistakes = read_settings(variables, templar_of(self))
        baseline = settings.get("baseline") or report_folder(settings.get("report_dir")) / "baseline.json"
        try:
            return summary_of(ProgressFile(as_path(baseline), settings.get("target_version")).read(), ())["done"]
        except GuardError as error:
            raise AnsibleLookupError(str(error)) from None

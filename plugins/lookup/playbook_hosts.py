# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: playbook_hosts
short_description: Give the hosts of the collection's playbooks
version_added: 1.1.0
author: The upgrade_guard maintainers (!UNKNOWN)
description:
  - Ansible skips a play without hosts and exits with 0. So with an empty inventory localhost is one, and C(--limit)
    may not remove it.
  - If no task will be able to start, as when C(group_vars) holds a vault that cannot be opened, this deletes the
    last run's report, which would otherwise pass for this run's.
options:
  _terms:
    description: The report's name, such as V(pre_upgrade).
    type: list
    elements: str
    required: true
  report_dir:
    description: The folder of the reports.
    type: str
    default: upgrade-guard
"""

EXAMPLES = r"""
- name: Check that it is safe to upgrade
  hosts: "{{ lookup('upgrade_guard.cluster.playbook_hosts', 'pre_upgrade') }}"
  gather_facts: false
  roles:
    - upgrade_guard.cluster.pre_upgrade
"""

RETURN = r"""
_raw:
  description: The pattern of hosts.
  type: list
  elements: str
"""

from typing import Any

from ansible import context
from ansible.errors import AnsibleError
from ansible.plugins.lookup import LookupBase

from ..plugin_utils._actions.ansible_internals import can_load_variables
from ..plugin_utils._report.files import report_folder, withdraw_report

_RUNS_NOTHING = ("syntax", "listhosts", "listtasks", "listtags")


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **options: Any) -> list[str]:
        has_hosts = variables["groups"]["all"] or "localhost" in (variables.get("ansible_limit") or "localhost")
        is_run = not any(map(context.CLIARGS.get, _RUNS_NOTHING))
        if is_run and not (has_hosts and can_load_variables(self, variables)):
            withdraw_report(report_folder(options.get("report_dir")), terms[0])
        if not has_hosts:
            raise AnsibleError("The inventory is empty, so --limit leaves nothing to check.")
        # The implicit localhost gets the variables of `all`, but has no inventory_dir to work them out with.
        return ["all" if variables["groups"]["all"] else "localhost"]

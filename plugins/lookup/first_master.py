# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: first_master
short_description: Name the host whose admin kubeconfig the roles may borrow
version_added: 1.0.0
author: The upgrade_guard maintainers (!UNKNOWN)
description:
  - Returns the first host on which M(upgrade_guard.cluster.host_checks) saw an admin kubeconfig.
  - Failing that, the first master by the inventory's groups that has not been checked, or else V(localhost).
options:
  _terms:
    description: The name of the variable in which each host's result is registered.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Check the cluster, if need be with a master's kubeconfig
  upgrade_guard.cluster.cluster_checks:
    borrow_kubeconfig: true
  delegate_to: "{{ lookup('upgrade_guard.cluster.first_master', 'host_result') }}"
  run_once: true
"""

RETURN = r"""
_raw:
  description: The host's name.
  type: list
  elements: str
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..module_utils._evidence.host_identity import GROUPS
from ..module_utils._formats.objects import dig
from ..module_utils._model.plan import MASTER
from ..plugin_utils._actions.ansible_internals import registered


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **_options: Any) -> list[str]:
        groups = variables["groups"]
        masters = [host for group in GROUPS[MASTER] for host in groups.get(group, ())]
        unchecked: list[str] = []
        unreachable: list[str] = []
        for host in dict.fromkeys([*masters, *groups["all"]]):
            seen = dig(registered(variables, host, terms[0]), "observations.host", {})
            if seen.get("admin_kubeconfig"):
                return [host]
            if host in masters and "admin_kubeconfig" not in seen:
                (unreachable if seen else unchecked).append(host)
        # A master that is down is still named, so that the cluster checks say why they have no login.
        return [*unchecked, *unreachable, "localhost"][:1]

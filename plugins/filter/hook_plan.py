# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from typing import Any

from ..module_utils._model.errors import BadInput
from ..plugin_utils._actions.arguments import plain
from ..plugin_utils._hooks.moments import plan

DOCUMENTATION = r"""
name: hook_plan
short_description: Say what a hook checks
version_added: 1.0.0
author: The upgrade_guard maintainers (!UNKNOWN)
description:
  - For the node gates and the hooks. It is not a stable interface.
options:
  _input:
    description: The name of the upgrader's hook variable.
    type: str
    required: true
  only:
    description: The checks to run in place of the hook's own. Those that cannot judge one node are left out.
    type: raw
  roles:
    description: The host's roles, where they are known. A worker gets none of a master's checks.
    type: list
    elements: str
  wait_timeout:
    description: Seconds to wait, in place of the hook's default.
    type: raw
"""

EXAMPLES = r"""
- name: Show what Kubespray's hook checks
  ansible.builtin.debug:
    msg: "{{ 'post_upgrade_hooks' | upgrade_guard.cluster.hook_plan }}"
"""

RETURN = r"""
_value:
  description: The options for the hook's tasks, or a C(problem) if the input is wrong.
  type: dict
"""


def hook_plan(hook: str, **options: Any) -> dict[str, Any]:
    try:
        return plan(plain(hook), **plain(options))
    except BadInput as error:
        return {"problem": str(error)}


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"hook_plan": hook_plan}

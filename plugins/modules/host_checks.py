#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: host_checks
short_description: Run every host check in one pass
version_added: 1.0.0
author: The upgrade_guard maintainers (!UNKNOWN)
description:
  - Runs the checks that apply to this host, by its platform and roles. C(docs/checks.md) lists them.
  - The host needs no Python. One shell command collects the evidence, and the controller judges it.
extends_documentation_fragment:
  - upgrade_guard.cluster.common
  - upgrade_guard.cluster.common.target
  - upgrade_guard.cluster.common.wait
  - upgrade_guard.cluster.common.quoting
  - upgrade_guard.cluster.common.selection
  - upgrade_guard.cluster.host
options:
  phase:
    description: Use V(pre) before the upgrade and V(post) after it. V(auto) asks only what is broken now, and a host
      that cannot be read is then V(unknown).
    type: str
    choices: [pre, post, auto]
    default: post
  plan:
    description: The C(plan) in a result of M(upgrade_guard.cluster.cluster_checks). The host is then held to its
      target.
    type: dict
    version_added: 1.1.0
  scope:
    description: V(control_plane) is for staged and EUS upgrades, in which workers are old on purpose. A host that is
      neither a master nor an etcd member is then checked for health, but not against the target.
    type: str
    choices: [all, control_plane]
    default: all
  wait_started:
    description: The time at which O(wait_timeout) began to count, in seconds since the epoch. The default is the start
      of the task. Give every host the same value, so that hosts that Ansible runs in turns share one wait.
    type: float
  target_programs:
    description: If set, a pre-check also collects the settings that M(upgrade_guard.cluster.report) rehearses with the
      target's programs. Give that module the same value.
    type: path
    version_added: 1.2.0
  host_roles:
    description: What the host does in the cluster, as a list of V(master), V(node) and V(etcd). By default the roles
      come from the host's files and its inventory groups.
    type: list
    elements: str
  policy:
    description: The C(fail_on), C(only_new) and C(waivers) for this host. M(upgrade_guard.cluster.report) judges the
      host's findings by these, and not by the options that it was given itself.
    type: dict
"""

EXAMPLES = r"""
- name: Check each host, and leave the verdict to the report
  upgrade_guard.cluster.host_checks:
    phase: pre
    target_version: "3.10"
    fail_on: []
  become: true
  register: host_result
"""

RETURN = r"""
verdict:
  description: The worst status of any check, in the order V(fail), V(error), V(unknown), V(warn), V(pass), V(skip).
  returned: always
  type: str
  sample: fail
checks:
  description: A row for each selected check, with its C(id), C(host), C(status), C(examined) and C(reason).
  returned: always
  type: list
  elements: dict
findings:
  description: Everything that the checks found wrong or could not judge. Each finding has an C(id), C(check), C(code),
    C(status), C(subject), C(message) and C(evidence). Its fix is given as text in C(remedy), and as steps in C(fix).
  returned: always
  type: list
  elements: dict
"""

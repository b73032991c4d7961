#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_config
short_description: Check that an OpenShift 3 node got its configuration
version_added: 1.0.0
author: The upgrade_guard maintainers (!UNKNOWN)
description:
  - Walks the node's bootstrap chain, from its sysconfig file to C(node-config.yaml), and names the first broken link.
  - Given this result and that of M(upgrade_guard.cluster.cluster_checks), M(upgrade_guard.cluster.report) also
    compares the file with its ConfigMap.
  - The host needs no Python. One shell command collects the evidence, and the controller judges it.
extends_documentation_fragment:
  - upgrade_guard.cluster.common
  - upgrade_guard.cluster.common.phase
  - upgrade_guard.cluster.common.target
  - upgrade_guard.cluster.common.wait
  - upgrade_guard.cluster.host
options:
  config_dir:
    description: The node's configuration folder, if it is not C(/etc/origin/node).
    type: str
"""

EXAMPLES = r"""
- name: Wait for the sync pod to write node-config.yaml
  upgrade_guard.cluster.node_config:
    wait_timeout: 240
  become: true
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

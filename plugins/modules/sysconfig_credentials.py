#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: sysconfig_credentials
short_description: Check that OpenShift 3's credentials survive the move to master.env
version_added: 1.0.0
author: The upgrade_guard maintainers (!UNKNOWN)
description:
  - Compares the values in the masters' sysconfig files, as systemd reads them, with those in C(master.env), as bash
    reads it. No file is executed.
  - Before an upgrade it names what the migration will lose. After one it names what was lost, by the files that
    survive and by the baseline.
  - Findings name keys, never values.
  - The host needs no Python. One shell command collects the evidence, and the controller judges it.
extends_documentation_fragment:
  - upgrade_guard.cluster.common
  - upgrade_guard.cluster.common.phase
  - upgrade_guard.cluster.common.target
  - upgrade_guard.cluster.host
options:
  sysconfig:
    description: The old sysconfig files. By default they are found in C(/etc/sysconfig).
    type: list
    elements: str
  master_env:
    description: The path of C(master.env), if it is not in C(/etc/origin/master).
    type: str
  ignore_keys:
    description: Keys whose values may change, besides those that the upgrade always changes. Wildcards are allowed, as
      in V(AWS_*).
    type: list
    elements: str
"""

EXAMPLES = r"""
- name: Check that master.env holds the credentials from before the upgrade
  upgrade_guard.cluster.sysconfig_credentials:
    baseline: upgrade-guard/baseline.json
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

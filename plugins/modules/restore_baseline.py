#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: restore_baseline
short_description: Write out the baseline that an earlier job left as an artifact
version_added: 1.0.0
author: The upgrade_guard maintainers (!UNKNOWN)
description:
  - For AWX and Automation Platform, where a job's disk does not last. The roles call it when
    C(upgrade_guard_carry_baseline) is set.
  - If a baseline is already at the path, the one that was started later is kept. A file that is replaced is archived
    beside it.
  - It runs on the controller, and writes in check mode too.
extends_documentation_fragment:
  - upgrade_guard.cluster.common.phase
options:
  carried:
    description: The artifact C(upgrade_guard_carried_baseline). After the upgrade, it is an error to have neither
      this nor the file.
    type: raw
  baseline:
    description: The baseline's path on the controller.
    type: path
    required: true
"""

EXAMPLES = r"""
- name: Take the baseline from the pre-check's job
  upgrade_guard.cluster.restore_baseline:
    carried: "{{ upgrade_guard_carried_baseline }}"
    baseline: upgrade-guard/baseline.json
  run_once: true
"""

RETURN = r"""
findings:
  description: What went wrong, in the shape that M(upgrade_guard.cluster.report) takes.
  returned: always
  type: list
  elements: dict
"""

# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  fail_on:
    description: The task fails if a finding that is not waived has one of these statuses. If the list has V(warn), then
      V(fail) counts too. With an empty list, the task fails only for wrong options.
    type: list
    elements: str
    default: [fail, error]
attributes:
  check_mode:
    description: Runs in check mode as it does otherwise, since it changes nothing in the cluster or on a host.
    support: full
"""

    PHASE = r"""
options:
  phase:
    description: Use V(pre) before the upgrade and V(post) after it.
    type: str
    choices: [pre, post]
    default: post
"""

    TARGET = r"""
options:
  target_version:
    description: The minor or the release to upgrade to. Put it in quotes, since YAML reads 3.10 as 3.1. Before an
      upgrade, the default is the next minor. After an upgrade, it is the target that the baseline has recorded.
    type: raw
"""

    WAIT = r"""
options:
  wait_timeout:
    description: For how many seconds to wait for faults that can clear by themselves. The wait ends as soon as none
      is left. A warning is waited for only if it would stop the play.
    type: float
    default: 0
"""

    QUOTING = r"""
options:
  quote_logs:
    description: Whether findings quote a line, with credentials masked, from logs, journals and Events.
    type: bool
    default: true
"""

    SELECTION = r"""
options:
  only:
    description: Run only these checks. Ids of host checks and of cluster checks may be mixed.
    type: list
    elements: str
  skip:
    description: Do not run these checks.
    type: list
    elements: str
  moments:
    description: The points that the upgrade of one node has reached. The roles C(pre_node) and C(post_node) and the
      hooks set this.
    type: list
    elements: str
    choices: [before_master, master_down, after_master, before_drain, drained, after_node]
    version_added: 1.2.0
  check_options:
    description: Maps a check's id to its options.
    type: dict
  custom_checks:
    description: A list of checks of your own, which M(upgrade_guard.cluster.cluster_checks) runs. See
      C(docs/custom-checks.md).
    type: raw
"""

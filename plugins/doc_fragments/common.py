# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  fail_on:
    description: The task fails if an unwaived finding has one of these statuses. With an empty list only wrong
      options fail it. V(warn) includes V(fail).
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
    description: Whether the upgrade is still to come.
    type: str
    choices: [pre, post]
    default: post
"""

    TARGET = r"""
options:
  target_version:
    description: The minor or the release to upgrade to. Put it in quotes, since YAML reads 3.10 as 3.1. By default it
      is the next minor before an upgrade, and after one the baseline's target.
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
    description: For the roles C(pre_node) and C(post_node) and the hooks, where one node's upgrade stands.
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

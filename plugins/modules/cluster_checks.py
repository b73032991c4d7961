#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_checks
short_description: Run every cluster check in one pass
version_added: 1.0.0
author: The upgrade_guard maintainers (!UNKNOWN)
description:
  - Detects the platform and its version, and runs the checks that apply. C(docs/checks.md) lists them.
  - Reads the live API or a saved copy of it, and changes nothing. It sends only GET requests, unless you turn on the
    option C(dry_run) of the check C(platform_pods).
extends_documentation_fragment:
  - upgrade_guard.cluster.common
  - upgrade_guard.cluster.common.target
  - upgrade_guard.cluster.common.wait
  - upgrade_guard.cluster.common.quoting
  - upgrade_guard.cluster.common.selection
  - upgrade_guard.cluster.cluster
options:
  phase:
    description: Use V(pre) before the upgrade and V(post) after it. With V(auto), the module works out from the cluster
      how far the upgrade has come.
    type: str
    choices: [pre, post, auto]
    default: post
  scope:
    description: Which nodes must reach the target. V(control_plane) is for staged and EUS upgrades, in which the
      workers stay old on purpose.
    type: str
    choices: [all, control_plane]
    default: all
  node:
    description: Check only this Node and its pods. Checks of the whole cluster are skipped.
    type: str
  settle_seconds:
    description: For how many seconds the cluster must stay healthy, with no restart of a platform container, before a
      wait after an upgrade ends. This applies only to a live cluster with O(wait_timeout), and may go on past that
      time. V(0) turns it off.
    type: float
    default: 30
    version_added: 1.2.0
  baseline:
    description: The path of the baseline on the controller. It supplies the target when O(target_version) is not
      given.
    type: raw
  host_results:
    description: The name of a variable in which the play's hosts have registered M(upgrade_guard.cluster.host_checks).
      O(only) and O(skip) then leave out no check that one of them asked for.
    type: str
  target_programs:
    description: If set, a pre-check also collects the settings that M(upgrade_guard.cluster.report) rehearses with the
      target's programs. Give that module the same value.
    type: path
    version_added: 1.2.0
  read_secrets:
    description: Whether checks may list a live cluster's Secrets, for certificates and Helm releases.
      No secret value is reported.
    type: bool
    default: false
    version_added: 1.1.0
  read_kubelets:
    description: Whether checks may ask one kubelet of each pool for its settings and cgroup version, through the
      API server. That needs no SSH, but it takes the right to get C(nodes/proxy), which also allows commands in pods.
    type: bool
    default: false
    version_added: 1.2.0
  policy:
    description: If a later M(upgrade_guard.cluster.report) gives the verdict, pass its C(fail_on), C(only_new) and
      C(waivers) here, so that this module knows which findings are worth waiting for. It waits for warnings only if
      that C(fail_on), or else O(fail_on), names them.
    type: dict
  borrow_kubeconfig:
    description: Run on the controller, whatever the task's host is. If no kubeconfig is found there, use that host's
      admin kubeconfig, of which no copy is kept.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Check that it is safe to upgrade
  upgrade_guard.cluster.cluster_checks:
    phase: pre
    target_version: "4.16"

- name: Read a must-gather
  upgrade_guard.cluster.cluster_checks:
    source: must-gather.tar.gz
    phase: auto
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
plan:
  description: What was judged, with its C(phase), C(target), C(scope), C(only) and C(skip).
  returned: success
  type: dict
  version_added: 1.1.0
cluster:
  description: The cluster that was read, with its C(name), C(platform) and C(version).
  returned: success
  type: dict
"""

from ..module_utils._run.entry import run_module


def main() -> None:
    run_module("cluster_checks")


if __name__ == "__main__":
    main()

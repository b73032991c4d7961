#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: report
short_description: Join the results of the checks, link causes and write the reports
version_added: 1.0.0
author: The upgrade_guard maintainers (!UNKNOWN)
description:
  - Finishes the checks that span hosts and cluster, compares with the baseline, applies waivers and puts causes
    before their symptoms.
  - Prints a summary, and writes the report as JSON, HTML, Markdown and JUnit XML. It also keeps the baseline.
  - It runs on the controller, and writes its files in check mode too.
extends_documentation_fragment:
  - upgrade_guard.cluster.common
options:
  results:
    description: Registered results of the other modules.
    type: list
    elements: raw
    default: []
  host_results:
    description: The name of a variable in which each host of the play has registered its result. A host that has none
      is an V(error), or V(unknown) if its batch has not come.
    type: str
  phase:
    description: Whether the report is from before or after the upgrade. The default is the phase of the results, or
      V(post) if they have none.
    type: str
    choices: [pre, post]
  name:
    description: The name of the report files, without an extension. The default is V(pre_upgrade) or V(post_upgrade),
      by the phase.
    type: str
  report_dir:
    description: The folder for the reports. A relative path starts from the working directory.
    type: path
    default: upgrade-guard
  baseline:
    description: The path of the baseline. The default is C(baseline.json) in O(report_dir). If you set it, a report
      after the upgrade requires that the file exists.
    type: path
  baseline_mode:
    description: V(update) records the baseline before an upgrade, and closes it after an upgrade that passed. V(read)
      only compares with it. V(ignore) neither reads nor writes it.
    type: str
    choices: [update, read, ignore]
    default: update
  waivers:
    description: A list of accepted findings. Each has a C(check) and a C(reason), and may have a C(code), a
      C(subject) glob and an C(expires) date.
    type: raw
  target_programs:
    description: The target release's server tarball, or a folder with its programs, on the controller. In a pre-check
      they are started in a sandbox, to accept or refuse the settings that the upgrade will give them. The modules
      whose results are joined need the same value.
    type: path
    version_added: 1.2.0
  upgrader_log:
    description: The saved output of kubeadm or of an Ansible run, on the controller. If the upgrade is unfinished, what
      stopped its last run is reported as the cause. By default the installer's usual log is read, if it is of this
      upgrade. A pre-check reads none.
    type: path
    version_added: 1.2.0
  quote_logs:
    description: Whether a finding quotes the error in the upgrader's log, with credentials masked.
    type: bool
    default: true
    version_added: 1.2.0
  only_new:
    description: Whether to let pass the findings that the baseline already had. Errors and signs of an unfinished
      upgrade still fail the task.
    type: bool
    default: false
  carry_baseline:
    description: Whether to add the baseline to RV(artifacts), for M(upgrade_guard.cluster.restore_baseline) in a later
      job.
    type: raw
    default: false
  gate:
    description: For the roles C(pre_node) and C(post_node) and the hooks, whose reports keep the nodes' progress. It is
      not a stable interface.
    type: dict
    version_added: 1.2.0
"""

EXAMPLES = r"""
- name: Report on hosts and cluster
  upgrade_guard.cluster.report:
    results: ["{{ cluster_result }}"]
    host_results: host_result
    waivers:
      - check: pod_health
        subject: Deployment/shop/*
        reason: The shop is being retired.
        expires: "2027-06-30"
  run_once: true
"""

RETURN = r"""
verdict:
  description: The worst status of any check, waived findings aside, in the order V(fail), V(error), V(unknown),
    V(warn), V(pass), V(skip).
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
blocked:
  description: Whether a finding stops the play. Every other key of the JSON report is returned too.
  returned: success
  type: bool
files:
  description: The paths that were written.
  returned: success
  type: list
  elements: str
artifacts:
  description: Data for M(ansible.builtin.set_stats). Apart from the encoded baseline, it holds no text from the
    cluster.
  returned: success
  type: dict
summary:
  description: The summary that was printed.
  returned: success
  type: str
"""

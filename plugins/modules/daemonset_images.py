#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: daemonset_images
short_description: Check that DaemonSets' pods run the images of their templates
version_added: 1.0.0
author: The upgrade_guard maintainers (!UNKNOWN)
description:
  - Compares every pod with the template of its DaemonSet, because a DaemonSet can count its pods as up to date while
    they still run the old image.
  - Tells the causes apart, such as the strategy OnDelete, a controller that has not seen the change and a stuck
    rollout. Each has its own remedy.
extends_documentation_fragment:
  - upgrade_guard.cluster.common
  - upgrade_guard.cluster.common.phase
  - upgrade_guard.cluster.common.wait
  - upgrade_guard.cluster.common.quoting
  - upgrade_guard.cluster.cluster
options:
  namespace:
    description: Check only the DaemonSets of this namespace.
    type: str
  name:
    description: Check only the DaemonSet of this name. It is a failure if there is none.
    type: str
  label_selectors:
    description: Check only the DaemonSets that match all of these selectors.
    type: list
    elements: str
  expected_image:
    description: An image that the template must name.
    type: str
  expected_tag:
    description: The tag that the template must name, as text. Whole parts of the version are compared, so V(v3.9)
      matches C(v3.9.3) but not C(v3.90).
    type: raw
  image_mirrors:
    description: Maps the start of an image's name to what a mirror or a webhook puts in its place.
    type: dict
"""

EXAMPLES = r"""
- name: Wait for the service catalog to run the new release
  upgrade_guard.cluster.daemonset_images:
    namespace: kube-service-catalog
    expected_tag: v3.10
    wait_timeout: 300

- name: Check the saved output of oc get daemonsets,pods
  upgrade_guard.cluster.daemonset_images:
    source: saved.yaml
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
cluster:
  description: The cluster that was read, with its C(name), C(platform) and C(version).
  returned: success
  type: dict
"""

from ..module_utils._run.entry import run_module


def main() -> None:
    run_module("daemonset_images")


if __name__ == "__main__":
    main()

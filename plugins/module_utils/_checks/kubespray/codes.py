"""The codes of kubespray_inventory."""

from __future__ import annotations

from ..api import FAIL, WARN, Code

REFUSED = Code(
    "refused",
    "The Kubespray that installs the target refuses a variable, because it was removed or has a value or a type that "
    "is no longer taken.",
    severity=[FAIL],
    fix="Correct the variable as the finding says. If you give it to Kubespray with -e, give it to the checks too.",
)
WRONG_TYPE = Code(
    "wrong_type",
    "A variable is a mapping where Kubespray's default is a list, so a task that loops over it may stop.",
    severity=[WARN],
    fix="Write the variable as the sample inventory of that release does.",
)
UNKNOWN_VERSION = Code(
    "unknown_version",
    "Kubespray's checkout has no checksum for the target, or for a version that the inventory pins, so it cannot "
    "download it.",
    severity=[FAIL, WARN],
    fix="Remove the pin, choose a version from checksums.yml, or check out a release of Kubespray that lists it.",
)
WRONG_VERSION = Code(
    "wrong_version",
    "Kubespray will install another version than the target, or an older one than runs now.",
    severity=[WARN],
    fix="Set the variable to the version that you mean, or remove it.",
)
DIFFERS = Code(
    "differs",
    "The inventory and the cluster disagree on a setting, so the upgrade will stop or will change the cluster.",
    severity=[WARN],
    fix="Give the variable the cluster's value. If you mean to change the setting, do that apart from the upgrade.",
)
WRONG_NAME = Code(
    "wrong_name",
    "Kubespray will look for the host's Node, and register its kubelet, under another name than the Node has.",
    severity=[WARN],
    fix="Give the host its Node's name in the inventory, or set kube_override_hostname for it.",
)

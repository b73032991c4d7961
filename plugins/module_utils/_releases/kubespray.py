"""What Kubespray's releases no longer take in an inventory, for a play that cannot see its checkout.

From the differences between its tags in the roles' defaults, validate_inventory and 0040-verify-settings.yml.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

# By the Kubernetes minor that no earlier release installs.
FIRST_RELEASE = {31: "2.27", 32: "2.28", 33: "2.29", 34: "2.30", 35: "2.31"}


@dataclass(frozen=True)
class Change:
    # A key of FIRST_RELEASE.
    since: int
    variables: Sequence[str]
    is_refused: Callable[[Any], bool]
    # It follows the variable's name.
    flaw: str
    advice: str


CHANGES = (
    Change(
        31,
        ["kubeadm_patches"],
        lambda value: isinstance(value, dict) and bool(value),
        "is a mapping, where a list is needed",
        "Remove it if it has enabled: false. Otherwise write a list of patches, each with target, type and patch.",
    ),
    Change(
        31,
        ["cloud_provider"],
        lambda value: bool(value) and value != "external",
        "names a provider that was built into Kubernetes",
        "Move to the provider's own controller: set cloud_provider to external, and set external_cloud_provider.",
    ),
    Change(
        32,
        [f"{name}_version" for name in ("kube", "etcd", "calico", "cilium", "flannel", "cni", "runc", "helm")],
        lambda value: str(value).startswith("v"),
        "starts with a v",
        "Write the version without the v.",
    ),
    Change(
        33,
        ["kube_network_plugin"],
        lambda value: value == "weave",
        "is weave, which is no longer supported",
        "Move the cluster to another network plugin first, or set it to cni and maintain Weave yourself.",
    ),
    Change(35, ["kubelet_static_pod_path"], lambda value: True, "has been removed", "Remove it from the inventory."),
)

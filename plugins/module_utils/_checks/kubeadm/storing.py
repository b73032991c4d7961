"""Commands that put a running static pod's flags into kubeadm's stored configuration, so that an upgrade keeps them."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from ..._evidence.installers.kubeadm import SECTIONS
from ..._model.editing import rewrite_config_map
from ..api import Fix, Json, command, dig, shell
from ..common.settings.configuration import Configuration
from ..common.settings.manifests import PARTS

_VALUE = re.compile(r'"@([\w-]+)"')


def store_flags(stored: Json, pods: Sequence[Configuration], flags: Sequence[str]) -> Fix:
    """Empty unless each is one flag with one value, the same on every master.

    The values may be secret, so the commands read them from the pod.
    """
    given = [[[flag.value for flag in pod.flags if flag.name == name] for name in flags] for pod in pods]
    is_plain = all(re.fullmatch(r"--[\w-]+", name) for name in flags) and all(
        len(one) == 1 and one[0] for one in given[0]
    )
    if not is_plain or any(values != given[0] for values in given):
        return Fix()
    pod = f"{pods[0].program}-{pods[0].node}"
    read = command("kubectl", "get", "pod", "-n", "kube-system", pod, "-o", "jsonpath={.spec.containers[0].command}")
    # A flag that is not found leaves its quote open, and so the patch is refused.
    value_of = rf"""value_of() {{ {read} | grep -oE -e '"--'"$1"'=([^"\]|\\.)*"' | cut -d= -f2-; }}"""
    section = SECTIONS[PARTS[pods[0].program]]
    patch = json.dumps(_operations(stored, section, [name[2:] for name in flags]))
    filled = _VALUE.sub(r""""'"$(value_of \1)"'""", patch)
    edit = f"""kubectl patch --local -f - --type=json -o yaml -p '{filled}'"""
    purpose = f"Copy the flags from the pod {pod} to {section}.extraArgs in the ConfigMap kube-system/kubeadm-config."
    return shell(value_of, purpose=purpose) + rewrite_config_map(
        "kubectl", "kube-system", "kubeadm-config", "ClusterConfiguration", edit
    )


def _operations(stored: Json, section: str, names: Sequence[str]) -> list[Json]:
    """Up to v1beta3 extraArgs is a mapping, and since then a list."""
    is_list = not dig(stored, "apiVersion", "").endswith(("v1beta1", "v1beta2", "v1beta3"))
    keys = [*section.split("."), "extraArgs"]
    path = f"/{'/'.join(keys)}"
    additions: list[tuple[str, object]] = [
        (f"/{'/'.join(keys[:depth])}", [] if is_list and depth == len(keys) else {})
        for depth in range(1, len(keys) + 1)
        if dig(stored, ".".join(keys[:depth])) is None
    ]
    for name in names:
        additions.append(
            (f"{path}/-", {"name": name, "value": f"@{name}"}) if is_list else (f"{path}/{name}", f"@{name}")
        )
    return [{"op": "add", "path": at, "value": value} for at, value in additions]

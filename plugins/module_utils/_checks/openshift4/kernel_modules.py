"""Drivers that Kernel Module Management loads. Each is built for one kernel, and an update brings another."""

from __future__ import annotations

import re

from ..api import FAIL, NODES, OPENSHIFT4, PRE, WARN, Area, Cluster, Code, Events, Examined, Finding, Json, Kind
from ..api import NotApplicable, Note, Run, by_hand, cluster_check, command, dig, entries, excerpt, labels_of, listed
from ..api import name_of, ref_of, sentence, shell, trimmed
from ..common.coverage import add_on_objects

_API_VERSIONS = ("kmm.sigs.x-k8s.io/v1beta2", "kmm.sigs.x-k8s.io/v1beta1")
PREFLIGHTS = Kind("PreflightValidationOCP", "preflightvalidationsocp", _API_VERSIONS, False, trimmed)
_LOADED = re.compile(r"kmm\.node\.kubernetes\.io/(.+)\.ready")

NOT_VERIFIED = Code(
    "not_verified",
    "The preflight validation has not verified a kernel module for the new kernel, so nodes may come back without"
    " that driver.",
    severity=[FAIL, WARN],
    fix="Give the Module an image, or a build, for the new kernel.",
)


@cluster_check(
    codes=[NOT_VERIFIED],
    area=Area.NODES,
    phases=(PRE,),
    platforms=(OPENSHIFT4,),
    uses=[PREFLIGHTS],
    part_is_enough=[NODES],
)
def kernel_modules(cluster: Cluster, run: Run) -> Events:
    """Kernel Module Management's preflight validation has verified each module for the new kernel."""
    nodes = cluster.detail(NODES)
    loaded = sorted({match[1] for node in nodes for key in labels_of(node) if (match := _LOADED.fullmatch(key))})
    running = [_numbers(dig(node, "status.nodeInfo.kernelVersion", "")) for node in nodes]
    found = add_on_objects(cluster, PREFLIGHTS, in_use=bool(loaded))
    # One for a kernel that the cluster has reached is left from an earlier update.
    ahead = [one for one in found if not _kernel(one) or _numbers(_kernel(one)) > max(running, default=[])]
    if not ahead:
        if loaded:
            yield Note(f"No PreflightValidationOCP shows whether {listed(loaded)} will load on the new kernel.")
        raise NotApplicable("There is no preflight validation of kernel modules.")
    for preflight in ahead:
        modules = _modules(preflight)
        yield Examined(len(modules))
        if open_modules := {k: v for k, v in modules.items() if v.get("verificationStatus") not in ("Success", "True")}:
            yield _not_verified(preflight, open_modules)


def _kernel(preflight: Json) -> str:
    return dig(preflight, "spec.kernelVersion", "")


def _numbers(kernel: str) -> list[int]:
    """Those before the distribution's name: 5.14.0-427.13.1 of 5.14.0-427.13.1.el9_4.x86_64."""
    return [int(number) for number in re.findall(r"\d{1,9}", kernel.partition(".el")[0])]


def _modules(preflight: Json) -> dict[str, Json]:
    """v1beta1 has a mapping where v1beta2 has a list."""
    by_name = {str(name): one for name, one in dig(preflight, "status.crStatuses", {}).items() if isinstance(one, dict)}
    return by_name | {dig(module, "name", ""): module for module in entries(preflight, "status.modules")}


def _not_verified(preflight: Json, modules: dict[str, Json]) -> Finding:
    failed = [module for module in modules.values() if module.get("verificationStatus") == "Failure"]
    why = sentence(excerpt(dig((failed or [*modules.values()])[0], "statusReason", "")))
    message = f"The preflight validation {'failed' if failed else 'has yet to succeed'} for {listed(modules)}, so "
    message += f"nodes may come back on {excerpt(_kernel(preflight)) or 'the new kernel'} without that driver. {why}"
    look = command("oc", "describe", PREFLIGHTS.plural, name_of(preflight))
    fix = shell(look) + by_hand(
        f"In the Module {listed(modules, 10)}, add an entry for the new kernel to "
        "spec.moduleLoader.container.kernelMappings, "
        "with an image or a build. Then create the validation anew."
    )
    subject = ref_of(PREFLIGHTS.kind, preflight)
    return Finding(NOT_VERIFIED, status=FAIL if failed else WARN, subject=subject, message=message.strip(), fix=fix)

"""Components whose version went down, as when an installer puts back the one that it ships."""

from __future__ import annotations

import re
from collections import defaultdict
from posixpath import basename

from ...._formats.images import parse_image
from ...api import WARN, Code, Events, Finding, Json, Ref, by_hand, dig, is_platform_namespace, listed, text_map
from ...common.pods.platform_parts import is_add_on
from .systems import KERNEL, KUBELET, RUNTIME, Change, changes_between, earlier_systems, systems_of
from .traffic import ref_from

DOWNGRADED = Code(
    "downgraded",
    "A node's kubelet, runtime or kernel, or an image of the platform or an add-on, is older than before.",
    severity=[WARN],
    fix="Unless that was meant, go back to the newer version, and set it where the installer takes its versions from.",
)

_VERSION = re.compile(r"(?P<product>[\w-]+://)?v?(?P<numbers>\d{1,9}(\.\d{1,9}){1,3})(-(?P<build>\d{1,9})(?=[.-]))?")
_FIX = by_hand(
    "Unless that was meant, go back to the newer version, and set it where the installer takes its versions from, or "
    "the next upgrade does this again."
)
_RISK = "An older version may refuse the data and the settings of a newer one, and lacks its fixes."


def downgrades(before: Json, now: Json) -> Events:
    yield from _of_nodes(before, now)
    for section in ("workloads", "static_pods"):
        present = dig(now, section, {})
        for subject, was in dig(before, section, {}).items():
            ref = ref_from(subject)
            if is_platform_namespace(ref.namespace) or is_add_on(ref.namespace):
                yield from _of_images(ref, text_map(dig(was, "images", {})), dig(present.get(subject), "images", {}))


def went_down(old: str, new: str, with_build: bool = False) -> bool:
    """False where they are no versions of one product. A tag such as 3.5 may stand for any 3.5.z."""
    was, now = _VERSION.match(old), _VERSION.match(new)
    if not was or not now or was["product"] != now["product"]:
        return False
    first, second = ([int(number) for number in one["numbers"].split(".")] for one in (was, now))
    if with_build and first == second and was["build"] and now["build"]:
        return int(now["build"]) < int(was["build"])
    return second[: len(first)] < first[: len(second)]


def _of_nodes(before: Json, now: Json) -> Events:
    earlier = earlier_systems(before, now, systems_of(before))
    lowered: dict[str, dict[str, Change]] = defaultdict(dict)
    for node, system in systems_of(now).items():
        for change in changes_between(earlier.get(node, {}), system):
            # The builds of a kernel count up only within one distribution's release.
            same_os = earlier[node].get("OS image") == system.get("OS image")
            if change.what in (KUBELET, RUNTIME, KERNEL) and went_down(change.old, change.new, same_os):
                lowered[change.what][node] = change
    for what, changes in lowered.items():
        nodes, steps = sorted(changes), listed((f"from {one.old} to {one.new}" for one in changes.values()), 2)
        yield Finding(
            DOWNGRADED,
            status=WARN,
            subject=Ref(what),
            message=f"On {listed(nodes)}, the {what} went down {steps}. {_RISK}",
            fix=_FIX,
            details={"nodes": nodes, "count": len(nodes)},
            affects=Ref.nodes(nodes),
        )


def _of_images(subject: Ref, before: dict[str, str], now: Json) -> Events:
    steps = []
    for container, image in text_map(now).items():
        old, new = parse_image(before.get(container, "")), parse_image(image)
        # A registry may change, but another name is another program, with numbers of its own.
        if old and new and basename(old.name) == basename(new.name) and went_down(old.tag, new.tag):
            steps.append(f"{basename(new.name)} went down from {old.tag} to {new.tag}")
    if steps:
        message = f"Its image {listed(steps)}. {_RISK}"
        yield Finding(DOWNGRADED, status=WARN, subject=subject, message=message, fix=_FIX)

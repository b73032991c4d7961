"""MachineConfigs, cut down to the image and the runtime that they pin: their files are large and hold credentials."""

from __future__ import annotations

import re
import zlib
from dataclasses import dataclass
from urllib.request import DataHandler, Request

from ...._formats.selectors import LabelIndex
from ...api import Json, Kind, annotations_of, dig, entries, labels_of, name_of
from ...common.openshift.pools import WORKER, Pool

GROUP = "machineconfiguration.openshift.io"
_ROLE = f"{GROUP}/role"
_DROP_INS = "/etc/crio/crio.conf.d/"
# Each release writes this one anew, with a runtime that it has.
_RELEASES_OWN = f"{_DROP_INS}00-default"
_DEFAULT_RUNTIME = re.compile(rb"""^[ \t]*(?:[\w.]+\.)?default_runtime[ \t]*=[ \t]*["']([\w.-]+)""", re.MULTILINE)
_MAX_DROP_IN_BYTES = 1 << 20


@dataclass(frozen=True)
class MachineConfig:
    name: str
    labels: dict[str, str]
    # Empty for the operator's own, which name the release's image, or one that it goes on to rebuild.
    pinned_image: str
    # Each of CRI-O's drop-ins that it writes, with the default runtime that this sets, if any.
    runtimes: dict[str, str]
    # The ContainerRuntimeConfig that it was made from.
    owner: str


def _parse(item: Json) -> MachineConfig:
    is_own = annotations_of(item).keys() & {f"{GROUP}/generated-by-controller-version", f"{GROUP}/pre-built-image"}
    files = {dig(file, "path", ""): file for file in entries(item, "spec.config.storage.files")}
    owners = [one for one in entries(item, "metadata.ownerReferences") if one.get("kind") == "ContainerRuntimeConfig"]
    return MachineConfig(
        name=name_of(item),
        labels=labels_of(item),
        pinned_image="" if is_own else dig(item, "spec.osImageURL", ""),
        runtimes={
            path: _runtime_in(file)
            for path, file in files.items()
            if path.startswith(_DROP_INS) and path != _RELEASES_OWN
        },
        owner=dig(owners[0], "name", "") if owners else "",
    )


def _runtime_in(file: Json) -> str:
    """The operator refuses a file that is not a sound data: URL, and the pool then says so."""
    try:
        content = DataHandler().data_open(Request(dig(file, "contents.source", ""))).read()
        if dig(file, "contents.compression") == "gzip":
            content = zlib.decompressobj(wbits=31).decompress(content, _MAX_DROP_IN_BYTES)
    except (ValueError, zlib.error):
        return ""
    found = _DEFAULT_RUNTIME.search(content)
    return found[1].decode() if found else ""


# A rendered config has no role.
MACHINE_CONFIGS = Kind("MachineConfig", "machineconfigs", (f"{GROUP}/v1",), False, _parse, label_selector=_ROLE)


def configs_by_pool(configs: list[MachineConfig], pools: list[Pool]) -> list[tuple[Pool, list[MachineConfig]]]:
    """In the order in which the operator merges them: a custom pool's own come after the workers'."""
    ordered = sorted(configs, key=lambda config: (config.labels.get(_ROLE) != WORKER, config.name))
    index, found = LabelIndex(config.labels for config in ordered), []
    for pool in pools:
        selector = dig(pool.item, "spec.machineConfigSelector", {}) or {"matchLabels": {_ROLE: pool.name}}
        found.append((pool, [ordered[position] for position in sorted(index.positions(selector))]))
    return found

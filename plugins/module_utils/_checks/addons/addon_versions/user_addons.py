"""The table of add-ons, with what the user adds to it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...._formats.values import as_dict, as_list
from ...._releases.addons import ADDONS, Addon, parse_row
from ...api import BadInput

_EXAMPLE = 'Write {acme: {images: [acme/operator], releases: ["2.4=1.31-1.34"]}}.'
_NEW = Addon((), "the option addons", ())


def with_users_rows(given: Mapping[str, Any]) -> dict[str, Addon]:
    addons, spelling = dict(ADDONS), {name.lower(): name for name in ADDONS}
    for key, entry in given.items():
        name = spelling.get(key.lower(), key)
        addons[name] = _extended(addons.get(name, _NEW), entry, f"addon_versions' add-on {key}")
    return addons


def _extended(addon: Addon, value: Any, where: str) -> Addon:
    entry = as_dict(value, where)
    if strays := sorted(set(entry) - {"images", "releases"}):
        raise BadInput(f"{where} has the unknown key {strays[0]}.", _EXAMPLE)
    images = [str(image) for image in as_list(entry.get("images"), f"The images of {where}")]
    if any(":" in image.rpartition("/")[2] for image in images):
        raise BadInput(f"{where} names an image with its tag, which would never match.", _EXAMPLE)
    parsed = [parse_row(str(text)) for text in as_list(entry.get("releases"), f"The releases of {where}")]
    if None in parsed:
        raise BadInput(f"Release {parsed.index(None) + 1} of {where} is not RELEASE=OLDEST-NEWEST.", _EXAMPLE)
    rows = list(filter(None, parsed))
    kept = [ours for ours in addon.rows if not any(row.release.takes(ours.release) for row in rows)]
    extended = replace(addon, images=(*addon.images, *images), rows=(*rows, *kept))
    if not (extended.images and extended.rows):
        raise BadInput(f"{where} is not built in, so it needs both images and releases.", _EXAMPLE)
    return extended

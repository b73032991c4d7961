"""The fix that sets fields of an object's spec."""

from __future__ import annotations

import json

from ..api import Fix, Json, command, shell


def merge_patch(spec: Json, *target: str) -> Fix:
    """`target` names the object as oc does. A field that is None is removed."""
    return shell(
        command("oc", "patch", *target, "--type=merge", "-p", json.dumps({"spec": spec}, separators=(",", ":")))
    )

"""The feature gates of each Kubernetes minor. All programs share them. docs/releases.md has their sources."""

from __future__ import annotations

from . import generated
from .names import Names

KNOWN_THROUGH = (1, max(generated.GATES))

# The programs of 1.25 refuse this one, though a library kept it until 1.27.
GATES = Names(generated.GATES, by_hand={25: "IPv6DualStack"})
ON_BY_DEFAULT = Names(generated.GATES_ON)
# As `Name=value`.
LOCKED = Names(generated.GATES_LOCKED)
# As `Name:Needed`. A program does not start with the first on and the second off.
NEEDS = Names(generated.GATE_NEEDS)
# These set all gates of a stage.
GROUPS = ("AllAlpha", "AllBeta")

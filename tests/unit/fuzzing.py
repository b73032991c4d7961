"""How long the seeded property tests run."""

import os


def rounds(quick):
    """UPGRADE_GUARD_FUZZ=100 makes each a hundred times as long."""
    return quick * int(os.environ.get("UPGRADE_GUARD_FUZZ", "1"))

"""The codes of kubelet_config."""

from __future__ import annotations

from ...api import Code, Effect

CONFIG_MISSING = Code(
    "config_missing", "The file that the kubelet's unit names does not exist.", effects=[Effect.CANNOT_START]
)
CONFIG_INVALID = Code("config_invalid", "That file, or a drop-in, does not load.", effects=[Effect.CANNOT_START])
SETTINGS_LOST = Code("settings_lost", "Settings from before the upgrade are gone or have changed.")

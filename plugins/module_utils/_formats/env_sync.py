"""The node's sysconfig file as the sync pod reads it: with sed, which knows nothing of quotes or comments."""

from __future__ import annotations

import re

_LINE = re.compile(r"^BOOTSTRAP_CONFIG_NAME=([^#\n].+)", re.MULTILINE)


def read_config_name(text: str) -> str | None:
    """The name of the ConfigMap that the sync pod asks for, with any quotes, blanks, comment and CR."""
    line = _LINE.search(text)
    return line[1] if line else None

"""The names of files that options give."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

_PATH = re.compile(r"[\w./~@+ -]{1,250}")
_PATH_SIGN = re.compile(r"^[/~.]|conf|kube|\.(?:ya?ml|json|pem|crt|key)$")


def as_path(value: Any) -> Path:
    """As Ansible reads an option of the type path."""
    return Path(os.path.abspath(os.path.expanduser(os.path.expandvars(str(value)))))


def looks_like_path(text: str) -> bool:
    """Whether a file's name may be shown. What stands in its place may be the file's content, or a token."""
    return bool(_PATH.fullmatch(text) and _PATH_SIGN.search(text))

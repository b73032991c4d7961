"""A library that only some checks need costs only those checks."""

from __future__ import annotations

import shlex
import sys

from .errors import Unreadable
from .fixes import Place, shell


def missing_library(requirement: str) -> Unreadable:
    from ansible.module_utils.basic import missing_required_lib

    command = shlex.join([sys.executable, "-m", "pip", "install", requirement])
    return Unreadable(missing_required_lib(requirement), shell(command, on=Place.CONTROLLER))

"""Have Python's own loader read our private modules, because it keeps their bytecode.

Ansible's loader compiles a collection's files anew in every run, which for so many takes over half a second.
"""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec

_PRIVATE = (f"{__name__}.module_utils._", f"{__name__}.plugin_utils._")


class _PrivateModuleFinder:
    def find_spec(self, name: str, path: Sequence[str] | None, _target: object = None, /) -> ModuleSpec | None:
        if path and name.startswith(_PRIVATE):
            source = os.path.join(path[0], name.rpartition(".")[2] + ".py")
            if os.path.isfile(source):
                return importlib.util.spec_from_file_location(name, source)
        return None


# Outside Ansible, Python's loader reads them in any case.
if __name__.startswith("ansible_collections."):
    sys.meta_path.insert(0, _PrivateModuleFinder())

"""Load in Ansible's main process what each of its forks would otherwise load anew, for every host and task.

Ansible imports an action plugin just before it forks for the task, so each action calls this on import.
"""

from __future__ import annotations

import contextlib
import gc
import importlib

from ansible.plugins.loader import filter_loader, test_loader


def preload(*libraries: str) -> None:
    for library in libraries:
        # If it is missing, the check that needs it says so.
        with contextlib.suppress(ImportError):
            importlib.import_module(library)
    # The first use of a filter or a test loads all of Ansible's own.
    filter_loader.get("default")
    test_loader.get("truthy")
    # Modules are never garbage, and a fork that looked through them for some would copy their memory.
    gc.freeze()

"""What a rule about openshift-ansible's inventory is given, and what it yields."""

from __future__ import annotations

import ast
import contextlib
import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from ...api import FAIL, WARN, Code, Host, Version
from ...common.openshift.openshift_ansible import is_on

REMOVED_VARIABLE = Code(
    "removed_variable",
    "The inventory sets a variable that the target's playbooks have removed, and they stop when they see it.",
    severity=[FAIL],
    fix="Remove the variable from the inventory. The finding names its successor, if it has one.",
)
WRONG_VERSION = Code(
    "wrong_version",
    "The inventory leads to a version that is not the target, so the upgrade stops or leaves something old.",
    severity=[FAIL, WARN],
    fix="Set the variable to the target's version, as the finding shows, or remove it.",
)
MISSING_VARIABLE = Code(
    "missing_variable",
    "The inventory lacks a variable that its other settings call for.",
    severity=[FAIL],
    fix="Add the variable to the inventory. If you give it to the upgrader with -e, give it to the checks too.",
)
BAD_VALUE = Code(
    "bad_value",
    "A variable has a value that the playbooks refuse, or that they pass on to a program which refuses it.",
    severity=[FAIL, WARN],
    fix="Correct the variable in the inventory, as the finding says.",
)
UNSUPPORTED = Code(
    "unsupported",
    "The inventory has a setting that openshift-ansible refuses as unsupported.",
    severity=[FAIL],
    fix="Change the setting, or keep it by setting openshift_enable_unsupported_configurations=true.",
)


@dataclass(frozen=True)
class Refusal:
    code: Code
    variable: str
    # A sentence that quotes no value that may be secret.
    reason: str
    advice: str
    # False for what deserves a warning although the upgrader goes on.
    stops: bool = True


Refusals = Iterator[Refusal]


@dataclass(frozen=True)
class Variables:
    """One host's variables, before an upgrade to `target` by that `release` of openshift-ansible."""

    host: Host
    release: str
    target: Version
    # Also those whose value is a vault or a template that cannot be worked out here.
    names: Collection[str]
    # Without it, this is not the whole of the upgrader's inventory, and nothing is missed in it.
    deployment_type: Any

    def __contains__(self, name: str) -> bool:
        return name in self.names

    def get(self, name: str) -> Any:
        return _as_data(self.host.inventory.variable(name)) if name in self.names else None

    def is_on(self, name: str, default: bool = False) -> bool:
        return is_on(self.host, name, default)

    def lacking(self, *names: str) -> list[str]:
        return [name for name in names if name not in self.names] if self.deployment_type else []

    def hosts_in(self, group: str) -> list[str] | None:
        return (self.host.inventory.variable("groups") or {}).get(group)


def _as_data(value: Any) -> Any:
    """The upgrader's old Ansible turns a template's text into the list or dict that it spells. Ours may not."""
    for parse in (json.loads, ast.literal_eval) if isinstance(value, str) else ():
        with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError):
            data = parse(value)
            if isinstance(data, (list, dict)):
                return data
    return value

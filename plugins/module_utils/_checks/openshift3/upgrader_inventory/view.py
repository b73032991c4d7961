"""What a rule about openshift-ansible's inventory is given, and what it yields."""

from __future__ import annotations

import ast
import contextlib
import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from ...api import Code, Host, Version
from ...common.openshift.openshift_ansible import is_on

REMOVED_VARIABLE = Code("removed_variable", "The inventory sets a variable that the target's playbooks have removed.")
WRONG_VERSION = Code("wrong_version", "The inventory pins a version that is not the target.")
MISSING_VARIABLE = Code("missing_variable", "The inventory lacks a variable that its other settings call for.")
BAD_VALUE = Code("bad_value", "A variable has a value that the playbooks refuse.")
UNSUPPORTED = Code("unsupported", "A setting needs openshift_enable_unsupported_configurations.")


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

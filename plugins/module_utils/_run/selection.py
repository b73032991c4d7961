"""Which checks the operator asked for, and with which options."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .._checks.declaration import Check
from .._formats.objects import dig
from .._formats.values import as_dict, as_list, as_names, as_type
from .._model.errors import BadInput
from .._model.plan import PRE
from .._model.text import suggestion

SKIPPED_BY_USER = "Skipped by the user."


@dataclass(frozen=True)
class Selection:
    only: Sequence[str]
    skip: Sequence[str]
    options: Mapping[str, Mapping[str, Any]]

    def lists(self, check: Check) -> bool:
        """Whether the check gets a row."""
        return not self.only or check.id in self.only

    def reason_to_skip(self, check: Check, phase: str) -> str | None:
        if check.id in self.skip:
            return SKIPPED_BY_USER
        if phase not in check.phases:
            return f"Runs only {'after' if phase == PRE else 'before'} an upgrade."
        return None


def select(checks: Sequence[Check], params: Mapping[str, Any]) -> Selection:
    """`checks` holds host and cluster checks alike, since one list of ids is given to both modules."""
    custom = as_list(params.get("custom_checks"), "custom_checks")
    ids = list(dict.fromkeys([*(check.id for check in checks), *(dig(item, "id", "") for item in custom)]))
    only, skip = as_names(params.get("only"), "only"), as_names(params.get("skip"), "skip")
    given = as_dict(params.get("check_options"), "check_options")
    for option, names in (("only", only), ("skip", skip), ("check_options", list(given))):
        for name in names:
            if name not in ids:
                raise BadInput(f"{option} names the unknown check '{name}'.", suggestion(name, ids))
    return Selection(only, skip, {check.id: options_for(check, given.get(check.id)) for check in checks})


def options_for(check: Check, given: Any) -> dict[str, Any]:
    options = {name: option.default for name, option in check.options.items()}
    for name, value in as_dict(given, f"check_options.{check.id}").items():
        if name not in options:
            raise BadInput(f"The check {check.id} has no option '{name}'.", suggestion(name, options))
        if value is not None:
            options[name] = as_type(value, check.options[name].type, f"The option {name} of {check.id}")
    return options

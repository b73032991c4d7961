"""The options of cluster checks that default to a variable of the upgrader's inventory."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...module_utils._checks.registry import CHECKS
from ...module_utils._formats.values import as_dict
from ...module_utils._model.results import Json


def with_inventory_options(check_options: Any, variable: Callable[[str], Any]) -> Json:
    given = dict(as_dict(check_options, "check_options"))
    for check in CHECKS:
        for name, option in check.options.items():
            if option.variable and (value := variable(option.variable)) not in (None, ""):
                # Any inventory may use the name for something else, and that must not stop the run.
                value = str(value) if option.type is str else value
                given[check.id] = {name: value, **as_dict(given.get(check.id), f"check_options.{check.id}")}
    return given

"""Turn a task's arguments into a module's options, or say in plain words what is wrong with them."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils._formats.values import as_choice, as_number
from ...module_utils._model.errors import BadInput
from ...module_utils._model.results import Json
from ...module_utils._run.options import NAME_THE_CLUSTER, SPECS
from .ansible_internals import first_error


def validated(module: str, given: Mapping[str, Any]) -> Json:
    spec = SPECS[module]
    # Empty text is a blank answer in a survey, or what Ansible before 2.19 makes of a null.
    args = {name: value for name, value in plain(given).items() if value is not None}
    args = {name: value for name, value in args.items() if value != "" or name in (*NAME_THE_CLUSTER, "upgrader_log")}
    names = [name for option, settings in spec.items() for name in (option, *settings.get("aliases", ()))]
    for name in set(args) - set(names):
        hint = "".join(f" Did you mean {near}?" for near in difflib.get_close_matches(name, names, n=1))
        raise BadInput(f"{module} has no option '{name}'.{hint}")
    for name in args.keys() & spec.keys():
        _explain_if_wrong(name, args[name], spec[name])
        if spec[name].get("elements") == "raw" and isinstance(args[name], dict):
            args[name] = [args[name]]
    checked = ArgumentSpecValidator(spec).validate(args)
    if checked.error_messages:
        raise BadInput(f"{module}: {first_error(checked)}")
    return dict(checked.validated_parameters)


def _explain_if_wrong(name: str, value: Any, settings: Json) -> None:
    """Ansible's own words for these name Python's classes, and not the value."""
    if settings["type"] == "float":
        as_number(value, name)
    elif "choices" in settings and settings["type"] == "str":
        as_choice(value, name, settings["choices"])


def plain(value: Any) -> Any:
    """Without Ansible's subclasses, which are lazy, carry tags, or hold a vault's secret."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, (int, float)):
        return int(value) if isinstance(value, int) else float(value)
    return value if type(value) is str else str(value).encode("utf-8", "replace").decode()

"""Find a checkout of Kubespray, and work out its own defaults and assertions with one host's variables.

None of its tasks is run, and no lookup, be it the checkout's or the inventory's: some write files or run commands.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from ansible import template
from ansible.module_utils.common.yaml import yaml_load

from ...module_utils._evidence.checkout import Assertion, Checkout
from ...module_utils._formats.objects import entries
from ...module_utils._model.errors import BadInput, Unreadable
from ...module_utils._model.results import Json
from .._actions.arguments import plain

_DEFAULTS = "roles/kubespray[-_]defaults"
# Kubespray keeps here, from 2.28 on, the assertions that need no facts of a host.
_VALIDATION = "roles/validate_inventory/tasks/main.yml"
# A variable hides Ansible's function of the same name, however deep in other variables that is called.
_NO_LOOKUPS = dict.fromkeys(("lookup", "query", "q"))
# The one lookup that the assertions need only lists the variables' names, which a filter can do too.
_VARNAMES, _NAMES = re.compile(r"""\b(?:query|q)\(\s*['"]varnames['"]\s*,"""), "names_of_all_variables"
# The groups that its role dynamic_groups makes, in that order.
_GROUPS = {
    "kube_control_plane": ("kube-master",),
    "kube_node": ("kube-node",),
    "k8s_cluster": ("kube_control_plane", "kube_node", "calico_rr"),
}


def open_checkout(named: str, templar: Any, task_vars: Mapping[str, Any]) -> Checkout | None:
    """The one that is named, or else the one whose folder inventory/ holds the play's inventory."""
    if named:
        root = Path(named).expanduser().absolute()
        if not _is_checkout(root):
            raise BadInput(f"The option checkout of kubespray_inventory names {root}, which has no Kubespray in it.")
    else:
        sources = [Path(source) for source in plain(task_vars.get("ansible_inventory_sources") or [])]
        above = (one.parent for source in sources for one in (source, *source.parents) if one.name == "inventory")
        if not (found := next(filter(_is_checkout, above), None)):
            return None
        root = found
    scope = _Scope(root, templar, task_vars)
    defaults = _variables(root, "roles/**/defaults") | scope.defaults
    return Checkout(str(root), defaults, scope.value, lambda: list(scope.assertions()))


class _Scope:
    def __init__(self, root: Path, templar: Any, task_vars: Mapping[str, Any]) -> None:
        self.defaults = _variables(root, f"{_DEFAULTS}/defaults")
        self._root, self._evaluator, self._names = root, templar, set(task_vars) - {"groups", "group_names"}
        groups = _groups(task_vars)
        self._is_first = task_vars["inventory_hostname"] == _first_host(groups["groups"], task_vars)
        # A role's vars come before the inventory. The architecture is a fact, and amd64 has every version.
        fixed = _trusted(_variables(root, f"{_DEFAULTS}/vars"))
        variables = {**_trusted(self.defaults), "image_arch": "amd64", **task_vars, **fixed, **groups}
        self._variables = {**variables, _NAMES: list(variables), **_NO_LOOKUPS}

    def value(self, name: str) -> Any:
        return self._evaluate(f"{{{{ {name} }}}}", {})

    def assertions(self) -> Iterator[Assertion]:
        path = self._root / _VALIDATION
        for task in entries({"tasks": _load(path) if path.is_file() else []}, "tasks"):
            if task.get("run_once") and not self._is_first:
                continue
            if arguments := task.get("assert") or task.get("ansible.builtin.assert"):
                yield from self._assert(task, _conditions(arguments.get("that")))

    def _assert(self, task: Json, conditions: list[str]) -> Iterator[Assertion]:
        own, whens = _trusted(task.get("vars") or {}), _conditions(task.get("when"))
        unmet = (holds for when in whens if not (holds := self._holds(when, own)))
        applies = next(unmet, True)
        for condition in conditions if applies is not False else ():
            holds = self._holds(condition, own) if applies else None
            variables = self._spoken_of(" ".join([condition, *whens]), own) if holds is False else []
            yield Assertion(str(task.get("name", "")), condition, holds, variables)

    def _spoken_of(self, condition: str, own: Json) -> list[str]:
        """A variable of the task may list others by name, as it does those that were removed."""
        names: list[str] = []
        for word in re.findall(r"\w+_\w+", condition):
            listed = self._evaluate(f"{{{{ {word} }}}}", own) if word in own else None
            names += map(str, listed) if isinstance(listed, list) else [word]
        return [name for name in dict.fromkeys(names) if name in self._names]

    def _holds(self, condition: str, own: Json) -> bool | None:
        return {"holds": True, "fails": False}.get(
            self._evaluate(f"{{% if {condition} %}}holds{{% else %}}fails{{% endif %}}", own)
        )

    def _evaluate(self, text: str, own: Json) -> Any:
        templar = self._evaluator.copy_with_new_env(available_variables=self._variables | own)
        try:
            return plain(templar.template(_trusted(text)))
        # Before 2.19, Ansible lets a filter's own errors through, and those may be of any class.
        except Exception:
            return None


def _is_checkout(root: Path) -> bool:
    return any(root.glob(f"{_DEFAULTS}/defaults"))


def _groups(task_vars: Mapping[str, Any]) -> Json:
    groups = plain(task_vars["groups"])
    for name, parts in _GROUPS.items():
        groups[name] = list(dict.fromkeys(host for part in (name, *parts) for host in groups.get(part, ())))
    own = [name for name, hosts in groups.items() if task_vars["inventory_hostname"] in hosts and name != "all"]
    return {"groups": groups, "group_names": own}


def _first_host(groups: Json, task_vars: Mapping[str, Any]) -> str | None:
    """The one that is asked what Kubespray asks only once. A bastion is not checked, nor a host outside --limit."""
    checked = {*groups["k8s_cluster"], *groups.get("etcd", ())}
    checked &= set(task_vars.get("ansible_play_hosts_all") or checked)
    return next((host for host in groups["all"] if host in checked), None)


def _conditions(given: Any) -> list[str]:
    conditions: Iterable[Any] = given if isinstance(given, list) else [] if given is None else [given]
    return [str(condition).strip().removeprefix("{{").removesuffix("}}").strip() for condition in conditions]


def _variables(root: Path, folders: str) -> Json:
    paths = sorted([*root.glob(f"{folders}/main.y*ml"), *root.glob(f"{folders}/main/*.y*ml")])
    documents = [document for document in map(_load, paths) if isinstance(document, dict)]
    return {name: value for one in documents for name, value in one.items()}


def _load(path: Path) -> Any:
    try:
        return yaml_load(path.read_bytes())
    except (OSError, yaml.YAMLError):
        raise Unreadable(f"{path} cannot be read as YAML.", "Restore that file of Kubespray's checkout.") from None


def _trusted(value: Any) -> Any:
    """From 2.19 on, Ansible works out only the templates that are marked so."""
    if isinstance(value, dict):
        return {key: _trusted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_trusted(item) for item in value]
    if not isinstance(value, str):
        return value
    return getattr(template, "trust_as_template", str)(_VARNAMES.sub(f"{_NAMES} | select('search',", value))

"""The action of the cluster modules.

On the controller's own Python the checks run in this process: that is faster, keeps credentials out of
temporary files, and lets a wait show its progress. Anywhere else the ordinary module is run.
"""

from __future__ import annotations

import contextlib
import os
import sys
import warnings
from collections.abc import Iterator, Mapping
from typing import Any, cast

from ...module_utils._evidence import probes
from ...module_utils._evidence.host_identity import ADMIN_KUBECONFIGS
from ...module_utils._formats.values import as_names
from ...module_utils._model.errors import NotCarried
from ...module_utils._model.results import Json, Result
from ...module_utils._run.entry import run_named
from ...module_utils._run.host import collect
from ...module_utils._sources.live.borrowed import borrowed_login
from ...module_utils._sources.live.kubeconfig import Login, NoKubeconfig, find_login
from .arguments import plain
from .base import GuardAction
from .inventory_options import with_inventory_options
from .pipeline import check_with_baseline
from .play_hosts import selection_of_batch
from .preloading import preload
from .shell import host_access, host_root

preload("kubernetes.config")


class ClusterAction(GuardAction):
    def perform(self, params: Json, task_vars: Json) -> Mapping[str, Any]:
        if params.get("host_results"):
            only, skip = as_names(params["only"], "only"), as_names(params["skip"], "skip")
            params |= selection_of_batch(params["host_results"], task_vars, only, skip)
        if "check_options" in params:
            variable = host_access(self, task_vars).inventory.variable
            params["check_options"] = with_inventory_options(params["check_options"], variable)
        borrow, host = params.get("borrow_kubeconfig"), str(task_vars["inventory_hostname"])
        if not (borrow or self._is_controller(task_vars)):
            return check_with_baseline(params, lambda options: self._run_elsewhere(options, task_vars), host)

        def login(options: Mapping[str, Any], environ: Mapping[str, str]) -> Login:
            try:
                return find_login(options, environ)
            except NoKubeconfig as missing:
                if not borrow or options["context"] or options["api_key"]:
                    raise
                return self._borrow(task_vars, missing)

        with self.as_a_module():
            return check_with_baseline(
                params, lambda options: run_named(self.module, options, progress=self.show_progress, login=login), host
            )

    @contextlib.contextmanager
    def as_a_module(self) -> Iterator[None]:
        """With the `environment` keyword, which an exec plugin needs too, and each of Python's warnings shown once."""
        original = dict(os.environ)
        os.environ.update({name: str(value) for name, value in plain(self.environment()).items()})
        try:
            with self.output_open_to_threads(), warnings.catch_warnings(record=True) as caught:
                yield
        finally:
            os.environ.clear()
            os.environ.update(original)
        for message in dict.fromkeys(str(warning.message) for warning in caught):
            self.display.warning(message)

    def _is_controller(self, task_vars: Json) -> bool:
        if self.connection.transport != "local" or self.connection.become:
            return False
        delegate = self.task.delegate_to
        variables = task_vars["ansible_delegated_vars"].get(delegate, {}) if delegate else task_vars
        interpreter = self.templar.template(variables.get("ansible_python_interpreter"))
        return interpreter in (None, sys.executable)

    def _run_elsewhere(self, params: Json, task_vars: Json) -> Result:
        # The gate is applied here, once the baseline's problems are in.
        args: Json = {name: value for name, value in params.items() if value is not None} | {"fail_on": []}
        result = self.run_module(f"upgrade_guard.cluster.{self.module}", args, task_vars)
        return cast(Result, {"checks": [], "findings": [], "verdict": "error", **result})

    def _borrow(self, task_vars: Json, missing: NoKubeconfig) -> Login:
        access = host_access(self, task_vars)
        if access.name != "localhost" or "localhost" in task_vars["groups"]["all"]:
            root = host_root(self, access.inventory.variable("upgrade_guard_host_root") or "/")
            host = collect(access, [probes.read(path) for path in ADMIN_KUBECONFIGS], root)
            remote = self.connection.transport != "local"
            for path in ADMIN_KUBECONFIGS:
                if content := host.file(path):
                    address = str(access.inventory.variable("ansible_host") or access.name) if remote else None
                    return borrowed_login(content, f"{access.name}:{path}", address)
        raise NotCarried(f"{missing.message} No host has an admin kubeconfig either.", missing.fix)

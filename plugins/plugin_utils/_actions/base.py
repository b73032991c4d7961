"""What all of the collection's action plugins share."""

from __future__ import annotations

import gc
import json
import time
from collections.abc import Mapping
from typing import Any

from ansible import constants

from ...module_utils._model.errors import OUT_OF_MEMORY, BadInput
from ...module_utils._model.results import Json, Observations
from ...module_utils._run.gate import refused
from .ansible_internals import AnsibleAction
from .arguments import validated
from .upgraders_inventory import name_inventory


class GuardAction(AnsibleAction):
    module: str

    def run(self, tmp: None = None, task_vars: Json | None = None) -> Json:
        # This is a fork. Looking through the parent's objects for garbage would copy all of their memory.
        gc.freeze()
        super().run(tmp, task_vars)
        # A variable that was registered in an earlier play must not pass for this one's result.
        origin: Observations = {"play": self.play_id, "started_at": time.time()}
        try:
            result = self.perform(validated(self.module, self.task.args), task_vars or {})
        except BadInput as error:
            result = refused(str(error))
        except MemoryError:
            result = refused(OUT_OF_MEMORY)
        # As from any module, only plain JSON leaves: Ansible does not store an enum.
        plain: Json = json.loads(json.dumps({**result, "observations": {**result.get("observations", {}), **origin}}))
        name_inventory(plain, task_vars or {})
        return plain

    def perform(self, params: Json, task_vars: Json) -> Mapping[str, Any]:
        raise NotImplementedError

    def show(self, text: str) -> None:
        # Under a callback that prints JSON, standard output belongs to the program that reads it.
        self.display.display(text, stderr="json" in str(constants.DEFAULT_STDOUT_CALLBACK))

    def show_progress(self, line: str) -> None:
        # Standard output is held back when it is a pipe, as under tee or in CI.
        self.display.display(line, stderr=True)

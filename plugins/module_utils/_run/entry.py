"""What the cluster modules and their action plugins have in common."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ansible.module_utils.basic import AnsibleModule, missing_required_lib

from .._model.errors import OUT_OF_MEMORY, BadInput
from .._model.results import Result
from .cluster import check_cluster
from .gate import FailOn, gated, refused
from .options import NAME_THE_CLUSTER, SPECS, as_selection

_MAY_HOLD_A_LOGIN = ("kubeconfig", "host", "proxy", "client_cert", "cert_file", "client_key", "key_file", "source")
_HIDDEN = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"


def finish(params: Mapping[str, Any], check: Callable[[], Result]) -> Result:
    """Run `check`, and make a task's result of whatever comes of it."""
    try:
        fail_on = FailOn.parse(params["fail_on"])
        return gated(check(), fail_on)
    except BadInput as error:
        return refused(str(error))
    except MemoryError:
        return refused(OUT_OF_MEMORY)
    except ImportError as error:
        return refused(missing_required_lib((error.name or "kubernetes").partition(".")[0]))


def run_named(name: str, params: Mapping[str, Any], **context: Any) -> Result:
    for option, variable in NAME_THE_CLUSTER.items():
        # As an unset variable of a CI job leaves it.
        if (value := params.get(option)) is not None and not (value and str(value).strip()):
            raise BadInput(
                f"{option} (upgrade_guard_{variable}) is given but empty, so it is not known which cluster is meant.",
                "Give it a value, or leave it out to check the current cluster.",
            )
    recorded = params.get("baseline") if isinstance(params.get("baseline"), Mapping) else None
    return check_cluster(as_selection(name, params), recorded, with_nodes=name == "cluster_checks", **context)


class _Module(AnsibleModule):
    def log(self, msg: str, log_args: Any = None) -> None:
        """Nothing is written on a host, and Ansible would log an inline kubeconfig there."""


def run_module(name: str) -> None:
    module = _Module(argument_spec=SPECS[name], supports_check_mode=True)
    result = finish(module.params, lambda: run_named(name, module.params))
    # Ansible prints the options at -vvv. With no_log it would also mask their text within findings, and garble them.
    shown = {
        option: _HIDDEN if value and option in _MAY_HOLD_A_LOGIN else value for option, value in module.params.items()
    }
    (module.fail_json if result.get("failed") else module.exit_json)(**result, invocation={"module_args": shown})

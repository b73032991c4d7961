"""Steps on the cluster's objects that many fixes share. Each that waits has a time limit."""

from __future__ import annotations

import json
from collections.abc import Sequence

from ...api import Fix, Json, Ref, as_choice, by_hand, command, is_platform_namespace, risk, shell, verify, way_back

ENFORCE = "pod-security.kubernetes.io/enforce"
_ROLLING = ("DaemonSet", "Deployment", "DeploymentConfig", "StatefulSet")
_MOST_RETRIED = 5


def on_object(cli: str, verb: str, target: Ref, *arguments: str) -> str:
    namespace = ("-n", target.namespace) if target.namespace else ()
    return command(cli, *verb.split(), *namespace, f"{target.kind.lower()}/{target.name}", *arguments)


def delete(cli: str, *arguments: str) -> str:
    """Without a limit it would wait for good on a finalizer, or on a node that is down."""
    return command(cli, "delete", *arguments, "--timeout=2m")


def patch(cli: str, target: Ref, new: Json, old: Json, purpose: str = "", sort: str = "merge") -> Fix:
    """`old` is the patch that undoes it."""
    there, back = (on_object(cli, "patch", target, f"--type={sort}", "-p", json.dumps(one)) for one in (new, old))
    return shell(there, purpose=purpose) + way_back(shell(back))


def await_rollout(cli: str, workload: Ref) -> Fix:
    if workload.kind not in _ROLLING:
        return Fix()
    # The oc of OpenShift 3 has no --timeout here.
    if cli == "oc":
        return shell(f"timeout 5m {on_object(cli, 'rollout status', workload)}")
    return shell(on_object(cli, "rollout status", workload, "--timeout=5m"))


def restart(cli: str, workload: Ref) -> Fix:
    """A crashed container would wait up to five minutes, and may be given a stale copy of its ConfigMap even then."""
    if workload.kind not in _ROLLING:
        return Fix()
    return shell(on_object(cli, "rollout restart", workload)) + verify(await_rollout(cli, workload))


def retry(cli: str, workloads: Sequence[Ref]) -> Fix:
    """For workloads whose pods were refused. Any change to one ends its controller's back-off."""
    chosen = [one for one in workloads if one.kind in _ROLLING][:_MOST_RETRIED]
    if not chosen:
        return Fix()
    touches = (f'{on_object(cli, "annotate --overwrite", one)} upgrade-guard/retried="$(date +%s)"' for one in chosen)
    fix = shell(
        "sleep 5",
        *touches,
        purpose="A controller that was refused waits up to 17 minutes. Once the API server has read the change, an "
        "annotation has it try again. That restarts no pod.",
    )
    return sum((verify(await_rollout(cli, one)) for one in chosen), fix)


def meet_pod_security(cli: str, namespace: str, level: str, refused: Sequence[Ref]) -> Fix:
    """The platform's pods need their privileges. Whether an application's do is for its owner to say."""
    there, back = (
        shell(on_object(cli, "label --overwrite", Ref("Namespace", name=namespace), f"{ENFORCE}={one}"))
        for one in ("privileged", level)
    )
    if is_platform_namespace(namespace):
        return risk(f"Any pod of {namespace} may then be privileged.") + there + retry(cli, refused) + way_back(back)
    meet = by_hand(f"Give the pods' templates a securityContext that meets the level {level}.")
    return meet + as_choice(f"Or, to let every pod of {namespace} be privileged:", there)


def fail_open(cli: str, configuration: Ref, webhooks: Sequence[str]) -> Fix:
    there, back = (
        {"webhooks": [{"name": name, "failurePolicy": policy} for name in webhooks]} for policy in ("Ignore", "Fail")
    )
    return patch(cli, configuration, there, back, sort="strategic")

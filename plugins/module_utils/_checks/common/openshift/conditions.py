"""Read what OpenShift's status conditions say in prose."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from ...api import Cluster, Json, Ref, dig, duration, excerpt, sentence

_NAME = r"[a-z][a-z0-9-]*"
_OPERATOR_LIST = re.compile(
    r"(?:still updating:|these operators:|[Cc]luster operators?|waiting on|minutes on|over 30 minutes and) "
    rf"({_NAME}(?:, {_NAME})*)"
)
# What follows "cluster operators" where the sentence names none.
_VERBS = frozenset(("are", "is", "have", "has", "should", "cannot"))
_QUOTED_NODE = re.compile(r'\bnode(?: "|/)([a-z0-9](?:[a-z0-9.-]*[a-z0-9])?)')
# By the operator that is behind it.
_SYMPTOMS = {
    "ingress": re.compile(
        r"RouteHealth|OAuthServerRoute|failed to GET route|IngressStateEndpoints|route is not admitted"
    ),
    "openshift-apiserver": re.compile(r"unable to handle the request \(\w+ \w+\.(?!oauth|user)\w+\.openshift\.io"),
}
_SERVICE = re.compile(r"(?:unable to find service |https://)([a-z0-9-]{1,63})\.([a-z0-9-]{1,63})(?=\.svc\b|[:\s]|$)")
_POOL = re.compile(r"(?:MachineConfigPool|pool) ([a-z0-9.-]{1,253}) (?:is not ready|has not progressed)")
_WORKLOAD_KINDS = {kind.lower(): kind for kind in ("DaemonSet", "Deployment", "StatefulSet", "Pod")}
# As in DaemonSet "/ns/name", DeploymentRollout of ns/name, deployment/name.ns and Daemonset name.
_WORKLOAD = re.compile(
    rf"\b(?P<kind>(?i:{'|'.join(_WORKLOAD_KINDS)}))s?(?:Rollout of|\.apps)?[ /]\W{{0,3}}"
    r"(?:(?P<namespace>[a-z0-9-]{1,63})/)?(?P<name>[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?)"
)
_WORD = re.compile(r"[\w.-]*\w")


def message_of(condition: Json) -> str:
    return dig(condition, "message", "") or dig(condition, "reason", "")


def quoted(condition: Json, limit: int = 400) -> str:
    return sentence(excerpt(message_of(condition), limit).rstrip(":")) or "It gives no reason."


def seconds_in(cluster: Cluster, condition: Json) -> float | None:
    return cluster.age(condition.get("lastTransitionTime"))


def lasting(seconds: float | None) -> str:
    """` for 5 minutes`, or nothing where the time is not known or is after the capture began."""
    return "" if seconds is None or seconds < 1 else f" for {duration(seconds)}"


def is_recent(seconds: float | None, minutes: float) -> bool:
    """A fault of unknown age gets no benefit of the doubt."""
    return seconds is not None and seconds < minutes * 60


def operators_named(text: str) -> list[str]:
    """The operators in a message of the cluster-version operator."""
    names = (name for match in _OPERATOR_LIST.finditer(text) for name in match[1].split(", "))
    return [name for name in dict.fromkeys(names) if name not in _VERBS]


def blamed_in(text: str) -> set[Ref]:
    """The other operators, the Services and the pools that an operator's complaint points to."""
    return {
        *operator_refs(name for name, symptom in _SYMPTOMS.items() if symptom.search(text)),
        *(Ref("Service", namespace, name) for name, namespace in _SERVICE.findall(text)),
        *(Ref("MachineConfigPool", name=name) for name in _POOL.findall(text)),
    }


def workloads_named(text: str, namespaces: Sequence[str] = ()) -> set[Ref]:
    """The workloads and pods that a message may mean. One without a namespace is looked for in `namespaces`."""
    refs = set()
    for match in _WORKLOAD.finditer(text):
        kind, name = _WORKLOAD_KINDS[match["kind"].lower()], match["name"]
        short, _, suffix = name.partition(".")
        if match["namespace"]:
            refs.add(Ref(kind, match["namespace"], name))
        elif suffix.startswith("openshift-"):
            refs.add(Ref(kind, suffix, short))
        else:
            refs |= {Ref(kind, namespace, name) for namespace in namespaces}
    return refs


def nodes_named(text: str, known: Iterable[str]) -> list[str]:
    """The nodes in a message: called a node, named outright, or at the end of a static pod's name."""
    names, found = set(known), set(_QUOTED_NODE.findall(text))
    for word in set(_WORD.findall(text)):
        parts = word.split("-")
        endings = ("-".join(parts[start:]) for start in range(len(parts)))
        found.add(next((ending for ending in endings if ending in names), ""))
    return sorted(found - {""})


def operator_refs(names: Iterable[str]) -> set[Ref]:
    return {Ref("ClusterOperator", name=name) for name in names}

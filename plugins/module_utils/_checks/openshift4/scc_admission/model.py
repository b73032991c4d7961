"""How admission picks a pod's SecurityContextConstraints, after apiserver-library-go."""

from __future__ import annotations

from dataclasses import dataclass

from ...api import PODS, Json, Pod, annotations_of, dig, entries, namespace_of, parse_pod
from ...common.openshift.release_namespaces import is_release_namespace

ANY, NON_ROOT, RANGE, FIXED = "RunAsAny", "MustRunAsNonRoot", "MustRunAsRange", "MustRunAs"
_STRATEGY_POINTS = {ANY: 4, NON_ROOT: 3, RANGE: 2, FIXED: 1}
_PLAIN_VOLUMES = {"secret", "configMap", "emptyDir", "downwardAPI", "projected", "none"}
_HOST_ACCESS = {"hostNetwork": "allowHostNetwork", "hostPID": "allowHostPID", "hostIPC": "allowHostIPC"}
# The service accounts of these pods are cluster-admins, and so may use every SCC.
_ADMIN_SERVERS = ("apiserver", "authentication", "kube-storage-version-migrator", "oauth-apiserver")
_ADMIN_OPERATORS = (
    *("apiserver-operator", "authentication-operator", "cluster-storage-operator", "cluster-version"),
    *("config-operator", "controller-manager-operator", "kube-storage-version-migrator-operator"),
    *("operator-lifecycle-manager", "service-ca-operator"),
)


@dataclass(frozen=True)
class Admitted:
    """A pod of the release, as admission left it."""

    pod: Pod
    scc: str
    # Whether it names the one SCC that it takes.
    pinned: bool
    account: str
    # The flags that an SCC must have set to admit it.
    flags: frozenset[str]
    volumes: frozenset[str]
    # Of each container, over that of the pod.
    contexts: tuple[Json, ...]

    @property
    def user(self) -> str:
        return f"system:serviceaccount:{self.pod.namespace}:{self.account}"


def _parse_admitted(item: Json) -> Admitted | None:
    if not is_release_namespace(namespace_of(item)) or not (scc := annotations_of(item).get("openshift.io/scc")):
        return None
    spec = dig(item, "spec", {})
    containers = [*entries(spec, "initContainers"), *entries(spec, "containers")]
    contexts = tuple(dig(spec, "securityContext", {}) | dig(one, "securityContext", {}) for one in containers)
    volumes = frozenset(key for volume in entries(spec, "volumes") for key in volume if key != "name")
    asked = {flag: spec.get(field) for field, flag in _HOST_ACCESS.items()} | {
        "allowPrivilegedContainer": any(context.get("privileged") for context in contexts),
        "allowHostPorts": any(port.get("hostPort") for one in containers for port in entries(one, "ports")),
        "allowHostDirVolumePlugin": "hostPath" in volumes,
    }
    pinned, account = annotations_of(item).get("openshift.io/required-scc") == scc, spec.get("serviceAccountName")
    flags = frozenset(flag for flag, needed in asked.items() if needed)
    return Admitted(parse_pod(item), scc, pinned, str(account or "default"), flags, volumes, contexts)


ADMITTED_PODS = PODS.view(_parse_admitted)


def user_strategy(scc: Json) -> str:
    return dig(scc, "runAsUser.type", "")


def rank(scc: Json) -> tuple[object, ...]:
    """Admission tries the lowest first: by priority, then the strictest, then by name."""
    volumes = _words(scc, "volumes")
    return (
        -dig(scc, "priority", 0),
        *(scc.get(flag) is True for flag in ("allowPrivilegedContainer", "allowHostPorts", "allowHostNetwork")),
        2 if volumes & {"*", "hostPath"} else bool(volumes - _PLAIN_VOLUMES),
        sum(_STRATEGY_POINTS.get(dig(scc, f"{field}.type", ""), 0) for field in ("runAsUser", "seLinuxContext")),
        _capability_points(scc),
        dig(scc, "metadata.name", ""),
    )


def open_to_all(scc: Json) -> list[str]:
    return sorted(_words(scc, "groups") & {"system:authenticated", "system:serviceaccounts"})


def is_meant_for(scc: Json, admitted: Admitted) -> bool:
    return admitted.user in _words(scc, "users")


def may_use(scc: Json, admitted: Admitted) -> bool:
    """By the SCC's own lists, or as a cluster-admin. Other role bindings are not read."""
    pod, component = admitted.pod, admitted.pod.namespace.removeprefix("openshift-")
    is_admin = component in _ADMIN_SERVERS or (component in _ADMIN_OPERATORS and "operator" in pod.name)
    return is_admin or bool(open_to_all(scc)) or f"system:serviceaccounts:{pod.namespace}" in _words(scc, "groups")


def admits(scc: Json, admitted: Admitted, present: Json) -> bool:
    """`present` is the SCC that the pod has. What that one filled in is not what the pod asks for."""
    volumes = _words(scc, "volumes")
    if not all(scc.get(flag) for flag in admitted.flags) or not ("*" in volumes or admitted.volumes <= volumes):
        return False
    capabilities = _words(scc, "allowedCapabilities") | _words(scc, "defaultAddCapabilities")
    return all(
        ("*" in capabilities or _words(context, "capabilities.add") <= capabilities)
        and not (context.get("seccompProfile") and not scc.get("seccompProfiles"))
        and not (context.get("readOnlyRootFilesystem") is False and scc.get("readOnlyRootFilesystem"))
        and _takes_user(scc, _asked_user(context, present))
        for context in admitted.contexts
    )


def harm(scc: Json, admitted: Admitted, present: Json) -> str:
    """What that SCC would do to the pod, to follow "it". Empty if nothing."""
    unset = [context for context in admitted.contexts if _asked_user(context, present) is None]
    as_root = user_strategy(present) == ANY and any(not context.get("runAsNonRoot") for context in unset)
    if as_root and user_strategy(scc) != ANY:
        return "forbids root"
    is_given_a_user = user_strategy(present) == RANGE and any(context.get("runAsNonRoot") for context in unset)
    if is_given_a_user and user_strategy(scc) in (ANY, NON_ROOT):
        return "assigns no user ID"
    if scc.get("readOnlyRootFilesystem") and any("readOnlyRootFilesystem" not in one for one in admitted.contexts):
        return "makes the root file system read-only"
    return ""


def _asked_user(context: Json, present: Json) -> object:
    return context.get("runAsUser") if user_strategy(present) in (ANY, NON_ROOT) else None


def _takes_user(scc: Json, user: object) -> bool:
    if not isinstance(user, int) or user_strategy(scc) == ANY:
        return True
    if user_strategy(scc) == RANGE:
        return dig(scc, "runAsUser.uidRangeMin", 1) <= user <= dig(scc, "runAsUser.uidRangeMax", 0)
    return user != 0 if user_strategy(scc) == NON_ROOT else user == dig(scc, "runAsUser.uid")


def _capability_points(scc: Json) -> int:
    allowed, dropped = (
        {word.upper() for word in _words(scc, key)} for key in ("allowedCapabilities", "requiredDropCapabilities")
    )
    points = 300 * len(_words(scc, "defaultAddCapabilities")) + (4000 if allowed & {"*", "ALL"} else 10 * len(allowed))
    return points - (3000 if "ALL" in dropped else 50 * len(dropped))


def _words(item: Json, path: str) -> set[str]:
    return set(map(str, dig(item, path, [])))

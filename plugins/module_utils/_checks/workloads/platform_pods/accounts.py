"""Whether the platform's pods still have their service accounts, and kube-proxy and CoreDNS their rights."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...._releases.api_removals import versions_of
from ...api import FAIL, WARN, Cluster, Code, Effect, Finding, Json, Kind, Ref, by_hand, command, dig, entries, listed
from ...api import name_of, shell, verify
from ...common.pods.repairs import restart
from .admission import OUTCOME
from .next_pod import NAMESPACE, NextPod, retry_due

NO_ACCOUNT = Code(
    "no_account",
    "The service account of a workload of the platform does not exist, so no new pod of it is admitted.",
    [Effect.NEW_PODS_FAIL],
    severity=[FAIL],
    fix="Create the service account again.",
)
NO_RIGHTS = Code(
    "no_rights",
    "The service account of kube-proxy or CoreDNS may not list what it serves, so a new pod of it does not work.",
    [Effect.NEW_PODS_FAIL],
    severity=[FAIL, WARN],
    fix="Restore the ClusterRole and the ClusterRoleBinding that it was installed with.",
)

_RBAC = versions_of("ClusterRole")
# By container: what every release of it lists, and the role and the binding that kubeadm gives it.
_NEEDS = {
    "coredns": (("services", "namespaces"), "system:coredns", "system:coredns"),
    "kube-proxy": (("services", "nodes"), "system:node-proxier", "kubeadm:node-proxier"),
}


@dataclass(frozen=True)
class _Binding:
    name: str
    role: str
    # Users and groups, with a service account by its user name.
    subjects: frozenset[str]


def _parse_binding(item: Json) -> _Binding:
    subjects = (
        f"system:serviceaccount:{one.get('namespace')}:{one.get('name')}"
        if one.get("kind") == "ServiceAccount"
        else str(one.get("name"))
        for one in entries(item, "subjects")
    )
    return _Binding(name_of(item), dig(item, "roleRef.name", ""), frozenset(subjects))


def _parse_role(item: Json) -> tuple[str, frozenset[str]]:
    """Its name, and the resources of the core group that it may list."""
    resources = (
        str(resource)
        for rule in entries(item, "rules")
        if any(verb in ("list", "*") for verb in dig(rule, "verbs", []))
        and any(group in ("", "*") for group in dig(rule, "apiGroups", []))
        for resource in dig(rule, "resources", [])
    )
    return name_of(item), frozenset(resources)


_ACCOUNTS = Kind("ServiceAccount", "serviceaccounts", ("v1",), True, name_of, namespace=NAMESPACE)
_BINDINGS = Kind("ClusterRoleBinding", "clusterrolebindings", _RBAC, False, _parse_binding)
_ROLES = Kind("ClusterRole", "clusterroles", _RBAC, False, _parse_role)
ACCOUNT_KINDS = (_ACCOUNTS, _BINDINGS, _ROLES)


def accounts(cluster: Cluster, pods: Sequence[NextPod]) -> Iterator[Finding]:
    named = [(pod, name) for pod in pods if (name := dig(pod.manifest, "spec.serviceAccountName", ""))]
    existing = (cluster.optional(_ACCOUNTS) or []) if named else []
    for pod, account in named:
        # Every namespace has the account default, so a list without it is not whole.
        if "default" in existing and account not in existing:
            create = command(cluster.cli, "create", "serviceaccount", "-n", NAMESPACE, account)
            message = f"Its service account {account} does not exist. {OUTCOME}"
            affects = {Ref.next_pods(pod.workload)}
            fix = shell(create) + retry_due(cluster, [pod], [pod.workload])
            yield Finding(NO_ACCOUNT, status=FAIL, subject=pod.workload, message=message, fix=fix, affects=affects)
        for program in (name for one in pod.containers if (name := dig(one, "name", "")) in _NEEDS):
            yield from _rights(cluster, pod, program, account)


def _rights(cluster: Cluster, pod: NextPod, program: str, account: str) -> Iterator[Finding]:
    workload, user = pod.workload, f"system:serviceaccount:{NAMESPACE}:{account}"
    bindings, roles = cluster.optional(_BINDINGS) or [], dict(cluster.optional(_ROLES) or ())
    # The API server makes both at each start, so lists without them are not whole.
    if "system:basic-user" not in roles or not any(binding.role == "system:basic-user" for binding in bindings):
        return
    groups = ("system:authenticated", "system:serviceaccounts", f"system:serviceaccounts:{NAMESPACE}")
    names = {user, *groups}
    allowed = {resource for one in bindings if one.subjects & names for resource in roles.get(one.role, ())}
    needed, role, binding = _NEEDS[program]
    if "*" in allowed or not (lacking := [resource for resource in needed if resource not in allowed]):
        return
    fix = by_hand(f"Restore the ClusterRole and the ClusterRoleBinding that {program} was installed with.")
    if roles.get(role, frozenset()) >= set(needed) and not any(
        one.role == role and one.subjects & names for one in bindings
    ):
        grant = (f"--clusterrole={role}", f"--serviceaccount={NAMESPACE}:{account}")
        # One of the usual name may serve another account.
        name = f"{binding}:{account}" if any(one.name == binding for one in bindings) else binding
        fix = shell(command(cluster.cli, "create", "clusterrolebinding", name, *grant))
        fix += verify(shell(command(cluster.cli, "auth", "can-i", "list", lacking[0], "-A", "--as", user)))
        if pod.is_missed:
            fix += restart(cluster.cli, workload)
    yield Finding(
        NO_RIGHTS,
        # Elsewhere the pod may have another login, or the cluster another authorizer. A second CoreDNS may just relay.
        status=FAIL if cluster.installer.runs_kubeadm and workload.name == program else WARN,
        subject=workload,
        message=f"No ClusterRoleBinding lets its service account {account} list {listed(lacking)}. The running pods "
        "serve what they knew, but a new one will not work.",
        fix=fix,
        affects={Ref.next_pods(workload)},
    )

"""The check default_sccs."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..api import FAIL, OPENSHIFT3, PRE, SCCS, WARN, Area, Cluster, Code, Events, Examined, Finding, Json, Note, Option
from ..api import Ref, Run, by_hand, cluster_check, dig, listed, name_of, ref_of, risk, shell, verify
from ..common.openshift.openshift_ansible import refusal_status, require_release
from ..common.target.versions import assumption

EDITED = Code(
    "edited",
    "A default SecurityContextConstraints was edited or deleted. The upgrade stops over that, or takes the edit back.",
    severity=[FAIL, WARN],
    fix="Move what your pods need into an SCC of your own, and put the default back with oc adm policy reconcile-sccs.",
)

_VARIABLE = "openshift_reconcile_sccs_reject_change"
_RECONCILE = "oc adm policy reconcile-sccs --additive-only=true"
_ANY, _MUST = "RunAsAny", "MustRunAs"
_VOLUMES = {"configMap", "downwardAPI", "emptyDir", "persistentVolumeClaim", "projected", "secret"}
_HOST = dict.fromkeys(("allowHostIPC", "allowHostNetwork", "allowHostPID", "allowHostPorts"), True)
# The fields that are the same from 3.9 to 3.11, from origin's bootstrap policy. Users, groups and priority may grow.
_RESTRICTED: Json = {
    **dict.fromkeys((*_HOST, "allowPrivilegedContainer", "readOnlyRootFilesystem"), False),
    "runAsUser.type": "MustRunAsRange",
    "seLinuxContext.type": _MUST,
    "fsGroup.type": _MUST,
    "supplementalGroups.type": _ANY,
    "volumes": _VOLUMES,
    "allowedCapabilities": set(),
    "defaultAddCapabilities": set(),
    "requiredDropCapabilities": {"KILL", "MKNOD", "SETGID", "SETUID"},
}
_ANYUID = {**_RESTRICTED, "runAsUser.type": _ANY, "fsGroup.type": _ANY, "requiredDropCapabilities": {"MKNOD"}}
_DEFAULTS: dict[str, Json] = {
    "restricted": _RESTRICTED,
    "anyuid": _ANYUID,
    "nonroot": {**_RESTRICTED, "runAsUser.type": "MustRunAsNonRoot", "fsGroup.type": _ANY},
    "hostmount-anyuid": {**_ANYUID, "volumes": {*_VOLUMES, "hostPath", "nfs"}},
    "hostaccess": {**_RESTRICTED, **_HOST, "volumes": {*_VOLUMES, "hostPath"}},
    "hostnetwork": {**_RESTRICTED, "allowHostNetwork": True, "allowHostPorts": True, "supplementalGroups.type": _MUST},
    "privileged": {
        **_ANYUID,
        **_HOST,
        "allowPrivilegedContainer": True,
        "seLinuxContext.type": _ANY,
        "volumes": {"*"},
        "allowedCapabilities": {"*"},
        "requiredDropCapabilities": set(),
    },
}
_GROUPS = {
    "restricted": {"system:authenticated"},
    "anyuid": {"system:cluster-admins"},
    "privileged": {"system:cluster-admins", "system:nodes"},
}


@cluster_check(
    codes=[EDITED],
    area=Area.CONTROL_PLANE,
    phases=[PRE],
    platforms=[OPENSHIFT3],
    part_is_enough=[SCCS],
    options={
        "reject_change": Option(bool, True, f"Whether an edit stops the upgrader. By default {_VARIABLE}.", _VARIABLE)
    },
)
def default_sccs(cluster: Cluster, run: Run) -> Events:
    """The default SecurityContextConstraints are unedited, as openshift-ansible 3.10 and 3.11 demand."""
    release = require_release(run)
    found = {name_of(scc): scc for scc in cluster.optional(SCCS) or [] if name_of(scc) in _DEFAULTS}
    yield Examined(len(found))
    stops = run.options["reject_change"]
    outcome = f"openshift-ansible {release} stops over that." if stops else "The upgrade will put the default back."
    fix = risk("Pods that rely on an edit are refused once it is gone.")
    fix += shell(
        'oc get scc -o yaml > "$(mktemp ~/sccs.XXXXXX)"', _RECONCILE, purpose="Save them, and see what changes."
    )
    fix += by_hand(f"Move what your pods need into an SCC of your own. Then run: {_RECONCILE} --confirm")
    fix += verify(shell(f"{_RECONCILE} -o name", purpose="This prints nothing."))
    finding = partial(Finding, EDITED, status=refusal_status(run) if stops else WARN, fix=fix)
    for name, scc in found.items():
        if edited := _edited(name, scc):
            message = f"This default SCC was edited, in {listed(edited, 5)}. {outcome}{assumption(run)}"
            yield finding(subject=ref_of(SCCS.kind, scc), message=message, details={"fields": edited})
    for name in sorted(_DEFAULTS.keys() - found.keys()) if found and cluster.live else ():
        yield finding(subject=Ref(SCCS.kind, name=name), message=f"This default SCC was deleted. {outcome}")
    read = "Only the main fields of the default SCCs were compared" if found else "No default SCC was read"
    yield Note(f"{read}. The upgrader's own test is that this prints nothing: {_RECONCILE} -o name")


def _edited(name: str, scc: Json) -> list[str]:
    fields = [field for field, default in _DEFAULTS[name].items() if _differs(dig(scc, field), default)]
    if not _GROUPS.get(name, set()) <= set(map(str, dig(scc, "groups", []))):
        fields.append("groups")
    return fields


def _differs(value: Any, default: Any) -> bool:
    if isinstance(default, set):
        return set(map(str, value if isinstance(value, list) else [])) != default
    return bool((value or False) != default)

"""Static pods that name an object of the API, which older kubelets ran and newer ones do not."""

from __future__ import annotations

from ...._releases.nodes import NO_OBJECTS_IN_STATIC_PODS
from ...api import FAIL, WARN, Code, Events, Finding, Host, Json, Run, by_hand, dig, entries, listed
from ...common.settings.configuration import Configuration
from ...common.settings.manifest_files import manifest_files
from ...common.settings.refusals import REMOVED_GATES, feature_gates_of
from ..kubelet.release import first_release_since

STATIC_POD_REFUSED = Code(
    "static_pod_refused",
    "A static pod names an object of the API, such as a Secret, and from 1.34 the kubelet does not run such a pod.",
    severity=[FAIL, WARN],
    fix="Give the pod its data from the host, or run it as a DaemonSet.",
)

_GATE = "PreventStaticPodAPIReferences"
_OF_POD = ("serviceAccountName", "serviceAccount", "imagePullSecrets", "resourceClaims")
_OF_VOLUME = ("secret", "configMap", "csi", "persistentVolumeClaim", "ephemeral", "serviceAccountToken")
_OF_VARIABLE = ("valueFrom.secretKeyRef", "valueFrom.configMapKeyRef", "secretRef", "configMapRef")


def static_pods(host: Host, run: Run, kubelet: Configuration) -> Events:
    allowed = feature_gates_of(kubelet).get(_GATE) == "false"
    since = REMOVED_GATES[_GATE] if allowed else NO_OBJECTS_IN_STATIC_PODS
    release = first_release_since(since, host, run)
    if release is None:
        return
    for file in manifest_files(host):
        if fields := _references(dig(file.document, "spec", {})):
            subject = host.subject(file.path)
            yield Finding(
                STATIC_POD_REFUSED,
                status=release.status,
                subject=subject,
                message=f"{file.path} names an object of the API in {listed(fields)}. Kubelet {release.version} does "
                f"not run such a static pod.{release.assumption}",
                fix=by_hand(
                    f"Take that out of {file.path}. Give the pod its data from the host, or run it as a DaemonSet."
                ),
                affects={subject},
                shared_fault=file.path,
            )


def _references(spec: Json) -> list[str]:
    volumes = entries(spec, "volumes")
    volumes += [source for volume in volumes for source in entries(volume, "projected.sources")]
    containers = [*entries(spec, "initContainers"), *entries(spec, "containers")]
    variables = [entry for container in containers for key in ("env", "envFrom") for entry in entries(container, key)]
    places = (([spec], _OF_POD), (volumes, _OF_VOLUME), (variables, _OF_VARIABLE))
    return [field for items, fields in places for field in fields if any(dig(item, field) for item in items)]

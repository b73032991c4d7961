"""What a manifest on a host gives its program that this release of it, or the next, refuses."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...._evidence.script import compact
from ...._releases.flags import KMS_V1_OFF, REMOVED_CONFIG_APIS
from ...api import FAIL, Finding, Host, Run, probes
from ...common.settings.manifests import FOLDER, StaticPod, parts_on
from ...common.settings.refusals import REMOVED_CONFIG, Refusal, gates_in, refusals
from ...common.target.forecasts import is_kubesprays_own, minor_ahead, minor_ahead_of
from ...common.target.versions import assumption, severity

# Only versions leave the host: the encryption file holds keys. A file is sought where the container sees it.
_SHELL = compact(rf"""
set -f
for m in kube-apiserver kube-scheduler; do
  ug_open manifests {FOLDER}/$m.yaml || continue
  for f in $(grep -E "^[^#]*--(config|audit-policy-file)=/" "$P" | grep -oE "=/[A-Za-z0-9._/-]+"); do
    ug_open manifests "${{f#=}}" || continue
    grep -E "^apiVersion:" "$P" | ug_send output "api version ${{f#=}}"
  done
done
ug_open manifests {FOLDER}/kube-apiserver.yaml || exit
for f in $(grep -E "^[^#]*--encryption-provider-config=/" "$P" | grep -oE "=/[A-Za-z0-9._/-]+"); do
  ug_open manifests "${{f#=}}" || continue
  sed "s/#.*//" "$P" | grep -oE "kms.?:|apiVersion.?: *.?v2" | ug_send output "kms providers ${{f#=}}"
done
""")
CONFIG_FILES_PROBE = probes.block(_SHELL)


def refused_now(host: Host, pod: StaticPod, path: str) -> Iterator[Finding]:
    for refusal in refusals(pod.program, pod.settings.flags, pod.minor):
        yield Finding(
            refusal.code,
            status=FAIL,
            subject=host.subject(f"{path}:{refusal.name}"),
            message=f"{_given(refusal, path)}, so {pod.program} {pod.version} cannot start.",
            fix=host.installer.change(pod.part, refusal.change),
            affects=parts_on(pod.part, [host.name]),
            depends_on={refusal.setting},
            shared_fault=str(refusal.setting),
        )


def refused_later(host: Host, run: Run, pod: StaticPod, path: str) -> Iterator[Finding]:
    ahead = minor_ahead_of(pod.program, run, host.installer)
    already = {one.name for one in refusals(pod.program, pod.settings.flags, pod.minor)}
    for refusal in refusals(pod.program, pod.added_flags, ahead):
        if refusal.name not in already and not is_kubesprays_own(host.installer, refusal):
            subject = host.subject(f"{path}:{refusal.name}")
            yield Finding(
                refusal.code,
                status=severity(run),
                subject=subject,
                message=f"{_given(refusal, path)}, so the new {pod.program} will not start with it.{assumption(run)}",
                fix=host.installer.change(pod.part, refusal.change),
                affects={subject},
                shared_fault=str(refusal.setting),
            )


def refused_files(host: Host, run: Run, pod: StaticPod) -> Iterator[Finding]:
    """The scheduler's configuration, the audit policy and the encryption providers, which the API does not show."""
    yield from _old_kms(host, run, pod)
    # Kubespray writes these two anew.
    ahead = 0 if host.installer.writes_from_inventory else minor_ahead(run)
    for path, line in host.sent("api version ").items():
        version = "".join(re.findall(r"[\w.]+/\w+", line)[:1])
        since = REMOVED_CONFIG_APIS.get(version)
        if since and since <= max(pod.minor, ahead) and any(flag.value == path for flag in pod.settings.flags):
            broken, subject = since <= pod.minor, host.subject(path)
            outcome = f"{pod.program} cannot start." if broken else f"the new {pod.program} will not start."
            yield Finding(
                REMOVED_CONFIG,
                status=FAIL if broken else severity(run),
                subject=subject,
                message=f"{path} is written as {version}. Kubernetes 1.{since} removed that, so {outcome}",
                fix=f"Convert the file to {version.partition('/')[0]}/v1 on each control-plane node.",
                affects=parts_on(pod.part, [host.name]) if broken else {subject},
                shared_fault=version,
            )


def _old_kms(host: Host, run: Run, pod: StaticPod) -> Iterator[Finding]:
    if max(pod.minor, minor_ahead(run)) < KMS_V1_OFF or gates_in(pod.settings.flags).get("KMSv1") == "true":
        return
    for path, words in host.sent("kms providers ").items():
        if words.count("kms") > words.count("v2") and any(flag.value == path for flag in pod.settings.flags):
            broken, subject = pod.minor >= KMS_V1_OFF, host.subject(path)
            yield Finding(
                REMOVED_CONFIG,
                status=FAIL if broken else severity(run),
                subject=subject,
                message=f"{path} has a KMS provider of version 1. From Kubernetes 1.{KMS_V1_OFF} the API server does not "
                "start with one, unless the feature gate KMSv1 is on.",
                fix=host.installer.change(pod.part, "Until you move to KMS v2, set the gate KMSv1=true"),
                affects=parts_on(pod.part, [host.name]) if broken else {subject},
                shared_fault="KMSv1",
            )


def _given(refusal: Refusal, path: str) -> str:
    return f"{path} gives {refusal.program} {refusal.what}. {refusal.reason}"

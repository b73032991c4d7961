"""The scheduler's configuration, the audit policy and the encryption providers, which the API does not show."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...._releases.flags import KMS_V1_OFF, REMOVED_CONFIG_APIS
from ...api import FAIL, Finding, Fix, Host, Installer, Place, Run, by_hand, edit_file, literal, probes, replacement
from ...api import shell_file
from ...common.settings.configuration import Configuration
from ...common.settings.manifests import PARTS, parts_on
from ...common.settings.refusals import REMOVED_CONFIG, feature_gates_of
from ...common.target.forecasts import minor_ahead
from ...common.target.versions import assumption, severity


def config_files_probe() -> str:
    return probes.block(shell_file(__file__, "config_files.sh"), folder=Installer.manifests)


def refused_files(host: Host, run: Run, pod: Configuration) -> Iterator[Finding]:
    def finding(path: str, since: int, message: str, fix: Fix, shared_fault: str) -> Finding:
        broken, subject = since <= pod.minor, host.subject(path)
        return Finding(
            REMOVED_CONFIG,
            status=FAIL if broken else severity(run),
            subject=subject,
            message=f"{path} {message}{'' if broken else assumption(run)}",
            fix=fix,
            affects=parts_on(PARTS[pod.program], [host.name]) if broken else {subject},
            shared_fault=shared_fault,
        )

    named, latest = {flag.value for flag in pod.flags}, max(pod.minor, minor_ahead(run))
    refuses_old_kms = latest >= KMS_V1_OFF and feature_gates_of(pod).get("KMSv1") != "true"
    for path, words in host.sent("kms providers ").items():
        if refuses_old_kms and path in named and words.count("kms") > words.count("v2"):
            message = (
                f"has a KMS provider of version 1. From Kubernetes 1.{KMS_V1_OFF} the API server does not start with "
                "one, unless the feature gate KMSv1 is on."
            )
            fix = host.installer.change(PARTS[pod.program], "Until you move to KMS v2, set the gate KMSv1=true")
            yield finding(path, KMS_V1_OFF, message, fix, "KMSv1")
    for path, line in host.sent("api version ").items():
        version = "".join(re.findall(r"[\w.]+/\w+", line)[:1])
        since = REMOVED_CONFIG_APIS.get(version)
        # Kubespray writes these two anew.
        if since and path in named and since <= (pod.minor if host.installer.writes_from_inventory else latest):
            outcome = f"{pod.program} cannot start." if since <= pod.minor else f"the new {pod.program} will not start."
            message = f"is written as {version}. Kubernetes 1.{since} removed that, so {outcome}"
            group = version.partition("/")[0]
            fix = by_hand(f"Convert {path} to {group}/v1 on each control-plane node.")
            # An audit policy has the same fields in every version.
            if group == "audit.k8s.io":
                fix = edit_file(path, f"s/{literal(version)}/{replacement(group + '/v1')}/", on=Place.HOST)
            yield finding(path, since, message, fix, version)

"""The kubelet's settings as the baseline keeps them, and which of them an upgrade has lost."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ...api import KUBERNETES, WARN, Events, Finding, Host, Note, Part, Run, listed
from .codes import SETTINGS_LOST

# Settings by name. Only numbers and switches keep their value: other text could be secret.
Settings = dict[str, str | None]
_PLAIN_VALUE = re.compile(r"true|false|[0-9][0-9.]{0,11}[a-zA-Z%]{0,2}")
_UNSET = (None, "", 0, "0s", "0")
# Releases add and drop these themselves.
_CHURN = re.compile(r"apiVersion|kind|featureGates|logging|staticPodURLHeader|containerRuntimeEndpoint")
# OpenShift rewrites the rest with each release, so only what administrators tune is followed there.
_TUNING = re.compile(
    r"maxPods|podsPerCore|podPidsLimit|kubeReserved|systemReserved|eviction|imageGc|cpuManager|topologyManager|"
    r"reservedSystemCPUs|allowedUnsafeSysctls",
    re.IGNORECASE,
)


def setting_name(flag: str) -> str:
    """--max-pods is maxPods, so a setting that moves from a flag to the file is not lost."""
    return re.sub(r"-(\w)", lambda letter: letter[1].upper(), flag.lstrip("-"))[:80]


def kept_value(value: Any) -> str | None:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return text if _PLAIN_VALUE.fullmatch(text) else None


def flattened(document: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, str | None]]:
    for key, value in document.items():
        name = f"{prefix}{key}"[:120]
        if _CHURN.match(name):
            continue
        if isinstance(value, dict) and name.count(".") < 3:
            yield from flattened(value, f"{name}.")
        elif value is False or (value not in _UNSET and value != []):
            yield name, kept_value(value)


def lost_settings(host: Host, run: Run, settings: Settings) -> Events:
    if not isinstance(run.before, dict):
        yield Note("There is no baseline, so lost settings cannot be seen.")
        return
    now = {name.lower(): value for name, value in settings.items()}
    ignored = [setting_name(name).lower() for name in run.options["ignore_settings"]]
    changes = []
    for name, before in run.before.items():
        key, section = name.lower(), name.lower().partition(".")[0]
        if _CHURN.match(name) or {key, section} & set(ignored):
            continue
        if host.platform != KUBERNETES and not _TUNING.match(name):
            continue
        # One flag, such as --system-reserved, stands for a whole section of the file.
        moved = section in now or any(other.startswith(f"{key}.") for other in now)
        if key not in now and not moved:
            changes.append(f"{name} (was {before})" if before else name)
        elif before and now.get(key) not in (None, before):
            changes.append(f"{name} (was {before}, is {now[key]})")
    if changes:
        yield Finding(
            SETTINGS_LOST,
            status=WARN,
            subject=host.subject("kubelet"),
            message=f"The kubelet has lost settings that it had before the upgrade: {listed(changes, 6)}. "
            "An upgrade rewrites the node's configuration from the cluster's, and local edits go with it.",
            fix=host.installer.change(Part.KUBELET, "Put the settings back", in_file=True),
            details={"nodes": [host.hostname], "settings": changes, "count": len(changes)},
        )

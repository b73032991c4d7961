"""Values that no release of the kubelet or of kube-proxy starts with. They follow each program's validation.go."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...._releases.flags import KUBE_PROXY, KUBELET
from ...api import FAIL, Change, Code, Effect, dig, excerpt, meant, suggestion
from .configuration import Configuration, field_name

INVALID_VALUE = Code(
    "invalid_value",
    "A setting has a value that its program refuses, so the program's next start fails.",
    [Effect.SETTING_REFUSED, Effect.CANNOT_START],
    [Effect.SETTING_REFUSED],
    severity=[FAIL],
    fix="Correct the value, in the file and in the ConfigMap that an upgrade writes the file from.",
)

_CHOICES = {
    KUBELET: {
        "authorization.mode": "AlwaysAllow Webhook",
        "cgroupDriver": "cgroupfs systemd",
        "configMapAndSecretChangeDetectionStrategy": "Cache Get Watch",
        "cpuManagerPolicy": "none static",
        "hairpinMode": "hairpin-veth none promiscuous-bridge",
        "memoryManagerPolicy": "None Static BestEffort",
        "topologyManagerPolicy": "best-effort none restricted single-numa-node",
        "topologyManagerScope": "container pod",
    },
    # The release tables know when userspace went.
    KUBE_PROXY: {"mode": "iptables ipvs kernelspace nftables userspace"},
}
_SIGNALS = (
    "memory.available allocatableMemory.available nodefs.available nodefs.inodesFree imagefs.available "
    "imagefs.inodesFree containerfs.available containerfs.inodesFree pid.available"
)
_RESOURCES = "cpu memory ephemeral-storage pid"
# The kubelet's mappings, with the keys that each takes.
_KEYS = {
    **dict.fromkeys(("evictionHard", "evictionSoft", "evictionSoftGracePeriod", "evictionMinimumReclaim"), _SIGNALS),
    **dict.fromkeys(("kubeReserved", "systemReserved"), _RESOURCES),
}
_AMOUNT = re.compile(r"\+?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE%]|[eE][-+]?\d+)?")


@dataclass(frozen=True)
class Invalid:
    # As in `Configuration.settings`.
    name: str
    source: str
    # A sentence without its subject, as in "has the mode 'x'. Did you mean y?".
    words: str
    # For `Installer.change`, where it is clear what a misspelt word was meant to be.
    correction: Change | None = None


def invalid_values(configuration: Configuration) -> Iterator[Invalid]:
    for field, words in _CHOICES.get(configuration.program, {}).items():
        value, source = _winning(configuration, field)
        if isinstance(value, str) and value and "$" not in value and value not in words.split():
            problem = f"sets {field} to '{excerpt(value, 40)}'. {suggestion(value, words.split())}"
            yield Invalid(field, source, problem, _correction(configuration, field, source, value, words))
    for field, words in _KEYS.items() if configuration.program == KUBELET else ():
        mapping, source = _winning(configuration, field)
        for key, amount in mapping.items() if isinstance(mapping, dict) else ():
            name, shown = f"{field}.{key}", excerpt(str(key), 40)
            if key not in words.split():
                problem = f"has '{shown}' in {field}. {suggestion(str(key), words.split())}"
                yield Invalid(name, source, problem, _correction(configuration, field, source, str(key), words))
            elif amount and field != "evictionSoftGracePeriod" and not _AMOUNT.fullmatch(str(amount)):
                yield Invalid(
                    name, source, f"sets {name} to '{excerpt(str(amount), 40)}', which is no amount like 1Gi."
                )


def _correction(configuration: Configuration, field: str, source: str, wrong: str, choices: str) -> Change | None:
    right = meant(wrong, choices.split())
    if not right or source not in (file.path for file in configuration.files):
        return None
    words = f"Correct {excerpt(wrong, 40)} to {right} in {field}"
    return Change(words, field, item=wrong, to=right, source=source if source.startswith("/") else "")


def _winning(configuration: Configuration, field: str) -> tuple[object, str]:
    """The value that counts, and where it is written."""
    given = [(dig(file.document, field), file.path) for file in configuration.files]
    as_flag = field_name(field.replace(".", "-"))
    given += [(flag.value, flag.source) for flag in configuration.flags if field_name(flag.name) == as_flag]
    return next(((value, source) for value, source in reversed(given) if value is not None), (None, ""))

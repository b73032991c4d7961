"""What a host's kubelet is started with: its flags, its configuration file and its drop-ins."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...._formats.arguments import Flag
from ...._formats.config_files import parse_config
from ...api import ABSENT, DIRECTORY, KUBERNETES, Host, Json, dig, require_small
from ...common.settings.refusals import flags_of_config
from .unit import command_line

_API_VERSION = "kubelet.config.k8s.io/v1beta1"
_DURATION = re.compile(r"0|([0-9.]+(ns|us|ms|s|m|h))+")
# Fields that people edit, by the form without which the kubelet cannot read the file.
_FORMS: list[tuple[str, Callable[[Any], object], str]] = [
    (
        "true or false, without quotes",
        lambda value: type(value) is bool,
        "failSwapOn failCgroupV1 rotateCertificates serverTLSBootstrap serializeImagePulls protectKernelDefaults "
        "seccompDefault cpuCFSQuota",
    ),
    (
        "a number, without quotes",
        lambda value: type(value) is int,
        "maxPods podsPerCore podPidsLimit readOnlyPort containerLogMaxFiles imageGCHighThresholdPercent "
        "imageGCLowThresholdPercent maxParallelImagePulls kubeAPIQPS kubeAPIBurst",
    ),
    (
        "text: put it in quotes",
        lambda value: type(value) is str,
        "cgroupDriver cpuManagerPolicy reservedSystemCPUs containerLogMaxSize resolvConf staticPodPath",
    ),
    (
        "a time such as 30s",
        lambda value: type(value) is str and _DURATION.fullmatch(value),
        "nodeStatusUpdateFrequency shutdownGracePeriod shutdownGracePeriodCriticalPods runtimeRequestTimeout "
        "imageMinimumGCAge imageMaximumGCAge streamingConnectionIdleTimeout evictionPressureTransitionPeriod",
    ),
    (
        "a list",
        lambda value: type(value) is list,
        "clusterDNS allowedUnsafeSysctls tlsCipherSuites enforceNodeAllocatable registerWithTaints",
    ),
    (
        "a mapping to text: put numbers in quotes",
        lambda value: type(value) is dict and all(one is None or type(one) is str for one in value.values()),
        "evictionHard evictionSoft kubeReserved systemReserved memorySwap",
    ),
    (
        "a mapping to true or false, without quotes",
        lambda value: type(value) is dict and all(type(one) is bool for one in value.values()),
        "featureGates",
    ),
]


@dataclass(frozen=True)
class ConfigFile:
    path: str
    # The flag that leads to it.
    flag: Flag
    document: Json
    # Why the kubelet cannot load it.
    problem: str = ""
    missing: bool = False


@dataclass(frozen=True)
class Kubelet:
    flags: Sequence[Flag]
    # In the order in which they apply.
    files: Sequence[ConfigFile]
    # Flags that name a file in a way that was not followed.
    unread: Sequence[Flag]

    @property
    def loads(self) -> bool:
        return not self.unread and not any(file.problem for file in self.files)

    @property
    def given(self) -> list[Flag]:
        """All that a release can refuse. The command line wins, so it comes last."""
        return [*(flag for file in self.files for flag in flags_of_config(file.document, file.path)), *self.flags]

    def flag(self, name: str) -> Flag | None:
        return _last(self.flags, name)

    def setting(self, field: str, flag: str, default: str) -> str:
        """The value that wins, in lower case. A switch with no value is on."""
        if given := self.flag(flag):
            return given.value.lower() or "true"
        values = [value for file in self.files if (value := dig(file.document, field)) not in (None, "")]
        return str(values[-1]).lower() if values else default


def kubelet_of(host: Host) -> Kubelet | None:
    """None where there is no kubelet.service."""
    host.require_access("kubelet")
    flags = command_line(host)
    if flags is None:
        return None
    states = host.said("kubelet_config")
    config = _last(flags, "--config")
    folder = _last(flags, "--config-dir") if host.platform == KUBERNETES else None
    named = [flag for flag in (config, folder) if flag and flag.value]
    files = [_file(host, config.value, config)] if config and config.value in states else []
    if folder and folder.value in states:
        files += _drop_ins(host, folder)
    return Kubelet(flags, files, [flag for flag in named if flag.value not in states])


def _last(flags: Sequence[Flag], name: str) -> Flag | None:
    return next((flag for flag in reversed(flags) if flag.name == name), None)


def _drop_ins(host: Host, folder: Flag) -> Iterator[ConfigFile]:
    states = host.said("kubelet_config")
    if states[folder.value] == ABSENT:
        yield ConfigFile(folder.value, folder, {}, "does not exist", missing=True)
    for path in sorted(states, key=lambda path: path.split("/")):
        if path.startswith(folder.value.rstrip("/") + "/") and path.endswith(".conf") and states[path] != DIRECTORY:
            yield _file(host, path, folder)


def _file(host: Host, path: str, flag: Flag) -> ConfigFile:
    state = host.said("kubelet_config")[path]
    if state in (ABSENT, DIRECTORY):
        return ConfigFile(path, flag, {}, "does not exist" if state == ABSENT else "is a folder", missing=True)
    text = host.sent("kubelet config ").get(path, "")
    require_small(path, len(text.encode()))
    document, problem = parse_config(text)
    if not problem and dig(document, "kind") != "KubeletConfiguration":
        problem = f"is not a KubeletConfiguration: it needs that kind, and the apiVersion {_API_VERSION}"
    # OpenShift 4 writes the file from typed objects.
    if not problem and host.platform == KUBERNETES:
        problem = _problem(document)
    return ConfigFile(path, flag, {} if problem else document, problem)


def _problem(document: Any) -> str:
    if dig(document, "apiVersion") != _API_VERSION:
        return f"lacks the apiVersion {_API_VERSION}"
    for words, fits, fields in _FORMS:
        for field in fields.split():
            if document.get(field) is not None and not fits(document[field]):
                return f"has a value of {field} that is not {words}"
    return ""

"""What a host's kubelet is started with: its flags, its configuration file and its drop-ins."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ...._formats.arguments import Flag
from ...._formats.config_files import parse_config
from ...._releases.flags import KUBELET
from ...api import ABSENT, DIRECTORY, KUBERNETES, Host, dig, require_small
from ...common.settings.configuration import ConfigFile, Configuration
from .unit import command_line

_API_VERSION = "kubelet.config.k8s.io/v1beta1"
# Releases add and drop these themselves, so no comparison follows them.
CHURN = ("apiVersion", "kind", "logging", "loggingFormat", "staticPodURLHeader", "containerRuntimeEndpoint")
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


def kubelet_of(host: Host) -> Configuration | None:
    """None where there is no kubelet.service. Beside k3s or RKE2, one is a leftover."""
    if host.installer.bundled:
        return None
    host.require_access("kubelet")
    flags = command_line(host)
    if flags is None:
        return None
    kubelet = Configuration(KUBELET, flags, origin="kubelet.service", node=host.name, version=host.version)
    files: list[ConfigFile] = []
    for flag in (kubelet.flag("--config"), kubelet.flag("--config-dir") if host.platform == KUBERNETES else None):
        if flag and flag.value in host.said("kubelet_config"):
            files += [kubelet_file(host, flag.value, flag)] if flag.name == "--config" else _drop_ins(host, flag)
        elif flag and flag.value:
            files.append(ConfigFile(flag.value, problem="is not a plain absolute path", flag=flag, unread=True))
    return replace(kubelet, files=tuple(files))


def _drop_ins(host: Host, folder: Flag) -> Iterator[ConfigFile]:
    states = host.said("kubelet_config")
    if states[folder.value] == ABSENT:
        yield ConfigFile(folder.value, problem="does not exist", flag=folder, missing=True)
    for path in sorted(states, key=lambda path: path.split("/")):
        if path.startswith(folder.value.rstrip("/") + "/") and path.endswith(".conf") and states[path] != DIRECTORY:
            yield kubelet_file(host, path, folder)


def kubelet_file(host: Host, path: str, flag: Flag) -> ConfigFile:
    state = host.said("kubelet_config")[path]
    if state in (ABSENT, DIRECTORY):
        return ConfigFile(path, {}, "does not exist" if state == ABSENT else "is a folder", flag=flag, missing=True)
    text = host.sent("kubelet config ").get(path, "")
    require_small(path, len(text.encode()))
    document, problem = parse_config(text)
    if not problem and dig(document, "kind") != "KubeletConfiguration":
        problem = f"is not a KubeletConfiguration: it needs that kind, and the apiVersion {_API_VERSION}"
    # OpenShift 4 writes the file from typed objects.
    if not problem and host.platform == KUBERNETES:
        problem = _problem(document)
    return ConfigFile(path, {} if problem else document, problem, flag=flag)


def _problem(document: Any) -> str:
    if dig(document, "apiVersion") != _API_VERSION:
        return f"lacks the apiVersion {_API_VERSION}"
    for words, fits, fields in _FORMS:
        for field in fields.split():
            if document.get(field) is not None and not fits(document[field]):
                return f"has a value of {field} that is not {words}"
    return ""

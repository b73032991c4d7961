"""Whether the runtime's configuration suits the kubelet: it serves CRI, and with the same cgroup driver."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...._evidence.script import compact
from ...._releases.nodes import ASKS_FOR_CGROUP_DRIVER, CONTAINERD_TELLS_DRIVER, NO_DOCKERSHIM
from ...api import FAIL, WARN, Code, Effect, Events, Finding, Host, Part, Ref, Run, parse_version, probes
from ...common.remedies import steps
from ..kubelet.files import Kubelet
from ..kubelet.release import releases

DRIVER_DIFFERS = Code(
    "cgroup_driver", "The kubelet and the runtime use different cgroup drivers.", [Effect.CANNOT_START]
)

CRI_DISABLED = Code(
    "cri_disabled", "containerd's configuration turns off what the kubelet talks to.", [Effect.CANNOT_START]
)

_CONTAINERD, _CRI_O = "/etc/containerd/config.toml", "/etc/crio/crio.conf"
_CRI_PLUGIN = re.compile(r"""["'](io\.containerd\.grpc\.v1\.)?cri["']""")
# Only these lines leave the host: the files can hold a registry's password. The runtime is asked for its version only
# where its driver is not systemd. Its unit may name another file, as on Flatcar.
_SHELL = compact(rf"""
! ug_has /etc/origin /etc/machine-config-daemon || exit
n=0 systemd=
lines() {{
  ug_open runtime "$1" || return 0
  ug_say runtime_file - "$1"
  while read -r l || [ -n "$l" ]; do
    case $l in
      [Ss]ystemdCgroup*|systemd_cgroup*|cgroup_manager*|version*|imports*|default_runtime_name*|\[*runtimes*)
        n=$((n + 1)); ug_say runtime_line "$1" "$n $l";;
      disabled_plugins*) ug_say runtime_disabled "$1" "${{l%%#*}}";;
    esac
    case $l in [Ss]ystemdCgroup*true*) systemd=1;; esac
  done <"$P"
}}
lines {_CONTAINERD}
ug_each lines /etc/containerd/conf.d "*.toml"
ug_unit runtime containerd.service ExecStart Environment | grep -E -e " (--config|-c)[ =]|CONTAINERD_CONFIG=" |
  grep -qv {_CONTAINERD} && ug_say runtime_elsewhere - -
[ -n "$systemd" ] || ug_run "containerd version" containerd 10 "containerd --version"
lines {_CRI_O}
ug_each lines {_CRI_O}.d "*"
""")
DRIVER_PROBE = probes.block(_SHELL)


@dataclass(frozen=True)
class _Runtime:
    name: str
    driver: str
    # Whether it is known to tell a kubelet that asks.
    tells: bool
    setting: str


def runtime_settings(host: Host, run: Run, kubelet: Kubelet) -> Events:
    endpoint = kubelet.setting("containerRuntimeEndpoint", "--container-runtime-endpoint", "")
    disabled = (line for line, path in host.said("runtime_disabled").items() if path == _CONTAINERD)
    if "containerd" in endpoint and _is_stock(host, endpoint) and any(map(_CRI_PLUGIN.search, disabled)):
        yield _cri_disabled(host)
    else:
        runtime = _cri_o(host) if "crio" in endpoint else _containerd(host, endpoint)
        yield from _cgroup_driver(host, run, kubelet, runtime)


def _is_stock(host: Host, endpoint: str) -> bool:
    """Whether the kubelet talks to the containerd that reads the usual file."""
    is_usual = re.fullmatch(r"(unix://)?(/var)?/run/containerd/containerd\.sock|", endpoint)
    return is_usual is not None and not host.said("runtime_elsewhere")


def _cri_disabled(host: Host) -> Finding:
    return Finding(
        CRI_DISABLED,
        status=FAIL,
        subject=host.subject(_CONTAINERD),
        message=f"{_CONTAINERD} has cri among its disabled_plugins, as Docker's package ships it. Once containerd has "
        "restarted with that, the kubelet cannot run.",
        fix=steps(
            "Restore the earlier file. Or take cri out, and give it the kubelet's cgroup driver. Then:",
            "systemctl restart containerd kubelet",
        ),
        details={"nodes": [host.hostname]},
        affects={Ref.part(Part.RUNTIME, host.name), Ref.part(Part.KUBELET, host.name)},
        shared_fault="cri",
    )


def _cgroup_driver(host: Host, run: Run, kubelet: Kubelet, runtime: _Runtime | None) -> Events:
    driver = kubelet.setting("cgroupDriver", "--cgroup-driver", "cgroupfs")
    if runtime is None or runtime.driver == driver:
        return
    known = releases(host, run)
    if runtime.tells and (not known or known[-1].version.minor >= ASKS_FOR_CGROUP_DRIVER):
        return
    remedy = steps(
        f"Drain the node, and set {runtime.setting.format(driver=driver, on=str(driver == 'systemd').lower())}. Then:",
        f"systemctl restart {runtime.name} kubelet",
    )
    if host.installer.writes_from_inventory:
        remedy = (
            "In Kubespray's inventory, remove kubelet_cgroup_driver so that it follows the runtime's, and run it again."
        )
    yield Finding(
        DRIVER_DIFFERS,
        status=WARN,
        subject=host.subject("cgroupDriver"),
        message=f"The kubelet's cgroup driver is {driver}, but {runtime.name}'s is {runtime.driver}. Pods that start after the "
        "next restart may fail, or be killed again and again.",
        fix=remedy,
        details={"nodes": [host.hostname]},
        affects={Ref.part(Part.RUNTIME, host.name)},
        shared_fault=runtime.driver,
    )


def _lines(host: Host, folder: str) -> list[str]:
    """In their order, without their numbers and comments."""
    numbered = (line for line, path in host.said("runtime_line").items() if path.startswith(folder))
    return [line.partition(" ")[2].partition("#")[0] for line in numbered]


def _containerd(host: Host, endpoint: str) -> _Runtime | None:
    version = parse_version("".join(re.findall(r" v?(\d+\.\d+\.\d+)", host.sent("containerd version").get("", ""))[:1]))
    uses_docker = not endpoint and host.version and host.version.minor < NO_DOCKERSHIM
    hidden = host.said("denied:runtime") or not (version or _CONTAINERD in host.said("runtime_file"))
    if not _is_stock(host, endpoint) or uses_docker or hidden:
        return None
    text = "\n".join(_lines(host, "/etc/containerd/"))
    default = [*re.findall(r"default_runtime_name *= *.([\w-]+)", text)[-1:], "runc"][0]
    table = rf"runtimes\.['\"]?{default}['\"]?\.options\][^\[]*?^[Ss]ystemdCgroup *= *(true|false)"
    values = re.findall(table, text, re.MULTILINE) or re.findall(r"(?m)^systemd_cgroup *= *(true)", text)
    # A file that it imports may set the driver, or the line may stand in a form that is not followed here.
    if not values and re.search(r"(?m)^(imports *= *\[(?! *\]|.*/conf\.d/)|[Ss]ystemdCgroup *= *true)", text):
        return None
    is_new = version is not None and version.series >= CONTAINERD_TELLS_DRIVER
    tells = is_new or bool(re.search(r"(?m)^version *= *[3-9]", text))
    setting = f"SystemdCgroup = {{on}} under the options of the runtime {default} in {_CONTAINERD}"
    return _Runtime("containerd", "systemd" if values[-1:] == ["true"] else "cgroupfs", tells, setting)


def _cri_o(host: Host) -> _Runtime | None:
    if host.said("denied:runtime"):
        return None
    values = re.findall(r"cgroup_manager *= *.(systemd|cgroupfs)", "\n".join(_lines(host, _CRI_O)))
    # CRI-O's minor follows the kubelet's, so it tells any kubelet that asks.
    return _Runtime("crio", [*values[-1:], "systemd"][0], True, f'cgroup_manager = "{{driver}}" in {_CRI_O}.d')

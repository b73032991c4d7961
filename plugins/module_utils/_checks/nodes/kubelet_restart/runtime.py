"""Whether the runtime's configuration suits the kubelet: it serves CRI, and with the same cgroup driver."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...._formats.config_files import parse_toml
from ...._releases.nodes import ASKS_FOR_CGROUP_DRIVER, CONTAINERD_TELLS_DRIVER, NO_DOCKERSHIM
from ...api import FAIL, WARN, Code, Effect, Events, Finding, Fix, Gap, Host, Part, Place, Ref, Run, by_hand, dig
from ...api import edit_file, excerpt, parse_version, probes, shell, shell_file, stays_active, verify
from ...common.settings.configuration import ConfigFile, Configuration
from ..kubelet.release import releases

DRIVER_DIFFERS = Code(
    "cgroup_driver",
    "The kubelet and the runtime use different cgroup drivers, so pods may be killed again and again.",
    [Effect.CANNOT_START],
    severity=[WARN],
    fix="Drain the node, give the runtime the kubelet's driver, and restart both.",
)

CRI_DISABLED = Code(
    "cri_disabled",
    "containerd's configuration turns off its CRI plugin, without which the kubelet can run no pod.",
    [Effect.CANNOT_START],
    severity=[FAIL],
    fix="Take the plugin out of disabled_plugins, and restart containerd and the kubelet.",
)
RUNTIME_CONFIG_INVALID = Code(
    "runtime_config_invalid",
    "The runtime's configuration does not load, so the runtime will not survive its next restart.",
    [Effect.CANNOT_START],
    severity=[FAIL],
    fix="Correct the file where the runtime's own error points, and restart the runtime and the kubelet.",
)

_CONTAINERD, _CRI_O = "/etc/containerd/config.toml", "/etc/crio/crio.conf"
_CRI_PLUGINS = ("cri", "io.containerd.grpc.v1.cri")


@dataclass(frozen=True)
class _Runtime:
    name: str
    driver: str
    # Whether it is known to tell a kubelet that asks.
    tells: bool
    setting: str


def runtime_probe() -> str:
    return probes.block(shell_file(__file__, "runtime.sh"), containerd=_CONTAINERD, crio=_CRI_O)


def runtime_settings(host: Host, run: Run, kubelet: Configuration) -> Events:
    endpoint = kubelet.setting("containerRuntimeEndpoint", "--container-runtime-endpoint", "")
    if "crio" not in endpoint and not _is_stock(host, endpoint):
        return
    files = list(_files(host, _CRI_O if "crio" in endpoint else "/etc/containerd/"))
    disabled = [
        name for file in files if file.path == _CONTAINERD for name in dig(file.document, "disabled_plugins", [])
    ]
    if refused := _refused_file(host, endpoint, files):
        yield _cannot_load(host, refused, "crio" if "crio" in endpoint else "containerd")
    elif broken := next((file for file in files if file.problem), None):
        yield Gap(f"{broken.path} {broken.problem}, so the runtime's settings are not known.", "Check it by hand.")
    elif "containerd" in endpoint and any(name in _CRI_PLUGINS for name in disabled):
        yield _cri_disabled(host, _driver_to_set(host, run, kubelet, _containerd(host, endpoint, files)))
    elif host.said("denied:runtime"):
        return
    elif unknown := _unknown_default(host, endpoint, files):
        yield _cannot_load(host, unknown, "containerd", asks=False)
    else:
        runtime = _cri_o(files) if "crio" in endpoint else _containerd(host, endpoint, files)
        yield from _cgroup_driver(host, run, kubelet, runtime)


def _refused_file(host: Host, endpoint: str, files: Sequence[ConfigFile]) -> ConfigFile | None:
    """containerd's own answer counts first. Without it, only a file that came whole can be judged."""
    if not files or host.said("denied:runtime") or _uses_docker(host, endpoint):
        return None
    broken = [file for file in files if file.problem]
    answer = None if "crio" in endpoint else host.said("exit").get("containerd config")
    if answer == "1":
        return broken[0] if broken else ConfigFile(_CONTAINERD, problem="is refused by containerd config dump")
    # containerd reads the other files only if the main one imports them.
    read = (file for file in broken if "crio" in endpoint or file.path == _CONTAINERD)
    return None if answer == "0" else next((one for one in read if one.path not in host.said("runtime_withheld")), None)


def _unknown_default(host: Host, endpoint: str, files: Sequence[ConfigFile]) -> ConfigFile | None:
    """containerd's CRI plugin does not load then, although containerd config dump accepts the file."""
    if "crio" in endpoint or _uses_docker(host, endpoint) or _imports_unseen(files):
        return None
    plugins = [(file, plugin) for file in files for plugin in dig(file.document, "plugins", {}).values()]
    known = {"", "runc", *(name for _file, plugin in plugins for name in dig(plugin, "containerd.runtimes", {}))}
    for file, plugin in plugins:
        default = dig(plugin, "containerd.default_runtime_name", "")
        if file.path == _CONTAINERD and dig(file.document, "version", 1) >= 2 and default not in known:
            problem = f"has default_runtime_name = {excerpt(default, 60)}, and no table of that name under runtimes"
            return ConfigFile(file.path, problem=problem)
    return None


def _imports_unseen(files: Sequence[ConfigFile]) -> bool:
    seen = f"{posixpath.dirname(_CONTAINERD)}/conf.d/"
    return any(not str(path).startswith(seen) for file in files for path in dig(file.document, "imports", []))


def _cannot_load(host: Host, file: ConfigFile, runtime: str, asks: bool = True) -> Finding:
    ask = "containerd config dump" if runtime == "containerd" else "crio config"
    look = shell(f"{ask} 2>&1 >/dev/null | tail -n 5", on=Place.HOST, purpose="This names the fault.")
    return Finding(
        RUNTIME_CONFIG_INVALID,
        status=FAIL,
        subject=host.subject(file.path),
        message=f"{file.path} {file.problem}, so {runtime} cannot start again, and then no pod can.",
        fix=(look if asks else Fix())
        + by_hand(f"Correct {file.path} there, or restore it from a backup.")
        + shell(f"{ask} >/dev/null && {_restart(runtime)}", on=Place.HOST)
        + verify(stays_active("kubelet")),
        details={"nodes": [host.hostname]},
        affects={Ref.part(Part.RUNTIME, host.name), Ref.part(Part.KUBELET, host.name)},
        shared_fault=file.path,
    )


def _restart(runtime: str) -> str:
    """One after the other: a kubelet that starts before its runtime serves dies again."""
    return f"systemctl restart {runtime} && systemctl restart kubelet"


def _uses_docker(host: Host, endpoint: str) -> bool:
    return not endpoint and host.version is not None and host.version.minor < NO_DOCKERSHIM


def _is_stock(host: Host, endpoint: str) -> bool:
    """Whether the kubelet talks to the containerd that reads the usual file."""
    is_usual = re.fullmatch(r"(unix://)?(/var)?/run/containerd/containerd\.sock|", endpoint)
    return is_usual is not None and not host.said("runtime_elsewhere")


def _cri_disabled(host: Host, driver_setting: str) -> Finding:
    # The list may go over several lines.
    script = (
        r"/^\s*disabled_plugins/{:more;/\]/!{N;bmore;};s/[\x22\x27](io\.containerd\.grpc\.v1\.)?cri[\x22\x27]\s*,?//}"
    )
    fix = edit_file(_CONTAINERD, script, on=Place.HOST, purpose="Take cri out of disabled_plugins.")
    if driver_setting:
        fix += by_hand(f"For the kubelet's cgroup driver, set {driver_setting}.")
    return Finding(
        CRI_DISABLED,
        status=FAIL,
        subject=host.subject(_CONTAINERD),
        message=f"{_CONTAINERD} has cri among its disabled_plugins, as Docker's package ships it. Once containerd has "
        "restarted with that, the kubelet cannot run.",
        fix=fix + shell(_restart("containerd"), on=Place.HOST) + verify(stays_active("kubelet")),
        details={"nodes": [host.hostname]},
        affects={Ref.part(Part.RUNTIME, host.name), Ref.part(Part.KUBELET, host.name)},
        shared_fault="cri",
    )


def _driver_to_set(host: Host, run: Run, kubelet: Configuration, runtime: _Runtime | None) -> str:
    """The runtime's setting that gives it the kubelet's driver. Empty where the two will agree."""
    driver = kubelet.setting("cgroupDriver", "--cgroup-driver", "cgroupfs")
    if runtime is None or runtime.driver == driver:
        return ""
    known = releases(host, run)
    if runtime.tells and (not known or known[-1].version.minor >= ASKS_FOR_CGROUP_DRIVER):
        return ""
    return runtime.setting.replace("{driver}", driver).replace("{on}", str(driver == "systemd").lower())


def _cgroup_driver(host: Host, run: Run, kubelet: Configuration, runtime: _Runtime | None) -> Events:
    setting = _driver_to_set(host, run, kubelet, runtime)
    if runtime is None or not setting:
        return
    driver = kubelet.setting("cgroupDriver", "--cgroup-driver", "cgroupfs")
    fix = by_hand(f"Drain the node, and set {setting}.") + shell(_restart(runtime.name), on=Place.HOST)
    if host.installer.writes_from_inventory:
        fix = by_hand(
            "In Kubespray's inventory, remove kubelet_cgroup_driver so that it follows the runtime's, and run it again."
        )
    yield Finding(
        DRIVER_DIFFERS,
        status=WARN,
        subject=host.subject("cgroupDriver"),
        message=f"The kubelet's cgroup driver is {driver}, but {runtime.name}'s is {runtime.driver}. Pods that "
        "start after the next restart may fail, or be killed again and again.",
        fix=fix,
        details={"nodes": [host.hostname]},
        affects={Ref.part(Part.RUNTIME, host.name)},
        shared_fault=runtime.driver,
    )


def _files(host: Host, start: str) -> Iterator[ConfigFile]:
    """In the order in which they apply."""
    lines = host.said("runtime_line")
    for path in host.said("runtime_file"):
        if path.startswith(start):
            text = "\n".join(line.partition(" ")[2] for line, file in lines.items() if file == path)
            yield ConfigFile(path, *parse_toml(text))


def _last(tables: Sequence[object], field: str) -> Any:
    return next((value for table in reversed(tables) if (value := dig(table, field)) is not None), None)


def _containerd(host: Host, endpoint: str, files: Sequence[ConfigFile]) -> _Runtime | None:
    version = parse_version("".join(re.findall(r" v?(\d+\.\d+\.\d+)", host.sent("containerd version").get("", ""))[:1]))
    if _uses_docker(host, endpoint) or not (version or files):
        return None
    # Each version of the format has another name for the plugin.
    tables = [(name, plugin) for file in files for name, plugin in dig(file.document, "plugins", {}).items()]
    is_new = version is not None and version.series >= CONTAINERD_TELLS_DRIVER
    # A file without a version is in the first format, in which containerd 1 passes over the long names.
    is_first_format = not is_new and all(dig(file.document, "version", 1) < 2 for file in files)
    plugins = [plugin for name, plugin in tables if name == "cri" or not is_first_format]
    default = _last(plugins, "containerd.default_runtime_name") or "runc"
    options = [dig(plugin, f"containerd.runtimes.{default}.options", {}) for plugin in plugins]
    systemd = _last([{key.lower(): value for key, value in table.items()} for table in options], "systemdcgroup")
    if systemd is None and _last(plugins, "systemd_cgroup"):
        systemd = True
    # A file that it imports may set the driver.
    imports = [str(path) for file in files for path in dig(file.document, "imports", [])]
    if systemd is None and any("/conf.d/" not in path for path in imports):
        return None
    tells = is_new or any(dig(file.document, "version", 0) >= 3 for file in files)
    setting = f"SystemdCgroup = {{on}} under the options of the runtime {default} in {_CONTAINERD}"
    if is_first_format and any(name == _CRI_PLUGINS[1] for name, _ in tables):
        setting = f"version = 2 on the first line, without which containerd ignores its CRI table, and {setting}"
    return _Runtime("containerd", "systemd" if systemd else "cgroupfs", tells, setting)


def _cri_o(files: Sequence[ConfigFile]) -> _Runtime:
    is_cgroupfs = _last([file.document for file in files], "crio.runtime.cgroup_manager") == "cgroupfs"
    # CRI-O's minor follows the kubelet's, so it tells any kubelet that asks.
    return _Runtime(
        "crio", "cgroupfs" if is_cgroupfs else "systemd", True, f'cgroup_manager = "{{driver}}" in {_CRI_O}.d'
    )

"""Which of a program's flags, feature gates and admission plugins a release refuses to start with."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...._formats.arguments import Flag
from ...._releases import etcd, feature_gates, flags
from ...._releases.kubeadm import is_own
from ...api import Code, Effect, Installer, Ref, dig, excerpt
from .configuration import ConfigFile, Configuration

_EFFECTS = [Effect.SETTING_REFUSED, Effect.CANNOT_START]
# What a host shows follows from the same setting in the cluster's configuration.
_ORIGIN = [Effect.SETTING_REFUSED]
REMOVED_FLAG = Code(
    "removed_flag", "A program is given a flag, or a value, that the target refuses.", _EFFECTS, _ORIGIN
)
REFUSED_GATE = Code("refused_gate", "A feature gate is gone, or is locked to the other value.", _EFFECTS, _ORIGIN)
REMOVED_PLUGIN = Code("removed_plugin", "The API server is given an admission plugin that is gone.", _EFFECTS, _ORIGIN)
REMOVED_CONFIG = Code("removed_config", "A configuration file is of a version that is gone.", [Effect.CANNOT_START])

_GATES = "--feature-gates"
_BOOLEANS = dict.fromkeys(("1", "t", "true"), "true") | dict.fromkeys(("0", "f", "false"), "false")


def _by_name(rows: dict[int, str], prefix: str = "") -> dict[str, int]:
    return {prefix + name: minor for minor, names in rows.items() for name in names.split()}


REMOVED_FLAGS = {program: _by_name(rows, "--") for program, rows in flags.REMOVED.items()}
REMOVED_GATES = _by_name(feature_gates.REMOVED)
# By `Name=value`.
LOCKED_GATES = _by_name(feature_gates.LOCKED)
_REMOVED_ETCD_FLAGS = _by_name(etcd.REMOVED_FLAGS, "--")


@dataclass(frozen=True)
class Refusal:
    code: Code
    program: str
    # The flag, gate or plugin.
    name: str
    # The first minor that refuses it: of Kubernetes, or for etcd, of etcd 3.
    since: int
    # As in "the feature gate Foo", and "removed it".
    what: str
    why: str
    source: str
    # Whether the version that runs now refuses it, and not only the next.
    already: bool = False

    @property
    def setting(self) -> Ref:
        """The same wherever it is seen."""
        return Ref(self.program, name=self.name)

    @property
    def reason(self) -> str:
        return f"{f'etcd 3.{self.since}' if self.program == 'etcd' else f'Kubernetes 1.{self.since}'} {self.why}"

    @property
    def change(self) -> str:
        if self.name == "--cloud-provider" and self.what.count("="):
            return f"Move to the cloud's own controller manager and CSI driver, and then remove {self.what}"
        if self.name == "PodSecurityPolicy":
            return f"Move to Pod Security admission, and then remove {self.what}"
        if self.name == "--node-labels":
            return f"Set the label with kubectl label node, and remove {self.what}"
        if self.name == "--enable-v2":
            return f"See that etcdutl check v2store finds no data, and then remove {self.what}"
        if self.name.startswith("--experimental-") and self.program == "etcd":
            return f"Replace {self.what} with the successor that etcd's upgrade guide for 3.6 names"
        return f"Remove {self.what}"


def refusals(configuration: Configuration, ahead: int, installer: Installer) -> list[Refusal]:
    """What the program refuses as it runs now, and then what its minor `ahead` will, unless the installer drops it."""
    now = _refused_by(configuration, configuration.minor)
    if configuration.generated:
        added = (flag for flag in configuration.flags if not is_own(configuration.program, flag.name, flag.value))
        configuration = replace(configuration, flags=tuple(added))
    later = [one for key, one in _refused_by(configuration, ahead).items() if key not in now]
    if configuration.program == "kube-apiserver":
        # The installer's next release leaves these flags out. A refused value is the user's.
        later = [one for one in later if one.what not in installer.own_api_server_flags]
    # A program that works with it is a vendor's build, which the tables do not describe.
    return later if configuration.working else [*(replace(one, already=True) for one in now.values()), *later]


def is_refused(program: str, name: str, value: str | None, minor: int) -> bool:
    """For one of `Configuration.settings`."""
    flag, _, item = name.partition("=")
    return bool(_refused_by(Configuration(program, (Flag(flag, item or value or ""),)), minor))


def feature_gates_of(configuration: Configuration) -> dict[str, str]:
    return _gates_in(_as_flags(configuration))


def _refused_by(configuration: Configuration, minor: int) -> dict[tuple[str, str], Refusal]:
    program, given = configuration.program, _as_flags(configuration)
    # The kubelet loads its main file alone first, so no drop-in or flag can undo a locked gate in it.
    main = [_gates_of(file) for file in configuration.files if file.flag.name == "--config"]
    found = _of_etcd(given) if program == "etcd" else (*_of_kubernetes(program, given), *_of_kubernetes(program, main))
    # A gate that was locked is later removed, and then that is the reason.
    return {(one.name, one.source): one for one in found if one.since <= minor}


def _as_flags(configuration: Configuration) -> list[Flag]:
    """With the fields of its files that a release can refuse. The command line wins, so it comes last."""
    given = []
    for file in configuration.files:
        given.append(_gates_of(file))
        given += (Flag(name, dig(file.document, name, ""), file.path) for name in ("memorySwap.swapBehavior", "mode"))
    return [*given, *configuration.flags]


def _gates_of(file: ConfigFile) -> Flag:
    gates = dig(file.document, "featureGates", {})
    return Flag(_GATES, ",".join(f"{name}={value}" for name, value in gates.items()), file.path)


def _of_etcd(given: Sequence[Flag]) -> Iterator[Refusal]:
    for flag in given:
        experimental = etcd.NO_EXPERIMENTAL_FLAGS if flag.name.startswith("--experimental-") else None
        if since := _REMOVED_ETCD_FLAGS.get(flag.name, experimental):
            yield Refusal(REMOVED_FLAG, "etcd", flag.name, since, flag.name, "removed it", flag.source)


def _of_kubernetes(program: str, given: Sequence[Flag]) -> Iterator[Refusal]:
    gates = _gates_in(given)
    for flag in given:
        if since := _value_removed_in(flag, gates):
            what = f"{flag.name}={flag.value}"
            yield Refusal(REMOVED_FLAG, program, flag.name, since, what, "no longer takes that value", flag.source)
        if since := REMOVED_FLAGS[program].get(flag.name):
            yield Refusal(REMOVED_FLAG, program, flag.name, since, flag.name, "removed it", flag.source)
        yield from _of_items(program, flag)
        for name, value in _gates_in([flag]).items():
            other = "false" if value == "true" else "true"
            # Only the last value counts.
            if value == gates[name] and (since := LOCKED_GATES.get(f"{name}={other}")):
                what = f"the feature gate {name}={value}"
                yield Refusal(REFUSED_GATE, program, name, since, what, f"locked it to {other}", flag.source)
            if since := REMOVED_GATES.get(name):
                yield Refusal(REFUSED_GATE, program, name, since, f"the feature gate {name}", "removed it", flag.source)


def _of_items(program: str, flag: Flag) -> Iterator[Refusal]:
    """In a flag whose value is a list."""
    for name in (item.partition("=")[0] for item in flag.items):
        if flag.name.endswith("able-admission-plugins") and (since := flags.REMOVED_ADMISSION_PLUGINS.get(name)):
            what = f"the admission plugin {name}"
            yield Refusal(REMOVED_PLUGIN, program, name, since, what, "removed it", flag.source)
        api = "/".join(name.split("/")[:2])
        if flag.name == "--runtime-config" and (since := flags.UNREGISTERED_APIS.get(api)):
            yield Refusal(REMOVED_FLAG, program, api, since, f"{api} in {flag.name}", "removed that API", flag.source)
        if flag.name == "--node-labels" and name.startswith("node-role.kubernetes.io/"):
            what, why = f"{excerpt(name, 100)} in {flag.name}", "forbade a node to give itself a role"
            yield Refusal(REMOVED_FLAG, program, flag.name, flags.NO_OWN_ROLE, what, why, flag.source)


def _gates_in(given: Sequence[Flag]) -> dict[str, str]:
    """Each feature gate with its last value, as true or false."""
    items = (item.removeprefix("kube:").partition("=") for flag in given if flag.name == _GATES for item in flag.items)
    return {name: _BOOLEANS.get(value.lower(), "true") for name, _, value in items}


def _value_removed_in(flag: Flag, gates: dict[str, str]) -> int | None:
    if flag.name in flags.REMOVED_VALUES:
        return flags.REMOVED_VALUES[flag.name].get(flag.value)
    since = flags.REMOVED_CLOUD_PROVIDERS.get(flag.value) if flag.name == "--cloud-provider" else None
    if since and gates.get("DisableCloudProviders") != "false":
        return min(since, flags.CLOUD_PROVIDERS_DISABLED)
    return since

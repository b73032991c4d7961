"""Which of a program's flags, feature gates and admission plugins a release refuses to start with."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...._formats.arguments import Flag
from ...._releases import etcd, feature_gates, flags, rancher
from ...._releases.kubeadm import is_own
from ...._releases.names import COMPLETE_FROM, Names
from ...api import FAIL, WARN, Change, Code, Effect, Host, Installer, Ref, Version, dig, excerpt, listed, parse_version
from .configuration import ConfigFile, Configuration

_EFFECTS = [Effect.SETTING_REFUSED, Effect.CANNOT_START]
# What a host shows follows from the same setting in the cluster's configuration.
_ORIGIN = [Effect.SETTING_REFUSED]
REMOVED_FLAG = Code(
    "removed_flag",
    "A program is given a flag, or a value, that the target refuses, so it will not start.",
    _EFFECTS,
    _ORIGIN,
    severity=[FAIL, WARN],
    fix="Remove or correct it where the installer takes the program's flags from, and on the nodes that already have "
    "it.",
)
REFUSED_GATE = Code(
    "refused_gate",
    "A feature gate is gone, misspelt or locked, or needs one that is off, so the program will not start.",
    _EFFECTS,
    _ORIGIN,
    severity=[FAIL, WARN],
    fix="Remove or correct the gate where the installer takes it from, and on the nodes that already have it.",
)
REMOVED_PLUGIN = Code(
    "removed_plugin",
    "The API server is given an admission plugin that it lacks, so it will not start.",
    _EFFECTS,
    _ORIGIN,
    severity=[FAIL, WARN],
    fix="Take the plugin out of the API server's flags, where the installer takes them from.",
)
REMOVED_CONFIG = Code(
    "removed_config",
    "A configuration file is of a version that the target no longer reads, so its program will not start.",
    [Effect.CANNOT_START],
    severity=[FAIL],
    fix="Convert the file to a version that both releases read, on each node that has it.",
)

_GATES = "--feature-gates"
_BOOLEANS = dict.fromkeys(("1", "t", "true"), "true") | dict.fromkeys(("0", "f", "false"), "false")

REMOVED_FLAGS = flags.REMOVED
REMOVED_GATES = feature_gates.GATES.removed
_REMOVED_ETCD_FLAGS = {f"--{name}": minor for minor, names in etcd.REMOVED_FLAGS.items() for name in names.split()}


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
    # What may be done in place of removing it.
    alternative: str = ""
    # The flag in whose list it is, and the name that a misspelt one was meant to be.
    within: str = ""
    meant: str = ""

    @property
    def setting(self) -> Ref:
        """The same wherever it is seen."""
        return Ref(self.program, name=self.name)

    @property
    def reason(self) -> str:
        series = {"etcd": "etcd 3", rancher.K3S: "k3s 1"}.get(self.program, "Kubernetes 1")
        return f"{series}.{self.since} {self.why}"

    @property
    def change(self) -> str:
        if self.alternative:
            return f"{self.alternative}, or remove {self.what}"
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

    @property
    def edit(self) -> Change | str:
        """For `Installer.change`. It is exact unless something must be done first, or a person must choose."""
        words, is_gate = self.change, self.code is REFUSED_GATE
        if self.meant:
            words = f"Correct {self.what} to {self.meant}"
        elif words != f"Remove {self.what}" or "no such" in self.why or ("=" in self.what and not is_gate):
            return words
        within, source = _GATES if is_gate else self.within, self.source if self.source.startswith("/") else ""
        return Change(words, within or self.name, item=self.name if within else "", to=self.meant, source=source)


def refusals(
    configuration: Configuration, ahead: int, installer: Installer, build: Version | None = None
) -> list[Refusal]:
    """What the program refuses as it runs now, and then what its minor `ahead` will, unless the installer drops it.

    `build` is the version of Kubernetes at that place. Where that is upstream's own, a misspelt name is refused too.
    """
    now = _refused_by(configuration, configuration.minor)
    if configuration.generated:
        added = (flag for flag in configuration.flags if not is_own(configuration.program, flag.name, flag.value))
        configuration = replace(configuration, flags=tuple(added))
    later = [one for key, one in _refused_by(configuration, ahead).items() if key not in now]
    if (installer.runs_kubeadm or installer.bundled) and build and not build.suffix:
        if configuration.version:
            now |= {(one.name, one.source): one for one in _misspellings(configuration, configuration.minor)}
        else:
            later += _misspellings(configuration, max(ahead, build.minor))
    later = [one for one in later if one.name not in installer.own_settings]
    if configuration.program == "kube-apiserver":
        # The installer's next release leaves these flags out. A refused value is the user's.
        later = [one for one in later if one.what not in installer.own_api_server_flags]
    # A program that works with it is a vendor's build, which the tables do not describe.
    return later if configuration.working else [*(replace(one, already=True) for one in now.values()), *later]


def is_refused(program: str, name: str, value: str | None, minor: int) -> bool:
    """For one of `Configuration.settings`."""
    flag, _, item = name.partition("=")
    found = _refused_by(Configuration(program, (Flag(flag, item or value or ""),)), minor)
    # A gate that needs another is not refused in itself.
    return any(not one.alternative for one in found.values())


def build_on(host: Host) -> Version | None:
    """The kubelet's version, unless a vendor has added to it. `Host.version` leaves that out."""
    printed = "".join(host.sent("kubelet version").values()).strip()
    return host.version if printed.endswith(f"v{host.version}") else None


def is_vendors_build(configuration: Configuration) -> bool:
    """Whether it works with a name that upstream lacks, whatever its version says."""
    return configuration.working and bool(_misspellings(configuration, max(configuration.minor, COMPLETE_FROM)))


def _misspellings(configuration: Configuration, minor: int) -> list[Refusal]:
    """The flags, gates and admission plugins that none of upstream's releases has."""
    found, program = [], configuration.program
    for flag in _as_flags(configuration) if program in flags.FLAGS else ():
        for code, kind, prefix, name, names in _names_in(program, flag):
            # Anything else may be a variable that is filled in later, or a value.
            if re.fullmatch(r"[\w-]{1,80}", name) and names.is_unknown(name, minor):
                nearest = names.nearest(name, minor)
                what = f"{prefix}{name}" if prefix else f"the {kind} {name}"
                correction = f"Correct it to {prefix}{nearest}" if nearest else ""
                why = f"has no such {kind}"
                one = Refusal(code, program, prefix + name, minor, what, why, flag.source, False, correction)
                found.append(replace(one, within="" if prefix else flag.name, meant=nearest and prefix + nearest))
    return found


def _names_in(program: str, flag: Flag) -> Iterator[tuple[Code, str, str, str, Names]]:
    if flag.name.startswith("--"):
        yield REMOVED_FLAG, "flag", "--", flag.name[2:], flags.FLAGS[program]
    for gate in _gates_in([flag]):
        if gate not in feature_gates.GROUPS:
            yield REFUSED_GATE, "feature gate", "", gate, feature_gates.GATES
    if flag.name.endswith("able-admission-plugins"):
        yield from ((REMOVED_PLUGIN, "admission plugin", "", one, flags.ADMISSION_PLUGINS) for one in flag.items)


def feature_gates_of(configuration: Configuration) -> dict[str, str]:
    return _gates_in(_as_flags(configuration))


def _refused_by(configuration: Configuration, minor: int) -> dict[tuple[str, str], Refusal]:
    program, given = configuration.program, _as_flags(configuration)
    # The kubelet loads its main file alone first, so no drop-in or flag can undo a locked gate in it.
    main = [_gates_of(file) for file in configuration.files if file.flag.name == "--config"]
    if program == "etcd":
        found = list(_of_etcd(given))
    elif program == rancher.K3S:
        found = list(_of_k3s(given))
    else:
        found = [*_of_needs(program, given, minor), *_of_kubernetes(program, given, minor)]
        found += _of_kubernetes(program, main, minor)
    # Of several reasons the last counts: a gate's lock, and not what it needs.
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


def _of_k3s(given: Sequence[Flag]) -> Iterator[Refusal]:
    for flag in given:
        for what in rancher.REFUSED.keys() & {flag.name, f"{flag.name}={flag.value}"}:
            since, successor = rancher.REFUSED[what]
            one = Refusal(REMOVED_FLAG, rancher.K3S, flag.name, since, what, "no longer takes it", flag.source)
            renamed = "" if "=" in successor else successor
            yield replace(one, alternative=successor and f"Give it {successor} instead", meant=renamed)


def _of_kubernetes(program: str, given: Sequence[Flag], minor: int) -> Iterator[Refusal]:
    gates, locked = _gates_in(given), feature_gates.LOCKED.at(_emulated(given, minor))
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
            if value == gates[name] and (since := locked.get(f"{name}={other}")):
                what = f"the feature gate {name}={value}"
                yield Refusal(REFUSED_GATE, program, name, since, what, f"locked it to {other}", flag.source)
            if since := REMOVED_GATES.get(name):
                yield Refusal(REFUSED_GATE, program, name, since, f"the feature gate {name}", "removed it", flag.source)


def _of_needs(program: str, given: Sequence[Flag], minor: int) -> Iterator[Refusal]:
    """A gate that is on while one that it needs is off. If both are set, the one that is off is blamed."""
    gates, minor = _gates_in(given), _emulated(given, minor)
    # These change the defaults.
    if gates.keys() & feature_gates.GROUPS or any(flag.name == "--min-compatibility-version" for flag in given):
        return
    sources = {name: flag.source for flag in given for name in _gates_in([flag])}
    for name, value in gates.items():
        if others := _in_conflict(name, gates, minor):
            since = minor
            while _in_conflict(name, gates, since - 1):
                since -= 1
            if value == "false":
                why = f"needs it for {listed(others)}, which {'is' if len(others) == 1 else 'are'} on"
            else:
                why = f"takes it only with {listed(others)}, which {'is' if len(others) == 1 else 'are'} off"
            also = f"Set {','.join(f'{other}={value}' for other in others)} as well"
            what = f"the feature gate {name}={value}"
            yield Refusal(REFUSED_GATE, program, name, since, what, why, sources[name], alternative=also)


def _in_conflict(name: str, gates: dict[str, str], minor: int) -> list[str]:
    """The gates that must follow this one: on, if it needs them, or off, if they need it."""
    values = dict.fromkeys(feature_gates.ON_BY_DEFAULT.at(minor), "true") | gates
    needs = [pair.split(":") for pair in feature_gates.NEEDS.at(minor)]
    if gates[name] == "false":
        leads_to = [(needed, gate) for gate, needed in needs if values.get(gate) == "true"]
    else:
        leads_to = [(gate, needed) for gate, needed in needs if needed not in values]
    found = [name]
    for one in found:
        found.extend(other for first, other in leads_to if first == one and other not in found)
    return found[1:]


def _emulated(given: Sequence[Flag], minor: int) -> int:
    """The minor whose defaults and locks apply."""
    versions = (
        item.removeprefix("kube=") for flag in given if flag.name == "--emulated-version" for item in flag.items
    )
    return min([minor, *(version.minor for version in map(parse_version, versions) if version)])


def _of_items(program: str, flag: Flag) -> Iterator[Refusal]:
    """In a flag whose value is a list."""
    for name in (item.partition("=")[0] for item in flag.items):
        if flag.name.endswith("able-admission-plugins") and (since := flags.ADMISSION_PLUGINS.removed.get(name)):
            what = f"the admission plugin {name}"
            yield Refusal(REMOVED_PLUGIN, program, name, since, what, "removed it", flag.source, within=flag.name)
        api = "/".join(name.split("/")[:2])
        if flag.name == "--runtime-config" and (since := flags.UNREGISTERED_APIS.get(api)):
            what, why = f"{api} in {flag.name}", "removed that API"
            yield Refusal(REMOVED_FLAG, program, api, since, what, why, flag.source, within=flag.name)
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

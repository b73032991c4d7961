"""Which of a program's flags, feature gates and admission plugins a release refuses to start with."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...._formats.arguments import Flag
from ...._releases import etcd, feature_gates, flags
from ...api import Code, Effect, Ref, dig, excerpt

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


def flags_of_config(config: Any, source: str = "") -> list[Flag]:
    """The fields of a KubeletConfiguration or KubeProxyConfiguration that a release can refuse, as flags."""
    gates = ",".join(f"{name}={value}" for name, value in dig(config, "featureGates", {}).items())
    fields = (Flag(field, dig(config, field, ""), source) for field in ("memorySwap.swapBehavior", "mode"))
    return [Flag(_GATES, gates, source), *fields]


def refusals(program: str, given: Sequence[Flag], minor: int) -> list[Refusal]:
    """What that minor of the program refuses, each with its earliest reason that still holds."""
    found = _of_etcd(given) if program == "etcd" else _of_kubernetes(program, given)
    # A gate that was locked is later removed, and then that is the reason.
    return list({(one.name, one.source): one for one in found if one.since <= minor}.values())


def _of_etcd(given: Sequence[Flag]) -> Iterator[Refusal]:
    for flag in given:
        experimental = etcd.NO_EXPERIMENTAL_FLAGS if flag.name.startswith("--experimental-") else None
        if since := _REMOVED_ETCD_FLAGS.get(flag.name, experimental):
            yield Refusal(REMOVED_FLAG, "etcd", flag.name, since, flag.name, "removed it", flag.source)


def _of_kubernetes(program: str, given: Sequence[Flag]) -> Iterator[Refusal]:
    gates = gates_in(given)
    for flag in given:
        if since := _value_removed_in(flag, gates):
            what = f"{flag.name}={flag.value}"
            yield Refusal(REMOVED_FLAG, program, flag.name, since, what, "no longer takes that value", flag.source)
        if since := REMOVED_FLAGS[program].get(flag.name):
            yield Refusal(REMOVED_FLAG, program, flag.name, since, flag.name, "removed it", flag.source)
        yield from _of_items(program, flag)
        for name, value in gates_in([flag]).items():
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


def gates_in(given: Sequence[Flag]) -> dict[str, str]:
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

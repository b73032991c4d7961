"""The state of the cluster's systemd units: from systemctl or, under `root`, from an sosreport's copies."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...api import Host, NotCarried, Place, Unreadable, excerpt, probes, shell, shell_file
from ...common.logs import journals

KUBELETS = ("kubelet", "atomic-openshift-node", "origin-node")
RUNTIMES = ("crio", "cri-o", "containerd", "docker")
# Each of these runs a kubelet and a runtime of its own.
BUNDLES = ("k3s", "k3s-agent", "rke2-server", "rke2-agent", "k0scontroller", "k0sworker")
ETCDS = ("etcd", "etcd_container")
_MASTERS = tuple(f"{name}-master-{part}" for name in ("atomic-openshift", "origin") for part in ("api", "controllers"))
OTHERS = (*_MASTERS, *ETCDS, "cri-docker")
CLUSTER_UNITS = (*KUBELETS, *RUNTIMES, *BUNDLES, *OTHERS)
# A unit that systemd has restarted this often, and that has not yet run for this long, is watched until it has.
LOOP_RESTARTS, PROVING_SECONDS = 3, 15

# Flatcar's kubelet is never enabled: a target upholds it.
_STARTED_BY = ("WantedBy", "RequiredBy", "UpheldBy")
_SINCE = "ExecMainStartTimestampMonotonic"
_PROPERTIES = ("Id", "LoadState", "ActiveState", "SubState", "UnitFileState", "NRestarts", _SINCE, *_STARTED_BY)
_SHOW = f"systemctl show -p {','.join(_PROPERTIES)} dnsmasq $UNITS"


@dataclass(frozen=True)
class Unit:
    name: str
    active: str
    sub: str
    # enabled, disabled, static and so on.
    file_state: str
    has_starter: bool = False
    # Whether it is active only between two deaths.
    flapping: bool = False

    @property
    def runs(self) -> bool:
        return self.active in ("active", "reloading") and not self.flapping

    @property
    def enabled(self) -> bool:
        return self.file_state == "enabled"

    @property
    def state(self) -> str:
        return "restarting over and over" if self.flapping else excerpt(f"{self.active} ({self.sub})", 60)


def state_probes(seconds: int) -> list[str]:
    return [
        journals.functions(),
        probes.stat("/run/systemd/system"),
        probes.block(
            "export UNITS",
            probes.run("systemctl", "systemctl", _SHOW, seconds),
            shell_file(__file__, "states.sh"),
            UNITS=" ".join(CLUSTER_UNITS),
            LIMIT_S=seconds,
            PROVING_S=PROVING_SECONDS,
            SINCE=_SINCE,
        ),
    ]


def loaded_units(host: Host) -> dict[str, Unit]:
    if not host.running and (listed := _listed(host.sent("listed units").get("", ""))):
        return listed
    host.require_running()
    if not host.exists("/run/systemd/system"):
        raise NotCarried("The host does not run systemd, so systemctl cannot tell what is active.", "Check by hand.")
    output = host.output("systemctl")
    blocks = _blocks(output.text)
    if not any("Id" in block for block in blocks):
        raise Unreadable(
            f"systemctl show failed: {excerpt(output.text, 200)}", shell("systemctl status --no-pager", on=Place.HOST)
        )
    units = (_shown(host, block) for block in blocks if block.get("LoadState") == "loaded")
    return {unit.name: unit for unit in units}


def _blocks(shown: str) -> list[dict[str, str]]:
    return [dict(re.findall(r"^(\w+)=(.*)$", block, re.MULTILINE)) for block in shown.split("\n\n")]


def _has_stayed_up(host: Host, block: dict[str, str]) -> bool:
    same_run = {"Id": block["Id"], "ActiveState": "active", _SINCE: block.get(_SINCE)}
    return any(same_run.items() <= later.items() for later in _blocks(host.sent("units later").get("", "")))


def _shown(host: Host, block: dict[str, str]) -> Unit:
    ran_for = float(host.said("uptime").get("-") or "inf") - int(block.get(_SINCE) or 0) / 1e6
    flapping = int(block.get("NRestarts") or 0) >= LOOP_RESTARTS and -PROVING_SECONDS < ran_for < PROVING_SECONDS
    active, sub, file_state = (block.get(key, "") for key in ("ActiveState", "SubState", "UnitFileState"))
    name, has_starter = block["Id"].removesuffix(".service"), any(map(block.get, _STARTED_BY))
    return Unit(
        name, active, sub, file_state, has_starter, flapping and active == "active" and not _has_stayed_up(host, block)
    )


def _listed(text: str) -> dict[str, Unit]:
    """From the output of list-units and of list-unit-files, which do not say what starts a unit."""
    file_states = dict(re.findall(r"^([\w-]+)\.service +(enabled|disabled|static)\b", text, re.MULTILINE))
    found = re.findall(r"^\W*([\w-]+)\.service +loaded +(\S+) +(\S+)", text, re.MULTILINE)
    if any(active == "active" for _name, active, _sub in found):
        # systemd does not load a disabled unit that nothing has started, so only its file is listed.
        unloaded = sorted(file_states.keys() - {name for name, _active, _sub in found})
        found += [(name, "inactive", "dead") for name in unloaded if name in KUBELETS]
    return {name: Unit(name, active, sub, file_states.get(name, ""), has_starter=True) for name, active, sub in found}

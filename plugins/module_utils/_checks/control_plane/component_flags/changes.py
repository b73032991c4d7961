"""What the upgrade did to the settings that the cluster stores. Those of static pods are for manifest_changes."""

from __future__ import annotations

from collections import defaultdict

from ...._releases.flags import KUBE_PROXY
from ...api import POST, WARN, Advice, Code, Events, Finding, Json, Observed, Ref, by_hand, dig, listed, parse_version
from ...common.settings.changes import Reconfigured, in_words, pairs
from ...common.settings.refusals import is_refused

SETTINGS_LOST = Code(
    "settings_lost",
    "kube-proxy's mode or range, or an argument that k3s or RKE2 passes on, is gone or has changed.",
    severity=[WARN],
    fix="Unless that was meant, put the setting back, also in what the upgrade writes it from.",
)

# Installers write their ConfigMaps anew with each release's fields and defaults, but never mean to change these.
_VITAL = {KUBE_PROXY: ("mode", "clusterCIDR", "--proxy-mode", "--cluster-cidr")}


def compare_settings(observed: Observed) -> Events:
    if observed.phase != POST:
        return
    lost: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for pair in pairs(observed.cluster_before, _with_emptied(observed.cluster_before, observed.cluster)):
        program, node, origin = pair.new["program"], pair.new["node"], pair.new["origin"]
        if node and node not in observed.cluster["bundling_nodes"]:
            continue
        found = pair.diff
        words = in_words(found)
        names = [name for name in (*found.lost, *found.changed) if not _had_to_go(pair, name)]
        for name in names:
            if (node and name in found.lost) or name in _VITAL.get(program, ()):
                lost[program][f"in {origin}, {words.pop(name)}"].append(node)
        if others := [words[name] for name in names if name in words]:
            yield Advice(f"Since the baseline, for {program} in {origin}: {listed(others, 6)}.")
    for program, clauses in lost.items():
        nodes = sorted({node for some in clauses.values() for node in some if node})
        where = f" on {listed(nodes)}" if nodes else ""
        yield Finding(
            SETTINGS_LOST,
            status=WARN,
            subject=Ref(program),
            message=f"{program}{where} has lost settings that it had before the upgrade: {listed(clauses, 6)}.",
            fix=by_hand("Unless that was meant, put them back there, and in what the upgrade writes that from."),
            details={"nodes": nodes, "settings": list(clauses), "count": len(clauses)},
            affects=Ref.nodes(nodes),
        )


def _with_emptied(before: Json | None, now: Json) -> Json:
    """A program that has lost its last argument has no record, so it is given an empty one."""
    present = {(one["program"], one["node"]) for one in now["configurations"]}
    versions = now["bundling_nodes"]
    emptied = [
        {**old, "settings": {}, "version": versions[old["node"]]}
        for old in dig(before, "configurations", [])
        if old["node"] in versions and (old["program"], old["node"]) not in present
    ]
    return {"configurations": [*now["configurations"], *emptied]}


def _had_to_go(pair: Reconfigured, name: str) -> bool:
    version = parse_version(pair.new["version"])
    return version is not None and is_refused(pair.new["program"], name, None, version.minor)

"""Paste a finding's printed fix into the kubeadm cluster, each command at its place."""

import itertools
import re
from dataclasses import dataclass

from tests.lab.kubeadm import KubeadmCluster, Node
from tests.lab.planted import FUNCTIONS


@dataclass(frozen=True)
class ByHand:
    """The one step that takes a person: a pattern for the place that it must name, and what they do on which node."""

    names: str
    node: str
    script: str


def paste(cluster: KubeadmCluster, finding: dict, by_hand: ByHand | None = None) -> None:
    """Every command must succeed. Steps by hand are passed over, but for the first that `by_hand` is about."""
    fix = finding["fix"]
    steps = [*fix["steps"], *fix["verify"]]
    if by_hand:
        asked = [step for step in steps if not step["command"] and re.search(by_hand.names, step["text"])]
        assert asked, f"No step by hand names {by_hand.names}:\n{finding['remedy']}"
        done = {"command": f"(. {FUNCTIONS}; {by_hand.script})", "place": "node", "machine": by_hand.node}
        steps[steps.index(asked[0])] = done
    commands = [step for step in steps if step["command"]]
    assert commands, f"The fix has no command:\n{finding['remedy']}"
    # Commands at one place share a shell, and so its variables.
    for nodes, there in itertools.groupby(commands, lambda step: _nodes(cluster, finding, step)):
        script = "\n".join(f"{{ {step['command']}\n}} || exit" for step in there)
        for node in nodes:
            node.run(f"set +e; cd\n{script}")


def _nodes(cluster: KubeadmCluster, finding: dict, step: dict) -> list[Node]:
    if step["machine"]:
        return [cluster.nodes[step["machine"]]]
    names = {
        "client": ["cp1"],
        "master": ["cp1"],
        "masters": [name for name in cluster.nodes if name.startswith("cp")],
        "host": [finding["host"]],
        "node": finding["nodes"] or [finding["host"]],
    }
    return [cluster.nodes[name] for name in names[step["place"]]]

"""Whether the rest of the cluster can spare this node now."""

from __future__ import annotations

from dataclasses import replace

from ..api import FAIL, FOREVER, NODES, OPENSHIFT4, PODS, PRE, WARN, Area, Cluster, Code, Events, Examined, Json, Moment
from ..api import Run, admin_command, cluster_check, condition_is, is_cordoned, is_leaving, name_of, shell
from ..common.explanation.explainer import POD_EVIDENCE, Explainer
from ..common.node_findings import node_finding
from ..common.pods.on_nodes import gated_node, pods_on
from .pod_starts import STARTS_NO_POD, unstarted
from .static_pods import STATIC_POD_DOWN, by_master, down, usual_parts

NOT_BACK = Code(
    "not_back",
    "A node that has had its upgrade is no longer Ready.",
    severity=[FAIL],
    fix="Bring that node back, and find out why it failed, before another goes down.",
)
LEFT_CORDONED = Code(
    "left_cordoned",
    "The node before this one is still cordoned.",
    severity=[WARN],
    fix="Uncordon that node.",
)


@cluster_check(
    codes=[STATIC_POD_DOWN, NOT_BACK, LEFT_CORDONED, STARTS_NO_POD],
    area=Area.NODES,
    phases=[PRE],
    uses=[NODES, PODS],
    part_is_enough=POD_EVIDENCE,
    moments=[Moment.BEFORE_DRAIN],
)
def node_turn(cluster: Cluster, run: Run) -> Events:
    """Before a node goes down, the control plane's pods are Ready, and the nodes before it have come back."""
    own, explainer = name_of(gated_node(cluster, run)), Explainer(cluster, run)
    yield Examined(1)
    masters = by_master(cluster)
    usual = usual_parts(masters.values())
    for name, pods in masters.items():
        # A master's own pods are for control_plane, which knows how a half-upgraded one looks.
        for finding in down(cluster, explainer, name, pods, usual) if name != own else ():
            # OpenShift 4's operators restart these at any time, one master after another.
            yield replace(finding, status=WARN) if cluster.platform == OPENSHIFT4 else finding
    if not run.done_nodes:
        return
    for node in cluster.objects(NODES.beyond_node()):
        if name_of(node) in run.done_nodes and not is_leaving(node):
            yield from _came_back(cluster, explainer, node, is_last=name_of(node) == run.done_nodes[-1])


def _came_back(cluster: Cluster, explainer: Explainer, node: Json, is_last: bool) -> Events:
    name = name_of(node)
    if not condition_is(node, "Ready"):
        message = f"{name} passed its gate, but is no longer Ready. The same upgrade may do that to the next node."
        finding = node_finding(NOT_BACK, FAIL, name, message, cluster.installer.read_kubelet_log(name))
        yield replace(finding, patience=FOREVER)
    elif is_last:
        # It was cordoned at its own gate, so only now has it been given pods.
        # Those that merely wait may be pulling a large image.
        pods = [pod for pod in pods_on(cluster, name, PODS) if pod.runs or explainer.events.has_no_sandbox(pod)]
        yield from unstarted(cluster, explainer, name, pods)
        if is_cordoned(node):
            message = f"{name} has had its upgrade, but is still cordoned, so it takes none of the next node's pods."
            yield node_finding(LEFT_CORDONED, WARN, name, message, shell(admin_command(cluster.cli, "uncordon", name)))

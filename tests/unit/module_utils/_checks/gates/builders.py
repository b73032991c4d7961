"""A cluster in the middle of a healthy rolling upgrade, and its gates."""

from plugins.module_utils._model.plan import Moment
from tests.unit.harness import ago, run_check
from tests.unit.module_utils._checks.workload_builders import node, pod, unready

PROGRAMS = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler")


def master(name, down=(), gone=()):
    objects = [node(name, labels={"node-role.kubernetes.io/control-plane": ""})]
    for program in (one for one in PROGRAMS if one not in gone):
        labels = {"component": program, "tier": "control-plane"}
        static = pod(f"{program}-{name}", namespace="kube-system", on=name, owner=("Node", name), labels=labels)
        static["metadata"]["annotations"] = {"kubernetes.io/config.mirror": "a"}
        if program in down:
            unready(static, ago(seconds=5), state={"running": {"startedAt": ago(seconds=6)}})
        objects.append(static)
    return objects


def creating(name, on="w1", **more):
    item = pod(name, on=on, creationTimestamp=ago(seconds=8), **more)
    return unready(item, ago(seconds=8), "Pending", state={"waiting": {"reason": "ContainerCreating"}})


def event(about, reason, message, kind="Pod", namespace="brokers", type="Warning"):
    return {
        "kind": "Event",
        "metadata": {"name": f"{about}.1", "namespace": namespace},
        "involvedObject": {"kind": kind, "name": about, "namespace": namespace if kind == "Pod" else ""},
        "reason": reason,
        "message": message,
        "type": type,
        "count": 5,
        "lastTimestamp": ago(seconds=3),
    }


def before(check, name, *objects, **intent):
    return run_check(check, list(objects), "pre", node=name, moments=frozenset([Moment.BEFORE_DRAIN]), **intent)


def after(check, name, *objects, was=None, **intent):
    """`was` is the cluster as the gate before the drain saw it."""
    seen = before(check, name, *was).observation if was else None
    return run_check(
        check, list(objects), node=name, moments=frozenset([Moment.AFTER_NODE]), before_node=seen, **intent
    )

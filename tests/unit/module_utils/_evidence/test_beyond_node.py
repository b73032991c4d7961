import pytest

from plugins.module_utils._evidence.focus import on_node
from plugins.module_utils._evidence.kinds import NODES, PODS
from plugins.module_utils._evidence.snapshot import Snapshot
from tests.unit.harness import MemorySource

OBJECTS = [
    *({"kind": "Node", "metadata": {"name": name}} for name in "ab"),
    *(
        {"kind": "Pod", "metadata": {"namespace": namespace, "name": f"{namespace}-{node}"}, "spec": {"nodeName": node}}
        for namespace in ("kube-system", "shop")
        for node in "ab"
    ),
]


def test_only_the_marked_kind_reaches_beyond_the_node():
    snapshot, system = Snapshot(MemorySource(OBJECTS), on_node("a")), PODS.where(namespace="kube-system")
    assert len(snapshot.objects(NODES.beyond_node())) == 2
    assert len(snapshot.objects(NODES)) == 1
    assert [pod.name for pod in snapshot.objects(system.beyond_node())] == ["kube-system-a", "kube-system-b"]
    assert [pod.name for pod in snapshot.objects(system)] == ["kube-system-a"]
    assert [pod.name for pod in snapshot.objects(PODS)] == ["kube-system-a", "shop-a"]


def test_a_gate_cannot_list_every_pod():
    with pytest.raises(LookupError, match="every pod"):
        Snapshot(MemorySource(OBJECTS), on_node("a")).objects(PODS.beyond_node())
    assert len(Snapshot(MemorySource(OBJECTS)).objects(PODS.beyond_node())) == 4

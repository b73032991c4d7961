import pytest

from plugins.module_utils._checks.common.openshift import conditions


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Cluster operator machine-config is still updating", ["machine-config"]),
        ("Some cluster operators are still updating: dns, network", ["dns", "network"]),
        ("wait has exceeded 40 minutes for these operators: etcd, kube-apiserver", ["etcd", "kube-apiserver"]),
        ("Working towards 4.16.2: 12% complete, waiting up to 40 minutes on etcd", ["etcd"]),
        ("Multiple cluster operators should not be upgraded:\n* Cluster operator etcd should not", ["etcd"]),
        ("Cluster version is 4.15.3", []),
    ],
)
def test_operators_named(text, names):
    assert conditions.operators_named(text) == names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("m-10 is unhealthy.", ["m-10"]),
        ("pod/kube-apiserver-m-1 is not ready", ["m-1"]),
        ("Missing operand on node east-m-1.", ["east-m-1"]),
        ('node "gone.ec2.internal" not ready', ["gone.ec2.internal"]),
        ("1 nodes are failing on revision 16", []),
    ],
)
def test_nodes_named(text, names):
    assert conditions.nodes_named(text, ["m-1", "m-10", "east-m-1"]) == names

import re

import pytest

from plugins.module_utils._evidence.installers.detection import INSTALLERS, Aks, Eks, Gke, Kubeadm, Kubespray, Unknown
from plugins.module_utils._evidence.installers.rancher import K3s
from plugins.module_utils._model.changes import Change
from plugins.module_utils._model.refs import PROGRAMS, Part
from plugins.module_utils._run.host import collect
from tests.pasting import objections
from tests.unit.staged_host import StagedHost


def every_command(installer):
    fixes = [
        *(installer.change(Part.KUBELET, "Remove Old", in_file) for in_file in (False, True)),
        *(installer.change(part, "Remove --old") for part in PROGRAMS),
        installer.upgrade_node("n1"),
        installer.renew_certificates(),
    ]
    return [step.command for fix in fixes for step in fix.steps if step.command]


@pytest.mark.parametrize("profile", INSTALLERS)
def test_only_kubeadm_gets_its_commands(profile):
    assert any("kubeadm " in command for command in every_command(profile())) == (profile is Kubeadm)


def test_an_unknown_installer_gets_no_command():
    assert every_command(Unknown()) == []


def test_a_name_stays_one_word():
    assert "--limit 'a; reboot'" in str(Kubespray().upgrade_node("a; reboot"))


@pytest.mark.parametrize(
    ("name", "folders", "unit"),
    [
        ("k3s", ["agent"], "k3s-agent"),
        ("k3s", ["agent", "server/tls"], "k3s"),
        ("rke2", ["agent"], "rke2-agent"),
        ("rke2", ["agent", "server/tls"], "rke2-server"),
    ],
)
def test_a_host_is_told_to_restart_the_unit_that_it_has(tmp_path, name, folders, unit):
    staged = StagedHost(tmp_path, {f"/var/lib/rancher/{name}/{folder}": None for folder in folders})
    fix = collect(staged.access(), []).installer.change(Part.KUBELET, "Remove --old")
    assert fix.steps[-1].command.endswith(f"restart {unit}")


def pool_node(name, labels, provider_id=""):
    return {"metadata": {"name": name, "labels": labels}, "spec": {"providerID": provider_id}}


REGION = "topology.kubernetes.io/region"
BY_EKSCTL = {"eks.amazonaws.com/nodegroup": "web", "alpha.eksctl.io/cluster-name": "shop", REGION: "eu-north-1"}
ON_AKS = {"kubernetes.azure.com/agentpool": "web", REGION: "westus"}


@pytest.mark.parametrize(
    ("profile", "labels", "words", "is_command"),
    [
        (Eks, BY_EKSCTL, "--region eu-north-1 eks describe-cluster --name shop", True),
        (Eks, BY_EKSCTL, '--cluster-name shop --nodegroup-name web --kubernetes-version "$to"', True),
        (Eks, {"karpenter.sh/nodepool": "system", "eks.amazonaws.com/compute-type": "auto"}, "Auto Mode", False),
        (Eks, {"eks.amazonaws.com/nodegroup": "web"}, "--nodegroup-name web", False),
        (Eks, {"karpenter.sh/nodepool": "spot"}, "NodePool spot", False),
        (Eks, {"alpha.eksctl.io/nodegroup-name": "own"}, "self-managed group own", False),
        (Eks, {}, "On Fargate", False),
        (
            Aks,
            ON_AKS | {"kubernetes.azure.com/cluster": "MC_prod_shop_westus"},
            "--subscription 0a-1b -g prod --cluster-name shop -n web",
            True,
        ),
        (Aks, ON_AKS | {"kubernetes.azure.com/cluster": "MC_prod_a_shop_westus"}, "--name web", False),
        (Gke, {"cloud.google.com/gke-nodepool": "web"}, "--node-pool web --project acme", False),
    ],
)
def test_a_providers_fix_has_the_names_that_the_nodes_tell(profile, labels, words, is_command):
    provider_id = "azure:///subscriptions/0a-1b/resourceGroups/mc/n" if profile is Aks else "gce://acme/us-east1-b/n"
    nodes = [pool_node(name, labels, provider_id) for name in ("n1", "n2")]
    fix = profile(nodes=nodes).upgrade_nodes(["n1", "n2"])
    assert str(fix).count(words) == 1
    assert [bool(fix.risk), any(step.command for step in fix.steps)] == [is_command] * 2
    assert objections([("pool", step.command) for step in (*fix.steps, *fix.verify) if step.command]) == []


def test_only_the_pools_of_the_named_nodes_are_upgraded():
    nodes = [pool_node(pool, {"cloud.google.com/gke-nodepool": pool}) for pool in ("a", "b", "c")]
    assert re.findall(r"--node-pool (\w)", str(Gke(nodes=nodes).upgrade_nodes(["a", "c"]))) == ["a", "c"]


@pytest.mark.parametrize(("names", "units"), [(["s"], ["k3s"]), (["a"], ["k3s-agent"]), ("as", ["k3s", "k3s-agent"])])
def test_a_node_is_told_to_restart_the_unit_of_its_role(names, units):
    k3s = K3s(nodes=[pool_node("s", {"node-role.kubernetes.io/control-plane": "true"}), pool_node("a", {})])
    fix = k3s.change(Part.KUBELET, "Remove --old", nodes=list(names))
    assert [step.command.split()[-1] for step in fix.steps if step.command] == units
    assert f"-u {units[-1]} " in str(k3s.read_kubelet_log(names[0]))


@pytest.mark.parametrize(("program", "words"), [("etcd", "quorum"), ("kube-apiserver", "API"), ("kube-scheduler", "")])
def test_stopping_etcd_or_an_api_server_says_its_risk_once(program, words):
    (part,) = (part for part, name in PROGRAMS.items() if name == program)
    for fix in (Kubeadm().restart_static_pod(program), Kubeadm().change(part, Change("", "--old"), nodes=["a", "b"])):
        assert fix.risk.count(words) == 1

import json

import pytest

from plugins.module_utils._checks.nodes.running_kubelets.check import MOST_GROUPS, running_kubelets
from plugins.module_utils._evidence import kubelet_pages
from plugins.module_utils._model.errors import Unreadable
from tests.unit.harness import MemorySource, codes, run_check
from tests.unit.module_utils._checks.kubeadm_builders import mirror_pod, shared_kubelet_config

EKS, AKS = {"eks.amazonaws.com/nodegroup": "web"}, {"kubernetes.azure.com/cluster": "c", "agentpool": "web"}
# What a kubelet of 1.34 shows although nobody set it.
DEFAULTS = {"maxPods": 110, "podPidsLimit": -1, "cpuManagerPolicy": "none", "failCgroupV1": False, "memorySwap": {}}


def node(name, labels=EKS, version="1.34.1", ready="True", system="linux"):
    info = {"kubeletVersion": f"v{version}", "operatingSystem": system}
    status = {"nodeInfo": info, "conditions": [{"type": "Ready", "status": ready}]}
    return {"kind": "Node", "metadata": {"name": name, "labels": labels}, "status": status}


class Proxy(MemorySource):
    def __init__(self, objects, cgroup=2, fault=None, version="1.34.1", **settings):
        super().__init__(objects, version)
        metrics = f"# TYPE kubelet_cgroup_version gauge\nkubelet_cgroup_version {cgroup}\n" if cgroup else ""
        self.pages = {"configz": json.dumps({"kubeletconfig": DEFAULTS | settings}), "metrics": metrics}
        self.fault, self.asked = fault, set()

    def kubelet_page(self, node, page):
        self.asked.add(node)
        if self.fault:
            raise self.fault
        return self.pages[page]


def check(source, phase="pre", target="1.35", **intent):
    return run_check(running_kubelets, source, phase, target, enabled=frozenset(["read_kubelets"]), **intent)


@pytest.mark.parametrize(("labels", "lines"), [(EKS, 1), ({}, 0)])
def test_without_the_option_nobody_is_asked_and_a_managed_cluster_is_told(labels, lines):
    source = Proxy([node("a", labels)], cgroup=1)
    outcome = run_check(running_kubelets, source, "pre", "1.35")
    assert (outcome.status, source.asked, len(outcome.unchecked)) == ("skip", set(), lines)


def test_one_ready_node_of_each_pool_and_version_is_asked():
    pools = [{"eks.amazonaws.com/nodegroup": f"p{number % 5}"} for number in range(500)]
    nodes = [node(f"n{number:03}", labels, ready=str(number != 0)) for number, labels in enumerate(pools)]
    fargate = node("fargate", {"eks.amazonaws.com/compute-type": "fargate"})
    source = Proxy([*nodes, node("old", pools[0], "1.33.4"), fargate])
    assert check(source).status == "pass"
    assert source.asked == {"n001", "n002", "n003", "n004", "n005", "old"}


def test_pools_beyond_the_limit_or_the_time_are_no_pass(monkeypatch):
    source = Proxy([node(f"n{number}", {"eks.amazonaws.com/nodegroup": f"p{number}"}) for number in range(99)])
    assert (check(source).status, len(source.asked)) == ("unknown", MOST_GROUPS)
    monkeypatch.setattr(kubelet_pages, "SECONDS_IN_ALL", 0)
    source = Proxy([node("a")])
    assert (check(source).status, source.asked) == ("unknown", set())


@pytest.mark.parametrize("configz", ["<html>", "{}", '{"kubeletconfig": []}'])
def test_another_answer_is_no_pass(configz):
    source = Proxy([node("a")])
    source.pages["configz"] = configz
    assert check(source).status == "unknown"


def test_a_kubelet_that_does_not_answer_is_no_pass():
    assert check(Proxy([node("a")], fault=Unreadable("No answer."))).status == "unknown"


def test_cgroup_v1_warns_although_the_default_of_fail_cgroup_v1_shows_as_false():
    (finding,) = check(Proxy([node("a"), node("b")], cgroup=1)).records()
    assert (finding["code"], finding["status"], finding["evidence"]["nodes"]) == ("cgroup_v1", "warn", ["a", "b"])
    assert "the pool web will get a node image" in finding["remedy"]


@pytest.mark.parametrize(
    ("objects", "cgroup", "target", "verdict"),
    [
        ([node("a")], 1, "1.34.2", "pass"),
        ([node("a", version="1.35.0")], 1, "1.36", "pass"),
        ([node("a", system="windows")], 0, "1.35", "pass"),
        ([node("a")], 0, "1.35", "unknown"),
        (
            [node("a", {}), mirror_pod("kube-apiserver"), shared_kubelet_config("failCgroupV1: false\n")],
            1,
            "1.35",
            "pass",
        ),
    ],
)
def test_when_the_cgroup_version_matters(objects, cgroup, target, verdict):
    assert check(Proxy(objects, cgroup), target=target).status == verdict


@pytest.mark.parametrize(
    ("labels", "settings", "found"),
    [
        (EKS, {"featureGates": {"AppArmor": True}}, [("refused_gate", "warn")]),
        (EKS, {"memorySwap": {"swapBehavior": "UnlimitedSwap"}}, [("removed_flag", "warn")]),
        (EKS, {"featureGates": {"KubeletCredentialProviders": True}}, []),
        (AKS, {"featureGates": {"AppArmor": True}}, []),
    ],
)
def test_only_a_setting_that_may_be_the_users_warns(labels, settings, found):
    source = Proxy([node("a", labels, "1.27.9")], version="1.27.9", **settings)
    assert codes(check(source, target="1.33")) == found


def upgraded(before, after, labels=EKS):
    record = json.loads(json.dumps(check(Proxy([node("old")], **before)).observation))
    assert "hunter2" not in str(record)
    return check(Proxy([node("new", labels, "1.35.0")], **after), "post", before=record)


def test_a_chosen_setting_that_the_new_nodes_lack_warns():
    chosen = {"podPidsLimit": 4096, "allowedUnsafeSysctls": ["net.*"], "staticPodURLHeader": {"a": ["hunter2"]}}
    (finding,) = upgraded(chosen, {}).records()
    assert finding["evidence"]["settings"] == ["allowedUnsafeSysctls (is gone)", "podPidsLimit (was 4096, is -1)"]
    assert "launch template" in finding["remedy"]


@pytest.mark.parametrize(
    ("before", "after", "advice"),
    [
        ({}, {"podPidsLimit": 100}, "podPidsLimit (was -1, is 100)"),
        ({"kubeReserved": {"memory": "1Gi"}}, {"kubeReserved": {"memory": "2Gi"}}, "kubeReserved.memory"),
        ({"cgroup": 1}, {}, "moved to cgroup v2"),
        ({}, {"failCgroupV1": True, "aFieldOfTheNewRelease": 3}, ""),
    ],
)
def test_a_default_that_changes_is_no_loss(before, after, advice):
    outcome = upgraded(before, after)
    assert (outcome.status, bool(outcome.advice), advice in str(outcome.advice)) == ("pass", bool(advice), True)


def test_a_machine_of_another_size_has_other_limits():
    assert upgraded({"maxPods": 58}, {"maxPods": 29}, EKS | {"node.kubernetes.io/instance-type": "s"}).status == "pass"


def test_a_pool_that_goes_back_to_cgroup_v1_warns():
    assert codes(upgraded({}, {"cgroup": 1})) == [("back_to_v1", "warn")]


def test_a_pool_that_has_taken_anothers_place_is_said_not_to_be_compared():
    outcome = upgraded({"podPidsLimit": 4096}, {}, {"eks.amazonaws.com/nodegroup": "web-2"})
    assert "no kubelet of the pool web-2" in str(outcome.reasons)

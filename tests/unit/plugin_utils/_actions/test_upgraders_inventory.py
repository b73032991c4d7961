import shlex

import pytest

from plugins.module_utils._evidence.installers.kubespray import Kubespray
from plugins.module_utils._model.fixes import by_hand
from plugins.plugin_utils._actions.upgraders_inventory import name_inventory

KUBESPRAYS = {
    "groups": {"kube_control_plane": ["cp"]},
    "hostvars": {"cp": {"kube_network_plugin": "calico"}},
    "ansible_inventory_sources": ["/srv/my cluster/hosts.ini", "/srv/more"],
}


def commands(fix, task_vars):
    finding = {"fix": fix.record(), "remedy": str(fix)}
    name_inventory({"findings": [finding]}, task_vars)
    found = [step["command"] for step in finding["fix"]["steps"] if step["command"]]
    assert set(found) <= set(finding["remedy"].splitlines())
    return [shlex.split(line) for line in found]


def test_the_upgraders_own_inventory_makes_commands_and_the_facts_come_before_a_limit():
    start = ["ansible-playbook", "-i", "/srv/my cluster/hosts.ini", "-i", "/srv/more", "-b"]
    expected = [[*start, "playbooks/facts.yml"], [*start, "upgrade-cluster.yml", "--limit", "w1"]]
    assert commands(Kubespray().upgrade_node("w1"), KUBESPRAYS) == expected


@pytest.mark.parametrize(
    "change", [{"hostvars": {"cp": {}}}, {"groups": {}}, {"awx_job_id": 7}, {"upgrade_guard_hook_name": "a"}]
)
def test_any_other_inventory_leaves_a_step_by_hand(change):
    assert commands(Kubespray().upgrade_node("w1"), KUBESPRAYS | change) == []


def test_text_that_looks_like_such_a_step_stays_text():
    assert commands(by_hand(Kubespray().upgrade_node().steps[-1].text), KUBESPRAYS) == []

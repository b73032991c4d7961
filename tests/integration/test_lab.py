"""The lab itself works."""

import pytest

from tests.lab.control_plane import ApiError
from tests.lab.sshd import Sshd


def test_real_controllers_roll_out_a_daemonset(control_plane, kubelet):
    kubelet.add_node("node-1")
    template = {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [{"name": "a", "image": "a:1"}]}}
    spec = {"selector": {"matchLabels": {"app": "a"}}, "template": template}
    daemonset = control_plane.apply(
        {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "a"}, "spec": spec}
    )
    kubelet.roll_out(daemonset)
    control_plane.shell("oc set image daemonset/a a=a:2")
    kubelet.roll_out(daemonset)

    assert control_plane.kubectl("get", "pods", "-o", "jsonpath={..containerStatuses[*].image}") == "a:2"
    with pytest.raises(ApiError, match="403"):
        control_plane.request("GET", "/api/v1/pods", token=control_plane.unprivileged_token)


def test_ansible_inherits_no_cluster(ansible, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", "production")
    assert "KUBECONFIG" not in ansible.run_module("ansible.builtin.command", {"cmd": "env"})["stdout"]


def test_ssh_host_has_sudo_and_no_python(ansible):
    with Sshd(banner="Authorised use only", requiretty=True) as host:
        inventory = {"all": {"hosts": {"node": host.vars}}}
        script = "id -un; ! command -v python3"
        result = ansible.run_module("ansible.builtin.raw", script, host="node", inventory=inventory, cli=["--become"])

    assert (result["rc"], result["stdout_lines"][-1]) == (0, "root")
    assert "Authorised use only" in result["stdout"]

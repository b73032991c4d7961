"""The cluster modules as Ansible ships them to another Python, as on a bastion."""

import json
import sys

import pytest

from plugins.module_utils._formats.documents import load_documents
from plugins.module_utils._model.errors import Unreadable

CUSTOM = {"id": "named", "kind": "Namespace", "assert": "metadata.name", "message": "No name.", "remedy": "Name it."}


def python_without(folder, *libraries):
    """An interpreter on which these libraries are not installed."""
    site = folder / f"without-{'-'.join(libraries)}"
    site.mkdir()
    (site / "sitecustomize.py").write_text(f"import sys\nsys.modules.update(dict.fromkeys({libraries!r}))\n")
    python = site / "python"
    python.write_text(f'#!/bin/sh\nPYTHONPATH={site} exec {sys.executable} "$@"\n')
    python.chmod(0o755)
    return str(python)


def inventory_of(**interpreters):
    hosts = {name: {"ansible_python_interpreter": python} for name, python in interpreters.items()}
    return {"all": {"hosts": hosts, "vars": {"ansible_connection": "local"}}}


def test_the_action_group_and_an_inline_kubeconfig_on_a_bastion(control_plane, kubelet, ansible):
    # The kubeconfig's harmless words are also the finding's.
    kubelet.add_node("lab-admin", ready=False)
    kubeconfig = json.loads(control_plane.cert_kubeconfig.read_text())
    user = kubeconfig["users"][0]["user"]
    user["token"] = control_plane.admin_token
    on_bastion = {"delegate_to": "bastion"}
    play = {
        "hosts": "localhost",
        "gather_facts": False,
        "module_defaults": {"group/upgrade_guard.cluster.k8s": {"kubeconfig": kubeconfig, "fail_on": []}},
        "tasks": [
            {"upgrade_guard.cluster.cluster_checks": {"only": ["node_health"]}, "register": "nodes", **on_bastion},
            {"upgrade_guard.cluster.daemonset_images": {"name": "absent"}, "register": "images", **on_bastion},
            {"upgrade_guard.cluster.report": {"results": ["{{ nodes }}", "{{ images }}"], "fail_on": []}},
        ],
    }
    run = ansible.run([play], inventory=inventory_of(bastion=python_without(ansible.folder)), args=["-vvv"])

    report = run.report("post_upgrade")
    assert run.rc == 0
    assert "AnsiballZ_cluster_checks" in run.output
    assert "AnsiballZ_daemonset_images" in run.output
    assert {finding["check"] for finding in report["findings"]} == {"node_health", "daemonset_images"}
    assert "Node/lab-admin" in [finding["subject"] for finding in report["findings"]]
    assert report["cluster"]["source"] == control_plane.url
    assert "********" not in json.dumps(report)
    assert user["token"] not in run.output
    assert user["client-key-data"][40:100] not in run.output


@pytest.fixture
def tls_secret(control_plane):
    pair = {"tls.crt": control_plane.server_cert.read_text(), "tls.key": "unused"}
    metadata = {"name": "serving", "namespace": "kube-system"}
    control_plane.apply(
        {"apiVersion": "v1", "kind": "Secret", "type": "kubernetes.io/tls", "metadata": metadata, "stringData": pair}
    )


@pytest.mark.usefixtures("tls_secret")
def test_a_missing_library_is_named(control_plane, ansible):
    # The client brings urllib3 with it.
    absent = {"kubernetes": ["kubernetes", "urllib3"]} | {
        name: [name] for name in ("openshift", "jmespath", "cryptography")
    }
    args = {"kubeconfig": str(control_plane.kubeconfig), "custom_checks": [CUSTOM], "only": ["named", "certificates"]}
    play = {"hosts": "all", "gather_facts": False, "tasks": [{"upgrade_guard.cluster.cluster_checks": args}]}
    inventory = inventory_of(**{library: python_without(ansible.folder, *names) for library, names in absent.items()})

    lines = ansible.run([play], inventory=inventory).output.splitlines()

    for library in absent:
        (line,) = [line for line in lines if line.startswith(f"fatal: [{library}]")]
        assert (
            f"Failed to import the required Python library ({library})" in json.loads(line.partition("=> ")[2])["msg"]
        )


def test_so_is_pyyaml_for_a_saved_file(monkeypatch):
    monkeypatch.setitem(sys.modules, "yaml", None)
    with pytest.raises(Unreadable, match=r"the required Python library \(PyYAML\)"):
        load_documents("kind: &anchor Node", "nodes.yaml")


def test_a_module_that_crashes_says_of_what(ansible):
    inventory = inventory_of(bastion=python_without(ansible.folder, "difflib"))
    result = ansible.run_module("cluster_checks", {"source": "none.yaml"}, host="bastion", inventory=inventory)
    assert (result["failed"], result["verdict"]) == (True, "error")
    assert "difflib" in result["msg"] + result.get("module_stderr", "")

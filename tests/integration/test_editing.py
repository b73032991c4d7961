"""The printed edits of a ConfigMap, pasted at a real API server."""

import json

import pytest
import yaml

from plugins.module_utils._checks.common.logs.quote import quote_line
from plugins.module_utils._checks.common.signatures.signature import Program, Speaker
from plugins.module_utils._evidence.installers.kubeadm import Kubeadm
from plugins.module_utils._model.editing import edit_config_map
from plugins.module_utils._run.cluster import check_cluster

DATA = {"config.conf": 'mode: iptabels \n\tquoted: "$(it\'s)"\n', "other": "mode: iptabels"}
PATH = "/api/v1/namespaces/default/configmaps/proxy"


def test_one_key_is_edited_and_the_way_back_restores_it(control_plane, tmp_path):
    metadata = {"name": "proxy", "namespace": "default", "labels": {"app": "proxy"}}
    control_plane.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": DATA})
    fix = edit_config_map("kubectl", "default", "proxy", "config.conf", "s/iptabels/iptables/")
    (edit,), (back,) = fix.steps, fix.way_back

    control_plane.shell(f"HOME={tmp_path}; {edit.command}")
    edited = control_plane.get(PATH)
    assert edited["data"] == {**DATA, "config.conf": DATA["config.conf"].replace("iptabels", "iptables")}
    assert edited["metadata"]["labels"] == metadata["labels"]

    (kept,) = tmp_path.glob("proxy.??????")
    control_plane.shell(f"old_proxy={kept}; {back.command}")
    assert control_plane.get(PATH)["data"] == DATA


SECRET = 'it\'s "a=b" \\ $(id) <&>'
STORED = {
    "v1beta4": "apiServer:\n    extraArgs:\n        - {name: v, value: '2'}\n",
    "v1beta4 without the section": "",
    "v1beta3": "apiServer:\n  extraArgs:\n    v: '2'\n",
    "v1beta3 with an empty section": "apiServer: {}\n",
}


@pytest.mark.parametrize("form", STORED)
def test_flags_that_an_upgrade_would_drop_are_stored_by_the_fix(control_plane, tmp_path, form):
    text = f"apiVersion: kubeadm.k8s.io/{form.split()[0]}\nkind: ClusterConfiguration\n{STORED[form]}"
    metadata = {"name": "kubeadm-config", "namespace": "kube-system"}
    config = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"ClusterConfiguration": text}}
    control_plane.apply(config)
    flags = {"oidc-client-id": SECRET, "oidc-issuer-url": "https://login.example.com"}
    command = ["kube-apiserver", *(f"--{name}={value}" for name, value in flags.items())]
    control_plane.apply({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "cp1"}})
    metadata = {
        "name": "kube-apiserver-cp1",
        "namespace": "kube-system",
        "labels": {"tier": "control-plane", "component": "kube-apiserver"},
        "annotations": {"kubernetes.io/config.mirror": "0"},
    }
    spec = {"nodeName": "cp1", "containers": [{"name": "kube-apiserver", "image": "api:v1.34.0", "command": command}]}
    control_plane.apply({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})

    def findings():
        params = {"kubeconfig": str(control_plane.kubeconfig), "phase": "pre", "only": ["kubeadm_config"]}
        return [one for one in check_cluster(params, environ={})["findings"] if one["code"] == "will_be_lost"]

    (finding,) = findings()
    assert "a=b" not in json.dumps(finding)
    control_plane.shell("\n".join([f"HOME={tmp_path}", *(step["command"] for step in finding["fix"]["steps"])]))

    assert findings() == []
    args = yaml.safe_load(control_plane.get(config)["data"]["ClusterConfiguration"])["apiServer"]["extraArgs"]
    kept = args if isinstance(args, dict) else {entry["name"]: entry["value"] for entry in args}
    assert kept == flags | ({"v": "2"} if "extraArgs" in text else {})


@pytest.mark.parametrize(("plural", "count"), [("carts", 2), ("empties", 0)])
def test_a_version_that_a_new_crd_drops_is_left_by_the_fix(control_plane, tmp_path, plural, count):
    def crd(*versions):
        schema = {"openAPIV3Schema": {"type": "object"}}
        served = [{"name": one, "served": True, "storage": one == versions[-1], "schema": schema} for one in versions]
        names = {"plural": plural, "kind": plural.title()[:-1]}
        return {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{plural}.example.com"},
            "spec": {"group": "example.com", "scope": "Namespaced", "names": names, "versions": served},
        }

    control_plane.apply(crd("v1beta1"))
    control_plane.kubectl("wait", "--for=condition=Established", f"crd/{plural}.example.com")
    for number in range(count):
        item = {"apiVersion": "example.com/v1beta1", "kind": "Cart", "metadata": {"name": f"c{number}"}}
        (tmp_path / "item.json").write_text(json.dumps(item))
        control_plane.kubectl("create", "-f", tmp_path / "item.json")
    control_plane.apply(crd("v1beta1", "v1"))
    (tmp_path / "new.json").write_text(json.dumps(crd("v1")))
    apply = f"kubectl apply --server-side --force-conflicts -f {tmp_path}/new.json"

    refusal = control_plane.shell(f"! {apply} 2>&1")
    fix = quote_line(refusal, Program.POD, source="").fix(Speaker(Kubeadm()))
    control_plane.shell(f"{fix.steps[0].command} && {apply}")

    assert len(control_plane.get(f"/apis/example.com/v1/{plural}")["items"]) == count

"""The printed edit of a ConfigMap, pasted at a real API server."""

from plugins.module_utils._model.editing import edit_config_map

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
    control_plane.shell(f"old={kept}; {back.command}")
    assert control_plane.get(PATH)["data"] == DATA

import json

import pytest

from tests.unit.staged_host import KUBEADM_NODE, StagedHost

CALICO = {
    "type": "calico",
    "ipam": {"type": "calico-ipam"},
    "policy": {"type": "k8s", "k8s_auth_token": 'se"cret-token'},
}
CONFIG = json.dumps({"name": "pods", "plugins": [CALICO, {"type": "portmap"}]})
PLUGINS = ["calico", "calico-ipam", "portmap"]
TABLE = '[plugins."io.containerd.grpc.v1.cri".cni]\n'


def check(tmp_path, plugins=PLUGINS, folder="/opt/cni/bin", containerd="version = 2\n", files=None):
    programs = {f"{folder}/{name}": "#!/bin/sh\n" for name in ("loopback", *plugins)}
    given = {"/etc/containerd/config.toml": containerd, "/etc/cni/net.d/10-calico.conflist": CONFIG, **(files or {})}
    host = StagedHost(tmp_path, {**KUBEADM_NODE, **programs, **given})
    for path in programs:
        (host.root / path.lstrip("/")).chmod(0o755)
    return host.check("network_plugins")


@pytest.mark.parametrize("gone", PLUGINS)
def test_a_plugin_that_is_gone_fails_and_no_credential_leaves(tmp_path, gone):
    result = check(tmp_path, [name for name in PLUGINS if name != gone])
    (finding,) = result["findings"]
    assert (finding["status"], f"the plugin {gone}," in finding["message"]) == ("fail", True)
    assert "cret-token" not in json.dumps(result)


@pytest.mark.parametrize(
    ("folder", "setting"),
    [
        ("/opt/cni/bin", ""),
        ("/usr/lib/cni", '  # bin_dir = "/elsewhere"\n'),
        ("/srv/cni", '  bin_dir = "/srv/cni"\n  conf_dir = "/etc/cni/net.d"\n'),
        ("/srv/cni", "  bin_dir = ''\n  bin_dirs = [\n    '/srv/none',\n    '/srv/cni'\n  ]\n"),
    ],
)
def test_plugins_where_containerd_looks_pass(tmp_path, folder, setting):
    assert check(tmp_path, folder=folder, containerd=f"version = 2\n{TABLE}{setting}")["verdict"] == "pass"


def test_a_new_package_that_looks_in_another_folder_fails(tmp_path):
    moved = f'version = 2\n{TABLE}  bin_dir = "/usr/lib/cni"\n'
    host = {"/usr/lib/cni/README": "Not a program."}
    (finding,) = check(tmp_path, containerd=moved, files=host)["findings"]
    assert "not in /usr/lib/cni." in finding["message"]


@pytest.mark.parametrize(
    ("plugin", "ipam", "verdict"),
    [("azure-vnet", "azure-cns", "pass"), ("antrea", "antrea-ipam", "pass"), ("ptp", "host-local", "fail")],
)
def test_an_ipam_that_may_be_built_in_needs_no_program(tmp_path, plugin, ipam, verdict):
    config = json.dumps({"plugins": [{"type": plugin, "ipam": {"type": ipam}}]})
    assert check(tmp_path, [plugin], files={"/etc/cni/net.d/05-own.conflist": config})["verdict"] == verdict


@pytest.mark.parametrize("text", [CONFIG[:-1], CONFIG.replace("}]", "},]"), ""])
def test_a_configuration_that_does_not_parse_fails(tmp_path, text):
    (finding,) = check(tmp_path, files={"/etc/cni/net.d/10-calico.conflist": text})["findings"]
    assert (finding["code"], finding["status"]) == ("unparsable", "fail")


def test_only_the_first_configuration_counts(tmp_path):
    others = {"/etc/cni/net.d/87-podman.conf": '{"type": "bridge"}', "/etc/cni/net.d/00-old.conf.bak": '{"type": "x"}'}
    assert check(tmp_path, files=others)["verdict"] == "pass"
    assert check(tmp_path / "b", files={"/etc/cni/net.d/05-cilium.conf": '{"type": "cilium-cni"}'})["verdict"] == "fail"


@pytest.mark.parametrize(
    "files",
    [{"/etc/crio/crio.conf": "[crio]\n"}, {"/etc/containerd/config.toml": f'{TABLE}conf_dir = "/etc/cni/other"\n'}],
)
def test_another_runtime_or_another_folder_of_configurations_is_not_judged(tmp_path, files):
    assert check(tmp_path, [], files=files)["verdict"] == "skip"


@pytest.mark.parametrize("imports", ['["/etc/containerd/more.d/*.toml"]', '[\n  "more.d/cni.toml",\n]'])
def test_an_imported_file_may_name_the_folder(tmp_path, imports):
    files = {"/etc/containerd/more.d/cni.toml": f'{TABLE}bin_dir = "/srv/cni"\n'}
    containerd = f"version = 2\nimports = {imports}\n"
    assert check(tmp_path, folder="/srv/cni", containerd=containerd, files=files)["verdict"] == "pass"
    assert check(tmp_path / "b", [], "/srv/cni", containerd, files)["verdict"] == "fail"


@pytest.mark.parametrize(("others", "verdict"), [(["bridge", "host-local"], "pass"), (["host-local"], "fail")])
def test_flannel_needs_the_plugins_that_it_hands_its_work_to(tmp_path, others, verdict):
    config = {"/etc/cni/net.d/05-flannel.conflist": json.dumps({"plugins": [{"type": "flannel", "delegate": {}}]})}
    assert check(tmp_path, ["flannel", *others], files=config)["verdict"] == verdict

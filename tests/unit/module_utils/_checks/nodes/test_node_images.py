import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from plugins.module_utils._model.plan import NEXT_MINOR, Plan, Target
from plugins.module_utils._model.versions import parse_version
from tests.unit.harness import codes
from tests.unit.staged_host import KUBEADM_NODE, SHELLS, StagedHost, only_finding, status


@pytest.fixture
def registry():
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.asked.append(self.path)
            self.send_response(server.answer)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.answer, server.name = [], 404, f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def master(folder, registry, images, shell="dash"):
    files = {
        **KUBEADM_NODE,
        "/var/lib/kubelet/kubeadm-flags.env": "\n",
        "/run/containerd/containerd.sock": "",
        "/etc/kubernetes/manifests/kube-apiserver.yaml": f"    image: {registry}/k8s/kube-apiserver:v1.31.2\n",
    }
    names = " ".join(f"{registry}/k8s/{image}" for image in ("kube-apiserver:v1.31.2", *images))
    return StagedHost(folder, files, shell).tools(
        ctr=f"printf '%s\\n' {names}",
        containerd=f"echo \"  sandbox_image = '{registry}/k8s/pause:3.9'\"",
        curl=f'exec {shutil.which("curl")} "$@"',
        kubelet="echo Kubernetes v1.31.2",
    )


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("target", ["1.32", "1.32.4"])
def test_for_images_on_the_node_no_registry_is_asked(tmp_path, registry, shell, target):
    host = master(tmp_path, registry.name, ["pause:3.9", "kube-apiserver:v1.32.4"], shell)
    assert status(host.check("node_images", target_version=target)) == "pass"
    assert registry.asked == []


def test_images_that_the_registry_lacks_too_fail(tmp_path, registry):
    result = master(tmp_path, registry.name, ["pause:3.9.1"]).check("node_images", target_version="1.32.4")
    assert codes(result) == [("no_sandbox_image", "fail"), ("no_target_image", "fail")]
    assert sorted(registry.asked) == ["/v2/k8s/kube-apiserver/manifests/v1.32.4", "/v2/k8s/pause/manifests/3.9"]


@pytest.mark.parametrize(("answer", "is_noted"), [(200, False), (401, True), (307, True)])
def test_any_other_answer_passes(tmp_path, registry, answer, is_noted):
    registry.answer = answer
    result = master(tmp_path, registry.name, ["pause:3.9"]).check("node_images", target_version="1.32.4")
    assert status(result) == "pass"
    assert ("only a pull can tell" in str(result["checks"])) == is_noted
    assert len(registry.asked) == 1


def test_a_registry_with_a_mirror_is_not_asked(tmp_path, registry):
    host = master(tmp_path, registry.name, []).write({"/etc/containerd/certs.d/_default/hosts.toml": "\n"})
    assert status(host.check("node_images", target_version="1.32.4")) == "pass"
    assert registry.asked == []


def test_a_registry_that_is_down_fails_only_a_target_that_was_named(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = master(tmp_path, f"127.0.0.1:{closed.getsockname()[1]}", ["pause:3.9"])
        named, assumed = host.check("node_images", target_version="1.32"), host.check("node_images")
    assert codes(named) == [("no_target_image", "fail")]
    assert "kube-apiserver:v1.32.x" in only_finding(named)["message"]
    assert status(assumed) == "pass"


def test_an_image_that_host_packages_reports_is_not_reported_again(tmp_path, registry):
    host = master(tmp_path, registry.name, ["pause:3.9"]).tools(skopeo="echo manifest unknown >&2; exit 1")
    both = {"only": ["host_packages", "node_images"], "target_version": "1.32.4"}
    assert codes(host.check(None, **both)) == [("image_unavailable", "fail")]
    assert codes(host.tools(skopeo=None).check(None, **both)) == [("no_target_image", "fail")]


def test_kube_proxys_image_is_needed_only_where_it_runs(tmp_path, registry):
    host = master(tmp_path, registry.name, ["pause:3.9", "kube-apiserver:v1.32.4", "kube-proxy:v1.31.2"])
    assert status(host.check("node_images", target_version="1.32.4")) == "pass"
    host.write({"/proc/9/comm": "kube-proxy\n"})
    assert codes(host.check("node_images", target_version="1.32.4")) == [("no_target_image", "fail")]


@pytest.mark.parametrize("words", ["-c\0/etc/own.toml", "--config=/etc/own.toml"])
def test_the_sandbox_image_is_that_of_the_file_which_containerd_was_given(tmp_path, registry, words):
    host = master(tmp_path, registry.name, ["pause:3.9"])
    host.write({"/proc/9/comm": "containerd\n", "/proc/9/cmdline": f"containerd\0{words}\0"})
    dump = f'[ "$2" = /etc/own.toml ] && v=3.9 || v=3.8; echo "sandbox_image = {registry.name}/k8s/pause:$v"'
    assert status(host.tools(containerd=dump).check("node_images")) == "pass"
    assert "/v2/k8s/pause/manifests/3.8" not in registry.asked


@pytest.mark.parametrize("table", ["configs.{}.auth", "mirrors.{}"])
def test_a_registry_that_has_settings_of_its_own_is_not_asked(tmp_path, registry, table):
    dump = f"echo '[plugins.cri.registry.{table.format(registry.name)}]'; echo sandbox = {registry.name}/k8s/pause:3.9"
    host = master(tmp_path, registry.name, []).tools(containerd=dump)
    assert status(host.check("node_images", target_version="1.32.4")) == "pass"
    assert registry.asked == []


def test_cri_os_last_drop_in_names_the_sandbox_image(tmp_path, registry):
    line = f'pause_image = "{registry.name}/k8s/pause:3.%d"'
    files = {f"/etc/crio/crio.conf.d/{n}0-own.conf": line % n for n in (3, 9, 1, 7, 5)}
    host = master(tmp_path, registry.name, []).write({"/run/crio/crio.sock": "", **files})
    assert status(host.tools(crictl=f"echo {registry.name}/k8s/pause:3.9").check("node_images")) == "pass"


def test_the_targets_images_are_not_looked_for_if_host_packages_is_told_not_to(tmp_path, registry):
    host, options = master(tmp_path, registry.name, ["pause:3.9"]), {"host_packages": {"check_images": False}}
    assert status(host.check("node_images", target_version="1.32.4", check_options=options)) == "pass"
    assert registry.asked == []


def test_a_fetch_that_was_begun_for_an_assumed_target_warns_of_the_rest(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        registry = f"127.0.0.1:{closed.getsockname()[1]}"
        host = master(tmp_path, registry, ["pause:3.9", "kube-apiserver:v1.32.4"])
        host.write({"/etc/kubernetes/manifests/kube-scheduler.yaml": f"image: {registry}/k8s/kube-scheduler:v1.31.2\n"})
        plan = Plan(target=Target(parse_version("1.32"), NEXT_MINOR)).record()
        assert codes(host.check("node_images", plan=plan)) == [("no_target_image", "warn")]

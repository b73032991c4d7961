"""A real API server calls a kubelet's port on loopback, for a login with the shipped ClusterRole."""

import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from plugins.module_utils._run.cluster import check_cluster
from tests.fixtures.openshift3 import daemon_set
from tests.lab import ROOT
from tests.unit.harness import codes
from tests.unit.made_certificates import Made


class OneByte(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"I")


@pytest.fixture(scope="module")
def check_port(control_plane, kubelet):
    control_plane.kubectl("apply", "-f", ROOT / "examples/rbac/cluster-role.yml")
    control_plane.kubectl("create", "clusterrolebinding", "gate", "--clusterrole=upgrade-guard", "--user=unprivileged")
    kubelet.add_node("w1")
    kubelet.roll_out(control_plane.apply(daemon_set("kube-system", "proxy", "1")))

    def check(port):
        kubelet.add_node("w1")
        addresses = [{"type": "InternalIP", "address": "127.0.0.1"}]
        status = {"addresses": addresses, "daemonEndpoints": {"kubeletEndpoint": {"Port": port}}}
        control_plane.patch("/api/v1/nodes/w1/status", {"status": status})
        login = str(control_plane.unprivileged_kubeconfig)
        return check_cluster({"kubeconfig": login, "phase": "post", "only": ["kubelet_access"], "node": "w1"}, {})

    return check


def test_a_kubelet_that_answers_is_asked_for_one_byte(check_port, tmp_path):
    made, context = Made("w1"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    (tmp_path / "kubelet.pem").write_text(made.pem + made.key)
    context.load_cert_chain(tmp_path / "kubelet.pem")
    with HTTPServer(("127.0.0.1", 0), OneByte) as server:
        server.socket, server.asked = context.wrap_socket(server.socket, server_side=True), []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        result = check_port(server.server_port)
        server.shutdown()
    assert (result["verdict"], [path.partition("?")[2] for path in server.asked]) == ("pass", ["limitBytes=1"])


def test_a_closed_port_is_found_although_the_node_is_ready(check_port):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = check_port(closed.getsockname()[1])
    # No baseline says that it was ever open.
    assert codes(result) == [("unreachable", "warn")]
    assert "A firewall is in the way" in result["findings"][0]["message"]

"""A real API server passes on what a server says in a kubelet's place, to logins with the shipped roles.

It does not proxy to a node with a loopback address. So both run in a network namespace of their own, which has no way
out, and the tests read what came of that.
"""

import contextlib
import json
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from plugins.module_utils._run.cluster import check_cluster
from tests.lab import ROOT
from tests.lab.control_plane import ControlPlane
from tests.lab.kubelet import Kubelet
from tests.unit.harness import codes
from tests.unit.made_certificates import Made

NODE_ADDRESS = "198.51.100.1"
PAGES = {
    "/configz": json.dumps({"kubeletconfig": {"failCgroupV1": False, "featureGates": {"SidecarContainers": True}}}),
    "/metrics": "# TYPE kubelet_cgroup_version gauge\nkubelet_cgroup_version 1\n",
}


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(PAGES[self.path].encode())


@contextlib.contextmanager
def pool_of_two(cluster):
    made, context, pem = Made("w1"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), cluster.folder / "kubelet.pem"
    pem.write_text(made.pem + made.key)
    context.load_cert_chain(pem)
    with ThreadingHTTPServer((NODE_ADDRESS, 0), Pages) as server:
        server.socket, server.asked = context.wrap_socket(server.socket, server_side=True), []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name in ("w1", "w2"):
            Kubelet(cluster).add_node(name, "1.34.1", {"eks.amazonaws.com/nodegroup": "web"})
            addresses = [{"type": "InternalIP", "address": NODE_ADDRESS}]
            status = {"addresses": addresses, "daemonEndpoints": {"kubeletEndpoint": {"Port": server.server_port}}}
            cluster.patch(f"/api/v1/nodes/{name}/status", {"status": status})
        yield server
        server.shutdown()


def bind(cluster, role, file, *right):
    cluster.kubectl("apply", "-f", ROOT / "examples/rbac" / file)
    cluster.kubectl("create", "clusterrolebinding", role, f"--clusterrole={role}", "--user=unprivileged")
    cluster.shell(f"timeout 30 sh -c 'until kubectl auth can-i --as=unprivileged {' '.join(right)}; do sleep 1; done'")


def check(cluster, server, **options):
    server.asked.clear()
    options |= {"kubeconfig": str(cluster.unprivileged_kubeconfig), "phase": "pre", "target_version": "1.37"}
    result = check_cluster({"only": ["running_kubelets", "node_health"], **options}, {})
    row = next(row for row in result["checks"] if row["id"] == "running_kubelets")
    return {"verdict": result["verdict"], "reason": row["reason"], "codes": codes(result), "asked": list(server.asked)}


def each_run():
    with ControlPlane(controllers=False) as cluster:
        with pool_of_two(cluster) as server:
            bind(cluster, "upgrade-guard", "cluster-role.yml", "list nodes")
            yield "off", check(cluster, server)
            yield "unbound", check(cluster, server, read_kubelets=True)
            bind(cluster, "upgrade-guard-kubelets", "cluster-role-kubelets.yml", "get nodes --subresource=proxy")
            yield "bound", check(cluster, server, read_kubelets=True)
        yield "closed", check(cluster, server, read_kubelets=True)


@pytest.fixture(scope="module")
def runs():
    network = f'ip link set lo up && ip address add {NODE_ADDRESS}/32 dev lo && exec "$@"'
    command = [
        "unshare",
        "-rn",
        "sh",
        "-c",
        network,
        "-",
        sys.executable,
        "-m",
        "tests.integration.test_running_kubelets",
    ]
    return json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True, timeout=300).stdout)


def test_without_the_option_nothing_is_asked(runs):
    assert (runs["off"]["verdict"], runs["off"]["asked"]) == ("pass", [])
    assert "upgrade_guard_read_kubelets" in runs["off"]["reason"]


def test_the_usual_role_does_not_allow_it(runs):
    assert (runs["unbound"]["verdict"], runs["unbound"]["reason"]) == ("unknown", "The login may not get nodes/proxy.")


def test_with_its_own_role_one_kubelet_of_the_pool_is_read(runs):
    assert runs["bound"]["codes"] == [["cgroup_v1", "warn"], ["refused_gate", "warn"]]
    assert runs["bound"]["asked"] == list(PAGES)


def test_a_closed_port_is_no_pass(runs):
    assert (runs["closed"]["verdict"], "on w1 was not read" in runs["closed"]["reason"]) == ("unknown", True)


if __name__ == "__main__":
    print(json.dumps(dict(each_run())))

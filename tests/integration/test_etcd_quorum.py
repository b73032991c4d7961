"""The gate before an etcd host, against three real members on loopback."""

import shutil
import urllib.request
from contextlib import suppress

import pytest

from tests.lab import kubernetes_bin
from tests.lab.pki import Authority
from tests.lab.process import Server, free_port
from tests.unit.harness import codes
from tests.unit.installed_hosts import rancher_host
from tests.unit.staged_host import StagedHost, only_finding


def is_healthy(url):
    with suppress(OSError), urllib.request.urlopen(f"{url}/health", timeout=5) as answer:
        return b'"true"' in answer.read()


@pytest.fixture
def members(tmp_path):
    authority = Authority(tmp_path)
    cert, key = authority.issue("peer")
    urls = {
        name: [f"{scheme}://127.0.0.1:{free_port()}" for scheme in ("http", "https")] for name in ("e1", "e2", "e3")
    }
    peers = ",".join(f"{name}={peer}" for name, (_client, peer) in urls.items())
    servers = {}
    for name, (client, peer) in urls.items():
        flags = [f"--name={name}", f"--data-dir={tmp_path / name}", f"--initial-cluster={peers}", "--unsafe-no-fsync"]
        flags += [f"--listen-client-urls={client}", f"--advertise-client-urls={client}"]
        flags += [f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}"]
        flags += [f"--peer-cert-file={cert}", f"--peer-key-file={key}", f"--peer-trusted-ca-file={authority.cert}"]
        servers[name] = Server([kubernetes_bin() / "etcd", *flags, "--peer-client-cert-auth"], tmp_path / f"{name}.log")
    files = {"peer-ca.crt": authority.cert, "peer-server-client.crt": cert, "peer-server-client.key": key}
    yield servers, *urls["e1"], {name: path.read_text() for name, path in files.items()}
    for server in servers.values():
        server.kill()


def with_unit(folder, client, peer, tls):
    settings = (
        f"ETCD_NAME=e1\nETCD_ADVERTISE_CLIENT_URLS={client}\nETCD_INITIAL_ADVERTISE_PEER_URLS={peer}\n"
        "ETCD_TRUSTED_CA_FILE=/tls/peer-ca.crt\nETCD_PEER_CERT_FILE=/tls/peer-server-client.crt\n"
        "ETCD_PEER_KEY_FILE=/tls/peer-server-client.key\n"
    )
    return StagedHost(folder, {"/etc/etcd.env": settings, **{f"/tls/{name}": text for name, text in tls.items()}})


def with_k3s(folder, client, peer, tls):
    """After a restart, its file no longer has initial-advertise-peer-urls."""
    server = "/var/lib/rancher/k3s/server"
    config = f"listen-metrics-urls: {client}\nlisten-peer-urls: https://127.0.0.1:{free_port()},{peer}\n"
    files = {f"{server}/tls/etcd/{name}": text for name, text in tls.items()}
    return rancher_host(folder, "k3s", "server", {f"{server}/db/etcd/config": config, **files})


@pytest.mark.parametrize("stage", [with_unit, with_k3s])
def test_the_loss_of_a_second_member_is_refused_beforehand(members, tmp_path, stage):
    servers, client, peer, tls = members
    host = stage(tmp_path / "host", client, peer, tls).tools(curl=f'exec {shutil.which("curl")} "$@"')

    def gate():
        servers["e1"].wait_until(lambda: is_healthy(client))
        return host.check("host_etcd", moments=["before_master"], host_roles=["etcd"])

    assert codes(gate()) == []
    servers["e3"].kill()
    finding = only_finding(gate())
    assert (finding["code"], finding["status"]) == ("last_spare", "fail")
    assert "no answer from e3," in finding["message"]

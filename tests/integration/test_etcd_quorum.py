"""The gate before an etcd host, against three real members on loopback."""

import shutil
import urllib.request
from contextlib import suppress

import pytest

from tests.lab import kubernetes_bin
from tests.lab.process import Server, free_port
from tests.unit.harness import codes
from tests.unit.staged_host import StagedHost, only_finding


def is_healthy(url):
    with suppress(OSError), urllib.request.urlopen(f"{url}/health", timeout=5) as answer:
        return b'"true"' in answer.read()


@pytest.fixture
def members(tmp_path):
    urls = {name: [f"http://127.0.0.1:{free_port()}" for _ in ("client", "peer")] for name in ("e1", "e2", "e3")}
    peers = ",".join(f"{name}={peer}" for name, (_client, peer) in urls.items())
    servers = {}
    for name, (client, peer) in urls.items():
        flags = [f"--name={name}", f"--data-dir={tmp_path / name}", f"--initial-cluster={peers}", "--unsafe-no-fsync"]
        flags += [f"--listen-client-urls={client}", f"--advertise-client-urls={client}"]
        flags += [f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}"]
        servers[name] = Server([kubernetes_bin() / "etcd", *flags], tmp_path / f"{name}.log")
    yield servers, *urls["e1"]
    for server in servers.values():
        server.kill()


def test_the_loss_of_a_second_member_is_refused_beforehand(members, tmp_path):
    servers, client, peer = members
    settings = f"ETCD_NAME=e1\nETCD_ADVERTISE_CLIENT_URLS={client}\nETCD_INITIAL_ADVERTISE_PEER_URLS={peer}\n"
    host = StagedHost(tmp_path / "host", {"/etc/etcd.env": settings}).tools(curl=f'exec {shutil.which("curl")} "$@"')

    def gate():
        servers["e1"].wait_until(lambda: is_healthy(client))
        return host.check("host_etcd", moments=["before_master"], host_roles=["etcd"])

    assert codes(gate()) == []
    servers["e3"].kill()
    finding = only_finding(gate())
    assert (finding["code"], finding["status"]) == ("last_spare", "fail")
    assert "no answer from e3," in finding["message"]

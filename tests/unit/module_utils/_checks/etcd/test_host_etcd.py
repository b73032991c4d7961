"""curl is a stand-in here. tests/integration/test_host_kubeadm.py and the scenario `bootstrap` ask a real etcd."""

import json

import pytest

from tests.unit.harness import codes
from tests.unit.staged_host import (
    KUBEADM_MASTER,
    KUBEADM_NODE,
    OPENSHIFT3_NODE,
    RHCOS_NODE,
    SHELLS,
    UNFINISHED_MASTER,
    StagedHost,
    compare,
    inventory,
    only_finding,
    status,
)

HEALTHY = """echo '{"health": "true"}'"""
RESOURCES = "/etc/kubernetes/static-pod-resources"
OWN, OTHER = "https://198.51.100.10:2379", "https://198.51.100.11:2379"


def pair(stem):
    return {f"{stem}.crt": "x", f"{stem}.key": "x"}


def asking(folder, files, reply=HEALTHY, **arguments):
    return StagedHost(folder, files, **arguments).tools(
        curl=f'printf "%s\\n" "$*" >>asked; for url; do :; done; {reply}',
        dig="echo 0 10 2380 etcd-0.o4.lab.test.",
        ip="echo '2: eth0    inet 198.51.100.10/24 scope global eth0'",
    )


def asked(folder):
    return sorted((folder / "asked").read_text().replace(f"{folder}/root", "").splitlines())


ETCD_POD = {"spec": {"containers": [{"env": [{"name": "ETCDCTL_ENDPOINTS", "value": f"{OWN},{OTHER}"}]}]}}
LAYOUTS = {
    "openshift3": (
        OPENSHIFT3_NODE
        | pair("/etc/origin/master/master.etcd-client")
        | {
            "/etc/origin/master/master-config.yaml": "corsAllowedOrigins:\n- https://no.test:1\netcdClientInfo:\n"
            f"  urls:\n  - {OWN}\n  # - https://old.test:2379\n  - {OTHER}\nmasterPublicURL: https://no.test:8443\n",
            # What the package installs on a master that only wants etcdctl.
            "/etc/etcd/etcd.conf": 'ETCD_NAME="default"\nETCD_ADVERTISE_CLIENT_URLS="http://localhost:2379"\n',
        },
        "master.etcd-client.crt",
    ),
    "kubespray": (
        pair("/ssl/member")
        | {
            "/etc/etcd.env": f"ETCD_ADVERTISE_CLIENT_URLS={OWN},{OTHER}\r\nETCD_PEER_CERT_FILE=/ssl/member.crt\r\n"
            "ETCD_PEER_KEY_FILE=/ssl/member.key\r\n"
        },
        "/ssl/member.crt",
    ),
    "openshift4": (
        RHCOS_NODE
        | pair(f"{RESOURCES}/etcd-certs/secrets/etcd-all-certs/etcd-peer-m0")
        | {
            "/etc/kubernetes/manifests/etcd-pod.yaml": json.dumps(ETCD_POD),
            f"{RESOURCES}/etcd-certs/configmaps/etcd-serving-ca/ca-bundle.crt": "x",
        },
        "etcd-peer-m0.crt",
    ),
}


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_exactly_the_configured_endpoints_are_asked(tmp_path, layout, shell):
    files, certificate = LAYOUTS[layout]
    assert status(asking(tmp_path, files, shell=shell).check("host_etcd")) == "pass"
    assert [line.split()[-1] for line in asked(tmp_path)] == [f"{OWN}/health", f"{OTHER}/health"]
    assert all(f"{certificate} --key" in line for line in asked(tmp_path))


def test_with_no_endpoint_known_nothing_is_contacted(tmp_path):
    assert status(asking(tmp_path / "m", KUBEADM_MASTER).check("host_etcd")) == "unknown"
    workers = inventory(["nodes"], {"etcd": {"e1": "198.51.100.11"}})
    assert status(asking(tmp_path / "n", KUBEADM_NODE).check("host_etcd", inventory=workers)) == "skip"
    assert not list(tmp_path.glob("*/asked"))


def test_the_inventory_is_the_last_resort_and_names_the_member(tmp_path):
    hosts = inventory(["masters"], {"etcd": {"e1": "198.51.100.11"}})
    finding = only_finding(asking(tmp_path, KUBEADM_MASTER, "exit 7").check("host_etcd", inventory=hosts))
    assert (finding["code"], finding["evidence"]["member"]) == ("unreachable", "e1")


@pytest.mark.parametrize(
    ("url", "reply", "expected"),
    [
        (OWN, "exit 7", ("member_down", "fail")),
        (OTHER, "exit 28", ("unreachable", "fail")),
        (OTHER, """echo '{"health":"false","reason":"ALARM NOSPACE"}'""", ("unhealthy", "fail")),
        (OTHER, "echo 'curl: (60) SSL certificate problem'; exit 60", ("tls_failed", "fail")),
        (OTHER, "exit 6", ("unreachable", "fail")),
        (OTHER, "exit 58", ("unreadable", "error")),
        (OTHER, "echo; echo status 404", ("unreadable", "error")),
    ],
)
def test_each_reply_has_its_cause(tmp_path, url, reply, expected):
    staged = asking(tmp_path, LAYOUTS["openshift3"][0], reply)
    assert codes(staged.check("host_etcd", {"endpoints": [url]})) == [expected]


def test_a_member_that_answers_at_another_port_is_not_called_down(tmp_path):
    wrong = "https://127.0.0.1:2479"
    staged = asking(tmp_path, KUBEADM_MASTER, f"case $url in {wrong}*) exit 7;; esac; {HEALTHY}")
    finding = only_finding(staged.check("host_etcd", {"endpoints": [wrong, OWN]}))
    assert f"answers at {OWN}, but not at {wrong}" in finding["message"]
    assert "--etcd-servers" in finding["remedy"]


def test_a_master_that_never_got_its_certificates_still_shows_who_listens(tmp_path):
    assert status(asking(tmp_path / "a", UNFINISHED_MASTER, "exit 35").check("host_etcd")) == "unknown"
    assert status(asking(tmp_path / "nss", UNFINISHED_MASTER, "exit 58").check("host_etcd")) == "unknown"
    down = asking(tmp_path / "b", UNFINISHED_MASTER, "exit 7", hostname="etcd-0.o4.lab.test")
    assert codes(down.check("host_etcd")) == [("member_down", "fail")]


def test_a_guessed_scheme_gives_way_to_http_but_a_configured_certificate_does_not(tmp_path):
    plain = f"case $url in https:*) exit 35;; esac; {HEALTHY}"
    hosts = inventory(["etcd"], {"etcd": {"e1": "198.51.100.11"}})
    assert status(asking(tmp_path / "a", {}, plain).check("host_etcd", inventory=hosts)) == "pass"
    assert status(asking(tmp_path / "b", LAYOUTS["kubespray"][0], plain).check("host_etcd")) == "fail"


def test_a_closed_peer_port_is_found_where_etcd_forms_by_srv(tmp_path):
    staged = asking(tmp_path, UNFINISHED_MASTER, f"case $url in *:2380/*) exit 28;; esac; {HEALTHY}")
    assert only_finding(staged.check("host_etcd"))["subject"] == "host1:https://etcd-0.o4.lab.test:2380"


@pytest.mark.parametrize("tool", ["curl", "dig"])
def test_a_missing_tool_is_named(tmp_path, tool):
    result = asking(tmp_path, UNFINISHED_MASTER).tools(**{tool: None}).check("host_etcd")
    assert status(result) == "unknown"
    assert f"no {tool} command" in result["checks"][0]["reason"]


def test_a_member_that_others_reach_is_a_firewall_and_not_etcd(tmp_path):
    files = LAYOUTS["openshift3"][0]
    replies = {"a": HEALTHY, "b": f"case $url in {OTHER}*) exit 28;; esac; {HEALTHY}"}
    results = {name: asking(tmp_path / name, files, reply).check("host_etcd") for name, reply in replies.items()}
    (finding,) = compare("host_etcd", results)
    assert (finding.code.name, finding.host, str(finding.subject)) == ("blocked", "b", f"b:{OTHER}")

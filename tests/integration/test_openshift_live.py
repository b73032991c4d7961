"""The OpenShift checks against a real API server that serves OpenShift's kinds as CRDs."""

import json
import re
import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml

from plugins.module_utils._checks.openshift4 import olm_extensions
from plugins.module_utils._run.cluster import check_cluster
from tests.fixtures import openshift as make
from tests.fixtures import openshift_readiness as ready
from tests.fixtures.openshift import cond
from tests.lab.control_plane import ControlPlane
from tests.lab.openshift import OpenShift
from tests.lab.pki import Authority
from tests.unit.harness import codes

IDS = [
    "upgrade_path",
    "cluster_version",
    "machine_config",
    "cluster_operators",
    "upgradeable",
    "etcd_health",
    "olm_operators",
    "alerts",
]
GATE = "ack-4.16-kube-1.30-api-removals-in-4.17"


@pytest.fixture(scope="module")
def served():
    # The controllers would evict the pods and taint the nodes that these tests lay out.
    with ControlPlane(controllers=False) as cluster:
        yield OpenShift(cluster)


@pytest.fixture
def openshift(served):
    yield served
    served.clear()


def live(openshift, only=IDS, kubeconfig=None, **params):
    return check_cluster(
        {"kubeconfig": str(kubeconfig or openshift.cluster.kubeconfig), "only": only, **params}, {}, {}
    )


def paste(openshift, finding, *parts):
    """Run a fix's commands in one shell. No operator runs here, so those that verify would wait in vain."""
    steps = [step for part in parts or ["steps"] for step in finding["fix"][part]]
    openshift.cluster.shell("\n".join(step["command"] or ":" for step in steps))


def troubled():
    drain = 'failed to drain node: error when evicting pods/"db-0" -n "shop"'
    return [
        make.clusterversion("4.16.9", cond("Failing", True, "Cluster operator dns is degraded")),
        make.operator("dns", cond("Degraded", True, "no pod on w1"), cond("Upgradeable", False), version="4.16.1"),
        make.operator("etcd", version="4.16.9"),
        make.pool("master", 3),
        make.pool("worker", 1, updated=0),
        make.pool("infra", 1, paused=True),
        *(make.node(f"m{n}", "master") for n in range(3)),
        *(make.etcd_pod(f"m{n}", ready=n > 0) for n in range(3)),
        make.node("w1", current="old", desired="new", state="Degraded", reason=drain, cordoned=True),
        make.node("i1", "infra,worker"),
        make.config_map("openshift-config-managed", "admin-gates", {GATE: "Read the article"}),
        make.config_map("openshift-config", "admin-acks", {}),
        make.cloud_credential("Manual"),
        make.network("OpenShiftSDN"),
        make.csv("db.v1", limit='"4.16"'),
        make.csv("db.v1", "shop", limit='"4.16"', copied_from="team"),
        make.install_plan("install-x", ["db.v2"]),
    ]


def assert_same_offline(openshift, tmp_path, only=IDS, **params):
    """Return the codes that both found. Ages count from different moments, and a file cannot hold alerts."""

    def comparable(result):
        found = [finding for finding in result["findings"] if finding["status"] != "unknown"]
        return json.loads(re.sub(r"for \d+ (second|minute|hour|day)s?", "", json.dumps(found)))

    saved = tmp_path / "saved.yaml"
    saved.write_text(openshift.saved())
    seen = set()
    for phase in ("pre", "post"):
        findings = comparable(live(openshift, only, phase=phase, **params))
        assert findings == comparable(check_cluster({"source": str(saved), "only": only, "phase": phase, **params}))
        seen |= {finding["code"] for finding in findings}
    return seen


def test_live_and_offline_agree(openshift, tmp_path):
    openshift.apply(*troubled())
    assert assert_same_offline(openshift, tmp_path, target_version="4.17") == {
        *("not_offered", "failing", "not_at_target", "degraded", "not_updated", "no_spare_member"),
        *("drain_failed", "pool_degraded", "pool_paused", "max_version", "approval_waiting"),
        *("not_upgradeable", "admin_ack_missing", "manual_credentials", "network_removed"),
    }


def test_live_and_offline_agree_on_readiness(openshift, tmp_path, monkeypatch):
    # The server dates every object now.
    monkeypatch.setattr(olm_extensions, "INSTALL_MINUTES", -1)
    openshift.apply(*ready.unready_cluster(), make.config_map("openshift-config-managed", "admin-gates", {}))
    found = assert_same_offline(openshift, tmp_path, [*ready.UNREADY], target_version="4.17")
    assert found == set().union(*ready.UNREADY.values())


def test_the_remedies_of_readiness_clear_their_findings(openshift):
    openshift.apply(*ready.unready_cluster())
    only, fixed = ["machines", "operator_configs"], {"unmanaged", "unsupported_overrides", "health_check_not_paused"}
    for finding in live(openshift, only, phase="pre")["findings"]:
        paste(openshift, finding)
    assert not fixed & {code for code, _status in codes(live(openshift, only, phase="pre"))}
    (paused,) = (one for one in live(openshift, only)["findings"] if one["code"] == "health_check_paused")
    paste(openshift, paused)
    assert ("health_check_paused", "warn") not in codes(live(openshift, only))


def okd_on_runc():
    config = ready.machine_config("00-override-worker-generated-crio-default-container-runtime")
    file = {"path": "/etc/crio/crio.conf.d/01-runtime", "contents": {"source": "data:,default_runtime%3D%22runc%22"}}
    config["spec"]["config"] = {"storage": {"files": [file]}}
    return [make.clusterversion("4.19.0-okd-scos.3"), make.pool("worker", 1), make.node("w1"), config]


@pytest.mark.parametrize(
    ("objects", "check", "code"),
    [
        (okd_on_runc, "node_os", "runc_pinned"),
        (ready.unready_cluster, "release_images", "registry_refused"),
        (ready.unready_cluster, "scc_admission", "will_take"),
        (
            lambda: [make.clusterversion(spec={"overrides": [{"name": "a", "unmanaged": True}]})],
            "upgradeable",
            "overrides_set",
        ),
    ],
)
def test_a_fix_clears_its_finding_and_its_way_back_undoes_it(openshift, objects, check, code):
    def found():
        return [one for one in live(openshift, [check], phase="pre")["findings"] if one["code"] == code]

    openshift.apply(*objects())
    (finding,) = found()
    paste(openshift, finding, "steps", "way_back")
    assert found()
    paste(openshift, finding)
    assert not found()


def test_live_and_offline_agree_on_a_capture(openshift, captures, tmp_path):
    for path in (captures / "oc-status" / "4.14.1-degraded").iterdir():
        content = yaml.load(path.read_text(), yaml.CSafeLoader)
        openshift.apply(*content.get("items", [content]))
    assert assert_same_offline(openshift, tmp_path) >= {"stalled", "degraded", "unavailable", "no_spare_member"}


def test_the_remedies_run_and_clear_their_findings(openshift):
    openshift.apply(*troubled())
    fixed = {"admin_ack_missing", "manual_credentials", "pool_paused", "approval_waiting"}
    for finding in live(openshift, phase="pre")["findings"]:
        if finding["code"] in fixed | {"drain_failed", "degraded", "no_spare_member", "pool_degraded"}:
            paste(openshift, finding)
    left = {code for code, _status in codes(live(openshift, phase="pre"))}
    assert "drain_failed" in left
    assert not fixed & left


@pytest.fixture
def querier(openshift, tmp_path):
    """Stands in for Thanos behind the router, under an authority of its own. Yields the requests that it gets."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers["Authorization"]))
            body = json.dumps({"status": "success", "data": {"alerts": [make.alert("etcdNoLeader")]}}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    authority, tls = Authority(tmp_path, "ingress"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*authority.issue("router"))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        bundle = {"ca-bundle.crt": authority.cert.read_text()}
        openshift.apply(
            make.clusterversion(),
            make.querier_route(f"127.0.0.1:{server.server_port}"),
            make.config_map("openshift-config-managed", "default-ingress-cert", bundle),
        )
        yield requests
        server.shutdown()


def test_alerts_are_read_through_the_route_with_the_token(openshift, querier):
    assert codes(live(openshift, ["alerts"])) == [("critical", "fail")]
    assert querier == [("/api/v1/alerts", f"Bearer {openshift.cluster.admin_token}")]


def test_a_certificate_login_cannot_read_alerts(openshift, querier):
    result = live(openshift, ["alerts", "cluster_version"], openshift.cluster.cert_kubeconfig)
    assert codes(result) == [("not_carried", "unknown")]
    assert querier == []


def test_post_upgrade_waits_for_the_control_plane_and_then_for_the_workers(openshift, ansible):
    request = {"desiredUpdate": {"version": "4.16.2"}}
    openshift.apply(make.clusterversion(spec=request), make.operator("dns"), make.pool("worker", 1), make.node("w1"))
    # Each stage begins only once the playbook has printed that it waits for the one before.
    stages = {
        "has yet to begin it": [make.clusterversion(to="4.16.2", spec=request)],
        "106 of 873 done": [
            make.pool("worker", 1, updated=0, config="next"),
            make.node("w1", desired="next", state="Working"),
            make.operator("dns", version="4.16.2"),
            make.clusterversion("4.16.2", spec=request),
        ],
        "0 of 1 node updated": [make.node("w1", current="next"), make.pool("worker", 1, config="next")],
    }
    variables = {
        "upgrade_guard_kubeconfig": openshift.cluster.kubeconfig,
        "upgrade_guard_target_version": "4.16",
        "upgrade_guard_only": ["cluster_version", "cluster_operators", "machine_config"],
        "upgrade_guard_wait_timeout": 90,
        "upgrade_guard_settle_seconds": 0,
    }
    # Into a pipe, Ansible holds its output back.
    process = ansible.start("post_upgrade", extra_vars=variables, env={"PYTHONUNBUFFERED": "1"})
    for progress, objects in stages.items():
        assert any(progress in line for line in process.stdout), f"The run ended without saying: {progress}"
        openshift.apply(*objects)
    run = ansible.finish(process)
    assert (run.rc, run.report("post_upgrade")["verdict"]) == (0, "pass")

"""The example roles are enough, and the API server's audit log shows nothing but reads."""

import contextlib
import itertools
import re

import pytest

from plugins.module_utils._checks.registry import CLUSTER_CHECKS
from plugins.module_utils._evidence.needs import Document, Kind
from plugins.module_utils._evidence.snapshot import Snapshot
from plugins.module_utils._model.errors import NotCarried
from plugins.module_utils._run.cluster import check_cluster
from plugins.module_utils._sources.live.kubeconfig import find_login, with_environment
from plugins.module_utils._sources.live.source import LiveSource
from tests.lab import ROOT
from tests.lab.control_plane import ControlPlane
from tests.lab.openshift import OpenShift

ROLES = ROOT / "examples" / "rbac"
RELEASES = ["1.0.0", "1.1.0"]
USER = "system:serviceaccount:default:upgrade-guard"


@pytest.fixture(scope="module")
def control_plane():
    with ControlPlane(audit=True) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def kubeconfig(control_plane, kubelet):
    """A ServiceAccount set up by the commands in the manual, in a cluster with enough faults to make checks dig."""
    manual = (ROOT / "docs" / "connecting.md").read_text()
    commands = re.search(r"^kubectl apply -f examples/rbac.*\n(kubectl .*\n)+", manual, re.MULTILINE)[0]
    control_plane.shell(f"cd '{ROOT}'\n{commands}")
    for name in ("a", "b"):
        kubelet.add_node(name)
    control_plane.kubectl("annotate", "node", "a", "kubeadm.alpha.kubernetes.io/cri-socket=unix:///run/crio/crio.sock")
    control_plane.kubectl("create", "service", "clusterip", "gate", "--tcp=443")
    control_plane.kubectl("create", "pdb", "gate", "--selector=app=gate", "--min-available=1")
    hook = {
        "name": "gate.example.com",
        "clientConfig": {"service": {"namespace": "default", "name": "gate"}},
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }
    kind = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration"}
    control_plane.create(kind | {"metadata": {"name": "gate"}, "webhooks": [hook]})
    token = control_plane.kubectl("create", "token", "upgrade-guard").strip()
    return str(control_plane.write_kubeconfig("service-account", {"token": token}))


def errors(kubeconfig, **params):
    results = [
        check_cluster({"kubeconfig": kubeconfig, "phase": phase, **params}, environ={}) for phase in ("pre", "post")
    ]
    return [f["message"] for result in results for f in result["findings"] if f["status"] == "error"]


def refused(control_plane, since):
    events = control_plane.audit_events(USER)[since:]
    return {
        event["objectRef"]["resource"]
        for event in events
        if "objectRef" in event and event["responseStatus"]["code"] == 403
    }


def test_the_role_is_enough_for_kubernetes(control_plane, kubeconfig):
    assert errors(kubeconfig) == []
    assert refused(control_plane, 0) == set()


def test_secrets_take_the_second_role(control_plane, kubeconfig):
    with_secrets = {"only": ["certificates"], "check_options": {"certificates": {"read_secrets": True}}}
    assert "secrets" in errors(kubeconfig, **with_secrets)[0]
    control_plane.kubectl("apply", "-f", ROLES / "cluster-role-opt-in.yml")
    control_plane.kubectl(
        "create", "clusterrolebinding", "opt-in", "--clusterrole=upgrade-guard-opt-in", f"--user={USER}"
    )
    control_plane.wait_for(lambda: not errors(kubeconfig, **with_secrets), 30, "the binding")
    control_plane.kubectl("delete", "clusterrolebinding", "opt-in")


@pytest.fixture(scope="module")
def released(control_plane, kubeconfig):
    """For each release, a login with its role."""

    def login(release):
        name = f"upgrade-guard-{release}"
        control_plane.kubectl("apply", "-f", ROOT / "tests" / "fixtures" / f"cluster-role-{release}.yml")
        control_plane.kubectl("create", "serviceaccount", name)
        control_plane.kubectl(
            "create", "clusterrolebinding", name, f"--clusterrole={name}", f"--serviceaccount=default:{name}"
        )
        path = str(
            control_plane.write_kubeconfig(name, {"token": control_plane.kubectl("create", "token", name).strip()})
        )
        control_plane.wait_for(lambda: not errors(path, only=["node_health"]), 30, "the binding")
        return path

    return {release: login(release) for release in RELEASES}


@pytest.fixture(params=RELEASES)
def old_kubeconfig(request, released):
    return released[request.param]


def expect_only_more_unknown(old_kubeconfig, kubeconfig, **params):
    old, full = (check_cluster({"kubeconfig": path, **params}, environ={}) for path in (old_kubeconfig, kubeconfig))
    faults = [{(f["id"], f["status"]) for f in r["findings"] if f["status"] != "unknown"} for r in (old, full)]
    assert faults[0] == faults[1]
    added = [f for f in old["findings"] if f["status"] == "unknown" and f not in full["findings"]]
    for finding in added:
        assert re.match(r"The login may not (list|get) \S+", finding["message"]), finding
        assert "examples/rbac" in finding["remedy"]
    return added


def test_a_released_role_names_what_it_lacks_and_finds_the_same(old_kubeconfig, kubeconfig):
    assert expect_only_more_unknown(old_kubeconfig, kubeconfig, phase="pre", target_version="1.35")
    for phase in ("post", "auto"):
        expect_only_more_unknown(old_kubeconfig, kubeconfig, phase=phase)


def test_a_released_role_passes_the_gate(old_kubeconfig, ansible):
    variables = {"upgrade_guard_kubeconfig": old_kubeconfig, "upgrade_guard_skip": ["webhooks"]}
    role = {"name": "upgrade_guard.cluster.pre_upgrade"}
    run = ansible.run([{"hosts": "localhost", "gather_facts": False, "roles": [role], "vars": variables}])
    assert run.rc == 0
    assert "The login may not list" in run.output


def test_no_evidence_that_a_check_declares_is_an_error_with_a_released_role(old_kubeconfig):
    """The checks dig for some of it only on clusters that the lab cannot be."""
    options = with_environment({"kubeconfig": old_kubeconfig}, {})
    with contextlib.closing(LiveSource(find_login(options, {}), options, {})) as source:
        snapshot, lacking = Snapshot(source), []
        for need in {need for check in CLUSTER_CHECKS for need in check.declared if isinstance(need, (Kind, Document))}:
            try:
                if isinstance(need, Document):
                    snapshot.document(need)
                elif not need.enabled_by:
                    snapshot.objects(need)
            except NotCarried as absent:
                lacking.append(absent.message)
    assert any(message.startswith("The login may not list clusterrolebindings") for message in lacking)


def test_the_role_is_enough_for_openshift_4(control_plane, kubeconfig, released):
    status = {"desired": {"version": "4.21.0"}, "history": [{"state": "Completed", "version": "4.21.0"}]}
    kind = {"apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion"}
    OpenShift(control_plane).apply(
        kind | {"metadata": {"name": "version"}, "spec": {"clusterID": "x"}, "status": status}
    )
    since = len(control_plane.audit_events(USER))
    assert errors(kubeconfig) == []
    assert refused(control_plane, since) == set()
    read = {event.get("objectRef", {}).get("resource") for event in control_plane.audit_events(USER)[since:]}
    assert {"clusteroperators", "machineconfigpools", "configmaps", "routes"} <= read
    for old_kubeconfig, phase in itertools.product(released.values(), ("pre", "post")):
        expect_only_more_unknown(old_kubeconfig, kubeconfig, phase=phase)


def test_nothing_but_reads_is_sent(control_plane, kubeconfig):
    custom = {"id": "named", "kind": "Node", "assert": "metadata.name", "message": "No name.", "remedy": "Name it."}
    errors(kubeconfig, custom_checks=[custom])
    assert {event["verb"] for event in control_plane.audit_events(USER)} == {"get", "list"}

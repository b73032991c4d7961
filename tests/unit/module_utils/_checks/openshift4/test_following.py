"""From a stuck update to what holds it: a daemon's log, an operator's workload, a manifest that is refused."""

import pytest

from plugins.module_utils._checks.registry import BY_ID
from plugins.module_utils._run.runner import result_of
from tests.fixtures.openshift import clusterversion, cond, daemon_pod, node, operator, pod, pool
from tests.unit.harness import MemorySource, ago, linked, links, run_check
from tests.unit.module_utils._checks import workload_builders as build
from tests.unit.module_utils._checks.control_plane.test_api_services import api
from tests.unit.module_utils._checks.control_plane.test_webhooks import SERVICE, admission

DNS = "openshift-dns"


def outcomes(checks, *objects, logs=None):
    return [run_check(BY_ID[check], MemorySource(objects, logs=logs)) for check in checks.split()]


def logged(level, text, place="update.go"):
    return f"{level}0301 11:40:00.000001 2211 {place}:10] {text}\n"


def began(config="new"):
    return logged("I", f"Starting update from rendered-worker-old to rendered-worker-{config}: &{{osUpdate:true}}")


def gave_up(reason="unpacking /run/tmp-4711: unexpected EOF"):
    return logged("E", f"Marking Degraded due to: {reason}", "writer.go")


def stuck_node(log, state="Working", **more):
    worker = node("w1", current="old", desired="new", state=state, cordoned=True, **more)
    objects = clusterversion(), pool("worker", 1, updated=0), worker, daemon_pod("a", "w1")
    (outcome,) = outcomes("machine_config", *objects, logs={"machine-config-daemon-a": log})
    return outcome


class TestDaemonLog:
    @pytest.mark.parametrize(
        "log",
        [
            gave_up(),
            began() + gave_up(),
            began() + gave_up() + gave_up("unpacking /run/tmp-5: unexpected EOF") + began(),
        ],
    )
    def test_a_node_that_says_working_is_stuck_if_its_daemon_keeps_failing(self, log):
        outcome = stuck_node(log)
        assert links(outcome) == {"machine_config:pool_updating": "machine_config:node_degraded"}
        assert "unexpected EOF" in outcome.findings[0].message

    @pytest.mark.parametrize(
        "log",
        [
            began() + logged("E", "error when evicting pod, will retry"),
            began() + gave_up() + began(),
            began() + gave_up("one") + began() + gave_up("another") + began(),
            began() + gave_up() + gave_up() + logged("I", "In desired config rendered-worker-old") + began(),
            began("bad") + gave_up() + began("bad") + gave_up() + began(),
            began("bad") + gave_up(),
        ],
        ids=["no failure", "one retry", "moving on", "an earlier update", "another config", "a config since withdrawn"],
    )
    def test_a_failure_that_may_be_over_is_not_held_against_it(self, log):
        assert [finding.code.name for finding in stuck_node(log).findings] == ["pool_updating"]

    def test_a_node_that_reboots_is_not_asked(self):
        assert [finding.code.name for finding in stuck_node(gave_up(), ready=False).findings] == ["pool_updating"]

    def test_the_first_error_of_the_last_attempt_is_quoted_and_gives_the_fix(self):
        log = began() + logged("E", "an earlier attempt's error") + gave_up() + began()
        log += logged("E", "error when evicting pod, will retry") + logged("I", "drain complete")
        log += logged("E", "Failed to watch nodes", "reflector.go") + logged("W", "a mere warning")
        log += "error: Packages not found: htop\n" + logged("W", "the fallback failed") + gave_up()
        outcome = stuck_node(log, "Degraded", reason="unpacking /run/tmp-99: unexpected EOF")
        finding = outcome.findings[0]
        assert "its last: error: Packages not found: htop [...] unpacking /run/tmp-99" in finding.message
        assert "rpm-ostree uninstall" in finding.remedy
        unquoted = str(result_of([outcome], {"quote_logs": False}))
        assert ("htop" in unquoted, "unexpected EOF" in unquoted) == (False, False)

    @pytest.mark.parametrize(
        ("log", "reason"),
        [
            (logged("E", "stray error") + gave_up("boom"), "boom"),
            (began() + logged("E", "stray error") + gave_up("boom"), "another reason"),
        ],
    )
    def test_an_error_that_cannot_be_tied_to_the_reason_is_left_out(self, log, reason):
        assert "stray" not in stuck_node(log, "Degraded", reason=reason).findings[0].message


def resolver(namespace=DNS):
    broken = build.waiting(build.daemon_pod(of="resolver", namespace=namespace), "ErrImagePull", "manifest unknown")
    return build.daemon_set(name="resolver", namespace=namespace, numberReady=0), broken


class TestOperators:
    @pytest.mark.parametrize(
        ("message", "namespace"),
        [
            ('DaemonSet "/openshift-far/resolver" is not available (awaiting 1 nodes)', "openshift-far"),
            ("waiting for DaemonSetRollout of openshift-far/resolver: got 1 unavailable nodes", "openshift-far"),
            ("daemonset/resolver.openshift-far: 0/1 pods are available", "openshift-far"),
            ("error during waitForDaemonsetRollout: Daemonset resolver is not ready.", DNS),
        ],
    )
    def test_an_operator_is_followed_to_the_workload_that_it_names(self, message, namespace):
        objects = clusterversion(), operator("dns", cond("Degraded", True, message)), *resolver(namespace)
        of_operator, of_pods = outcomes("cluster_operators pod_health", *objects)
        assert links(of_operator, of_pods) == {"cluster_operators:degraded": "pod_health:image_pull"}
        assert (
            f"It waits for DaemonSet/{namespace}/resolver. Pod resolver-n1-2 on n1" in of_operator.findings[0].message
        )

    def test_what_a_condition_that_is_well_names_is_not_waited_for(self):
        dns = operator(
            "dns", cond("Degraded", True, "x"), cond("Progressing", False, "DaemonSet openshift-far/resolver")
        )
        assert not links(*outcomes("cluster_operators pod_health", clusterversion(), dns, *resolver("openshift-far")))

    def test_an_operator_that_is_merely_behind_is_followed_too(self):
        dns = operator("dns", cond("Progressing", True, "DaemonSet resolver is rolling out", since=ago(minutes=9)))
        found = links(*outcomes("cluster_operators pod_health", clusterversion(to="4.15.9"), dns, *resolver()))
        assert found == {"cluster_operators:not_updated": "pod_health:image_pull"}

    @pytest.mark.parametrize(
        ("kind", "status", "code"),
        [("Degraded", True, "degraded"), ("Available", False, "unavailable"), ("Progressing", True, "progressing")],
    )
    def test_a_rollout_that_nothing_carries_out_is_a_cause(self, kind, status, code):
        dns = operator("dns", cond(kind, status, "DaemonSet resolver update is being processed"))
        unseen = build.daemon_set(name="resolver", namespace=DNS, observedGeneration=1)
        old = build.daemon_pod(build.OLD, generation=1, of="resolver", namespace=DNS)
        found = links(*outcomes("cluster_operators daemonset_images", clusterversion(), dns, unseen, old))
        assert found == {f"cluster_operators:{code}": "daemonset_images:not_observed"}


REFUSED = 'Could not update role "openshift-dns/reader" (7 of 90): the server has forbidden updates to this resource'
CORDONED_MASTER = pool("master", 1), node("m", "master", cordoned=True)


def refused(checks, error, *objects, to="4.15.9", failure=REFUSED):
    name = "cluster-version-operator-x"
    log = logged("E", f'error running apply for role "openshift-dns/reader" (7 of 90): {error}')
    log += logged("E", "no updates can be retrieved: x509: certificate signed by unknown authority")
    version = clusterversion("4.15.3", cond("Failing", True, failure), to=to)
    return outcomes(checks, version, pod("openshift-cluster-version", name, "m"), *objects, logs={name: log})


class TestVersionOperator:
    def test_a_refusal_leads_the_operators_that_are_behind_and_is_not_a_cordons_doing(self):
        behind = [operator(f"o{number}") for number in range(8)]
        denial = 'admission webhook "roles.lab.test" denied the request: no'
        found = linked(*refused("cluster_version cluster_operators machine_config", denial, *behind, *CORDONED_MASTER))
        assert (found[0]["code"], "roles.lab.test" in found[0]["message"]) == ("stalled", True)
        assert (found[1]["code"], found[1]["caused_by"]) == ("not_updated", found[0]["id"])

    @pytest.mark.parametrize(("to", "code"), [("4.15.9", "stalled"), (None, "failing")])
    def test_it_is_followed_to_what_its_log_or_its_status_names(self, to, code):
        symptom = f"cluster_version:{code}"
        call = 'failed calling webhook "gate.lab.test": Post "https://gate.policy.svc:443/validate": no endpoints'
        found = refused("cluster_version webhooks", call, admission(), SERVICE, to=to)
        assert links(*found) == {symptom: "webhooks:no_ready_backend"}
        discovery = "unable to retrieve the complete list of server APIs: authorization.openshift.io/v1: unavailable"
        found = refused("cluster_version api_services", discovery, api("v1.authorization.openshift.io"), to=to)
        assert links(*found) == {symptom: "api_services:unavailable"}
        failure = "daemonset openshift-dns/resolver is not available"
        found = refused("cluster_version pod_health", "", *resolver(), to=to, failure=failure)
        assert links(*found) == {symptom: "pod_health:image_pull"}

    def test_a_master_that_is_always_cordoned_does_not_lead_a_pod_that_cannot_start(self):
        slow = cond("Progressing", True, "DaemonSet resolver is not available", since=ago(hours=2))
        objects = (
            clusterversion(to="4.15.9", started=ago(hours=2)),
            operator("dns", slow),
            *CORDONED_MASTER,
            *resolver(),
        )
        found = outcomes("cluster_version cluster_operators machine_config pod_health", *objects)
        assert [finding["code"] for finding in linked(*found)] == ["image_pull", "progressing", "stalled", "no_room"]

    def test_a_node_that_never_comes_back_is_why_the_update_stalls(self):
        away = node("m", "master", "old", "new", "Working", ready=False)
        found = outcomes("cluster_version node_health", clusterversion(to="4.15.9"), pool("master", 1, updated=0), away)
        assert links(*found)["cluster_version:stalled"] == "node_health:not_ready"

import json

import pytest

from plugins.module_utils._checks.workloads.daemonset_images.check import daemonset_images as CHECK
from plugins.module_utils._evidence.source import Coverage
from plugins.module_utils._model import errors
from plugins.module_utils._model.findings import FOREVER
from tests.unit.harness import MemorySource, ago, codes, run_check
from tests.unit.module_utils._checks.workload_builders import (
    NEW,
    OLD,
    crashing,
    daemon_pod,
    daemon_set,
    node,
    only,
    unready,
    unschedulable,
    waiting,
    with_each_field_nulled,
)

DIGEST = "@sha256:" + "a" * 64
MIRRORED = NEW.replace("registry.example.com", "mirror.example.net/cache")


def check(*objects, **intent):
    return run_check(CHECK, list(objects), **intent)


def old_pod(**more):
    return daemon_pod(OLD, generation=1, **more)


def revision(number, name):
    metadata = {"namespace": "brokers", "labels": {"controller-revision-hash": name}}
    metadata["ownerReferences"] = [{"uid": "uid-apiserver"}]
    return {"kind": "ControllerRevision", "metadata": metadata, "revision": number}


class RecordingSource(MemorySource):
    def __init__(self, objects):
        super().__init__(objects)
        self.pod_lists = []

    def objects(self, kind):
        if kind.kind == "Pod":
            self.pod_lists.append((kind.namespace, kind.label_selector))
        return super().objects(kind)


def test_a_finished_rollout_passes():
    outcome = check(daemon_set(), daemon_pod())
    assert (outcome.status, outcome.examined) == ("pass", 1)
    rollout = {"subject": "DaemonSet/brokers/apiserver", "desired": 1, "updated": 1, "ready": 1}
    assert outcome.observation == {"rollouts": [rollout]}


def test_on_delete_names_both_images_and_the_pod_to_delete():
    finding = only(check(daemon_set(strategy="OnDelete", updatedNumberScheduled=0), old_pod()))
    assert (finding.code.name, finding.status, finding.patience) == ("on_delete", "fail", 0)
    assert finding.message.startswith("1 of 1 pods still runs broker:v3.7, but the template says broker:v3.9.")
    assert finding.remedy == "kubectl delete pod -n brokers apiserver-n1-1 --timeout=2m"
    assert (finding.details["nodes"], finding.details["count"]) == (["n1"], 1)


def test_stale_pods_only_warn_before_an_upgrade():
    assert codes(check(daemon_set(strategy="OnDelete"), old_pod(), phase="pre")) == [("on_delete", "warn")]


def test_hundreds_of_old_pods_are_left_to_the_controller():
    finding = only(check(daemon_set(strategy="OnDelete", nodes=200), *(old_pod(on=f"n{n}") for n in range(200))))
    assert "RollingUpdate" in finding.remedy


def test_the_old_api_defaults_to_on_delete_and_has_its_own_template_generation():
    old_api = daemon_set(strategy=None, updatedNumberScheduled=None) | {"apiVersion": "extensions/v1beta1"}
    old_api["metadata"] |= {"annotations": None, "generation": 7}
    old_api["status"]["observedGeneration"] = 7
    old_api["spec"]["templateGeneration"] = 2
    assert codes(check(old_api, daemon_pod(generation=1))) == [("on_delete", "fail")]
    assert codes(check(old_api, daemon_pod())) == []


@pytest.mark.parametrize("strategy", ["RollingUpdate", "OnDelete"])
def test_green_counters_from_a_dead_controller(strategy):
    source = MemorySource([daemon_set(strategy=strategy, observedGeneration=1), old_pod()], version="3.10.0")
    finding = only(run_check(CHECK, source))
    assert (finding.code.name, finding.patience) == ("not_observed", 30)
    assert "broker:v3.7" in finding.message
    assert finding.remedy.endswith("master-restart controllers")


def test_green_counters_and_hashes_over_an_old_image():
    finding = only(check(daemon_set(), daemon_pod(OLD)))
    assert (finding.code.name, finding.patience) == ("not_replaced", 0)


def test_a_misscheduled_pod_is_outside_the_counters():
    finding = only(check(daemon_set(numberMisscheduled=1), daemon_pod(), old_pod(on="tainted")))
    assert (finding.code.name, finding.details["nodes"]) == ("not_replaced", ["tainted"])


def test_a_pod_newer_than_the_template_that_was_read_is_not_to_be_deleted():
    assert only(check(daemon_set(), daemon_pod(NEW + ".1", generation=3))).code.name == "in_progress"


def test_pods_listed_just_before_the_rollout_ended_do_not_end_a_wait():
    assert only(check(daemon_set(), old_pod(), revision(1, "hash1"), revision(2, "hash2"))).code.name == "in_progress"


def test_a_rollout_under_way_can_be_waited_for():
    finding = only(check(daemon_set(nodes=2, updatedNumberScheduled=1), daemon_pod(), old_pod(on="n2")))
    assert (finding.code.name, finding.patience) == ("in_progress", FOREVER)


def test_the_last_new_pod_must_become_ready():
    starting = unready(daemon_pod(creationTimestamp=ago(seconds=20)), ago(seconds=20))
    assert only(check(daemon_set(), starting)).code.name == "in_progress"
    assert check(daemon_set(), unready(daemon_pod(), ago(seconds=20))).status == "pass"


@pytest.mark.parametrize(
    ("new_pod", "code", "words"),
    [
        (waiting(daemon_pod(), "ImagePullBackOff", "manifest unknown"), "stuck_image_pull", "manifest unknown"),
        (crashing(daemon_pod()), "stuck_crashing", "8 restarts"),
        (waiting(daemon_pod(), "CreateContainerConfigError", "no such map"), "stuck_crashing", "no such map"),
        (unschedulable(daemon_pod()), "stuck_scheduling", "Insufficient cpu"),
        (unready(daemon_pod()), "stuck_not_ready", "2 hours"),
        (old_pod(deletionTimestamp=ago(hours=1)), "stuck_terminating", "60 minutes"),
    ],
)
def test_a_stuck_rollout_says_on_what(new_pod, code, words):
    finding = only(check(daemon_set(nodes=2, updatedNumberScheduled=1), new_pod, old_pod(on="n2")))
    assert (finding.code.name, finding.status) == (code, "fail")
    assert words in finding.message
    assert new_pod["metadata"]["name"] in finding.remedy


def test_terminating_pods_and_surge():
    leaving = old_pod(deletionTimestamp=ago(seconds=-30))
    assert check(daemon_set(), daemon_pod(), leaving).status == "pass"
    assert only(check(daemon_set(strategy="OnDelete"), leaving)).code.name == "in_progress"
    assert only(check(daemon_set(), daemon_pod(), old_pod())).code.name == "in_progress"


def test_missing_pods_name_their_nodes_only_where_the_counters_agree():
    tainted = node("n3", taints=[{"key": "gpu", "effect": "NoSchedule"}])
    objects = [daemon_set(nodes=2), daemon_pod(), node("n1"), node("n2"), tainted]
    finding = only(check(*objects))
    assert (finding.code.name, finding.details) == ("pods_missing", {"count": 1, "nodes": ["n2"]})
    assert only(check(*objects, node("n4"))).details == {"count": 1, "nodes": []}
    assert check(daemon_set(), daemon_pod(), node("n1"), node("n2")).status == "pass"


def test_no_matching_node_and_absent_counters_pass():
    assert check(daemon_set() | {"status": {"observedGeneration": 2}}).status == "pass"


def test_only_the_spec_of_owned_pods_counts():
    mine = daemon_pod({"istio-proxy": "proxy:1", "main": NEW})
    mine["status"]["containerStatuses"][1] |= {"image": OLD, "imageID": "sha256:" + "b" * 64}
    namesake, evicted = old_pod(on="n2"), old_pod(on="n3")
    namesake["metadata"]["ownerReferences"][0]["uid"] = "an-earlier-daemonset"
    evicted["status"]["phase"] = "Failed"
    assert check(daemon_set(), mine, namesake, evicted).status == "pass"


def test_init_containers_and_added_containers_count():
    assert only(check(daemon_set(init={"i": NEW}), daemon_pod(init={"i": OLD}))).details["container"] == "i"
    assert only(check(daemon_set({"main": NEW, "extra": NEW}), daemon_pod())).details["container"] == "extra"


def test_spellings_of_one_image_are_equal():
    assert check(daemon_set("nginx"), daemon_pod("index.docker.io/library/nginx:latest")).status == "pass"


def test_what_webhooks_do_to_images():
    assert check(daemon_set(), daemon_pod(NEW + DIGEST)).status == "pass"
    finding = only(check(daemon_set(), daemon_pod(MIRRORED)))
    assert (finding.code.name, finding.status) == ("image_rewritten", "warn")
    mirrors = json.loads(finding.remedy[finding.remedy.index("{") : -1])
    assert check(daemon_set(), daemon_pod(MIRRORED), options={"image_mirrors": mirrors}).status == "pass"
    assert check(daemon_set(), daemon_pod(MIRRORED[:-1] + "7"), options={"image_mirrors": mirrors}).status == "fail"
    assert check(daemon_set(updatedNumberScheduled=0), daemon_pod(MIRRORED, generation=1)).status == "fail"


def test_an_old_revision_under_an_unchanged_tag():
    objects = [daemon_set(strategy="OnDelete"), daemon_pod(generation=1), revision(1, "hash1"), revision(2, "hash2")]
    assert "an earlier revision" in only(check(*objects)).message


@pytest.mark.parametrize("revisions", [[], [revision(3, "hash1"), revision(2, "hash2")]])
def test_pods_are_current_again_after_a_rollback(revisions):
    assert check(daemon_set(), daemon_pod(generation=1), *revisions).status == "pass"


def test_a_blank_image_is_not_a_stale_pod():
    assert codes(check(daemon_set(" "), daemon_pod())) == [("awaiting_trigger", "warn")]
    assert codes(check(daemon_set(" ", numberReady=0))) == [("awaiting_trigger", "fail")]


@pytest.mark.parametrize(
    ("images", "options", "correction"),
    [
        ("r.io/a:v3.9.3", {"expected_tag": "v3.9"}, None),
        ("r.io/a:v3.10", {"expected_tag": "v3.1"}, "main=r.io/a:v3.1"),
        ({"proxy": "r.io/proxy:v0.4", "main": "r.io/a:v3.9"}, {"expected_tag": "v3.9"}, None),
        ({"main": "r.io/a:v3.9", "b": "r.io/b:v3.7"}, {"expected_tag": "v3.9"}, "b=r.io/b:v3.9"),
        ("nginx:1.2", {"expected_image": "docker.io/library/nginx:1.2"}, None),
        ("nginx:1.2", {"expected_image": "nginx"}, "main=nginx"),
        ("nginx:1.2.3", {"expected_image": "nginx", "expected_tag": "1.2"}, None),
        ("r.io/ose:v3.9", {"expected_image": "r.io/broker", "expected_tag": "v3.9"}, "main=r.io/broker:v3.9"),
        ({"a": "r.io/a:2", "b": "r.io/a:1"}, {"expected_image": "r.io/a:2"}, "b=r.io/a:2"),
        ("m.io/x/a:2", {"expected_image": "r.io/a:2", "image_mirrors": {"r.io": "m.io/x"}}, None),
    ],
)
def test_expected_images(images, options, correction):
    findings = check(daemon_set(images), daemon_pod(images), options=options).findings
    assert [(f.code.name, f.remedy.split()[-1]) for f in findings] == (
        [("wrong_template", correction)] if correction else []
    )


def test_a_digest_hides_the_tag_unless_a_trigger_names_it():
    pinned, options = daemon_set("r.io/node" + DIGEST), {"expected_tag": "v3.11"}
    assert check(pinned, daemon_pod("r.io/node" + DIGEST), options=options).status == "unknown"
    trigger = {"from": {"name": "node:v3.11"}, "fieldPath": 'spec.template.spec.containers[?(@.name=="main")].image'}
    pinned["metadata"]["annotations"]["image.openshift.io/triggers"] = json.dumps([trigger])
    assert check(pinned, daemon_pod("r.io/node" + DIGEST), options=options).status == "pass"


@pytest.mark.parametrize(
    "options",
    [
        {"expected_image": "a b"},
        {"expected_tag": "a:1"},
        {"label_selectors": ["a==" * 2]},
        {"image_mirrors": {"a": []}},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(errors.BadInput):
        check(options=options)


def test_the_node_network_is_mended_by_upgrading_the_node():
    sdn = daemon_set(name="sdn", namespace="openshift-sdn", strategy="OnDelete", nodes=2)
    pods = [daemon_pod(of="sdn", namespace="openshift-sdn"), old_pod(of="sdn", namespace="openshift-sdn", on="n2")]
    objects = [sdn, *pods, node("n1", master=True), node("n2")]
    remedy = only(check(*objects)).remedy
    assert remedy.startswith("Upgrade n2 ")
    assert "delete" not in remedy
    assert check(*objects, scope="control_plane").status == "pass"
    assert check(*objects, node="n1").status == "pass"
    assert check(*objects, node="n2").status == "fail"


def test_one_node_must_have_the_pods_that_it_should():
    short = daemon_set(nodes=2, numberReady=1)
    short["spec"]["template"]["spec"]["nodeSelector"] = {"disk": "ssd"}
    cordon = [{"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}]
    objects = [daemon_pod(), node("n2", labels={"disk": "ssd"}, taints=cordon), node("n3")]
    finding = only(check(short, *objects, node="n2"))
    assert (finding.code.name, finding.patience) == ("pods_missing", FOREVER)
    assert check(short, *objects, node="n3").status == "pass"
    assert check(daemon_set(), *objects, node="n2").status == "pass"


def test_nothing_to_check():
    assert check().status == "skip"
    assert codes(check(daemon_set(), options={"name": "typo"})) == [("not_found", "fail")]
    partial = MemorySource(gaps={"DaemonSet": Coverage("Only the platform's.")}, layout="must-gather")
    assert run_check(CHECK, partial, options={"name": "mine"}).status == "unknown"


@pytest.mark.parametrize("faults", [{}, {"Pod": errors.NotCarried("No pods.")}])
def test_daemonsets_saved_without_their_pods(faults):
    def saved(item):
        return codes(run_check(CHECK, MemorySource([item], faults=faults, layout="saved")))

    gap = ("not_carried", "unknown")
    assert saved(daemon_set()) == [gap]
    assert saved(daemon_set(observedGeneration=1)) == [gap, ("not_observed", "fail")]
    assert saved(daemon_set(strategy="OnDelete", updatedNumberScheduled=0)) == [gap, ("on_delete", "fail")]


def test_refused_pods_are_an_error():
    source = MemorySource([daemon_set()], faults={"Pod": errors.Unreadable("403")})
    assert codes(run_check(CHECK, source)) == [("unreadable", "error")]


@pytest.mark.parametrize(("options", "lists"), [({}, [("", "")]), ({"name": "b"}, [("brokers", "app=b")])])
def test_only_the_pods_in_question_are_listed(options, lists):
    source = RecordingSource([daemon_set(name="a"), daemon_pod(of="a"), daemon_set(name="b"), daemon_pod(of="b")])
    assert run_check(CHECK, source, options=options).status == "pass"
    assert source.pod_lists == lists


def test_null_fields_never_raise():
    objects = [daemon_set(nodes=3), crashing(daemon_pod()), old_pod(on="n2"), revision(1, "hash1")]
    for variant in with_each_field_nulled(objects):
        assert ("internal_error", "error") not in codes(check(*variant, options={"expected_tag": "v3.9"}))


class OneNodeSource(MemorySource):
    def objects(self, kind):
        on = kind.field_selector.partition("spec.nodeName=")[2]
        return MemorySource(item for item in self._objects if not on or item["spec"].get("nodeName") == on).objects(
            kind
        )


@pytest.mark.parametrize(
    ("own", "other", "updated", "waits"),
    [
        pytest.param(old_pod(), daemon_pod(on="n2"), 1, False, id="moving elsewhere"),
        pytest.param(old_pod(), unready(daemon_pod(on="n2"), ago(seconds=5)), 1, False, id="starting elsewhere"),
        pytest.param(old_pod(), crashing(daemon_pod(on="n2")), 1, True, id="stuck elsewhere"),
        pytest.param(old_pod(), old_pod(on="n2"), 0, True, id="not begun"),
        pytest.param(old_pod(), daemon_pod(on="n2"), 299, True, id="its turn"),
        pytest.param(unready(old_pod()), daemon_pod(on="n2"), 1, True, id="its own pod is down"),
    ],
)
def test_a_gate_does_not_wait_for_its_nodes_turn_in_a_rollout(own, other, updated, waits):
    source = OneNodeSource([daemon_set(nodes=300, updatedNumberScheduled=updated), own, other, node("n1"), node("n2")])
    assert [code for code, _ in codes(run_check(CHECK, source, node="n1"))] == (["in_progress"] if waits else [])
    assert run_check(CHECK, source).findings

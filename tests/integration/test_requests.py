"""What a run asks of the API server, by its audit log: no more than the work needs, and nothing twice."""

import contextlib
from collections import Counter
from urllib.parse import parse_qsl, urlsplit

import pytest

from benchmarks.large_cluster import DAEMON_SETS, STALE_NAME, STALE_NAMESPACE, large_cluster
from plugins.module_utils._evidence.kinds import PODS
from plugins.module_utils._evidence.snapshot import Snapshot
from plugins.module_utils._formats.objects import name_of
from plugins.module_utils._run.cluster import check_cluster
from plugins.module_utils._sources.live.kubeconfig import find_login, with_environment
from plugins.module_utils._sources.live.source import LiveSource

# Enough for a second page of pods.
NODES = 26


@pytest.fixture(scope="module")
def cluster():
    with large_cluster(NODES) as cluster:
        cluster.report_unfinished_rollout()
        # With a budget, disruption_budgets reads pods too.
        cluster.plane.kubectl("create", "pdb", "web", "--selector=app=web", "--min-available=1")
        yield cluster


def check(cluster, **params):
    cluster.requests()
    return check_cluster({"kubeconfig": str(cluster.kubeconfig), **params}, environ={})


def failures(result):
    return [(f["code"], f["subject"]) for f in result["findings"] if f["status"] in ("fail", "error")]


def test_a_wait_for_one_daemonset_reads_only_its_pods(cluster):
    options = {"daemonset_images": {"namespace": STALE_NAMESPACE, "name": STALE_NAME}}
    result = check(cluster, only=["daemonset_images"], check_options=options, wait_timeout=1.5)
    assert failures(result) == [("in_progress", f"DaemonSet/{STALE_NAMESPACE}/{STALE_NAME}")]
    assert result["observations"]["waited"]
    pods = cluster.objects_read("pods", cluster.requests())
    assert len(pods) == NODES
    assert all(name.startswith(STALE_NAME) for name in pods)


@pytest.mark.parametrize("phase", ["pre", "post"])
def test_a_check_of_one_node_reads_only_that_node_and_its_pods(cluster, phase):
    result = check(cluster, node=cluster.last_node, phase=phase)
    assert "in_progress" in [finding["code"] for finding in result["findings"]]
    requests = cluster.requests()
    pods = cluster.objects_read("pods", requests)
    assert len(pods) == DAEMON_SETS
    assert all(name.endswith(cluster.last_node.removeprefix("worker")) for name in pods)
    assert cluster.objects_read("nodes", requests) == {cluster.last_node}


@pytest.mark.parametrize("phase", ["pre", "post"])
def test_a_whole_pass_makes_one_paged_list_of_each_kind(cluster, phase):
    result = check(cluster, phase=phase)
    assert {row["id"]: row["examined"] for row in result["checks"]}["pod_health"] == cluster.pods
    requests = cluster.requests()
    lists = [
        (e["objectRef"], dict(parse_qsl(urlsplit(e["requestURI"]).query))) for e in requests if e["verb"] == "list"
    ]
    assert {query["limit"] for _target, query in lists} == {"500"}
    assert ["continue" in query for target, query in lists if target["resource"] == "pods"] == [False, True]
    # A named object, such as one ConfigMap, is asked for by itself.
    begun = Counter(target["resource"] for target, query in lists if "continue" not in query and "name" not in target)
    assert {"nodes", "pods", "daemonsets"} <= set(begun)
    assert [resource for resource, count in begun.items() if count > 1] == []


def test_a_view_by_labels_gets_from_the_whole_list_what_the_server_would_give(cluster):
    options = with_environment({"kubeconfig": str(cluster.kubeconfig)}, {})
    view = PODS.view(name_of).where(namespace=STALE_NAMESPACE, label_selector=f"app.kubernetes.io/name={STALE_NAME}")
    with contextlib.closing(LiveSource(find_login(options, {}), options, {})) as source:
        snapshot = Snapshot(source, declared=[view, PODS])
        cluster.requests()
        snapshot.prefetch([view, PODS])
        names = snapshot.objects(view)
        assert [event for event in cluster.requests() if "labelSelector" in event["requestURI"]] == []
        assert (names, len(names)) == (source.objects(view), NODES)

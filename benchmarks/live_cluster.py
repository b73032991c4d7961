"""The rows that read an API server."""

from __future__ import annotations

import atexit
import contextlib
import functools
import json
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from tests.lab.ansible import with_peer_collections

from .large_cluster import DAEMON_SETS, STALE_NAME, STALE_NAMESPACE, LargeCluster, large_cluster
from .measure import Bench, Contender, Figures, Json, Run, expect, play, take_report
from .relay import counting_relay
from .replay import replaying

NODES = 500
WAIT, LONG_WAIT = 5, 600
STALE = f"DaemonSet/{STALE_NAMESPACE}/{STALE_NAME}"


@functools.cache
def largest() -> LargeCluster:
    """It takes half a minute to fill, so the rows share it."""
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    cluster = stack.enter_context(large_cluster(NODES))
    pods = next(cluster.pages("/api/v1/pods", 100))["items"]
    print(f"  A pod is {len(json.dumps(pods, separators=(',', ':'))) / len(pods) / 1000:.1f} KB of JSON.", flush=True)
    return cluster


def daemonsets(bench: Bench) -> None:
    """daemonset_images on 500 nodes and 10,000 pods, beside k8s_info listing the pods"""
    cluster = largest()

    def verify(run: Run, _folder: Path) -> None:
        expect("found the stale pod", f"1 of {NODES} pods" in run.output and STALE in run.output, True)
        _expect_whole_list(cluster)

    login = {"kubeconfig": cluster.kubeconfig}
    listing = play("kubernetes.core.k8s_info", {**login, "kind": "Pod"})
    listed, env = _listed_all(cluster), with_peer_collections()
    ours, peer = bench.compare(
        bench.playbook("daemonset_images", play("upgrade_guard.cluster.daemonset_images", login), verify),
        # One run takes minutes.
        bench.playbook("k8s_info", listing, lambda run, _folder: listed(run), env=env, runs=1, warm_up=False),
    )
    bench.at_least("times as fast as k8s_info", peer.seconds / ours.seconds, 8)


def post_upgrade(bench: Bench) -> None:
    """all of post_upgrade on 500 nodes and 10,000 pods, beside kubectl and curl listing the pods"""
    cluster = largest()
    title, env, listed = "kubectl get pods -A -o json", cluster.plane.env, _listed_all(cluster)
    listing = [*title.split(), f"--kubeconfig={cluster.kubeconfig}"]
    plane = cluster.plane
    login = ["--cacert", plane.ca_cert, "--oauth2-bearer", plane.unprivileged_token]
    download, pods = ["curl", "--silent", "--fail", *login], f"{plane.url}/api/v1/pods"
    # The server indents its answer for curl unless it is told not to, which takes it longer.
    unindented = [*download, f"{pods}?pretty=false"]
    ours, peer, curl, terse_curl = bench.compare(
        whole_post_check(bench, cluster, cluster.kubeconfig, NODES),
        Contender(title, listing, env, bench.folder, listed, discard_output=True, warm_up=False),
        Contender("curl of /api/v1/pods", [*download, pods], env, bench.folder, listed, discard_output=True),
        Contender("curl of /api/v1/pods?pretty=false", unindented, env, bench.folder, listed, discard_output=True),
    )
    bench.at_most("of the time of kubectl", ours.seconds / peer.seconds, 0.35)
    bench.at_most("times the time of curl", ours.seconds / curl.seconds, 1.5)
    bench.note("times the time of curl with pretty=false", ours.seconds / terse_curl.seconds)
    bench.at_most("MB in the largest process", ours.megabytes, 300)


def growth(bench: Bench) -> None:
    """post_upgrade on an empty cluster, on 1,000 pods and on 10,000"""
    with large_cluster(0) as empty, large_cluster(NODES // 10) as small:
        # The ratio hangs on the half second between the first two, so they get many runs.
        sizes = ((empty, 15), (small, 15), (largest(), 5))
        figures = bench.compare(*(whole_post_check(bench, c, c.kubeconfig, c.nodes, runs=runs) for c, runs in sizes))
    _judge_growth(bench, *figures)


def replay(bench: Bench) -> None:
    """post_upgrade on no pods, on 10,000 and on 100,000, from a replaying server"""
    cluster = largest()
    with replaying(cluster, 0) as no_racks, replaying(cluster, 1) as one_rack, replaying(cluster, 10) as ten_racks:
        empty, small, large = bench.compare(
            whole_post_check(bench, cluster, no_racks, 0, runs=9),
            whole_post_check(bench, cluster, one_rack, NODES, runs=9),
            whole_post_check(bench, cluster, ten_racks, 10 * NODES, warm_up=False),
        )
    _judge_growth(bench, empty, small, large)
    bench.at_most("MB in the largest process", large.megabytes, 1000)


def narrow(bench: Bench) -> None:
    """waiting for one DaemonSet, and checking one node, among 10,000 pods"""
    cluster = largest()
    cluster.report_unfinished_rollout()

    def pods_read(title: str, module: str, args: Json, sign: str) -> int:
        def verify(run: Run, _folder: Path) -> None:
            expect("found the stale pod", STALE in run.output and sign in run.output, True)

        plays = play(f"upgrade_guard.cluster.{module}", {"kubeconfig": cluster.kubeconfig, **args})
        bench.compare(bench.playbook(title, plays, verify, runs=1, warm_up=False))
        return len(cluster.objects_read("pods", cluster.requests()))

    waiting = {"namespace": STALE_NAMESPACE, "name": STALE_NAME, "wait_timeout": WAIT}
    of_daemon_set = pods_read(f"daemonset_images, waiting {WAIT} s", "daemonset_images", waiting, "Waiting")
    of_node = pods_read("cluster_checks, one node", "cluster_checks", {"node": cluster.last_node}, "1 of 1 pods")
    bench.at_most("pods read for one DaemonSet", of_daemon_set, NODES)
    bench.at_most("pods read for one node", of_node, DAEMON_SETS)


def wait(bench: Bench) -> None:
    """all of post_upgrade, waiting ten minutes for one DaemonSet among 10,000 pods"""
    cluster, ended = largest(), []
    cluster.report_unfinished_rollout()

    def finish() -> None:
        cluster.finish_rollout()
        ended.append(time.monotonic())

    def sent(title: str, timeout: float, status: int) -> int:
        def verify(run: Run, _folder: Path) -> None:
            expect("exit status, and whether it waited", (run.status, "Waiting" in run.output), (status, bool(timeout)))

        variables = {"upgrade_guard_kubeconfig": relay.kubeconfig, "upgrade_guard_wait_timeout": timeout}
        variables |= {"upgrade_guard_target_version": cluster.version, "upgrade_guard_settle_seconds": 0}
        bench.playbook(title, "post_upgrade", verify, variables).run()
        print(f"  {title:<46}{(count := relay.take_count()) / 1e6:7.2f} MB from the server", flush=True)
        return count

    with counting_relay(cluster.plane) as relay:
        one_pass = sent("one pass", 0, status=2)
        timer = threading.Timer(LONG_WAIT, finish)
        timer.start()
        try:
            whole_wait = sent(f"a wait of {LONG_WAIT} s", 2 * LONG_WAIT, status=0)
            lag = time.monotonic() - ended[0]
        finally:
            timer.cancel()
            cluster.leave_stale_pod()
    bench.at_most("passes' worth of bytes", whole_wait / one_pass, 4)
    bench.at_most("seconds from the rollout's end to the playbook's", lag, 15)


def whole_post_check(bench: Bench, cluster: LargeCluster, kubeconfig: Path, nodes: int, **settings: Any) -> Contender:
    def verify(_run: Run, folder: Path) -> None:
        cluster.requests()
        report = take_report(folder, "post_upgrade")
        examined = {row["id"]: row["examined"] for row in report["checks"]}
        expect("checks with an error", [row["id"] for row in report["checks"] if row["status"] == "error"], [])
        expect("nodes examined", examined["node_health"], nodes)
        expect("pods examined", examined["pod_health"], nodes * DAEMON_SETS)
        if nodes:
            failed = [(f["subject"], f["evidence"].get("count")) for f in report["findings"] if f["status"] == "fail"]
            expect("stale pods found", failed, [(STALE, nodes // cluster.nodes)])

    title = f"post_upgrade, {nodes:,} nodes, {nodes * DAEMON_SETS:,} pods"
    variables = {"upgrade_guard_kubeconfig": kubeconfig, "upgrade_guard_target_version": cluster.version}
    return bench.playbook(title, "post_upgrade", verify, variables, **settings)


def _judge_growth(bench: Bench, empty: Figures, small: Figures, large: Figures) -> None:
    # On a noisy machine the difference can come out below zero, which must not meet the target.
    ratio = (large.seconds - empty.seconds) / max(small.seconds - empty.seconds, 0.001)
    bench.at_most("times the cost for ten times the size", ratio, 12)


def _listed_all(cluster: LargeCluster) -> Callable[[Run], None]:
    """A peer is verified from the audit log, so that it does not pay for keeping or counting what it read."""

    def verify(run: Run) -> None:
        expect("exit status", run.status, 0)
        _expect_whole_list(cluster)

    return verify


def _expect_whole_list(cluster: LargeCluster) -> None:
    urls = [urlsplit(event["requestURI"]) for event in cluster.requests() if event["responseStatus"]["code"] == 200]
    queries = [dict(parse_qsl(url.query)) for url in urls if url.path == "/api/v1/pods"]
    pages = [int(q.get("limit", cluster.pods)) for q in queries if not q.keys() & {"labelSelector", "fieldSelector"}]
    expect("pods listed", sum(pages), cluster.pods)

"""A whole wait on objects that change with a clock, which only sleeping moves."""

from types import SimpleNamespace

import pytest

from plugins.module_utils._run import cluster, waiting
from tests.unit.harness import MemorySource, ago, codes


def objects(restarts=0, ready=True, namespace="kube-system", pressure=False):
    conditions = [{"type": "Ready", "status": str(ready)}, {"type": "DiskPressure", "status": str(pressure)}]
    container = {"name": "agent", "ready": True, "restartCount": restarts, "state": {"running": {}}}
    pod = {
        "kind": "Pod",
        "metadata": {"namespace": namespace, "name": "agent"},
        "spec": {"nodeName": "n1", "containers": [{"name": "agent"}]},
        "status": {
            "phase": "Running",
            "conditions": [{"type": "Ready", "status": "True"}],
            "containerStatuses": [container],
        },
    }
    metadata = {"name": "n1", "creationTimestamp": ago(days=9)}
    return [pod, {"kind": "Node", "metadata": metadata, "status": {"conditions": conditions}}]


@pytest.fixture
def wait(monkeypatch):
    """`at` gives the cluster's objects at a second. Returns the findings' codes, and when the wait ended."""
    clock = SimpleNamespace(now=0.0)
    sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)  # noqa: E731
    monkeypatch.setattr(waiting, "time", SimpleNamespace(monotonic=lambda: clock.now, sleep=sleep))

    def run(at, **params):
        class Changing(MemorySource):
            def objects(self, kind):
                return MemorySource(at(clock.now)).objects(kind)

            def close(self):
                pass

        monkeypatch.setattr(cluster, "_open", lambda *_: Changing())
        usual = {"only": "node_health,pod_health", "wait_timeout": 120, "settle_seconds": 30}
        return codes(cluster.check_cluster(usual | params)), clock.now

    return run


def test_old_restarts_cost_only_the_settling_time(wait):
    assert wait(lambda now: objects(restarts=2)) == ([], 30)


def test_a_program_that_dies_every_20_seconds_fails_though_every_look_is_clean(wait):
    assert wait(lambda now: objects(restarts=int(now // 20))) == ([("unsettled", "fail")], 120)


def test_one_restart_begins_the_settling_anew(wait):
    assert wait(lambda now: objects(restarts=int(now > 20))) == ([], 60)


def test_so_does_a_fault_that_clears_and_a_restart_during_it_is_no_news(wait):
    found, ended = wait(lambda now: objects(ready=not 10 < now < 40, restarts=int(now > 20)), wait_timeout=50)
    assert found == []
    assert 70 <= ended <= 80


def test_an_applications_restarts_do_not_count(wait):
    assert wait(lambda now: objects(restarts=int(now // 20), namespace="shop")) == ([], 30)


@pytest.mark.parametrize("params", [{"settle_seconds": 0}, {"wait_timeout": 0}, {"phase": "pre"}, {"source": "saved"}])
def test_only_a_wait_on_a_live_cluster_after_an_upgrade_settles(wait, params):
    assert wait(lambda now: objects(), **params) == ([], 0)


@pytest.mark.parametrize(("policy", "settles"), [({"fail_on": ["fail"]}, False), ({"waivers": [{}]}, True)])
def test_a_failure_that_stands_ends_the_wait_unless_it_may_be_waived(wait, policy, settles):
    _found, ended = wait(lambda now: objects(pressure=True), wait_timeout=900, policy=policy)
    assert (ended > 390) == settles

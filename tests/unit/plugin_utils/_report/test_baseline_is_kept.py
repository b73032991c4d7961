"""The baseline's one rule, over generated sequences of narrow, repeated and interrupted runs on three masters.

The upgrade goes a step at a time, does damage from its first step on, and may stall anywhere. The version comes from
whichever master answers.
"""

import contextlib
import json
import os
import tempfile
from datetime import timedelta
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tests.fixtures.small_cluster import kubeadm_master, save_capture
from tests.unit.fuzzing import rounds
from tests.unit.plugin_utils._report.conftest import Gate

OLD = "1.33.4"
MASTERS = ("m1", "m2", "m3")
NODES = (*MASTERS, "w1")
STEPS = [*((node, part) for node in MASTERS for part in ("server", "kubelet")), ("w1", "kubelet")]
WHOLE = {}
VIEWS = [
    WHOLE,
    WHOLE,
    {"kinds": ["Node"]},
    {"kinds": ["Node", "Pod"]},
    {"kinds": ["Deployment"]},
    {"kinds": ["Node", "Deployment"]},
    {"namespaces": ["kube-system"]},
    {"params": {"only": ["node_health"]}},
    {"params": {"skip": ["regressions"]}},
    {"params": {"scope": "control_plane"}},
    None,
]
RUNS = {
    "view": st.sampled_from(VIEWS),
    "answering": st.sampled_from(MASTERS[::-1]),
    "hosts": st.lists(st.sampled_from(MASTERS), unique=True, max_size=2),
    "with_target": st.booleans(),
    "killed_at": st.sampled_from([None, None, None, 0, 1]),
}


class Killed(BaseException):
    pass


def records(baseline):
    entries = {None: baseline["cluster"], **baseline["hosts"]}
    return {(place, name): check for place, entry in entries.items() for name, check in entry["checks"].items()}


class Upgrade(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.gate = Gate(Path(self.folder.name))
        self.done, self.down, self.ever_recorded = 0, [], []

    def teardown(self):
        self.folder.cleanup()

    def version_of(self, node, part):
        return self.new if (node, part) in STEPS[: self.done] else OLD

    def run(self, phase, view, answering, hosts, with_target, killed_at=None):
        params = {"target_version": self.new if with_target else None}
        results = []
        for name in hosts:
            server = self.version_of(name, "server")
            root = kubeadm_master(self.gate.folder / name, server, audited=server == OLD)
            results.append(self.gate.host(phase, root, checks=["static_manifests"], **params))
        if view is not None:
            source = save_capture(
                self.gate.folder / "capture",
                served=self.version_of(answering, "server"),
                servers={name: self.version_of(name, "server") for name in MASTERS},
                kubelets={name: self.version_of(name, "kubelet") for name in NODES},
                workloads=["kube-system/coredns", "shop/cart", *([] if self.done else ["shop/web"])],
                down=self.down,
                **{key: value for key, value in view.items() if key != "params"},
            )
            results.append(self.gate.cluster(phase, {"source": source, **params, **view.get("params", {})}))
        renames, rename = iter(range(9)), os.replace

        def replace(draft, target):
            if next(renames) == killed_at:
                raise Killed
            rename(draft, target)

        with contextlib.suppress(Killed), mock.patch.object(os, "replace", replace):
            return self.gate.report(*results, inventory=NODES)
        return None

    @initialize(new=st.sampled_from(["1.34.1", "1.33.9"]), with_target=st.booleans())
    def first_pre_check(self, new, with_target):
        self.new = new
        self.run("pre", WHOLE, "m1", MASTERS, with_target)

    @precondition(lambda self: not self.done)
    @rule(down=st.lists(st.just("w1"), max_size=1), **RUNS)
    def pre_check_before_the_upgrade(self, down, **how):
        self.down = down
        self.run("pre", **how)
        self.down = []
        checks = self.gate.baseline["cluster"]["checks"]
        assert "Deployment/shop/web" in checks["regressions"]["observation"]["workloads"]
        if how["view"] == WHOLE and how["killed_at"] is None:
            assert checks["node_health"]["status"] == ("fail" if down else "pass"), "a whole run brings it up to date"

    @precondition(lambda self: self.done < len(STEPS))
    @rule(steps=st.sampled_from([1, 1, 2, 3, len(STEPS)]), retried=st.booleans(), **RUNS)
    def upgrade(self, steps, retried, **how):
        if not self.done:
            self.before = records(self.gate.baseline)
        self.done = min(self.done + steps, len(STEPS))
        if retried:
            self.run("pre", **how)

    @precondition(lambda self: self.done)
    @rule(phase=st.sampled_from(["pre", "pre", "post"]), days=st.sampled_from([0, 0, 30]), **RUNS)
    def check_again(self, phase, days, **how):
        self.gate.now += timedelta(days=days)
        self.run(phase, **how)

    @precondition(lambda self: self.done)
    @rule()
    def finish_and_find_the_damage(self):
        self.done = len(STEPS)
        report = self.run("post", WHOLE, "m1", MASTERS, with_target=True)
        assert "Deployment/shop/web" in [finding["subject"] for finding in report["findings"] if finding["blocking"]]

    @invariant()
    def nothing_changes_in_the_middle(self):
        if 0 < self.done < len(STEPS):
            assert records(self.gate.baseline) == self.before

    @invariant()
    def what_was_replaced_is_archived(self):
        now = records(self.gate.baseline)
        self.ever_recorded.append(now)
        kept = [now, *map(records, self.gate.archived)]
        for earlier in self.ever_recorded:
            assert any(earlier.items() <= one.items() for one in kept), json.dumps(list(earlier))


@pytest.mark.parametrize("view", VIEWS[1:], ids=str)
def test_the_first_retry_is_answered_by_a_master_that_is_still_old(view):
    """The narrowest window, which a short generated run seldom meets."""
    machine = Upgrade()
    machine.first_pre_check("1.34.1", with_target=True)
    machine.upgrade(
        1, retried=True, view=view, answering="m3", hosts=[] if view is not None else ["m1"], with_target=True
    )
    machine.nothing_changes_in_the_middle()
    machine.finish_and_find_the_damage()
    machine.teardown()


TestUpgrade = Upgrade.TestCase
TestUpgrade.settings = settings(
    max_examples=rounds(40),
    stateful_step_count=10,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)

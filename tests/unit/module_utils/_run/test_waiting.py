from dataclasses import replace
from types import SimpleNamespace

import pytest

from plugins.module_utils._checks.control_plane.cluster_version.check import UNCHANGED
from plugins.module_utils._checks.registry import BY_ID
from plugins.module_utils._checks.workloads.rollout_codes import IN_PROGRESS, STUCK_IMAGE_PULL
from plugins.module_utils._model.findings import FOREVER, Finding
from plugins.module_utils._model.refs import Ref
from plugins.module_utils._run import runner, waiting

SLOW, OTHER = BY_ID["daemonset_images"], BY_ID["node_health"]


def fault(patience, code=IN_PROGRESS, status="fail"):
    return Finding(
        code, status=status, subject=Ref("DaemonSet", "a", "b"), message="1 of 3 pods.", fix="Wait.", patience=patience
    )


@pytest.fixture
def wait(monkeypatch):
    """Wait through (finding, begins, clears) spells, on a clock that only sleeping moves."""
    state = SimpleNamespace(now=0.0, passes=[], progress=[])
    clock = SimpleNamespace(
        monotonic=lambda: state.now, sleep=lambda seconds: setattr(state, "now", state.now + seconds)
    )
    monkeypatch.setattr(waiting, "time", clock)

    def run_through(*spells, poll=None, **params):
        def run(ids):
            checks = [check for check in (SLOW, OTHER) if check.id in ids]
            state.passes.append(list(checks))
            found = [finding for finding, begins, clears in spells if begins <= state.now < clears]
            return [runner.Outcome(check, findings=found if check is SLOW else []) for check in checks]

        statuses = waiting.statuses_waited_for(params)
        outcomes, state.waited = waiting.wait_for([SLOW.id, OTHER.id], run, 600, state.progress.append, statuses, poll)
        state.statuses = [outcome.status for outcome in outcomes]
        return state

    return run_through


def test_only_what_is_waited_for_is_polled_and_all_is_read_at_the_end(wait):
    state = wait((fault(FOREVER), 0, 100))
    assert state.passes == [[SLOW, OTHER], *[[SLOW]] * (len(state.passes) - 2), [SLOW, OTHER]]
    assert (state.statuses, state.waited) == (["pass", "pass"], True)
    assert 100 <= state.now <= 100 + waiting.NOTICE_SECONDS
    assert state.progress[0] == "Waiting (0s of 600s): DaemonSet/a/b: 1 of 3 pods."
    assert len(state.progress) == 2


@pytest.mark.parametrize(("patience", "earliest", "latest"), [(0, 0, 0), (30, 30, 45), (FOREVER, 600, 600)])
def test_the_wait_ends_when_it_can_no_longer_help(wait, patience, earliest, latest):
    state = wait((fault(patience), 0, FOREVER))
    assert earliest <= round(state.now) <= latest
    assert state.statuses == ["fail", "pass"]


@pytest.mark.parametrize(("lasts", "status"), [(50, "pass"), (90, "fail")])
@pytest.mark.parametrize("was_there_before", [False, True])
def test_a_fault_that_begins_late_has_its_whole_patience(wait, lasts, status, was_there_before):
    pull = fault(60, STUCK_IMAGE_PULL)
    state = wait((pull, 0, 20 * was_there_before), (fault(FOREVER), 0, 300), (pull, 300, 300 + lasts))
    assert state.statuses[0] == status


def test_a_fault_whose_patience_ran_out_gets_no_more_at_the_end(wait):
    state = wait((fault(60, STUCK_IMAGE_PULL), 0, FOREVER), (fault(FOREVER), 0, 300))
    assert state.now <= 300 + waiting.NOTICE_SECONDS


@pytest.mark.parametrize(
    ("params", "waited"),
    [
        ({}, False),
        ({"fail_on": ["fail", "warn"]}, True),
        ({"fail_on": [], "policy": {"fail_on": ["fail", "error"]}}, False),
        ({"fail_on": [], "policy": {"fail_on": "fail,warn"}}, True),
    ],
)
def test_a_warning_is_waited_for_only_if_it_stops_the_play(wait, params, waited):
    assert wait((fault(FOREVER, status="warn"), 0, 100), **params).waited is waited


def test_an_update_that_has_yet_to_show_is_waited_for(wait):
    assert wait((fault(60, UNCHANGED, "warn"), 0, 20), (fault(FOREVER), 20, 200)).now >= 200


def test_a_poll_that_sees_nothing_cannot_end_the_wait(wait):
    state = wait((fault(FOREVER), 0, FOREVER), poll=lambda pending: [])
    assert (round(state.now), state.statuses) == (600, ["fail", "pass"])


def stages(*changes):
    """One fault with a patience of 60 seconds, which changes every 40 and then clears."""
    return [(replace(fault(60), **change), 40 * step, 40 * step + 40) for step, change in enumerate(changes)]


def counts(*numbers):
    return stages(*({"details": {"count": number}} for number in numbers))


def messages(*texts):
    return stages(*({"message": text} for text in texts))


@pytest.mark.parametrize(
    ("spells", "status"),
    [
        (counts(5, 4, 2, 1), "pass"),
        (counts(1, 2, 3, 4), "fail"),
        (counts(2, 1, 2, 1, 2, 1), "fail"),
        (messages("It has no node.", "It pulls its image.", "It is starting.", "It is not ready."), "pass"),
        (messages(*["It has exited.", "It is backing off."] * 3), "fail"),
        (messages("Down for 1 second.", "Down for 100 seconds.", "Down for 2 minutes.", "Down for 3 hours."), "fail"),
        (stages(*({"message": f"Down: {line}", "details": {"log_line": line}} for line in "abcd")), "fail"),
    ],
)
def test_what_is_getting_better_has_its_patience_anew(wait, spells, status):
    assert wait(*spells).statuses[0] == status

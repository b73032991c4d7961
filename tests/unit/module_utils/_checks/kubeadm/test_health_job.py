from datetime import timedelta

import pytest

from plugins.module_utils._checks.kubeadm.health_job import health_job
from tests.unit.harness import NOW, codes, run_check

NODE = {"kind": "Node", "metadata": {"name": "w1"}}


def job(name, ago, *later):
    """`later` holds the seconds after its start, a reason and a message for each further Event."""
    return [
        {
            "kind": "Event",
            "metadata": {"namespace": "kube-system", "name": f"{name}.{reason}"},
            "involvedObject": {"kind": "Job", "namespace": "kube-system", "name": f"upgrade-health-check-{name}"},
            "reason": reason,
            "message": message,
            "type": "Warning" if reason.startswith("Failed") else "Normal",
            "lastTimestamp": f"{NOW - timedelta(seconds=ago - after):%Y-%m-%dT%H:%M:%SZ}",
        }
        for after, reason, message in [(0, "SuccessfulCreate", ""), *later]
    ]


def check(events, target="1.34.1"):
    return run_check(health_job, [NODE, *events], phase="post", target=target)


SLOW = job("a", 600, (1, "Scheduled", "Successfully assigned kube-system/p to w1"), (40, "Completed", ""))


@pytest.mark.parametrize(
    ("events", "words"),
    [(SLOW, "took 40 seconds on w1"), (job("a", 600, (1, "FailedScheduling", "0/1 nodes are available")), "0/1 nodes")],
)
def test_a_job_that_was_not_done_in_time_is_why_nothing_began(events, words):
    result = check(events)
    assert codes(result) == [("too_slow", "fail")]
    assert words in result.findings[0].message


@pytest.mark.parametrize(
    "events",
    [SLOW + job("b", 300, (4, "Completed", "")), job("a", 600, (2, "Started", "")), job("a", 5, (1, "Failed", "x"))],
    ids=["a later one was quick", "deleted before its last Event", "still has time"],
)
def test_a_job_that_kept_nothing_back_passes(events):
    assert check(events).status == "pass"


def test_it_is_history_once_the_control_plane_is_at_the_target():
    assert check(SLOW, target="1.33.4").status == "skip"

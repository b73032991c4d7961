"""The upgrader's log in a report. tests/integration/test_upgrader_log.py has the output of the real programs."""

import json
import os
from datetime import timedelta

import pytest

from plugins.module_utils._checks.kubeadm.health_job import TOO_SLOW
from plugins.module_utils._model.findings import Finding
from plugins.module_utils._model.fixes import Fix
from plugins.module_utils._model.refs import Ref
from plugins.module_utils._model.results import finding_record
from plugins.module_utils._model.statuses import FAIL
from plugins.plugin_utils._upgrader import findings, lines

HINT = "To see the stack trace of this error execute with --v=5 or higher"
BEGIN = "[upgrade/config] Making sure the configuration is correct:\n"
ROLLBACK = (
    "[upgrade/apply] FATAL: couldn't upgrade control plane. kubeadm has tried to recover everything into the earlier "
    f"state. Errors faced: rename /a /b: invalid cross-device link\n{HINT}"
)
STATIC = 'Static pod: kube-apiserver-m2 hash: 1\n[upgrade/staticpods] Preparing for "kube-scheduler" upgrade\n'
JOURNAL = [
    "May 01 10:00:00 m2 origin-node[7]: F0501 10:00:00.1 7 server.go:262] the volume folder is a file",
    "May 01 10:00:01 m2 systemd[1]: Failed to start OpenShift Node.",
]
PLAY = "PLAY [Upgrade] ***\n"
WENT_WELL = "TASK [Go on] ***\nchanged: [m2]\n"


def failed(task="Step", host="m2", **result):
    return f"\nTASK [{task}] ***\nfatal: [{host}]: FAILED! => {json.dumps(result or {'msg': 'it broke'})}\n"


def recap(failures, rest="skipped=0 rescued=0 ignored=0"):
    return f"\nPLAY RECAP ***\nm2   : ok=1  changed=1  unreachable=0  failed={failures}  {rest}\n"


def logged(text, time, process=7):
    return "".join(f"{time.astimezone():%Y-%m-%d %H:%M:%S},1 p={process} u=root |  {x}\n" for x in text.splitlines())


def report_with(gate, text, target="1.34.1", state=None, **options):
    log = gate.folder / "upgrader.log"
    log.write_text(text)
    params = {"only": ["cluster_version", "node_health", "version_skew"]}
    return gate.run("post", target, params, {"upgrader_log": str(log), **options}, **(state or {}))


def stops(report):
    return [finding for finding in report["findings"] if finding["code"] == "upgrader_failed"]


OURS = failed("upgrade_guard.cluster.gate : Stop if the checks say so", msg="Stopped by 1 finding of post_upgrade.")
FAILURES = {
    "kubeadm's rollback": (BEGIN + STATIC + ROLLBACK, "rename /a /b: invalid cross-device link"),
    "kubeadm in a task": (
        failed(msg="non-zero return code", stderr=f"W0501 10:00:00.1 1 a.go:1] old\n{ROLLBACK}", stdout=STATIC),
        "rename /a /b: invalid cross-device link",
    ),
    "kubeadm's bare error": (f"{BEGIN}no such version\n{HINT}", "no such version"),
    "kubeadm's preflight": (
        f"{BEGIN}error execution phase preflight: [preflight] Some fatal errors occurred:\n\t[ERROR Mem]: low\n{HINT}",
        "[ERROR Mem]: low",
    ),
    "kubeadm after Ansible": (PLAY + WENT_WELL + recap(0) + f"{BEGIN}no such version\n{HINT}", "no such version"),
    "a journal": (failed(msg="no start", stdout="\n".join(JOURNAL)), "the volume folder is a file"),
    "a journal shown before": (
        f"TASK [debug] ***\nok: [m2] => {json.dumps({'msg': JOURNAL}, indent=4)}\n" + failed(msg="Node start failed."),
        "the volume folder is a file",
    ),
    "a rescue that gives up": (
        failed(rc=1, stderr="error: pod is stuck") + WENT_WELL + failed("Give up", msg="No drain") + recap(1),
        "error: pod is stuck",
    ),
    "an error of its own after a rescue": (failed() + WENT_WELL + failed(msg="'a' is undefined"), "'a' is undefined"),
    "an always": (failed() + WENT_WELL + recap(1), "it broke"),
    "a nested result": (failed(msg={"cmd": "oc get", "stderr": "error: no route"}), "error: no route"),
    "the debug callback": ("TASK [a] *\nfatal: [m2]: FAILED! => {\n}\n\nSTDERR:\n\nerror: full\n", "error: full"),
    "CI's timestamps": ("".join(f"10:00:01  {line}\r\n" for line in failed().splitlines()), "it broke"),
    "our run after it": (PLAY + failed() + recap(1) + PLAY + OURS + recap(1), "it broke"),
    "a giant line": (failed(msg="it broke", stdout="x " * 2 * lines.LINE_END), "it broke"),
    "any command under guarded": ("one\nerror: no disk\nbye now\n\nguarded: exit status 3\n", "error: no disk"),
}


@pytest.mark.parametrize(("text", "error"), FAILURES.values(), ids=FAILURES)
def test_the_innermost_error_is_the_cause_of_the_unfinished_upgrade(gate, text, error):
    first, second, *_ = report_with(gate, text)["findings"]
    assert (first["code"], first["status"]) == ("upgrader_failed", "fail")
    assert first["evidence"]["log_line"].removeprefix("F0501 10:00:00.1 7 server.go:262] ") == error
    assert (second["code"], second["caused_by"]) == ("not_at_target", first["id"])


HARMLESS = {
    "ignored": PLAY + failed() + "...ignoring\n",
    "rescued": PLAY + failed() + WENT_WELL + recap(0),
    "rescued, in a run that goes on": PLAY + failed() + WENT_WELL,
    "rescued before Ansible 2.8": PLAY + failed() + WENT_WELL + recap(1, ""),
    "an earlier run": PLAY + failed() + recap(1) + PLAY + WENT_WELL + recap(0),
    "an earlier kubeadm": f"{BEGIN}{ROLLBACK}\n{BEGIN}[upgrade/successful] SUCCESS! Enjoy!\n",
    "our own report": PLAY + WENT_WELL + OURS + recap(1),
    "a rescue of our gate": PLAY + OURS + failed("Say how far it came") + recap(1),
    "retries": "TASK [a] ***\nFAILED - RETRYING: [m2]: a (1 retries left).\nok: [m2]\n",
    "nothing": "",
}


@pytest.mark.parametrize("text", HARMLESS.values(), ids=HARMLESS)
def test_what_did_not_stop_the_last_run_is_not_blamed(gate, text):
    report = report_with(gate, text)
    assert stops(report) == []
    assert any("shows no failure" in advice for row in report["checks"] for advice in row["advice"])


def test_an_upgrade_that_has_finished_since_passes(gate):
    report = report_with(gate, failed(), target="1.33.4")
    assert (stops(report), report["blocked"]) == ([], False)


@pytest.mark.parametrize(("down", "is_cause"), [("m2", True), ("m3", False)])
def test_only_what_is_broken_on_its_host_is_its_cause(gate, down, is_cause):
    report = report_with(gate, failed(), state={"down": [down]})
    (broken,) = (finding for finding in report["findings"] if finding["code"] == "not_ready")
    assert (stops(report)[0]["caused_by"] == broken["id"]) == is_cause
    assert not is_cause or report["findings"][0] == broken


@pytest.mark.parametrize(("error", "is_cause"), [("[ERROR CreateJob]: too slow", True), ("[ERROR Mem]: low", False)])
def test_a_slow_preflight_job_explains_only_its_own_error(gate, error, is_cause):
    cluster = gate.cluster("post", {"target_version": "1.34.1", "only": ["cluster_version"]})
    slow = Finding(TOO_SLOW, status=FAIL, subject=Ref("Job", "kube-system", "check"), message="Slow.", fix=Fix())
    cluster["findings"].append(finding_record("health_job", slow))
    log = gate.folder / "upgrader.log"
    log.write_text(f"[upgrade/health] FATAL: [preflight] Some fatal errors occurred:\n\t{error}\n")
    (stop,) = stops(gate.report(cluster, upgrader_log=str(log)))
    assert bool(stop["caused_by"]) == is_cause


def test_the_error_is_masked_or_left_out_and_its_known_cause_stays(gate):
    text = failed(msg="'ntp' is undefined at https://me:hunter2hunter2@mirror.test/")
    assert "hunter2" not in json.dumps(report_with(gate, text))
    unquoted = report_with(gate, text, quote_logs=False)
    assert "mirror.test" not in json.dumps(unquoted)
    assert "needs the variable ntp" in stops(unquoted)[0]["message"]


@pytest.mark.parametrize(("name", "words"), [("gone.log", "No such file"), (".", "is not a file")])
def test_a_log_that_cannot_be_read_is_an_error_that_names_it(gate, name, words):
    report = report_with(gate, "", target="1.33.4", upgrader_log=str(gate.folder / name))
    (error,) = (finding for finding in report["findings"] if finding["code"] == "upgrader_log")
    assert error["blocking"]
    assert words in error["message"]
    assert str(gate.folder / name) in error["message"]


@pytest.mark.parametrize(("behind", "status"), [({"m2": "1.32.0"}, "fail"), ({}, "warn")])
def test_diagnose_without_a_target_goes_by_whether_an_upgrade_is_under_way(gate, behind, status):
    (gate.folder / "log").write_text(failed())
    cluster = gate.cluster("auto", {"only": ["node_health"]}, behind=behind)
    report = gate.report(cluster, baseline_mode="ignore", upgrader_log=str(gate.folder / "log"))
    assert [stop["status"] for stop in stops(report)] == [status]


def test_an_empty_value_is_bad_input(gate):
    report = report_with(gate, "", upgrader_log="")
    assert [f["subject"] for f in report["findings"] if f["code"] == "bad_input"] == ["upgrade_guard_upgrader_log"]


def test_a_pre_check_reads_no_log(gate):
    report = gate.run("pre", "1.34.1", options={"upgrader_log": str(gate.folder / "not-yet.log")})
    assert "upgrader_log" not in [finding["code"] for finding in report["findings"]]


@pytest.mark.parametrize(
    ("text", "days", "believed"),
    [
        (PLAY + failed(), 0, True),
        (PLAY + failed(), 3, False),
        (PLAY + failed(host="other"), 0, False),
        ("PLAY [Add users] ***\n" + failed(), 0, False),
    ],
    ids=["of this upgrade", "old", "other hosts", "another playbook"],
)
def test_a_log_that_nobody_named_must_be_of_this_upgrade(gate, monkeypatch, text, days, believed):
    log = gate.folder / "ansible.log"
    log.write_text(logged(text, gate.now - timedelta(days=days)) + logged(PLAY + OURS, gate.now, process=8))
    os.utime(log, (gate.now.timestamp(),) * 2)
    monkeypatch.setattr(findings, "usual_places", lambda installer: [gate.folder / "gone.log", log])
    assert bool(stops(gate.run("post", "1.34.1"))) == believed

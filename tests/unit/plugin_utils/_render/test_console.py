import re
import subprocess

import pytest

from plugins.module_utils._model.fixes import Place, by_hand, risk, shell, verify, way_back
from plugins.plugin_utils._render import console
from plugins.plugin_utils._render.fleet import render_fleet_console
from tests.unit.plugin_utils._render.reports import finding, fleet, healthy, huge, lost_credentials, report, row

FILES = [f"out/post_upgrade.{ending}" for ending in ("json", "html", "md", "xml")]


PRE = {"name": "pre_upgrade", "phase": "pre"}
UNSEEN = finding("storage", "cluster", "unknown", code="not_carried")
NO_BASELINE = finding("upgrade_guard", "baseline", "unknown", message="There is no baseline.")
UPDATING = finding("cluster_version", "ClusterVersion/version", code="updating")
STUCK = [finding("machine_config", f"Node/n{number}", code="drain_failed") for number in range(7)]
GONE = "gone, and the node cannot start again until that file is back."


def shown(of, files=FILES):
    return console.render_console(of, files)


def test_a_typical_failure_is_one_screen():
    assert shown(lost_credentials()).splitlines()[1:-1] == [
        "FAIL: The upgrade failed. The play stops.",
        "Cluster:  prod-east, OpenShift 3.10.14",
        "Source:   https://api.prod-east.example:8443 (live)",
        "Target:   3.10 (from the baseline)",
        "Checks:   3 failed, 1 warned, 1 unknown, 1 waived, 17 passed, 1 skipped, with 3 hosts",
        "",
        "FAIL master-1:/etc/origin/master/master.env [sysconfig_credentials, new]",
        "   AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY were set before the upgrade and are missing now. The",
        "   controllers cannot reach the cloud provider without them.",
        "   `- FAIL Pod/kube-system/master-controllers-master-1: It has crashed 14 times:",
        "        NoCredentialProviders.",
        "      `- FAIL DaemonSet/openshift-sdn/sdn and DaemonSet/openshift-sdn/ovs: No controller has seen",
        "           its new template.",
        "   Fix on master-1:",
        "     1. Add both keys to the file.",
        "     2. Run:",
        "          master-restart controllers",
        "",
        "Warnings:",
        "   WARN node-2:/var (existing): Only 11 GiB are free.",
        "",
        "Not checked: 1 check, in whole or in part",
        "   UNKNOWN host_dns on node-1: Neither dig nor getent is installed.",
        "",
        "Waived:   1 finding of disruption_budgets",
        "Findings: 4 new, 1 existing, 1 resolved",
        "Baseline: Compared with the baseline recorded at 3.9.33.",
        "Reports:  out/post_upgrade.html (also .json, .md, .xml)",
    ]


@pytest.mark.parametrize(
    ("of", "verdict"),
    [
        (healthy(), "PASS: The upgrade finished. Cluster:"),
        (healthy() | PRE, "PASS: Safe to upgrade. Cluster:"),
        (healthy() | PRE | {"selection": {"only": ["a"]}}, "PASS: Safe to upgrade, by the chosen checks alone."),
        (report([finding(waiver="Known.")], **PRE), "WAIVED: Safe to upgrade, with 1 finding waived."),
        (report([finding(status="warn")], **PRE), "WARN: Safe to upgrade, with 1 warning."),
        (report([finding(status="warn"), UNSEEN], **PRE), "WARN: Cannot tell whether it is safe to upgrade."),
        (report([UNSEEN]), "whether the upgrade finished. No failure was found, but evidence is lacking for storage."),
        (report([NO_BASELINE]), "UNKNOWN: Cannot tell whether the upgrade finished. There is no baseline."),
        (report([finding(status="error")]), "The evidence for node_health could not be read. The play stops."),
        (report([finding()], **PRE), "FAIL: Not safe to upgrade. 1 fault must be fixed first"),
        (report([UPDATING]), "FAIL: The upgrade is under way. The play stops."),
        (report([finding("version_skew", code="left_behind")]), "FAIL: The upgrade has not finished."),
        (report([UPDATING, *STUCK]), "FAIL: The upgrade failed. 7 nodes are stuck. The play stops."),
        (report(STUCK, name="diagnose", state="during"), "FAIL: The upgrade is held up. 7 nodes are stuck."),
        (report([finding(status="warn", blocking=True)], fail_on=["warn"]), "stops, because fail_on includes warn."),
        (report([finding(blocking=False)], fail_on=[]), "is not stopped, because fail_on does not include fail."),
        (
            report([finding(blocking=False, change="existing")], only_new=True),
            "FAIL: No new fault, but those from before the upgrade remain. The play is not stopped, because only_new",
        ),
    ],
)
def test_the_verdict_says_what_was_found_and_what_follows(of, verdict):
    assert verdict in " ".join(shown(of).split())


@pytest.mark.parametrize(
    "remedy",
    [
        "echo " + "word " * 60 + "end",
        "cat <<EOF\n  indented\n# " + "no comment " * 20 + "\nEOF",
        "echo 'one\ntwo'",
        "echo one\\\ntwo",
    ],
)
def test_a_pasted_fix_does_what_the_remedy_does(remedy):
    def run(script):
        return subprocess.run(["bash", "-ec", script], capture_output=True, text=True, check=True).stdout

    pasted = shown(report([finding(remedy=remedy)])).split("Fix:\n")[1].split("\n\n")[0]
    assert run(pasted) == run(remedy) != ""


def test_a_fix_in_words_is_wrapped():
    text = shown(report([finding(remedy="Ask " + "the owner " * 30 + "first.")]))
    assert "Fix: Ask the owner" in text
    assert max(map(len, text.splitlines())) == console.WIDTH


def test_an_api_that_is_down_is_said_once_with_its_fix():
    down = {"code": "unreadable", "message": "Connection refused.", "remedy": "kubectl cluster-info"}
    text = shown(report([finding(f"check{number}", "cluster", "error", **down) for number in range(20)]))
    assert (text.count("Connection refused."), text.count("kubectl cluster-info")) == (1, 1)
    assert "20 checks" in text


def test_200_hosts_that_differ_only_in_a_number_leave_room_for_another_cause():
    full = [finding("host_disk", f"n{n}:/var", host=f"n{n}", message=f"{n} MiB are free.") for n in range(200)]
    text = shown(report([*full, finding("etcd", "Pod/etcd", remedy="etcdctl alarm list")]))
    assert re.search(r"And 199 more like it: n1:/var, .* and 1\d\d more, which the HTML", " ".join(text.split()))
    assert "etcdctl alarm list" in text


def test_what_a_capture_lacks_is_explained_unless_a_fault_needs_the_room():
    gaps = [finding(c, "cluster", "unknown", code="not_carried", message=f"It holds no {c}.") for c in "abcde"]
    assert "UNKNOWN e: It holds no e." in shown(report(gaps))
    many = [finding(f"c{n}", "cluster", "unknown", code="not_carried", message=f"It holds no {n}.") for n in range(12)]
    assert "... and 2 more, from c10 and c11." in shown(report([finding(), *many]))


def test_a_symptom_is_its_first_sentence_and_does_not_repeat_its_name():
    cause = finding()
    symptom = finding("node_config", "n1:/etc/a", host="n1", cause=cause, message=f"/etc/a is {GONE} That is bad.")
    assert f"`- FAIL n1:/etc/a is {GONE}\n" in shown(report([cause, symptom]))


def test_a_fix_through_the_api_is_not_said_to_be_for_each_host():
    same = {"message": "The sync pod is wrong.", "remedy": "# Once:\noc edit daemonset sync"}
    assert "   Fix:\n" in shown(report([finding(subject=f"{name}:sync", host=name, **same) for name in "ab"]))


def test_two_of_a_kind_each_get_their_fix():
    text = shown(report([finding(subject=f"Node/{name}", remedy=f"oc adm uncordon {name}") for name in "ab"]))
    assert "oc adm uncordon a" in text
    assert "oc adm uncordon b" in text


def test_5000_findings_stay_short_and_say_what_is_left_out():
    text = shown(huge())
    assert len(text.splitlines()) < 80
    assert "999 symptoms in all" in text
    assert re.search(r"\.\.\. and \d{4} more, from ", text)


def test_it_says_when_no_report_was_written():
    assert "Reports:  none could be written" in shown(healthy(), [])


def test_a_fleet_shows_trouble_first():
    text = render_fleet_console(fleet(), ["fleet.html"])
    assert "FAIL: 2 of 3 clusters need a look. The play stops." in text
    assert text.index("FAIL east") < text.index("master-restart") < text.index("ERROR lab") < text.index("west")


def test_a_large_fleet_stays_short():
    overview = fleet()
    overview["clusters"] = [{**c, "host": f"{c['host']}{n}"} for n in range(300) for c in overview["clusters"]]
    text = render_fleet_console(overview, [])
    assert len(text.splitlines()) < 60
    assert "300 failed, 300 in error, 300 passed" in text


def test_a_symptom_says_more_than_how_many_pods_it_has():
    cause = finding()
    symptom = finding(
        "pod_health", "Deployment/a/b", cause=cause, message="2 pods are affected. Pod b-1 cannot pull x."
    )
    assert "2 pods are affected. Pod b-1 cannot pull x." in shown(report([cause, symptom]))


def test_a_failure_beneath_a_warning_keeps_its_own_fix():
    cause = finding("storage", "PersistentVolumeClaim/a/data", "warn", code="claim_pending")
    text = shown(report([cause, finding("api_services", "APIService/v1.a", cause=cause, remedy="oc get apiservices")]))
    assert "Then, for APIService/v1.a:\n     oc get apiservices" in text


def test_one_section_lists_all_that_was_not_checked():
    rows = [
        row("certificates") | {"unchecked": ["Secrets were not read."], "advice": ["Take a backup."]},
        row("storage", "skip") | {"unchecked": ["Skipped by the user."]},
    ]
    text = shown(report([UNSEEN | {"check": "webhooks"}], rows, inventory=False))
    section = " ".join(text.split("Not checked:")[1].split("\n\n")[0].split())
    for words in (
        "UNKNOWN webhooks",
        "No inventory was given",
        "certificates: Secrets",
        "storage: Skipped by the user",
    ):
        assert words in section
    assert "Notes:\n   certificates: Take a backup." in text
    assert "Only storage ran, as was asked." in shown(report(rows=rows[1:], selection={"only": ["storage"]}))


def test_before_an_upgrade_it_ends_on_what_must_and_then_should_be_fixed():
    findings = [finding("host_disk", "a:/var", "warn"), finding(), finding(subject="Node/z", waiver="Known.")]
    assert shown(report(findings, **PRE)).split("\n\n")[-2].splitlines() == [
        "Must be fixed before the upgrade:",
        "   1. Node/a: Something is wrong with Node/a.",
        "Should be fixed:",
        "   2. a:/var: Something is wrong with a:/var.",
    ]
    assert "Must be fixed" not in shown(report(findings))


@pytest.mark.parametrize("phase", [PRE, {}])
def test_a_warning_is_printed_once_and_whole(phase):
    message = "The first sentence says enough to stand for all of the message in a list. The second says more."
    text = " ".join(shown(report([finding(status="warn", message=message)], **phase)).split())
    assert (text.count("The first sentence"), text.count(message)) == (1, 1)


def test_a_cluster_whose_failure_was_waived_is_not_listed_as_passed():
    overview = fleet()
    overview["clusters"] = [c | {"waived": 1} for c in overview["clusters"] if c["verdict"] == "pass"]
    assert "WAIVED west" in render_fleet_console(overview | {"verdict": "pass", "blocked": False}, [])


def test_each_step_says_where_it_is_typed_and_a_risk_comes_first():
    fix = by_hand("Edit the file.") + shell("a", "b", on=Place.NODE, machine="n1") + risk("Data may go.")
    fix += verify(shell("c")) + way_back(by_hand("Restore the file."))
    assert shown(report([finding(remedy=fix)])).split("Fix:\n")[1].split("\n\n")[0].splitlines() == [
        "     Take care: Data may go.",
        "     1. Edit the file.",
        "     2. Run on n1:",
        "          a",
        "          b",
        "     To see that it worked:",
        "       Run where you are logged in to the cluster:",
        "         c",
        "     # Only to go back:",
        "     #   Restore the file.",
    ]


@pytest.mark.parametrize(
    ("check", "answer"), [("upgrade_path", "Nothing is broken, but"), ("node_health", "Something is broken")]
)
def test_diagnose_tells_what_only_bars_an_upgrade_from_what_is_broken(check, answer):
    assert answer in shown(report([finding(check)], name="diagnose", state="before"))

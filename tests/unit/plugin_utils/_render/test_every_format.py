"""What the console, the page, Markdown, JUnit, the ticket and the overview must all tell."""

import json
import re
import subprocess
from datetime import datetime, timezone
from html import unescape
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest
from markdown_it import MarkdownIt

from plugins.module_utils._model.fixes import Place, by_hand, shell
from plugins.module_utils._run.cluster import check_cluster
from plugins.plugin_utils._fleet.overview import entry_of, overview_of
from plugins.plugin_utils._render.console import render_console
from plugins.plugin_utils._render.fleet import render_fleet_console, render_fleet_html
from plugins.plugin_utils._render.html import render_html
from plugins.plugin_utils._render.junit import render_junit
from plugins.plugin_utils._render.markdown import render_markdown
from plugins.plugin_utils._render.nodes import node_groups
from plugins.plugin_utils._render.steps import shown_fix
from tests.lab import ROOT
from tests.unit.harness import linked
from tests.unit.plugin_utils._render import reports
from tests.unit.plugin_utils._render.reports import finding, report, row

PRE = {"name": "pre_upgrade", "phase": "pre"}


def console(of):
    return render_console(of, [])


def ticket(of):
    return unescape(re.search(r'class="fix ticket".*?<code>(.*?)</code>', render_html(of), re.DOTALL)[1])


def without_tags(html):
    inline = re.sub(r"<(style|script)>.*?</\1>|</?(span|code|b|strong)\b[^>]*>", "", html, flags=re.DOTALL)
    return unescape(re.sub(r"<[^>]*>", "\n", inline))


def page(of):
    """Without the ticket, which would answer for it."""
    return without_tags(re.sub(r'<div class="fix ticket">.*?</details>', "", render_html(of), flags=re.DOTALL))


def markdown(of):
    return without_tags(MarkdownIt().render(render_markdown(of)))


def junit(of):
    root = fromstring(render_junit(of).encode())
    return "\n".join([*root.itertext(), *(" ".join(one.attrib.values()) for one in root.iter("property"))])


def overview(of):
    return overview_of([entry_of("east", of, None)], Path(), datetime.now(timezone.utc))


TASKS = {
    "console": lambda of: console(of).partition("Must be fixed before")[2],
    "page": lambda of: page(of).partition("Must be fixed before")[2],
    "markdown": lambda of: markdown(of).partition("Must be fixed before")[2],
    "ticket": lambda of: ticket(of).partition("Must be fixed before")[2].partition("\nNodes:\n")[0],
    "junit": junit,
    "overview": lambda of: without_tags(render_fleet_html(overview(of))),
}
FORMATS = [console, page, markdown, junit, ticket]


def missing(names, text):
    return set(names) - set(re.findall(r"[\w-]+(?:\.[\w-]+)*", text))


def unlike_nodes(count):
    return [one | {"message": f"It went down at {number}."} for number, one in enumerate(reports.dead_nodes(count))]


def one_pool(count):
    return [finding(subject="MachineConfigPool/worker", covers=[f"node-{number}" for number in range(count)])]


@pytest.mark.parametrize("name", TASKS)
@pytest.mark.parametrize("count", [3, 5, 120])
@pytest.mark.parametrize("make", [reports.dead_nodes, reports.bad_hosts, unlike_nodes, one_pool])
def test_the_tasks_name_every_node_and_host(name, make, count):
    assert missing((f"node-{number}" for number in range(count)), TASKS[name](report(make(count), **PRE))) == set()


def test_the_overview_on_the_console_names_the_hosts_and_counts_the_other_faults():
    text = render_fleet_console(overview(report([*reports.bad_hosts(5), finding()], **PRE)), [])
    assert "is on: node-0, node-1, node-2, node-3, node-4\n" in text
    assert "Its report has 1 more fault or warning." in text


def test_the_verdict_counts_the_machines_of_a_fault():
    assert "1 fault, on 3 nodes, must be fixed" in console(report(reports.dead_nodes(3), **PRE))
    assert "1 fault, on 5 hosts, must be fixed" in console(report(reports.bad_hosts(5), **PRE))


def test_a_task_names_the_nodes_of_its_symptoms_and_a_long_list_is_written_once():
    cause = finding("control_plane", "Pod/kube-system/a", covers=["master"])
    symptoms = [node | {"caused_by": cause["id"]} for node in reports.dead_nodes(20)]
    text = ticket(report([cause, *symptoms, *reports.bad_hosts(20)], **PRE))
    assert "Its symptoms are also on: node-0, node-1, " in text
    assert "Hosts: the 20 that task 1 names" in text


def test_a_ticket_has_each_fix_that_is_more_than_another_name():
    same = {"same_as": "a", "message": "It is stuck."}
    fixes = {"a": "drain a", "b": "drain b", "c": "reboot c"}
    text = ticket(report([finding(subject=f"Node/{n}", remedy=fix, covers=[n], **same) for n, fix in fixes.items()]))
    assert "Fix:\n     drain a\n   For Node/c:\n     reboot c" in text
    assert "The message and the fix are those for Node/a." in text


def test_a_ticket_stands_by_itself():
    gap = finding("storage", "cluster", "unknown", code="not_carried", message="It holds no volumes.")
    rows = [row("certificates") | {"unchecked": ["Secrets were not read."]}]
    rows += [row(check) | {"unchecked": ["No host was given."]} for check in "abcd"]
    again = shell("ansible-playbook again", on=Place.CONTROLLER).record()
    text = ticket(report([finding(), gap, finding(subject="Node/z", waiver="CHG-7.")], rows, check_again=again, **PRE))
    for part in (
        "Pre-upgrade check: Not safe to upgrade\nCluster: prod-east\nVersion: OpenShift 3.10.14\nTarget: 3.10 ",
        "Date: 2026-03-01 12:00 UTC",
        "Waived:\n- Node/z: CHG-7.",
        "Not checked:\n- storage: It holds no volumes.\n- certificates: Secrets were not read.",
        "- 4 checks: No host was given.\n  Checks: a, b, c, d\n",
    ):
        assert part in text
    assert text.endswith("To check again:\n  Run where you run this playbook:\n    ansible-playbook again")


@pytest.mark.parametrize("show", [console, page, markdown])
def test_not_checked_counts_checks(show):
    gaps = [finding(check, "cluster", "unknown", code="not_carried", message="It holds no pods.") for check in "abc"]
    rows = [row(check) | {"unchecked": ["One thing.", "Another."]} for check in "cd"]
    assert "4 checks, in whole or in part" in show(report(gaps, rows))


@pytest.mark.parametrize("show", FORMATS)
def test_a_long_fix_is_whole_and_in_order(show):
    text = show(report([finding(remedy=reports.long_fix())]))
    parts = ["Data may go.", "Choose a member.", "Run on n1:", f"\n{reports.HERE_DOCUMENT}\n", reports.LONG_COMMAND]
    parts += ["To see that it worked", "echo worked", "Only to go back", "echo undone too"]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)


@pytest.mark.parametrize("show", [console, junit, ticket])
def test_a_fix_that_is_pasted_whole_from_plain_text_does_not_go_back(show):
    text = show(report([finding(remedy=reports.long_fix())]))
    pasted = re.search(r"cat <<.*echo undone too", text, re.DOTALL)[0]
    output = subprocess.run(["bash"], input=pasted, capture_output=True, text=True, check=False).stdout
    assert output == f"  indented: <b>&amp;\n# no comment\n{'long-word ' * 40}end\n2\nworked\n"


def test_in_markdown_the_way_back_has_a_fence_of_its_own():
    tokens = MarkdownIt().parse(render_markdown(report([finding(remedy=reports.long_fix())])))
    assert [token.content.strip() for token in tokens if token.type == "fence"] == [
        reports.HERE_DOCUMENT,
        f"{reports.LONG_COMMAND}\necho 2",
        "echo worked",
        "echo undone\necho undone too",
    ]


def test_a_sentence_that_ends_in_a_colon_is_one_step_with_its_command():
    fix = by_hand("If not:") + shell("a", on=Place.MASTER)
    assert list(shown_fix({"fix": fix.record()}).lines()) == ["Fix:", "  If not, on one control-plane node:", "    a"]


@pytest.mark.parametrize("show", FORMATS)
def test_what_changed_and_what_was_foretold_stand_with_the_failure(show):
    told = [{"id": "a", "message": "ConfigMap/a: It sets a bad mode."}]
    text = " ".join(show(report([finding(differences=["Its kernel changed."], foretold_by=told)])).split())
    assert "Its kernel changed." in text
    assert re.search(r"The pre-check warned of this\W+ConfigMap/a: It sets a bad mode.", text)


@pytest.mark.parametrize("show", [console, page, markdown, junit])
def test_what_changed_beneath_a_symptom_and_what_was_rehearsed_are_told(show):
    cause = finding()
    symptom = finding("pod_health", "Deployment/a/b", cause=cause, differences=["Its image changed."])
    program = {"name": "kube-proxy", "version": "1.34.1", "accepted": 2, "refused": 1, "unknown": 0}
    text = show(report([cause, symptom], rehearsal={"programs": [program], "note": None}))
    assert "Its image changed." in text
    assert re.search(r"kube-proxy\s+1.34.1\W+1\D*0?\D*2", text)


def test_a_change_that_the_cause_names_is_not_told_again_of_its_symptom():
    cause = finding(message="They broke, and their nodes changed: kernel from 5 to 6.")
    symptom = finding(
        "pod_health", "Pod/a/b", cause=cause, differences=["Its node changed with it: kernel from 5 to 6."]
    )
    assert console(report([cause, symptom])).count("kernel") == 1


@pytest.mark.parametrize("show", [page, markdown, junit, ticket])
def test_a_gate_names_every_node_of_the_rolling_upgrade(show):
    names = [f"w{number}" for number in range(40)]
    nodes = {"done": names[:20], "failed": names[20:21], "under_way": [], "untouched": names[21:]}
    assert missing(names, show(report([finding()], nodes=nodes))) == set()


def test_on_a_real_stuck_update_the_stuck_nodes_stand_apart(captures):
    source = captures / "oc-status/4.16.0-ec2-control-plane-updated-pdb-prohibits-draining"
    stuck = report(linked(check_cluster({"source": str(source), "phase": "pre"})), **PRE)
    groups = node_groups(stuck)
    assert (len(groups["Stuck"]), sum(map(len, groups.values()))) == (7, 37)
    assert "build0-gstfj-ci-tests-worker-c-2kz4m" in groups["Updating"]
    assert [
        name for name, tasks in TASKS.items() if name != "overview" and missing(groups["Stuck"], tasks(stuck))
    ] == []
    for show in (page, markdown, junit, ticket):
        assert missing((name for names in groups.values() for name in names), show(stuck)) == set()


@pytest.mark.parametrize("show", FORMATS)
def test_a_report_of_the_first_release_is_shown(show):
    old = json.loads((ROOT / "tests/fixtures/formats/report-1.json").read_text())
    first = old["findings"][0]
    assert first["remedy"].splitlines()[-1] in show(old)

"""The report's page as its readers use it, in Chromium and in Firefox."""

import pytest
from selenium.webdriver.support.wait import WebDriverWait

from plugins.module_utils._model.fixes import Place, shell
from plugins.module_utils._run.cluster import check_cluster
from plugins.plugin_utils._render.fleet import render_fleet_html
from plugins.plugin_utils._render.html import render_html
from tests.lab.browser import chromium, firefox
from tests.unit.harness import linked
from tests.unit.plugin_utils._render import reports
from tests.unit.plugin_utils._render.reports import finding, report

PRE = {"name": "pre_upgrade", "phase": "pre"}
UNFOLD = "document.querySelectorAll('details').forEach((fold) => (fold.open = true))"
TYPE = "const box = document.getElementById('search'); box.value = arguments[0]; box.dispatchEvent(new Event('input'))"


@pytest.fixture(scope="module", params=[chromium, firefox])
def browser(request):
    with request.param() as running:
        yield running


@pytest.fixture
def page(tmp_path):
    def written(of):
        path = tmp_path / "page.html"
        path.write_text(render_fleet_html(of) if "clusters" in of else render_html(of), encoding="utf-8")
        return path

    return written


@pytest.fixture
def stuck(captures):
    source = captures / "oc-status/4.16.0-ec2-control-plane-updated-pdb-prohibits-draining"
    return report(linked(check_cluster({"source": str(source), "phase": "auto"})), name="diagnose", state="during")


def of_everything():
    """Each section that a page can have."""
    whole = reports.lost_credentials()
    earlier = finding("forecast", "master-1:/etc/a", "warn", host="master-1")
    whole["baseline"]["findings"] = [earlier]
    whole["findings"][0] |= {"foretold_by": [{"id": earlier["id"], "message": "It will be lost."}]}
    whole["findings"] += [finding("etcd", "Pod/etcd", remedy=reports.long_fix(), differences=["Its image changed."])]
    whole["findings"] += reports.dead_nodes(20)
    program = {"name": "kubelet", "version": "1.34.1", "accepted": 2, "refused": 1, "unknown": 0}
    return whole | {
        "rehearsal": {"programs": [program], "note": None},
        "nodes": {"done": ["node-1"], "failed": ["master-1"], "under_way": [], "untouched": ["node-2"]},
        "check_again": shell("ansible-playbook again", on=Place.CONTROLLER).record(),
    }


def copied(browser, button):
    announcer = browser.one("#announcer")
    browser.execute_script(
        "arguments[0].scrollIntoView({block: 'center'}); arguments[1].textContent = ''", button, announcer
    )
    button.click()
    WebDriverWait(browser, 20, 0.05).until(lambda _: announcer.get_property("textContent") == "Copied")
    return browser.pasted()


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].filter((e) => e.checkVisibility())"
    return browser.execute_script(f"{script}.map((e) => e.textContent)", selector)


def test_each_step_is_copied_whole_and_the_way_back_only_by_its_own_button(browser, page):
    browser.show(page(report([finding(remedy=reports.long_fix())])))
    *steps, back = browser.all("#causes .copy")
    wanted = [reports.HERE_DOCUMENT, f"{reports.LONG_COMMAND}\necho 2", "echo worked"]
    assert [copied(browser, button) for button in steps] == wanted
    assert "undone" not in browser.visible_text("#causes")
    browser.one(".way-back summary").click()
    assert copied(browser, back) == "echo undone\necho undone too"


def test_the_ticket_is_copied_with_every_node(browser, page):
    browser.show(page(report(reports.dead_nodes(5), **PRE)))
    text = copied(browser, browser.one(".ticket .copy"))
    assert text.startswith("Pre-upgrade check: Not safe to upgrade\nCluster: prod-east\n")
    assert "1. 5 nodes: The node is not Ready.\n   Nodes: node-0, node-1, node-2, node-3, node-4\n" in text


def test_the_filter_finds_each_outdated_node_and_shows_a_stuck_one_its_own_fix(browser, page, stuck):
    [outdated] = {tuple(one["evidence"]["outdated"]) for one in stuck["findings"] if "outdated" in one["evidence"]}
    browser.show(page(stuck))
    each = f"return arguments[0].map((name) => {{ {TYPE.replace('arguments[0]', 'name')};"
    each += "return [...document.querySelectorAll('#nodes li:not([hidden]) > b')].map((b) => b.textContent) })"
    groups = browser.execute_script(each, list(outdated))
    assert (len(groups), groups.count(["Stuck"]), groups.count([])) == (37, 7, 0)
    name = max(name for name, group in zip(outdated, groups, strict=True) if group == ["Stuck"])
    browser.execute_script(TYPE, name)
    assert name in "".join(texts(browser, "#causes article > .own .variants code"))


def test_a_hosts_filter_shows_all_about_its_pods_and_every_count_follows(browser, page):
    pods = finding("pod_health", "DaemonSet/a/b", covers=["ip-1"], change="new")
    findings = [
        pods,
        finding("regressions", "DaemonSet/a/b", change="new"),
        finding("api_services", "APIService/a", cause=pods, change="new"),
        finding("node_health", "Node/ip-2", cause=pods, covers=["ip-2"], change="new"),
        finding("storage", "Volume/a", covers=["ip-10"], change="new"),
    ]
    hosts = [reports.host(f"web{number}") | {"node": f"ip-{number}"} for number in (1, 2, 10)]
    rows = [reports.row("host_disk", "warn", host["name"]) for host in hosts]
    baseline = reports.lost_credentials()["baseline"]
    browser.show(page(report(findings, rows, hosts=hosts, baseline=baseline)))
    before = texts(browser, "[data-count]")
    browser.one("#search").send_keys("web1")
    assert texts(browser, "#causes .check") == ["pod_health", "api_services", "regressions"]
    assert texts(browser, "[data-count]") == [
        *("3 of 5 failed", "1 of 3 warned"),
        *("2 of 3", "1 of 2 more findings", "3 of 5 new", "2 of 3 tasks"),
    ]
    browser.one("#clear").click()
    assert texts(browser, "[data-count]") == before


def test_on_a_page_of_many_hosts_each_is_found(browser, page):
    names = [f"node-{number}" for number in range(600)]
    rows = [reports.row(check, host=name) for name in names for check in ("kubelet_config", "host_disk")]
    browser.show(page(report(reports.bad_hosts(200), rows, hosts=list(map(reports.host, names)), **PRE)))
    assert texts(browser, "#hosts tbody b") == ["200 hosts", "400 hosts"]
    assert browser.execute_script("return document.documentElement.scrollHeight") < 2000
    browser.one("#causes .names summary").click()
    assert "node-199" in browser.visible_text("#causes")
    browser.execute_script(TYPE, "node-199")
    assert texts(browser, "header [data-count]") == ["1 of 200 failed", "1 of 1000 passed"]
    browser.execute_script(TYPE, "node-599")
    assert texts(browser, "header [data-count]") == ["0 of 200 failed", "2 of 1000 passed"]


def test_a_waiver_shows_its_reason_and_is_no_task(browser, page):
    waived = finding("disruption_budgets", "PodDisruptionBudget/shop/db", waiver="Drained by hand, CHG-1042.")
    browser.show(page(report([waived, finding("upgrade_guard", "waiver/old", "warn", code="expired_waiver")], **PRE)))
    assert "with 1 warning and 1 finding waived" in browser.visible_text("h1")
    assert texts(browser, "#todo a") == ["waiver/old"]
    browser.one("#search").send_keys("chg-1042")
    assert "WAIVED FAIL" in browser.visible_text("main")
    assert "Drained by hand" in browser.visible_text("main")
    assert "waiver/old" not in browser.visible_text("main")


def test_a_warning_that_came_true_leads_to_its_failure(browser, page):
    browser.show(page(of_everything()))
    assert texts(browser, "#changes .tag")[0] == "came true"
    browser.execute_script("document.querySelector('#changes .list a').click()")
    assert "The pre-check warned of this. It will be lost." in browser.visible_text(":target")


def test_on_a_phone_the_first_cause_is_on_the_first_screen(browser, page, stuck):
    for of in (of_everything(), stuck):
        browser.show(page(of), width=360, height=640)
        # Its name, and the first lines of its message.
        assert browser.one("#causes .message").rect["y"] + 60 < 640
        browser.execute_script(UNFOLD)
        assert browser.execute_script("return document.documentElement.scrollWidth") <= 360


def test_the_counts_of_the_overview_follow_its_filter(browser, page):
    browser.show(page(reports.fleet()))
    browser.one("#search").send_keys("west")
    assert texts(browser, "header [data-count]") == [
        *("0 of 1 failed", "0 of 1 in error", "1 of 1 passed"),
        *("1 of 2 clusters", "0 of 1 cluster"),
    ]


def test_axe_finds_no_barrier(page):
    with chromium() as browser:
        for of, settings in (
            (of_everything(), {}),
            (of_everything(), {"dark": True, "width": 360}),
            (reports.fleet(), {}),
        ):
            browser.show(page(of), **settings)
            browser.execute_script(UNFOLD)
            assert browser.barriers() == {}
        browser.execute_script("document.querySelector('main').append(document.createElement('button'))")
        assert "button-name" in browser.barriers()


def test_firefox_without_scripts_shows_every_name_fix_and_the_ticket(page):
    with firefox(scripts=False) as browser:
        browser.show(page(report([finding("etcd", remedy=reports.long_fix()), *reports.bad_hosts(20)], **PRE)))
        assert not any(control.is_displayed() for control in browser.all("button, input"))
        for summary in browser.all("#causes :is(.names, .way-back) > summary, .ticket summary"):
            summary.click()
        for part in ("node-19", reports.LONG_COMMAND, "echo undone", "Cluster: prod-east"):
            assert part in browser.visible_text("main")

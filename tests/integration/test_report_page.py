"""The HTML report and the fleet overview, in real Chromium. test_report_readers.py has what Firefox must do too."""

import base64
import re
import shutil
import subprocess

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from plugins.module_utils._run.cluster import check_cluster
from plugins.plugin_utils._render.fleet import render_fleet_html
from plugins.plugin_utils._render.html import render_html
from tests.lab import require
from tests.lab.browser import chromium
from tests.unit.harness import linked
from tests.unit.plugin_utils._render import reports

REMEDY = "master-restart controllers"
# The lowest contrast between any text and the nearest background behind it, as WCAG defines it.
LOWEST_CONTRAST = """
const pen = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
const light = (colour) => {
  pen.fillStyle = colour;
  pen.fillRect(0, 0, 1, 1);
  const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
};
const behind = (e) => {
  const colour = getComputedStyle(e).backgroundColor;
  return colour === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : colour;
};
const everything = [...document.body.querySelectorAll("*")];
const written = everything.filter((e) => e.checkVisibility() && e.firstChild?.data?.trim());
const ratios = written.map((e) => light(getComputedStyle(e).color) / light(behind(e)));
return [Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio))), light(behind(document.body))];
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def show(browser, tmp_path):
    def opened(html=None, **settings):
        path = tmp_path / "page.html"
        path.write_text(html or render_html(reports.lost_credentials()), encoding="utf-8")
        browser.show(path, **settings)

    yield opened
    assert browser.complaints() == []


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def printed(browser):
    """The text of a real PDF, with a form feed after each page."""
    require(shutil.which("pdftotext"), "pdftotext", "install the package poppler-utils")
    pdf = base64.b64decode(browser.print_page())
    return subprocess.run(["pdftotext", "-raw", "-", "-"], input=pdf, capture_output=True, check=True).stdout.decode()


def squeezed(text):
    return "".join(text.split())


def stuck_nodes():
    """Twelve causes of one kind. A pool that names them all hangs beneath the first."""
    names = [f"node-{number}" for number in range(12)]
    causes = [
        reports.finding(
            subject=f"Node/{name}", remedy=f"oc debug node/{name}", nodes=[name], evidence={"pod": f"db-{name}"}
        )
        for name in names
    ]
    pool = reports.finding("pools", "MachineConfigPool/worker", cause=causes[0], remedy="oc get mcp", nodes=names)
    return [causes[0], pool, *causes[1:]]


def test_the_verdict_the_cause_and_its_fix_are_on_the_first_screen(browser, show):
    show(height=720)
    assert browser.visible_text("h1") == "FAIL The upgrade failed"
    fix = browser.one("#causes .fix")
    assert REMEDY in fix.text
    assert fix.rect["y"] + fix.rect["height"] < 720
    assert "DaemonSet/openshift-sdn/sdn" in browser.visible_text("#causes .tree .tree")


def test_rollouts_the_comparison_and_the_grid(browser, show):
    show()
    assert browser.one("#rollouts tbody tr").text.replace("\n", " ") == "DaemonSet/openshift-sdn/sdn 1 of 3 2 of 3"
    assert re.search(r"control_plane\W+PASS\W+FAIL", browser.visible_text("#changes"))
    assert [mark.accessible_name for mark in browser.all("#hosts tbody tr:first-child .mark")] == ["fail"] + [
        "pass"
    ] * 5
    browser.one("#hosts a:has(.warn)").click()
    assert "Free some space in /var." in browser.visible_text(":target")


def test_why_a_check_was_skipped_on_hosts_is_said_once(browser, show):
    rows = [reports.row("host_etcd", "skip", name, "It runs no etcd.") for name in ("a", "b")]
    show(render_html(reports.report(rows=rows)))
    assert browser.visible_text("#hosts .list").endswith("host_etcd on a, b\nIt runs no etcd.")


def test_a_fix_is_copied_with_the_keyboard(browser, show):
    show()
    for _ in range(20):
        press(browser, Keys.TAB)
        if browser.switch_to.active_element.text == "Copy":
            break
    press(browser, Keys.ENTER)
    WebDriverWait(browser, 20).until(lambda _: browser.one("#announcer").get_property("textContent") == "Copied")
    assert browser.pasted() == REMEDY


def test_a_fix_is_copied_where_there_is_no_clipboard_api(browser, show):
    remedy = "echo '<b>&amp;'  \"$HOME\"\n# and a comment"
    show(render_html(reports.report([reports.finding(remedy=remedy)])))
    browser.execute_script("Object.defineProperty(navigator, 'clipboard', {value: undefined})")
    browser.one(".copy").click()
    assert browser.pasted() == remedy


def test_filtering_keeps_a_symptom_beneath_its_cause(browser, show):
    show()
    press(browser, "/", "OVS template")
    assert [section.get_attribute("id") for section in browser.all("section") if section.is_displayed()] == ["causes"]
    assert "master.env" in browser.visible_text("main")
    assert browser.one("#matches").text == "1 of 6 entries"
    press(browser, " nonsense")
    assert (browser.one("#matches").text, browser.visible_text("main")) == ("Nothing matches", "")
    press(browser, Keys.ESCAPE)
    assert all(section.is_displayed() for section in browser.all("section"))


def test_filtering_by_status(browser, show):
    show()
    browser.one("[data-only=warn]").click()
    assert "11 GiB" in browser.visible_text("main")
    assert "AWS_ACCESS_KEY_ID" not in browser.visible_text("main")
    browser.one("nav a[href='#causes']").click()
    assert "AWS_ACCESS_KEY_ID" in browser.visible_text("main")


def test_it_is_readable_without_scripts(browser, show):
    show(scripts=False)
    assert REMEDY in browser.visible_text()
    assert not any(control.is_displayed() for control in browser.all("button, input"))
    browser.one("#warnings summary").click()
    assert "Free some space in /var." in browser.visible_text()


@pytest.mark.parametrize("dark", [False, True])
def test_all_text_has_enough_contrast(browser, show, dark):
    show(dark=dark)
    contrast, background = browser.execute_script(LOWEST_CONTRAST)
    assert contrast >= 4.5
    assert (background < 0.2) == dark


def test_each_status_has_a_sign_of_its_own(browser, show):
    show()
    assert len({mark.text for mark in browser.all(".legend .mark")}) == 7


def test_on_paper_it_is_light_and_without_controls(browser, show):
    show(dark=True, media="print")
    assert browser.execute_script(LOWEST_CONTRAST)[1] > 1
    assert not any(control.is_displayed() for control in browser.all("button, input, nav"))
    assert printed(browser).count("\f") <= 3
    assert not browser.all("details[open]")


@pytest.mark.parametrize("text", ["", reports.HOSTILE + "x" * 5000], ids=["plain", "hostile"])
@pytest.mark.parametrize(
    ("render", "make"), [(render_html, reports.lost_credentials), (render_fleet_html, reports.fleet)]
)
def test_a_narrow_window_needs_no_sideways_scrolling_and_nothing_is_loaded(browser, show, render, make, text):
    show(render(reports.poisoned(make(), text)), width=360)
    browser.execute_script("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
    assert browser.execute_script("return [document.scripts.length, performance.getEntriesByType('resource')]") == [
        1,
        [],
    ]


def test_the_policy_refuses_what_the_page_did_not_bring(browser, show):
    show(render_html(reports.healthy()).replace("<main>", "<main><script>window.ran = 1</script><img src='a.png'>"))
    assert browser.execute_script("return window.ran") is None
    assert sum("Content Security Policy" in complaint for complaint in browser.complaints()) == 2


def test_of_5000_findings_few_are_laid_out_and_any_can_be_found(browser, show):
    show(render_html(reports.huge()))
    laid_out = "return [...document.querySelectorAll('[data-status]')].filter((e) => e.checkVisibility()).length"
    assert len(browser.all("[data-status]")) == 5000
    assert browser.execute_script(laid_out) < 100
    browser.execute_script("const s = document.getElementById('search'); s.value = 'file-499'; s.focus()")
    press(browser, "8")
    assert browser.one("#matches").text == "1 of 5000 entries"
    assert browser.execute_script(laid_out) == 1


def test_the_overview_leads_to_each_report(browser, show, tmp_path):
    (tmp_path / "east").mkdir()
    (tmp_path / "east/post_upgrade.html").write_text(render_html(reports.lost_credentials()), encoding="utf-8")
    show(render_fleet_html(reports.fleet()))
    assert [name.text for name in browser.all(":is(h3, th) .name")] == ["east", "lab", "west"]
    assert browser.title == "FAIL: Fleet check after the upgrade"
    browser.one("[data-only=pass]").click()
    assert [name.text for name in browser.all(":is(h3, th) .name") if name.is_displayed()] == ["west"]
    browser.one("[data-only=pass]").click()
    browser.one("h3 a").click()
    assert browser.title == "FAIL: Post-upgrade check, prod-east"


@pytest.mark.parametrize("scripts", [True, False])
def test_a_pdf_holds_every_cause_fix_host_and_evidence_with_no_unfolding(browser, show, scripts):
    hosts = [f"worker-{number}.example" for number in range(60)]
    full = [reports.finding("host_disk", f"{name}:/var", host=name, message="It is full.") for name in hosts]
    show(render_html(reports.report([*stuck_nodes(), *full])), scripts=scripts)
    text = squeezed(printed(browser))
    wanted = [*hosts, *(part for f in stuck_nodes() for part in (f["message"], f["remedy"], *f["evidence"].values()))]
    assert [part for part in wanted if squeezed(part) not in text] == []


def test_so_does_that_of_a_real_stuck_update(browser, show, captures):
    source = captures / "oc-status/4.16.0-ec2-control-plane-updated-pdb-prohibits-draining"
    findings = linked(check_cluster({"source": str(source), "phase": "auto"}))
    show(render_html(reports.report(findings, name="diagnose", state="during")), height=720)
    assert "7 nodes are stuck" in browser.visible_text("header")
    text = squeezed(printed(browser))
    lines = [
        line
        for f in findings
        if f["status"] == "fail"
        for line in (f["subject"], *(step["command"] or step["text"] for step in f["fix"]["steps"]))
    ]
    assert [line for line in lines if squeezed(line) not in text] == []


def test_filtering_to_one_node_leads_with_its_card_and_counts_it(browser, show):
    show(render_html(reports.report([*stuck_nodes(), reports.finding("storage", "Volume/a", "warn")])))
    places = [button.rect for button in browser.all(".filters button")]
    press(browser, "/", "node-1")
    assert [button.rect for button in browser.all(".filters button")] == places
    assert [fix.text for fix in browser.all(".fix code") if fix.is_displayed()] == ["oc debug node/node-1"]
    assert next(name.text for name in browser.all("article > .own .name") if name.is_displayed()) == "Node/node-1"
    assert "Node/node-10" not in browser.visible_text("main")
    assert browser.one("#causes .count").text == "2 of 12"
    browser.one("#clear").click()
    assert (browser.one("#causes .count").text, browser.one("article .name").text) == ("12", "Node/node-0")


def test_a_link_into_a_fold_opens_it(browser, show):
    show(render_html(reports.report(stuck_nodes())))
    address = f"{browser.current_url}#f13"
    browser.get("about:blank")
    browser.get(address)
    assert "oc debug node/node-11" in browser.visible_text(":target")
    assert browser.one(":target").is_displayed()


def test_a_waived_failure_reads_as_waived_and_never_as_passed(browser, show):
    show(render_html(reports.report([reports.finding(waiver="Ticket 7.")])))
    assert "WAIVED FAIL" in browser.visible_text("#waived")
    assert "PASS" not in browser.visible_text().upper()


def test_before_and_after_says_what_became_of_each_warning_of_the_pre_check(browser, show):
    kept, unseen = (
        reports.finding("webhooks", "Service/a", "warn", change="existing"),
        reports.finding("storage", "Volume/a", "warn"),
    )
    report = reports.lost_credentials()
    report["baseline"]["findings"] = [kept, unseen]
    show(render_html(report | {"findings": [*report["findings"], kept]}))
    assert [tag.text for tag in browser.all("#changes .tag")] == ["still there", "not checked again", "resolved"]


def test_on_a_phone_a_note_has_the_width_of_the_table(browser, show):
    show(render_html(reports.healthy()), width=390)
    assert max(cell.rect["width"] for cell in browser.all("#checks td:last-child")) > 300


def test_a_fleet_members_report_has_its_name_and_a_way_back(browser, show, tmp_path):
    (tmp_path / "fleet.html").write_text(render_fleet_html(reports.fleet()), encoding="utf-8")
    show(render_html(reports.healthy() | {"fleet": {"name": "east", "overview": "fleet.html"}}))
    assert "Inventory name\neast" in browser.visible_text(".facts")
    browser.one(".eyebrow a").click()
    assert "Fleet check" in browser.title

from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from plugins.module_utils._model.fixes import shell
from plugins.plugin_utils._render import markdown
from plugins.plugin_utils._render.markdown import render_markdown
from tests.unit.plugin_utils._render.reports import finding, huge, lost_credentials, report, row

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|&~#+-=!.:@1a {}$", "``", "```", "&amp;", "<b>", "http://", "www.", "1. ", "---"]
TRICKY = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map(lambda p: " ".join("".join(p).split()))


def parsed(of):
    return PARSER.parse(markdown.render_markdown(of))


def texts(tokens):
    return ["".join(child.content for child in token.children) for token in tokens if token.type == "inline"]


def test_a_ticket_has_every_part_of_the_report():
    tokens = parsed(lost_credentials())
    headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.tag == "h2" and token.nesting == 1]
    assert headings == [
        "Causes",
        "Warnings",
        "Not checked",
        "Waived",
        "Unfinished rollouts",
        "Before and after",
        "What the pre-check reported",
        "Checks",
        "To do",
    ]
    assert any(text.endswith("Waived: Drained by hand, CHG-1042.") for text in texts(tokens))


def test_a_symptom_is_nested_beneath_its_cause():
    levels = {t.content.split("/")[0]: t.level for t in parsed(lost_credentials()) if t.content.startswith("FAIL `")}
    assert levels["FAIL `master-1:"] < levels["FAIL `Pod"] < levels["FAIL `DaemonSet"]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(TRICKY.filter(bool))
@example("1. a")
@example("a@b\\|c")
def test_any_text_reads_as_it_was_written(text):
    remedy = f"echo\n{text}\n{text}"
    tokens = parsed(report([finding(subject=text, message=text, remedy=shell(remedy))], [row("a", reason=text)]))
    assert {f"FAIL {text}", f"{text} (node_health)", text} <= set(texts(tokens))
    assert [token.content for token in tokens if token.type == "fence"] == [remedy + "\n"]


def test_addresses_and_mentions_are_code_so_that_a_tracker_does_not_link_them():
    tokens = parsed(report([finding(message="Ask @ops about #12 at https://a.example/x.")]))
    code = {child.content for token in tokens for child in token.children or [] if child.type == "code_inline"}
    assert {"@ops", "#12", "https://a.example/x"} <= code


def test_5000_findings_fit_in_a_ticket():
    text = markdown.render_markdown(huge())
    assert len(text) <= markdown.MAX_LENGTH
    assert "There is more in the HTML and JSON reports." in text
    assert "## Checks" in text


def test_before_an_upgrade_it_ends_on_a_list_to_tick_off():
    findings = [finding("host_disk", "a:/var", "warn"), finding()]
    text = render_markdown(report(findings, name="pre_upgrade", phase="pre"))
    assert text.partition("## To do\n\n")[2].split("\n\n") == [
        "**Must be fixed before the upgrade**",
        "- [ ] 1\\. `Node/a`: Something is wrong with Node/a.",
        "**Should be fixed**",
        "- [ ] 2\\. `a:/var`: Something is wrong with a:/var.\n",
    ]


def test_a_failing_symptom_keeps_its_own_fix():
    cause = finding()
    symptom = finding("api_services", "APIService/v1.a", code="x509", cause=cause, remedy="oc get apiservices")
    assert "oc get apiservices" in render_markdown(report([cause, symptom]))

import re
import sys
from types import ModuleType

import pytest
import yaml
from markdown_it import MarkdownIt

from plugins.module_utils._checks.registry import BY_ID, CHECKS
from plugins.module_utils._run import host as host_run
from plugins.module_utils._run.selection import select
from tests.fixtures.manual import examples
from tests.lab import ROOT

PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("roles/*/README.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    inline = [child for token in MarkdownIt("js-default").parse(page.read_text()) for child in token.children or ()]
    targets = [token.attrs.get("href") or token.attrs.get("src") for token in inline]
    return [target for target in targets if target and "://" not in target]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page_and_counts_the_checks():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
    assert f"[{len(CHECKS)} checks]" in readme


def test_the_examples_set_only_options_that_exist():
    pages = [page for page in PAGES if "\nupgrade_guard_check_options:" in page.read_text()]
    blocks = [text for page in pages for text in examples(page, "yaml") if "upgrade_guard_check_options:" in text]
    assert blocks
    for settings in map(yaml.safe_load, blocks):
        given = settings["upgrade_guard_check_options"]
        chosen = select(CHECKS, {"check_options": given, "skip": settings.get("upgrade_guard_skip")})
        assert all(options.items() <= chosen.options[check].items() for check, options in given.items())


def test_the_page_on_logins_lists_every_role():
    page = (ROOT / "docs/connecting.md").read_text()
    assert [role.name for role in ROOT.glob("examples/rbac/*") if f"(../examples/rbac/{role.name})" not in page] == []


@pytest.mark.parametrize(("number", "name"), [(0, "workloads.full_quotas"), (1, "nodes.host_watches")])
def test_an_example_check_passes_its_example_tests(monkeypatch, tmp_path, number, name):
    source, its_tests = examples("docs/writing-a-check.md", "python")[2 * number : 2 * number + 2]
    module = ModuleType(f"plugins.module_utils._checks.{name}")
    module.__package__ = module.__name__.rpartition(".")[0]
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(source, vars(module))
    check = getattr(module, name.partition(".")[2])
    monkeypatch.setitem(BY_ID, check.id, check)
    monkeypatch.setattr(host_run, "CHECKS", (*CHECKS, check))
    monkeypatch.setattr(host_run, "HOST_CHECKS", [check])
    defined = {}
    exec(its_tests, defined)
    tests = [function for name, function in defined.items() if name.startswith("test_")]
    assert len(tests) >= 2
    for test in tests:
        test(*[tmp_path / test.__name__][: test.__code__.co_argcount])

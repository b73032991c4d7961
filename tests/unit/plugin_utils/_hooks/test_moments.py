import re

import pytest
import yaml

from plugins.module_utils._model.errors import BadInput
from plugins.plugin_utils._hooks import moments
from tests.lab import ROOT

POST_HOOK = "openshift_node_upgrade_post_hook"


def test_every_moment_has_a_file_that_names_it_and_a_row_in_the_manual():
    files = {path.stem: yaml.safe_load(path.read_text()) for path in ROOT.glob("hooks/*.yml")}
    assert {name: tasks[-1]["vars"]["_upgrade_guard_hook"] for name, tasks in files.items()} == {
        name: name for name in moments.HOOKS
    }
    manual = (ROOT / "docs/hooks.md").read_text()
    sets = {name: re.findall(r"`(\w+)`", row) for name, row in re.findall(r"^\| \*\*(.+?)\*\* \|(.*)", manual, re.M)}
    documented = {hook: set(sets[name]) for hook, name in re.findall(r"^\|.*`(\w+)` \|.*\*(.+?)\* \|$", manual, re.M)}
    assert documented == {name: {check.id for check in hook.checks} for name, hook in moments.HOOKS.items()}


@pytest.mark.parametrize("hook", moments.HOOKS.values(), ids=moments.HOOKS)
def test_a_hook_has_one_phase_and_excuses_only_codes_of_its_checks(hook):
    assert len({moment.phase for moment in hook.moments}) == 1
    assert set(hook.premature) <= {code.name for check in hook.checks for code in check.codes}


def test_only_narrows_a_hook_and_keeps_unknown_names_for_the_modules_to_refuse():
    assert moments.plan(POST_HOOK, "alerts,node_config,node_helth")["only"] == ["node_config", "node_helth"]


@pytest.mark.parametrize(("given", "seconds"), [(None, 600), ("", 600), (0, 0), ("90", 90)])
def test_the_wait_can_be_changed_or_turned_off(given, seconds):
    assert moments.plan(POST_HOOK, wait_timeout=given)["wait_timeout"] == seconds


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["post_upgrade_hook"], "post_upgrade_hooks"),
        ([POST_HOOK, "alerts"], "nothing to check"),
        ([POST_HOOK, None, "soon"], "upgrade_guard_hook_wait_timeout"),
    ],
)
def test_bad_input_is_named(arguments, words):
    with pytest.raises(BadInput, match=words):
        moments.plan(*arguments)

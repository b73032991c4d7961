import re

import pytest
import yaml

from plugins.module_utils._model.errors import BadInput
from plugins.plugin_utils._hooks import moments
from tests.lab import ROOT
from tests.unit.harness import run_host, write_files

POST_HOOK = "openshift_node_upgrade_post_hook"


def test_every_moment_has_a_file_that_names_it_and_a_row_in_the_manual():
    files = {path.stem: yaml.safe_load(path.read_text()) for path in ROOT.glob("hooks/*.yml")}
    assert {name: tasks[-1]["vars"]["_upgrade_guard_hook"] for name, tasks in files.items()} == {
        name: name for name in moments.HOOKS
    }
    manual = (ROOT / "docs/hooks.md").read_text()
    rows = re.findall(r"^\|.*`(\w+)` \|.*\| (.+?) \| (\d+) s \|$", manual, re.M)
    documented = {hook: (set(re.findall(r"\*(.+?)\*", named)), int(wait)) for hook, named, wait in rows}
    declared = {name: ({m.value for m in hook.moments}, hook.wait_timeout) for name, hook in moments.HOOKS.items()}
    assert documented == declared


@pytest.mark.parametrize("hook", moments.HOOKS.values(), ids=moments.HOOKS)
def test_a_hook_has_one_phase_and_excuses_only_codes_of_its_checks(hook):
    assert len({moment.phase for moment in hook.moments}) == 1
    assert set(hook.premature) <= {code.name for check in hook.checks for code in check.codes}


def test_only_narrows_a_hook_and_keeps_unknown_names_for_the_modules_to_refuse():
    assert moments.plan(POST_HOOK, "alerts,node_config,node_helth")["only"] == ["node_config", "node_helth"]


def test_only_may_name_any_check_that_can_judge_one_node():
    assert moments.plan("post_node", "host_clock,node_health,alerts")["only"] == ["host_clock", "node_health"]


def test_nothing_is_asked_of_the_api_while_a_master_is_down():
    plan = moments.plan("openshift_master_upgrade_hook", "host_clock,node_health")
    assert (plan["only"], plan["reads_cluster"]) == (["host_clock"], False)


@pytest.mark.parametrize(
    ("roles", "as_master"), [(["node"], False), (["master", "node"], True), (["etcd"], True), ([], True)]
)
def test_a_worker_gets_none_of_a_masters_moments(roles, as_master):
    plan = moments.plan("pre_node", roles=roles)
    assert ("before_master" in plan["moments"], "control_plane" in plan["only"]) == (as_master, as_master)
    assert "node_health" in plan["only"]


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


def test_a_workers_host_is_spared_the_checks_that_a_gate_runs_for_masters(tmp_path):
    """sysconfig_credentials is declared before a master, and not before a drain."""
    root = write_files(tmp_path, {"/etc/kubernetes/kubelet.conf": "kind: Config"})

    def reason(*named):
        (row,) = run_host(root, ["sysconfig_credentials"], phase="pre", moments=named)["checks"]
        return row["reason"]

    assert "only to a master" in reason("before_master", "before_drain")
    assert "only to a master" not in reason("before_master")

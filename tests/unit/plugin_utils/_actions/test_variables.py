import re

import pytest
import yaml
from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar

from plugins.plugin_utils._actions import variables
from tests.lab import ROOT

PREFIX = variables.PREFIX
ROLES = ("pre_upgrade", "post_upgrade", "bootstrap", "pre_node", "post_node")


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("upgrade_guard_target_verison", "target_version"),
        ("upgrade_guard_kube_config", "kubeconfig"),
        ("upgrade_guard_waiver", "waivers"),
        ("upgrade_guard_failon", "fail_on"),
        ("upgrade_guard_skpi", "skip"),
        ("upgrade_guard_SOURCE", "source"),
        ("upgrade_guard_kube_context", "context"),
        ("upgrade_guard_token", "api_key"),
        ("upgrade_guard_ansible_playbok", "ansible_playbook"),
        ("upgrade_gaurd_context", "context"),
        ("upgradeguard_hook_wait_timeout", "hook_wait_timeout"),
        ("UPGRADE_GUARD_only_new", "only_new"),
    ],
)
def test_a_near_miss_is_an_error_with_the_real_name(name, meant):
    (finding,) = variables.misspelt([name])
    assert (finding["code"], finding["status"], finding["subject"]) == ("misspelt_variable", "error", name)
    assert f"Did you mean {PREFIX}{meant}?" in finding["message"]
    assert variables.unknown_warnings([name]) == []


def test_our_own_names_and_those_of_others_are_left_alone():
    names = [PREFIX + name for name in (*variables.VARIABLES, *variables.RESULTS)]
    names += ["_upgrade_guard_phase", "my_upgrade_guard_only", "upgrade_node", "upgrade_phase", "upgrade_group_node"]
    assert variables.misspelt(names) + variables.unknown_warnings(names) == []


def test_any_other_name_with_the_prefix_only_draws_a_warning():
    names = ["upgrade_guard_enabled", "upgrade_guard_wait_limit"]
    assert variables.misspelt(names) == []
    assert variables.unknown_warnings(names)[1].endswith("The nearest is upgrade_guard_wait_timeout.")


def read(**given):
    # ansible-core 2.19 templates only text that it trusts, as it does a file's.
    task_vars = DataLoader().load(trusted(yaml.safe_dump({PREFIX + name: value for name, value in given.items()})))
    return variables.read_settings(task_vars, Templar(DataLoader(), {**task_vars, "site": "east"}))


def trusted(text):
    from ansible import template

    return getattr(template, "trust_as_template", str)(text)


def test_settings_are_templated_and_a_null_is_not_set():
    assert read(context="{{ site }}", fail_on=[], source=None, other=1) == ({"context": "east", "fail_on": []}, [])


def test_a_value_that_cannot_be_worked_out_is_named_but_not_quoted():
    values, findings = read(kubeconfig="{{ nope }}/config", api_key="hunter2{{ 1 +", context="east")
    assert values == {"context": "east"}
    assert [finding["subject"] for finding in findings] == [f"{PREFIX}kubeconfig", f"{PREFIX}api_key"]
    assert "'nope' is undefined" in findings[0]["message"]
    assert "hunter2" not in str(findings)


def names_in(text):
    return set(re.findall(rf"(?<![\w/]){PREFIX}([a-z_]+)\b(?!\.py)", text))


def tasks_text(path):
    """A tasks file with all that it imports."""
    text = path.read_text()
    imported = re.findall(r"(?:_tasks: |file: |')(\w+\.yml)", text)
    return text + "".join(tasks_text(path.parent / name) for name in imported)


def table_rows(page):
    return re.findall(rf"^\| (`{PREFIX}.*?) \| (?:.* \| )?(.*) \|$", (ROOT / page).read_text(), re.MULTILINE)


def role_options(role):
    specs = yaml.safe_load((ROOT / "roles" / role / "meta/argument_specs.yml").read_text())
    return {name.removeprefix(PREFIX): spec for name, spec in specs["argument_specs"]["main"]["options"].items()}


def test_the_known_variables_are_those_that_the_tasks_read():
    files = [*ROOT.glob("playbooks/**/*.yml"), *ROOT.glob("roles/*/tasks/*.yml")]
    used = names_in("".join(path.read_text() for path in files))
    # The action plugins of the fleet and of the hooks' bridge read these themselves.
    assert used - set(variables.RESULTS) == set(variables.VARIABLES) - {"phase", "ansible_playbook"}


def test_the_manual_has_a_row_for_every_variable_and_no_other():
    rows = names_in(" ".join(names for names, _meaning in table_rows("docs/variables.md")))
    assert rows - set(variables.HOOK_VARIABLES) == {*variables.SETTINGS, *variables.RESULTS}


# The tasks that the roles share pass these on, but they do nothing there.
NO_EFFECT = {
    "pre_upgrade": {"settle_seconds", "only_new", "upgrader_log"},
    "post_upgrade": {"target_programs"},
    "bootstrap": {"target_version", "scope", "custom_checks", "only_new", "baseline", "carry_baseline", "read_secrets"}
    | {"kubeconfig", "context", "api_host", "api_key", "ca_cert", "validate_certs", "request_timeout", "retry_timeout"}
    | {"settle_seconds", "target_programs", "upgrader_log", "read_kubelets"},
    "pre_node": {"read_kubelets", "scope", "custom_checks", "only_new", "settle_seconds", "target_programs"},
    "post_node": {"read_kubelets", "scope", "custom_checks", "target_programs"},
}


@pytest.mark.parametrize("role", ROLES)
def test_a_role_declares_the_variables_that_it_reads(role):
    shared = "check_node.yml" if role.endswith("_node") else "check_all.yml"
    tasks = tasks_text(ROOT / "roles" / role / "tasks/main.yml") + tasks_text(ROOT / "roles/gate/tasks" / shared)
    assert set(role_options(role)) == names_in(tasks) - set(variables.RESULTS) - NO_EFFECT[role]


@pytest.mark.parametrize("role", ROLES)
def test_a_role_describes_them_as_the_manual_does_and_sets_no_default(role):
    manual = dict(table_rows("docs/variables.md"))
    for name, spec in role_options(role).items():
        assert re.sub(r"C\((.*?)\)", r"`\1`", spec["description"]) == manual[f"`{PREFIX}{name}`"]
        # One role's default would leak into the next.
        assert "default" not in spec


def test_the_manual_and_the_messages_name_no_variable_that_does_not_exist():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("roles/*/*.md"), *ROOT.glob("examples/**/*.yml")]
    for path in [*pages, *ROOT.glob("plugins/**/*.py")]:
        names = {PREFIX + name for name in names_in(path.read_text()) - {"target_verison"}}
        assert variables.misspelt(names) + variables.unknown_warnings(names) == [], path

import shlex

import pytest

from plugins.plugin_utils._actions.check_again import with_check_again
from tests.lab import ROOT
from tests.unit.plugin_utils._render.reports import report


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KUBECONFIG", raising=False)
    for name in ("my config", "hosts.ini"):
        (tmp_path / name).touch()


def step(settings=None, of=None, **arguments):
    [only] = with_check_again(of or report(), settings or {}, arguments)["check_again"]["steps"]
    return only


def words(*given, **arguments):
    return shlex.split(step(*given, **arguments)["command"])[3:]


def test_it_repeats_what_chose_the_cluster_and_the_hosts(tmp_path):
    settings = {"kubeconfig": "my config", "target_version": "1.30", "only": ["storage"], "skip": ["of_one_host"]}
    extra_vars = ["@vars.yml", '{"upgrade_guard_only": ["storage"]}']
    arguments = {"inventory": ["hosts.ini", "/no/default"], "become": True, "subset": "a:b", "extra_vars": extra_vars}
    assert step(settings, **arguments)["command"].startswith(f"cd {tmp_path} && ")
    assert words(settings, **arguments) == [
        *("ansible-playbook", "upgrade_guard.cluster.post_upgrade", "-i", "hosts.ini", "--limit", "a:b", "--become"),
        *("-e", "@vars.yml", "-e", '{"upgrade_guard_kubeconfig": "my config"}'),
        *("-e", "upgrade_guard_target_version=1.30", "-e", '{"upgrade_guard_only": ["storage"]}'),
    ]


def test_what_may_be_a_secret_is_only_named():
    settings = {"api_key": "hush", "kubeconfig": "aHVzaA==hush", "api_host": "https://me:hush@a.example"}
    shown = step(settings, extra_vars=["ansible_password=hush note='a hush'"])
    assert "hush" not in str(shown)
    for name in ("ansible_password", "note", *(f"upgrade_guard_{name}" for name in settings)):
        assert name in shown["text"]


def test_the_kubeconfig_of_the_environment_is_kept(monkeypatch):
    monkeypatch.setenv("KUBECONFIG", "my config")
    assert words()[:3] == ["env", "KUBECONFIG=my config", "ansible-playbook"]


@pytest.mark.parametrize(
    ("fields", "playbook"),
    [
        ({"name": "bootstrap"}, "bootstrap"),
        ({"name": "mine", "phase": "pre"}, "pre_upgrade"),
        ({"name": "post_node", "nodes": {}}, "diagnose"),
    ],
)
def test_it_never_runs_a_playbook_that_may_upgrade(fields, playbook):
    assert words({}, report(**fields), args=["upgrade.yml"]) == [
        "ansible-playbook",
        f"upgrade_guard.cluster.{playbook}",
    ]


def test_the_inventory_of_a_hooks_second_ansible_is_not_repeated():
    [script] = ROOT.glob("hooks/**/inventory-from-stdin")
    shown = step(inventory=[str(script)])
    assert " -i " not in shown["command"]
    assert "Add -i" in shown["text"]

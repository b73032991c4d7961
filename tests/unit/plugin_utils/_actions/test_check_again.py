import os
import shlex

import pytest

from plugins.plugin_utils._actions.check_again import with_check_again
from tests.lab import ROOT
from tests.unit.plugin_utils._render.reports import report


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith(("KUBECONFIG", "K8S_AUTH_"))]:
        monkeypatch.delenv(name)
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


@pytest.mark.parametrize(
    ("settings", "extra_vars"),
    [({"api_host": "https://a.example/?access_token=hush"}, []), ({}, ["{token:hush}"]), ({}, ["a=b c/hush=d"])],
)
def test_a_secret_in_a_query_or_in_a_mistyped_variable_is_left_out(settings, extra_vars):
    assert "hush" not in str(step(settings, extra_vars=extra_vars))


def test_json_that_is_no_yaml_is_read_as_ansible_reads_it():
    assert "Give it note as before" in step(extra_vars=['{\n\t"note": "a"\n}'])["text"]


def test_a_cluster_that_the_environment_chose_is_checked_again(monkeypatch):
    for name, value in {"KUBECONFIG": "hosts.ini", "CONTEXT": "prod", "API_KEY": "hush"}.items():
        monkeypatch.setenv(f"K8S_AUTH_{name}", value)
    assert words({"read_kubelets": True})[3::2] == [
        '{"upgrade_guard_read_kubelets": true}',
        "upgrade_guard_kubeconfig=hosts.ini",
        "upgrade_guard_context=prod",
    ]
    assert "upgrade_guard_context=test" in words({"context": "test"})
    assert "upgrade_guard_api_key" in step()["text"]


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

"""examples/upgrade, on three masters that are folders. Their upgrade to 3.10 is a real change of their files."""

import shlex
from pathlib import Path

import pytest

from tests.fixtures.upgraders import MODERN, STAGE_HOST, folder_host, play
from tests.lab import ROOT
from tests.lab.ansible import Ansible
from tests.unit.harness import codes

EXAMPLES = ROOT / "examples/upgrade"
PLAYBOOKS = ["with_playbooks.yml", "with_roles.yml", "report_on_failure.yml"]
HOSTS = ("m1", "m2", "m3")
UPGRADE = f"{shlex.quote(str(STAGE_HOST))} {{{{ upgrade_guard_host_root | quote }}}} upgrade sync"
FAILS_ON_M2 = f"test {{{{ inventory_hostname }}}} != m2 || {{ echo 'error: no space left' >&2; exit 3; }}; {UPGRADE}"


def inventory(folder, command=UPGRADE, rotated=None):
    """On the host `rotated`, the two sysconfig files disagree, which the pre-check refuses."""
    hosts = {name: folder_host(folder, name, "master", *["rotate"] * (name == rotated)) for name in HOSTS}
    shared = {
        "upgrade_command": command,
        "upgrade_guard_only": ["sysconfig_credentials"],
        "upgrade_guard_target_version": "3.10",
    }
    return {"masters": {"hosts": hosts, "vars": shared}}


def upgraded(folder):
    return [name for name in HOSTS if (folder / "hosts" / name / "etc/origin/master/master.env").exists()]


def left_behind(run):
    return sorted(f["host"] for f in run.report("post_upgrade")["findings"] if f["code"] == "no_master_env")


@pytest.mark.parametrize("example", PLAYBOOKS)
def test_a_sound_upgrade_is_checked_before_and_after(example, ansible, tmp_path):
    run = ansible.run(EXAMPLES / example, inventory=inventory(tmp_path))
    assert (run.rc, upgraded(tmp_path)) == (0, list(HOSTS))
    assert [run.report(name)["verdict"] for name in ("pre_upgrade", "post_upgrade")] == ["pass", "pass"]


@pytest.mark.parametrize("example", PLAYBOOKS)
def test_a_fault_on_the_last_host_keeps_the_upgrade_from_the_first(example, ansible, tmp_path):
    run = ansible.run(EXAMPLES / example, inventory=inventory(tmp_path, rotated="m3"))
    assert (run.rc, upgraded(tmp_path)) == (2, [])
    assert codes(run.report("pre_upgrade")) == [("files_disagree", "fail")]


def test_a_failed_upgrade_gets_its_report_and_fails_even_if_the_post_check_does_not(ansible, tmp_path):
    options = {"inventory": inventory(tmp_path, FAILS_ON_M2), "extra_vars": {"upgrade_guard_fail_on": []}}
    run = ansible.run(EXAMPLES / "report_on_failure.yml", **options)
    assert (run.rc, upgraded(tmp_path), left_behind(run)) == (2, ["m1"], ["m2", "m3"])
    assert "The upgrade failed on m2." in run.output
    assert_says_why(run)


def assert_says_why(run):
    first, *others = run.report("post_upgrade")["findings"]
    assert (first["code"], first["evidence"]["hosts"]) == ("upgrader_failed", ["m2"])
    assert first["message"].endswith("error: no space left")
    assert {f["caused_by"] for f in others if f["code"] == "no_master_env"} == {first["id"]}
    log = Path(first["evidence"]["log"])
    assert log.stat().st_mode & 0o777 == 0o600
    log.unlink()


def guarded(folder, hosts):
    """With Ansible 2.7 as the upgrader, and first on PATH."""
    old = Ansible(folder, "2.7")
    path = old._write("inventory.yml", hosts)
    upgrade = old._write("upgrade.yml", [play("all", tasks=[{"raw": "{{ upgrade_command }}"}])])
    command = ("ansible-playbook", "-i", path, upgrade)
    return old.command(EXAMPLES / "guarded", path, *command, env={"GUARD_ANSIBLE_PLAYBOOK": MODERN})


def test_the_script_reports_on_a_failed_upgrade_and_keeps_its_status(tmp_path):
    hosts = inventory(tmp_path, FAILS_ON_M2)
    hosts["masters"]["vars"]["upgrade_guard_fail_on"] = []
    run = guarded(tmp_path, hosts)
    assert (run.rc, upgraded(tmp_path), left_behind(run)) == (2, ["m1"], ["m2", "m3"])
    assert "TASK [raw]" in run.output
    assert_says_why(run)


def test_the_script_starts_nothing_after_a_failed_pre_check(tmp_path):
    run = guarded(tmp_path, inventory(tmp_path, rotated="m3"))
    assert (run.rc, upgraded(tmp_path)) == (2, [])
    assert codes(run.report("pre_upgrade")) == [("files_disagree", "fail")]

"""A run ends with a report, whatever a host or the controller's memory does."""

import resource

import pytest

from tests.fixtures.small_cluster import old_master, save_cluster

SHORTER_LIMIT = """
from ansible_collections.upgrade_guard.cluster.plugins.plugin_utils._actions import shell
from ansible.plugins.callback import CallbackBase

shell.HOST_SECONDS = 8

class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
"""


@pytest.mark.parametrize("over_ssh", [False, True])
def test_a_host_that_never_answers_costs_only_itself(ansible, tmp_path, request, over_ssh):
    (ansible.folder / "shorter.py").write_text(SHORTER_LIMIT)
    # Every command on the host waits, as on a dead mount, and TERM does not end it.
    stuck_shell = '#!/bin/sh\ntrap "" TERM\nexec sleep 60\n'
    if over_ssh:
        sshd = request.getfixturevalue("sshd")
        sshd.write("/usr/local/bin/stuck", stuck_shell)
        sshd.run("chmod +x /usr/local/bin/stuck")
        stuck = {**sshd.vars, "ansible_shell_executable": "/usr/local/bin/stuck"}
    else:
        (tmp_path / "stuck").write_text(stuck_shell)
        (tmp_path / "stuck").chmod(0o755)
        stuck = {"ansible_connection": "local", "ansible_shell_executable": str(tmp_path / "stuck")}
    sound = {"ansible_connection": "local", "upgrade_guard_host_root": old_master(tmp_path / "m2")}
    variables = {
        "upgrade_guard_source": save_cluster(tmp_path / "saved.json", "1.9.1+a0ce1bc"),
        "upgrade_guard_only": "node_health,sysconfig_credentials",
    }
    inventory = {"masters": {"hosts": {"m1": stuck, "m2": sound}}}
    env = {"ANSIBLE_CALLBACK_PLUGINS": ansible.folder}
    run = ansible.run("pre_upgrade", inventory=inventory, extra_vars=variables, env=env)
    rows = {row["host"]: row for row in run.report("pre_upgrade")["checks"]}
    assert (run.rc, rows["m1"]["status"], rows["m2"]["status"], rows[None]["status"]) == (2, "error", "pass", "pass")
    assert "did not finish answering within 8 seconds" in rows["m1"]["reason"]


def test_lack_of_memory_is_named_in_a_report(ansible, tmp_path):
    # Small as a file, and a gigabyte once it is parsed.
    source = tmp_path / "nodes.json"
    filling = "{}," * 16_000_000
    source.write_text('{"kind": "NodeList", "items": [{"metadata": {"name": "a"}, "x": [' + filling + "{}]}]}")
    process = ansible.start("pre_upgrade", extra_vars={"upgrade_guard_source": str(source)})
    resource.prlimit(process.pid, resource.RLIMIT_AS, (800 << 20, 800 << 20))
    run = ansible.finish(process)
    report = run.report("pre_upgrade")
    assert (run.rc, report["verdict"]) == (2, "error")
    assert "ran out of memory" in report["findings"][0]["message"]

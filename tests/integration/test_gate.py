"""Nothing that an operator does by accident may let the gate pass unchecked."""

import json
import subprocess

import pytest

from tests.fixtures.small_cluster import migrate, old_master, save_cluster
from tests.fixtures.upgraders import STAGE_HOST
from tests.lab.process import free_port
from tests.unit.harness import codes, write_files

HOSTS = ("m1", "m2", "m3")
UPGRADE = {"hosts": "all", "gather_facts": False, "tasks": [{"ansible.builtin.debug": {"msg": "UPGRADING"}}]}


@pytest.fixture
def inventory(tmp_path):
    hosts = {name: {"upgrade_guard_host_root": old_master(tmp_path / name)} for name in HOSTS}
    shared = {
        "ansible_connection": "local",
        "ansible_python_interpreter": "/no/python",
        "upgrade_guard_only": "sysconfig_credentials,node_health",
        "upgrade_guard_source": save_cluster(tmp_path / "saved.json", "1.9.1+a0ce1bc"),
    }
    return {"all": {"vars": shared, "children": {"masters": {"hosts": hosts}}}}


def hosts_of(inventory):
    return inventory["all"]["children"]["masters"]["hosts"]


def by_host(report):
    return {row["host"]: row["status"] for row in report["checks"]}


def in_role(name, **play):
    return {"hosts": "all", "gather_facts": False, "roles": [f"upgrade_guard.cluster.{name}"], **play}


def test_an_upgrade_that_never_ran_fails_and_one_that_did_closes_the_baseline(ansible, inventory, tmp_path):
    inventory["all"]["vars"]["upgrade_guard_only"] = []
    inventory["all"]["vars"]["upgrade_guard_skip"] = "host_services,host_disk,host_memory"
    before = ansible.run("pre_upgrade", inventory=inventory, extra_vars={"upgrade_guard_target_version": 3.10})
    assert (before.rc, before.report("pre_upgrade")["target"]["version"]) == (0, "3.10")
    assert "changed=0" in before.output

    # As a survey leaves them.
    blank = {"upgrade_guard_baseline": "", "upgrade_guard_report_dir": "", "upgrade_guard_target_version": ""}
    never_ran = ansible.run("post_upgrade", inventory=inventory, extra_vars=blank, args=["--check"])
    first, *others = (f for f in never_ran.report("post_upgrade")["findings"] if f["status"] == "fail")
    assert (never_ran.rc, first["code"]) == (2, "not_at_target")
    assert {(f["code"], f["caused_by"]) for f in others} >= {("no_master_env", first["id"])}

    save_cluster(tmp_path / "saved.json", "1.10.0+b81c8f8")
    for name in HOSTS:
        migrate(tmp_path / name)
    done = ansible.run("post_upgrade", inventory=inventory)
    assert done.rc == 0
    assert "now closed" in done.report("post_upgrade")["baseline"]["note"]


@pytest.mark.parametrize("args", [["--tags", "other"], ["--limit", "m2"]])
def test_the_cluster_is_checked_whatever_is_selected(ansible, inventory, tmp_path, args):
    save_cluster(tmp_path / "saved.json", "1.9.1+a0ce1bc", down=["m3"])
    run = ansible.run("pre_upgrade", inventory=inventory, args=args)
    assert (run.rc, by_host(run.report("pre_upgrade"))[None]) == (2, "fail")
    assert "{{ 6 * 7 }}" in run.report("pre_upgrade")["findings"][0]["message"]


def test_a_limit_that_leaves_no_host_is_no_success(ansible, inventory):
    assert ansible.run("pre_upgrade", inventory=inventory, args=["--limit", "localhost"]).rc != 0


def test_hosts_that_limit_leaves_out_are_unknown(ansible, inventory):
    report = ansible.run("pre_upgrade", inventory=inventory, args=["--limit", "m2"]).report("pre_upgrade")
    assert report["verdict"] == "unknown"
    assert by_host(report) == {None: "pass", "m1": "unknown", "m2": "pass", "m3": "unknown"}


def test_with_nothing_to_look_at_the_gate_fails(ansible):
    run = ansible.run("pre_upgrade")
    assert run.rc == 2
    assert "No kubeconfig was found" in run.report("pre_upgrade")["findings"][0]["message"]
    assert not (ansible.folder / "upgrade-guard" / "baseline.json").exists()


def test_a_misspelt_or_broken_inventory_is_no_success(ansible, inventory):
    broken = "[masters]\nm1 stray\n"
    write_files(ansible.folder, {"/broken": broken, "/empty": "", "/folder/hosts": broken, "/good/hosts": "[masters]"})
    args = [f"--inventory={name}" for name in ("broken", "empty", "folder", "good/")]
    run = ansible.run("pre_upgrade", inventory="hsots", extra_vars=inventory["all"]["vars"], args=args)
    refused = [f["subject"] for f in run.report("pre_upgrade")["findings"] if f["code"] == "bad_input"]
    assert (run.rc, refused) == (2, [str(ansible.folder / name) for name in ("broken", "folder", "hsots")])


def test_hosts_without_an_api_go_on_only_if_no_cluster_check_is_selected(ansible, inventory):
    del inventory["all"]["vars"]["upgrade_guard_source"]
    run = ansible.run("pre_upgrade", inventory=inventory)
    assert (run.rc, by_host(run.report("pre_upgrade"))) == (2, {None: "unknown", **dict.fromkeys(HOSTS, "pass")})
    assert codes(run.report("pre_upgrade"))[0] == ("cluster_not_read", "error")
    only = {"upgrade_guard_only": "sysconfig_credentials"}
    assert ansible.run("pre_upgrade", inventory=inventory, extra_vars=only).rc == 0


@pytest.mark.parametrize(
    ("playbook", "name"), [("pre_upgrade", "context"), ("bootstrap", "source"), ("fleet", "kubeconfig")]
)
def test_an_empty_variable_does_not_choose_the_current_cluster(ansible, inventory, playbook, name):
    variables = {f"upgrade_guard_{name}": "", "upgrade_guard_fail_on": []}
    run = ansible.run(playbook, inventory=inventory, extra_vars=variables)
    assert (run.rc, "set, but empty" in run.output) == (2, True)
    assert not (ansible.folder / "upgrade-guard" / "baseline.json").exists()


def test_a_null_is_no_empty_variable(ansible, inventory):
    nulls = dict.fromkeys(f"upgrade_guard_{name}" for name in ("kubeconfig", "context", "api_host"))
    assert ansible.run("pre_upgrade", inventory=inventory, extra_vars=nulls).rc == 0


def test_a_hook_finds_the_baseline_under_a_folder_that_starts_with_a_tilde(ansible, inventory, tmp_path):
    inventory["all"]["vars"]["upgrade_guard_report_dir"] = "~/reports"
    env = {"HOME": str(tmp_path)}
    assert ansible.run("pre_upgrade", inventory=inventory, env=env).rc == 0
    hook = "openshift_master_upgrade_hook"
    variables = {"upgrade_guard_hook_name": hook}
    ansible.run("hook", inventory=inventory, env=env, extra_vars=variables, args=["--limit", "m1"])
    report = json.loads((tmp_path / f"reports/hooks/m1/{hook}.json").read_text())
    assert report["baseline"]["note"].startswith("Compared with")


def test_under_serial_the_report_grows_and_a_failure_stops_everything(ansible, inventory, tmp_path):
    (tmp_path / "m2/etc/sysconfig/atomic-openshift-master-api").write_text("IMAGE_VERSION=v3.9.40\n")
    run = ansible.run([in_role("pre_upgrade", serial=1), UPGRADE], inventory=inventory)
    assert by_host(run.report("pre_upgrade")) == {None: "pass", "m1": "pass", "m2": "fail", "m3": "unknown"}
    assert (run.rc, "UPGRADING" in run.output) == (2, False)


def test_results_of_an_earlier_play_do_not_stand_in_for_a_host_that_dropped_out(ansible, inventory):
    drops_out = {"ansible.builtin.fail": {}, "when": "inventory_hostname == 'm1'"}
    run = ansible.run(
        [in_role("pre_upgrade"), in_role("pre_upgrade", pre_tasks=[drops_out]), UPGRADE], inventory=inventory
    )
    assert codes(run.report("pre_upgrade")) == [("no_result", "error")]
    assert (run.rc, "UPGRADING" in run.output) == (2, False)


def test_one_play_may_check_before_and_after_each_batch(ansible, inventory):
    inventory["all"]["vars"]["upgrade_guard_fail_on"] = ["error"]
    tasks = [{"include_role": {"name": f"upgrade_guard.cluster.{phase}_upgrade"}} for phase in ("pre", "post")]
    run = ansible.run([{"hosts": "all", "gather_facts": False, "serial": 2, "tasks": tasks}], inventory=inventory)
    assert (run.rc, by_host(run.report("pre_upgrade"))) == (0, {None: "pass", "m1": "skip", "m2": "skip", "m3": "pass"})


def test_the_first_hosts_own_variables_do_not_excuse_the_cluster(ansible, inventory, tmp_path):
    save_cluster(tmp_path / "saved.json", "1.9.1+a0ce1bc", down=["m3"])
    lenient = {"only": "sysconfig_credentials", "skip": "node_health", "fail_on": [], "only_new": True}
    hosts_of(inventory)["m1"] |= {f"upgrade_guard_{name}": value for name, value in lenient.items()}
    run = ansible.run("pre_upgrade", inventory=inventory)
    report = run.report("pre_upgrade")
    assert (run.rc, codes(report), report["only_new"]) == (2, [("not_ready", "fail")], False)


def test_a_host_with_a_baseline_of_its_own_does_not_pass_uncompared(ansible, inventory, tmp_path):
    hosts_of(inventory)["m2"]["upgrade_guard_baseline"] = tmp_path / "m2.json"
    assert codes(ansible.run("pre_upgrade", inventory=inventory).report("pre_upgrade")) == [("baseline", "warn")]
    for name in HOSTS:
        migrate(tmp_path / name)
    run = ansible.run("post_upgrade", inventory=inventory)
    blocking = [finding["id"] for finding in run.report("post_upgrade")["findings"] if finding["blocking"]]
    assert (run.rc, blocking) == (2, ["upgrade_guard:baseline:m2"])


def test_a_list_of_results_cannot_leave_out_a_host_of_the_play(ansible, inventory, tmp_path):
    def report(name, results):
        return {"upgrade_guard.cluster.report": {"name": name, "results": results, "fail_on": []}, "run_once": True}

    (tmp_path / "m2/etc/sysconfig/atomic-openshift-master-api").write_text("IMAGE_VERSION=v3.9.40\n")
    check = {"upgrade_guard.cluster.sysconfig_credentials": {"phase": "pre", "root": "{{ upgrade_guard_host_root }}"}}
    everyone = "{{ ansible_play_hosts | map('extract', hostvars, 'r') | list }}"
    tasks = [
        check | {"register": "r"},
        report("survivors", everyone),
        report("first", "{{ r }}"),
        check | {"register": "r", "when": "inventory_hostname == 'm1'"},
        report("on_purpose", everyone),
    ]
    run = ansible.run([{"hosts": "all", "gather_facts": False, "tasks": tasks}], inventory=inventory)
    assert by_host(run.report("survivors")) == {"m1": "pass", "m2": "error", "m3": "pass"}
    assert by_host(run.report("first")) == {"m1": "pass", "m2": "error", "m3": "error"}
    assert by_host(run.report("on_purpose")) == {"m1": "pass", "m2": "error"}


def test_an_unreachable_host_is_an_error_in_a_whole_report(ansible, inventory):
    hosts_of(inventory)["m1"] |= {"ansible_connection": "ssh", "ansible_host": "127.0.0.1", "ansible_port": free_port()}
    run = ansible.run("pre_upgrade", inventory=inventory)
    assert (run.rc, by_host(run.report("pre_upgrade"))) == (
        2,
        {None: "pass", "m1": "error", "m2": "pass", "m3": "pass"},
    )
    assert "unreachable" in run.report("pre_upgrade")["findings"][0]["message"]


def test_a_waiver_of_one_host_does_not_cover_another(ansible, inventory):
    hosts_of(inventory)["m1"]["upgrade_guard_waivers"] = [{"check": "sysconfig_credentials", "reason": "Next week."}]
    run = ansible.run("post_upgrade", inventory=inventory, extra_vars={"upgrade_guard_target_version": "3.10"})
    assert by_host(run.report("post_upgrade")) == {None: "pass", "m1": "pass", "m2": "fail", "m3": "fail"}


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"upgrade_guard_only": "node_helth"}, "Did you mean node_health?"),
        ({"upgrade_guard_request_timeout": "2m"}, "request_timeout must be a number, zero or more, not '2m'"),
        ({"upgrade_guard_target_version": "newest"}, "is not a version"),
        ({"upgrade_guard_target_version": 4.20}, "Unquoted, 4.20 is read as the number 4.2"),
    ],
)
def test_a_wrong_option_stops_the_play_whatever_fail_on_says(ansible, inventory, variables, cause):
    run = ansible.run("pre_upgrade", inventory=inventory, extra_vars={**variables, "upgrade_guard_fail_on": []})
    assert (run.rc, "Traceback" in run.output) == (2, False)
    assert cause in run.report("pre_upgrade")["findings"][0]["message"]


def test_the_summary_appears_although_the_reports_cannot_be_written(ansible, inventory, tmp_path):
    variables = {"upgrade_guard_report_dir": tmp_path / "saved.json" / "reports", "upgrade_guard_fail_on": []}
    run = ansible.run("pre_upgrade", inventory=inventory, extra_vars=variables)
    assert run.rc == 2
    assert "== Pre-upgrade check" in run.output
    assert "The reports cannot be written: Not a directory" in run.output


def stalled_nodes(folder, *names):
    """Upgraded to 3.10, and still without their node-config.yaml. Their roots are relative to the working folder."""
    for name in names:
        for steps in (["node"], ["upgrade", "stall"]):
            subprocess.run([STAGE_HOST, folder / name, *steps], check=True)
    shared = {"ansible_connection": "local", "upgrade_guard_only": "node_config"}
    return {"all": {"vars": shared, "hosts": {name: {"upgrade_guard_host_root": name} for name in names}}}


def test_the_role_waits_for_a_host(ansible, tmp_path):
    options = {"inventory": stalled_nodes(tmp_path, "n1"), "extra_vars": {"upgrade_guard_wait_timeout": 200}}
    waiting = ansible.start("post_upgrade", **options)
    assert "node-config.yaml" in next(line for line in waiting.stdout if line.startswith("n1: Waiting"))
    subprocess.run([STAGE_HOST, tmp_path / "n1", "sync"], check=True)
    assert ansible.finish(waiting).rc == 0


def test_hosts_that_are_checked_in_turns_share_one_wait(ansible, tmp_path):
    args = ["--forks", "1", "-e", "upgrade_guard_wait_timeout=2"]
    run = ansible.run("post_upgrade", inventory=stalled_nodes(tmp_path, "n1", "n2"), args=args)
    assert by_host(run.report("post_upgrade")) == {"n1": "fail", "n2": "fail"}
    assert "n2: Waiting" not in run.output


def test_the_command_that_checks_again_does_so_and_upgrades_nothing(ansible, inventory, tmp_path):
    check = in_role("pre_upgrade", vars={"upgrade_guard_target_version": "3.10"})
    first = ansible.run([check, UPGRADE], inventory=inventory, args=["-e", "unrelated=hush"]).report("pre_upgrade")
    (tmp_path / "upgrade-guard/pre_upgrade.json").unlink()

    again = ansible.command("sh", "-c", first["check_again"]["steps"][0]["command"], cwd=ansible.home)

    assert (again.rc, "UPGRADING" in again.output, "hush" in json.dumps(first)) == (0, False, False)
    assert [again.report("pre_upgrade")[key] for key in ("checks", "target")] == [first["checks"], first["target"]]


def test_the_modules_can_be_joined_by_hand(ansible, inventory, tmp_path):
    del inventory["all"]["vars"]["ansible_python_interpreter"]
    ours = "upgrade_guard.cluster."
    tasks = [
        {
            ours + "sysconfig_credentials": {"phase": "pre", "root": "{{ item }}"},
            "loop": [tmp_path / "m1"],
            "register": "a",
        },
        {ours + "cluster_checks": {"phase": "pre", "source": tmp_path / "saved.json"}, "register": "b"},
        {ours + "node_config": {}, "when": False, "register": "c"},
        {ours + "report": {"results": ["{{ a }}", "{{ b }}", "{{ c }}"], "phase": "pre"}},
    ]
    run = ansible.run([{"hosts": "m1", "gather_facts": False, "tasks": tasks}], inventory=inventory)
    assert (run.rc, by_host(run.report("pre_upgrade"))["m1"]) == (0, "pass")
    assert "check_again" not in run.report("pre_upgrade")
    migrate(tmp_path / "m1", "second-secret")
    args = {"root": tmp_path / "m1", "baseline": "upgrade-guard/baseline.json"}
    result = ansible.run_module("sysconfig_credentials", args, host="m1", inventory=inventory)
    assert (result["failed"], codes(result)) == (True, [("credentials_differ", "fail")])

"""However a role is wired in, it judges the hosts that it was given, or fails and says why."""

import textwrap

import pytest
from ansible.parsing.vault import VaultLib, VaultSecret

from tests.fixtures.small_cluster import old_master, save_cluster
from tests.unit.harness import write_files

ROLE = "upgrade_guard.cluster.pre_upgrade"
NOT_LB = "'lb' not in group_names"
UPGRADE = {"ansible.builtin.debug": {"msg": "UPGRADING"}}


@pytest.fixture
def inventory(tmp_path):
    """The first host is a load balancer, and only the last is broken."""
    masters = {name: {"upgrade_guard_host_root": old_master(tmp_path / name)} for name in ("m1", "m2")}
    (tmp_path / "m2/etc/sysconfig/atomic-openshift-master-api").write_text("IMAGE_VERSION=v3.9.40\n")
    shared = {
        "ansible_connection": "local",
        "upgrade_guard_only": "sysconfig_credentials,node_health",
        "upgrade_guard_source": save_cluster(tmp_path / "saved.json", "1.9.1+a0ce1bc", nodes=list(masters)),
    }
    lb = {"lb1": {"upgrade_guard_host_root": write_files(tmp_path / "lb1", {"/etc/hostname": "lb1"})}}
    return {"all": {"vars": shared, "children": {"lb": {"hosts": lb}, "masters": {"hosts": masters}}}}


def stopped_by(ansible, inventory, play):
    """The findings that stop the play, once it is sure that no host went on, in this play or the next."""
    every = {"hosts": "all", "gather_facts": False}
    run = ansible.run([every | {"post_tasks": [UPGRADE]} | play, every | {"tasks": [UPGRADE]}], inventory=inventory)
    assert (run.rc, "UPGRADING" in run.output) == (2, False)
    return {(f["code"], f["host"]): f["message"] for f in run.report("pre_upgrade")["findings"] if f["blocking"]}


JUDGED = {
    "when on the role": {"roles": [{"role": ROLE, "when": NOT_LB}]},
    "when on a block": {"tasks": [{"block": [{"import_role": {"name": ROLE}}], "when": NOT_LB}]},
    "when on an include": {"tasks": [{"include_role": {"name": ROLE}, "when": NOT_LB}]},
    "run_once on an import": {"tasks": [{"import_role": {"name": ROLE}, "run_once": True}]},
    "run_once on the play": {"roles": [ROLE], "run_once": True},
}


@pytest.mark.parametrize("play", JUDGED.values(), ids=JUDGED)
def test_the_broken_host_is_found(ansible, inventory, play):
    assert list(stopped_by(ansible, inventory, play)) == [("only_in_controllers", "m2")]


REFUSED = {
    "run_once on an include": ({"tasks": [{"include_role": {"name": ROLE}, "run_once": True}]}, "run_once"),
    "delegate_to on the role": ({"roles": [{"role": ROLE, "delegate_to": "localhost"}]}, "was taken for its own"),
    "strategy free": ({"roles": [ROLE], "strategy": "free"}, "Under the strategy free"),
}


@pytest.mark.parametrize(("play", "why"), REFUSED.values(), ids=REFUSED)
def test_a_wiring_that_cannot_work_is_named(ansible, inventory, play, why):
    assert why in " ".join(stopped_by(ansible, inventory, play).values())


def test_a_master_that_a_condition_leaves_out_is_unknown(ansible, inventory):
    play = {"hosts": "all", "gather_facts": False, "roles": [{"role": ROLE, "when": "inventory_hostname == 'm1'"}]}
    report = ansible.run([play], inventory=inventory).report("pre_upgrade")
    assert (report["verdict"], [f["id"] for f in report["findings"]]) == ("unknown", ["upgrade_guard:not_visited:m2"])


def test_so_are_hosts_in_whose_place_a_local_play_reads_the_controller(ansible, inventory, tmp_path):
    del inventory["all"]["vars"]["ansible_connection"]
    play = {"hosts": "masters", "gather_facts": False, "connection": "local", "roles": [ROLE]}
    run = ansible.run([play], inventory=inventory, extra_vars={"upgrade_guard_host_root": tmp_path / "m1"})
    report = run.report("pre_upgrade")
    assert (report["verdict"], [f["host"] for f in report["findings"]]) == ("unknown", ["m1", "m2"])
    assert "connection: local" in report["findings"][0]["message"]


@pytest.fixture
def last_run(tmp_path):
    files = ["baseline.json", "post_upgrade.json", *(f"pre_upgrade.{end}" for end in ("html", "json", "md", "xml"))]
    write_files(tmp_path / "out", {f"/{name}": "green" for name in files})
    return lambda: sorted(path.name for path in (tmp_path / "out").iterdir())


@pytest.fixture
def vault():
    return VaultLib([("default", VaultSecret(b"forgotten"))]).encrypt("secret: value").decode()


OTHERS = ["baseline.json", "post_upgrade.json"]
OUT = {"upgrade_guard_report_dir": "out"}


@pytest.mark.parametrize(
    "text",
    [
        "ansible_become_password: !vault |\n{vault}",
        "upgrade_guard_api_key: !vault |\n{vault}",
        "upgrade_guard_skip: {{a: b}}",
    ],
    ids=["a vaulted login", "a vaulted token", "the argument spec"],
)
def test_a_role_that_dies_early_leaves_no_report(ansible, inventory, tmp_path, last_run, vault, text):
    write_files(tmp_path, {"/group_vars/all.yml": text.format(vault=textwrap.indent(vault, "  "))})
    play = {"hosts": "all", "gather_facts": False, "roles": [{"role": ROLE, "when": NOT_LB}]}
    assert ansible.run([play], inventory=inventory, extra_vars=OUT).rc != 0
    assert last_run() == OTHERS


def test_nor_does_a_playbook_that_can_start_no_task(ansible, inventory, tmp_path, last_run, vault):
    write_files(tmp_path, {"/group_vars/all/vault.yml": vault})
    assert ansible.run("pre_upgrade", inventory=inventory, extra_vars=OUT, args=["--syntax-check"]).rc == 0
    assert "pre_upgrade.xml" in last_run()
    run = ansible.run("pre_upgrade", inventory=inventory, extra_vars=OUT)
    assert (run.rc != 0, "no vault secrets" in run.output, last_run()) == (True, True, OTHERS)


def test_a_role_that_is_switched_off_leaves_its_report(ansible, inventory, last_run):
    play = {"hosts": "all", "gather_facts": False, "roles": [{"role": ROLE, "when": False}]}
    assert ansible.run([play], inventory=inventory, extra_vars=OUT).rc == 0
    assert "pre_upgrade.xml" in last_run()

"""Inventories as the upgraders' own documentation writes them, and what diagnose makes of their hosts."""

from tests.fixtures.small_cluster import migrate, old_master, save_cluster
from tests.lab.process import free_port
from tests.unit.harness import write_files


def by_host(report):
    return {row["host"]: row["status"] for row in report["checks"]}


def test_kubesprays_hosts_are_reached_through_its_bastion(ansible, sshd):
    # This port is open only on the container's own loopback, so only by way of the first sshd.
    hidden = free_port()
    sshd.run(f"/usr/sbin/sshd -p {hidden} -o ListenAddress=127.0.0.1")
    sshd.write("/etc/kubernetes/kubelet.conf", "")
    with sshd.known_hosts.open("a") as known:
        known.write(sshd.known_hosts.read_text().replace(f":{sshd.port} ", f":{hidden} "))
    shared = dict(sshd.vars)
    shared["ansible_ssh_extra_args"] = shared.pop("ansible_ssh_common_args")
    groups = {
        "bastion": {"hosts": {"bastion": {}}},
        "kube_control_plane": {"hosts": {"node1": {"ansible_port": hidden}}},
    }
    inventory = {"all": {"vars": shared, "children": groups}}
    run = ansible.run("pre_upgrade", inventory=inventory, extra_vars={"upgrade_guard_only": "host_memory"})
    report = run.report("pre_upgrade")
    assert [(host["name"], host["platform"]) for host in report["hosts"]] == [("node1", "kubernetes")]
    assert by_host(report)["bastion"] == "skip"


def test_openshift_ansibles_kubeconfig_is_used(ansible, control_plane, kubelet):
    kubelet.add_node("worker-1")
    (ansible.home / "cluster.kubeconfig").symlink_to(control_plane.kubeconfig)
    inventory = (
        "[all:vars]\nopenshift_kubeconfig_path=~/cluster.kubeconfig\n[workers]\nworker-1 ansible_connection=local"
    )
    run = ansible.run("pre_upgrade", inventory=inventory, extra_vars={"upgrade_guard_only": "node_health"})
    assert (run.rc, run.report("pre_upgrade")["cluster"]["source"]) == (0, control_plane.url)


def test_to_diagnose_a_host_that_it_cannot_reach_is_unknown(ansible, tmp_path):
    hosts = {
        "m1": {"ansible_connection": "local", "upgrade_guard_host_root": old_master(tmp_path / "m1")},
        "m2": {"ansible_host": "127.0.0.1", "ansible_port": free_port()},
    }
    variables = {
        "upgrade_guard_source": save_cluster(tmp_path / "saved.json", "1.9.1+a0ce1bc"),
        "upgrade_guard_only": "node_health,sysconfig_credentials",
    }
    run = ansible.run("diagnose", inventory={"masters": {"hosts": hosts}}, extra_vars=variables)
    assert (run.rc, by_host(run.report("diagnose"))) == (0, {None: "pass", "m1": "pass", "m2": "unknown"})


def test_with_the_api_down_the_hosts_name_the_cause_and_the_rest_is_one_entry(ansible, tmp_path):
    root = write_files(migrate(old_master(tmp_path / "m1")), {"/etc/origin/master/master.env": "A=x y\n"})
    hosts = {"m1": {"ansible_connection": "local", "upgrade_guard_host_root": root}}
    down = {"api_host": f"https://127.0.0.1:{free_port()}", "api_key": "unused", "retry_timeout": 0}
    variables = {f"upgrade_guard_{name}": value for name, value in down.items()}
    run = ansible.run("diagnose", inventory={"masters": {"hosts": hosts}}, extra_vars=variables)
    first = run.report("diagnose")["findings"][0]
    assert (run.rc, first["host"], first["status"]) == (2, "m1", "fail")
    assert " ".join(run.output.split()).lower().count("connection refused") == 1


def test_one_of_our_variables_may_be_set_from_inventory_dir_for_all(ansible, tmp_path):
    save_cluster(ansible.folder / "saved.json", "1.9.1+a0ce1bc")
    hosts = {"m1": {"ansible_connection": "local", "upgrade_guard_host_root": old_master(tmp_path / "m1")}}
    variables = {"upgrade_guard_source": "{{ inventory_dir }}/saved.json", "upgrade_guard_only": "node_health"}
    run = ansible.run("pre_upgrade", inventory={"all": {"vars": variables, "children": {"masters": {"hosts": hosts}}}})
    assert (run.rc, by_host(run.report("pre_upgrade"))[None]) == (0, "pass")


def test_a_stop_holds_a_later_play_on_localhost_too(ansible):
    inventory = {"masters": {"hosts": {"m1": {"ansible_host": "127.0.0.1", "ansible_port": free_port()}}}}
    upgrade = {"hosts": "localhost", "gather_facts": False, "tasks": [{"debug": {"msg": "UPGRADING"}}]}
    run = ansible.run([{"import_playbook": "upgrade_guard.cluster.pre_upgrade"}, upgrade], inventory=inventory)
    assert (run.rc, run.report("pre_upgrade")["blocked"], "UPGRADING" in run.output) == (2, True, False)

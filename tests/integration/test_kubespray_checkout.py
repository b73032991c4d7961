"""Real Ansible works out a small checkout that is laid out as Kubespray's are."""

import json

import pytest

from tests.lab.ansible import Ansible
from tests.unit.harness import write_files

DEFAULTS = {
    "kube_version": "{{ kubelet_checksums['amd64'] | first }}",
    "etcd_version": "3.6.5",
    "yq_checksum": "{{ yq_checksums[image_arch][yq_version] }}",
    "proxy_kind": "ipvs",
    "strict": True,
    "made_token": "{{ lookup('password', inventory_dir ~ '/made') }}",
}
CHECKSUMS = {"kubelet_checksums": {"amd64": {"1.35.2": "a"}}, "yq_checksums": {"amd64": {"4.2.0": "a"}}}
VALIDATION = [
    {
        "name": "Gone",
        "vars": {"old_found": "{{ query('varnames', '^old_switch$') }}"},
        "assert": {"that": "old_found | length == 0"},
        "run_once": True,
    },
    {
        "name": "Choices",
        "ansible.builtin.assert": {
            "that": ["'k8s_cluster' in group_names", "{{ proxy_kind in ['ipvs'] }}"],
            "msg": "{{ proxy_kind }}",
        },
        "when": ["strict"],
    },
    {"name": "Not for us", "assert": {"that": "false"}, "when": "not strict"},
    {
        "name": "Out of reach",
        "assert": {"that": ["made_token == 'a'", "proxy_kind | no_such_filter", "ansible_kernel"]},
    },
]


@pytest.fixture
def checkout(tmp_path):
    files = {
        "roles/kubespray_defaults/defaults/main/main.yml": DEFAULTS,
        "roles/kubespray_defaults/vars/main/checksums.yml": CHECKSUMS,
        "roles/validate_inventory/tasks/main.yml": VALIDATION,
        "roles/apps/dns/defaults/main.yml": {"dns_zones": []},
    }
    return write_files(tmp_path / "kubespray", {path: json.dumps(content) for path, content in files.items()})


def pre_upgrade(ansible, folder, hosts, **variables):
    files = {"/etc/kubernetes/kubelet.env": "A=1\n", "/etc/etcd.env": "# Environment file for etcd 3.5.20\n"}
    shared = {
        "ansible_connection": "local",
        "kube_network_plugin": "calico",
        "upgrade_guard_host_root": str(write_files(ansible.folder / "root", files)),
    }
    groups = {group: {"hosts": {name: own}} for (group, name), own in hosts.items()}
    write_files(folder, {"hosts.yml": json.dumps({"all": {"vars": shared, "children": groups}})})
    settings = {"upgrade_guard_target_version": "1.35", "upgrade_guard_only": "kubespray_inventory", **variables}
    return ansible.run("pre_upgrade", inventory=folder / "hosts.yml", extra_vars=settings, args=["-vvv"])


@pytest.mark.parametrize("release", ["oldest", "newest"])
def test_the_checkout_that_holds_the_inventory_answers(release, checkout, tmp_path):
    hosts = {
        ("kube_control_plane", "cp"): {"old_switch": "hush", "proxy_kind": "hush", "yq_version": "4.1.0"},
        # Kubespray asks only the first host about old_switch.
        ("kube-node", "w1"): {"old_switch": "hush", "dns_zones": {"a": "hush"}, "yq_version": "4.2.0"},
    }
    run = pre_upgrade(Ansible(tmp_path, release), checkout / "inventory/mine", hosts)
    report = run.report("pre_upgrade")
    assert {finding["subject"]: finding["code"] for finding in report["findings"]} == {
        "cp:old_switch": "refused",
        "cp:proxy_kind": "refused",
        "cp:yq_version": "unknown_version",
        "w1:dns_zones": "wrong_type",
    }
    assert (run.rc, "3 of the 6 assertions" in json.dumps(report["checks"])) == (2, True)
    assert ("hush" in run.output + json.dumps(report), list(checkout.rglob("made"))) == (False, [])


@pytest.mark.parametrize("release", ["oldest", "newest"])
def test_no_lookup_is_called_and_a_bastion_that_comes_first_hides_nothing(release, checkout, tmp_path):
    def lookup(name):
        return f"{{{{ lookup('password', '{tmp_path}/made-{name}') }}}}"

    task = {"name": "Own", "vars": {"own_token": lookup("task")}, "assert": {"that": "own_token == 'a'"}}
    write_files(checkout, {"roles/validate_inventory/tasks/main.yml": json.dumps([*VALIDATION, task])})
    own = {"old_switch": 1, "proxy_kind": lookup("kind"), "dns_zones": [lookup("zone")], "yq_version": lookup("yq")}
    hosts = {("bastion", "bastion"): {"upgrade_guard_host_root": str(checkout)}, ("kube_control_plane", "cp"): own}
    report = pre_upgrade(Ansible(tmp_path, release), checkout / "inventory/mine", hosts).report("pre_upgrade")
    assert [(one["subject"], one["code"]) for one in report["findings"]] == [("cp:old_switch", "refused")]
    assert list(tmp_path.glob("made-*")) == []


def test_a_checkout_elsewhere_is_named_and_a_wrong_folder_is_refused(checkout, tmp_path):
    ansible, hosts = Ansible(tmp_path), {("kube_control_plane", "cp"): {"proxy_kind": "other"}}
    for folder, words in ((checkout, "its task 'Choices'"), (tmp_path, "which has no Kubespray in it")):
        options = {"kubespray_inventory": {"checkout": str(folder)}}
        run = pre_upgrade(ansible, tmp_path / "elsewhere", hosts, upgrade_guard_check_options=options)
        assert (run.rc, words in json.dumps(run.report("pre_upgrade")["findings"])) == (2, True)


def test_a_fix_that_runs_a_playbook_names_the_inventory(tmp_path):
    hosts = {("kube_control_plane", "cp"): {}, ("etcd", "cp"): {}}
    run = pre_upgrade(Ansible(tmp_path), tmp_path / "mine", hosts, upgrade_guard_only="host_etcd_version")
    (finding,) = run.report("pre_upgrade")["findings"]
    assert finding["remedy"].endswith(f"\nansible-playbook -i {tmp_path}/mine/hosts.yml -b upgrade-cluster.yml")

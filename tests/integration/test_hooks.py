"""The hooks, included by real Ansible 2.7, 2.9 and later as each upgrader does, against a real control plane."""

import json
import secrets
import shlex
import textwrap
from pathlib import Path
from urllib.parse import unquote

import pytest
from ansible.parsing.vault import VaultLib, VaultSecret

from tests.fixtures import upgraders
from tests.fixtures.manual import commands, examples
from tests.fixtures.openshift3 import as_openshift, daemon_set
from tests.fixtures.upgraders import (
    HOOKS,
    MODERN,
    NEEDS_A_MACHINE,
    STAGE_HOST,
    folder_host,
    hook_report,
    ready_made,
    steps,
    stop_messages,
)
from tests.lab import ROOT
from tests.lab.ansible import Ansible, ansible_bin
from tests.lab.control_plane import ControlPlane
from tests.lab.kubelet import NOT_READY, RUNNING
from tests.lab.sshd import USER, Sshd
from tests.unit.harness import codes, write_files

POST_HOOK = "openshift_node_upgrade_post_hook"
BRIDGED = {
    "upgrade_guard_ansible_playbook": MODERN,
    "upgrade_guard_skip": NEEDS_A_MACHINE,
    "upgrade_guard_settle_seconds": 0,
}


@pytest.fixture(scope="module")
def control_plane():
    with ControlPlane(audit=True) as cluster:
        cluster.kubectl("apply", "-f", ROOT / "examples/rbac/cluster-role.yml")
        cluster.kubectl("create", "clusterrolebinding", "hooks", "--clusterrole=upgrade-guard", "--user=unprivileged")
        yield cluster


def add_nodes(kubelet, pool, names, version=None):
    """The tests share the cluster, so each keeps its pods to a pool of its own."""
    for name in names:
        kubelet.add_node(name, version, {"pool": pool})


def pods_on(cluster, node):
    return cluster.get(f"/api/v1/pods?fieldSelector=spec.nodeName={node}")["items"]


def statuses(report):
    return {row["id"]: row["status"] for row in report["checks"] if row["status"] != "skip"}


def pod_reads(cluster, since):
    events = cluster.audit_events("unprivileged")[since:]
    assert {event["verb"] for event in events} <= {"get", "list"}
    return [unquote(event["requestURI"]) for event in events if event.get("objectRef", {}).get("resource") == "pods"]


def lay_out_openshift3(cluster, kubelet, folder, nodes):
    """As after the control plane's part of the upgrade: the template of sdn is new, and its pods are old."""
    for namespace in ("openshift-node", "openshift-sdn"):
        cluster.namespace(namespace)
    add_nodes(kubelet, "ocp3", nodes, "1.9.1+a0ce1bc657")
    folder_host(folder, "sample", "node", "sync")
    data = {"node-config.yaml": (folder / "hosts/sample/etc/origin/node/node-config.yaml").read_text()}
    for group in ("master", "compute"):
        metadata = {"name": f"node-config-{group}", "namespace": "openshift-node"}
        cluster.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})
    pool = {"nodeSelector": {"pool": "ocp3"}}
    mounts = {"volumeMounts": [{"name": "sysconfig", "mountPath": "/etc/sysconfig"}]}
    volumes = [{"name": "sysconfig", "hostPath": {"path": "/etc/sysconfig"}}]
    sync = daemon_set("openshift-node", "sync", "3.10.45", container=mounts, volumes=volumes, **pool)
    for workload in [cluster.apply(sync), cluster.apply(daemon_set("openshift-sdn", "sdn", "3.9", "OnDelete", **pool))]:
        kubelet.roll_out(workload)
    cluster.apply(daemon_set("openshift-sdn", "sdn", "3.10.45", "OnDelete", **pool))


def test_openshift_ansible_3_stops_at_the_node_without_a_config(control_plane, kubelet, tmp_path):
    lay_out_openshift3(control_plane, kubelet, tmp_path, ["master-1", "node-1", "node-2", "node-3"])
    control_plane.kubectl("cordon", "node-3")
    every_hook = ready_made(*(path.stem for path in HOOKS.glob("openshift_*r_upgrade_*.yml")))
    every_hook |= ready_made(*(path.stem for path in HOOKS.glob("openshift_node_upgrade_*.yml")))
    del every_hook[POST_HOOK]
    hosts = {
        "master-1": folder_host(tmp_path, "master-1", "master", openshift_node_group_name="node-config-master"),
        **{name: folder_host(tmp_path, name, "node") for name in ("node-1", "node-2", "node-3")},
    }
    hosts["master-1"] |= every_hook
    hosts["node-1"] |= every_hook
    hosts["node-2"]["last_step"] = "stall"
    kubectl = shlex.join([str(control_plane.bin / "kubectl"), f"--kubeconfig={control_plane.kubeconfig}"])
    kubelet_version = """'{"status": {"nodeInfo": {"kubeletVersion": "v1.10.0+b81c8f8"} } }'"""
    files = {"raw": f"{STAGE_HOST} {{{{ upgrade_guard_host_root }}}} upgrade {{{{ last_step | default('sync') }}}}"}
    node = {
        "raw": f"{kubectl} cordon {{{{ inventory_hostname }}}} && "
        f"{kubectl} patch node {{{{ inventory_hostname }}}} --subresource status -p {kubelet_version} && "
        f"{kubectl} delete pod -n openshift-sdn --field-selector spec.nodeName={{{{ inventory_hostname }}}} && "
        f"until {kubectl} wait pod -n openshift-sdn --for condition=Ready "
        "--field-selector spec.nodeName={{ inventory_hostname }}; do sleep 0.2; done"
    }
    plays = [upgraders.openshift3_masters(files), upgraders.openshift3_nodes(files, node)]
    plays.append(upgraders.play("masters", tasks=[upgraders.did("components")]))
    with as_openshift(control_plane, "3.9.29") as front, kubelet:
        shared = BRIDGED | {
            "upgrade_guard_kubeconfig": control_plane.write_kubeconfig(
                "front", {}, f"http://127.0.0.1:{front.server_port}"
            ),
            "upgrade_guard_hook_wait_timeout": 0,
            "upgrade_guard_waivers": [{"check": "node_health", "subject": "Node/node-3", "reason": "To be retired."}],
            "openshift_upgrade_target": "3.10",
            "openshift_node_group_name": "node-config-compute",
            "guard_hooks": HOOKS,
            POST_HOOK: ROOT / "examples/upgrade/chained_hook.yml",
        }
        inventory = {"masters": {"hosts": {"master-1": None}}, "nodes": {"hosts": hosts, "vars": shared}}
        pre_check = {"upgrade_guard_only": "sysconfig_credentials,node_health", "upgrade_guard_target_version": "3.10"}
        assert Ansible(tmp_path).run("pre_upgrade", inventory=inventory, extra_vars=pre_check).rc == 0
        front.release = "3.10.45"
        run = Ansible(tmp_path, "2.7").run(plays, inventory=inventory)

    nodes = [f"{step} {name}" for name in ("node-1", "node-2") for step in ("cordon", "upgrade", "uncordon")]
    assert (run.rc, steps(run)) == (2, ["upgrade master-1", "restart master-1", *nodes])
    for variable in [*every_hook, POST_HOOK]:
        report = hook_report(run, "master-1" if "master" in variable else "node-1", variable)
        assert (report["verdict"], report["findings"], report["resolved"]) == ("pass", [], []), variable
    passed = {"sysconfig_credentials", "node_config", "node_health", "daemonset_images", "pod_health", "version_skew"}
    assert statuses(report) == dict.fromkeys({*passed, "node_return"}, "pass")
    assert codes(hook_report(run, "node-2", POST_HOOK)) == [("config_missing", "fail")]
    message = stop_messages(run)["node-2"]
    assert message.startswith("The upgrade stops at node-2, ")
    assert "/etc/origin/node/node-config.yaml does not exist" in message
    assert message.endswith(f"{tmp_path}/upgrade-guard/hooks/node-2/{POST_HOOK}.html")
    assert ("node-1 is back in service" in run.output, "node-2 is back in service" in run.output) == (True, False)
    assert (run.output.count("PLAY RECAP"), "node-3" in run.output) == (1, False)


def kubernetes_host(folder, name, **variables):
    root = write_files(folder / "hosts" / name, {"/etc/kubernetes/kubelet.conf": "kind: Config"})
    return {"ansible_connection": "local", "upgrade_guard_host_root": root, **variables}


def test_openshift_ansible_4_reads_only_the_nodes_pods_and_stops_before_a_blocked_drain(
    control_plane, kubelet, tmp_path
):
    add_nodes(kubelet, "ocp4", ["ip-10-0-0-1.internal", "worker-2"])
    control_plane.namespace("shop")
    kubelet.roll_out(control_plane.apply(daemon_set("shop", "agent", "4", nodeSelector={"pool": "ocp4"})))
    pinned = daemon_set("shop", "till", "4", nodeName="worker-2") | {"kind": "Deployment"}
    pinned["spec"] = {key: pinned["spec"][key] for key in ("selector", "template")}
    kubelet.roll_out(control_plane.apply(pinned))
    control_plane.kubectl("create", "pdb", "till", "-n", "shop", "--selector=app=till", "--min-available=1")
    control_plane.kubectl("wait", "pdb/till", "-n", "shop", "--for=jsonpath={.status.currentHealthy}=1")
    variables = [
        f"openshift_node_{name}_hook" for name in ("pre_cordon", "pre_upgrade", "pre_uncordon", "post_upgrade")
    ]
    hosts = {
        "worker-1": kubernetes_host(tmp_path, "worker-1", ansible_nodename="IP-10-0-0-1.internal"),
        "worker-2": kubernetes_host(tmp_path, "worker-2", ansible_nodename="worker-2"),
    }
    shared = BRIDGED | ready_made(*variables) | {"openshift_kubeconfig_path": control_plane.unprivileged_kubeconfig}
    since = len(control_plane.audit_events("unprivileged"))

    inventory = {"workers": {"hosts": hosts, "vars": shared}}
    run = Ansible(tmp_path, "2.9").run([upgraders.openshift4_workers(tmp_path)], inventory=inventory)

    assert (run.rc, steps(run)) == (2, ["cordon worker-1", "upgrade worker-1", "uncordon worker-1"])
    assert [hook_report(run, "worker-1", variable)["verdict"] for variable in variables] == ["pass"] * 4
    assert codes(hook_report(run, "worker-2", variables[0])) == [("never_allows", "fail"), ("only_replica", "warn")]
    assert "which is not yet cordoned. PodDisruptionBudget/shop/till: " in stop_messages(run)["worker-2"]
    reads = (uri for uri in pod_reads(control_plane, since) if not uri.endswith("labelSelector=k8s-app=kube-dns"))
    nodes = {uri.partition("spec.nodeName=")[2].partition("&")[0] for uri in reads}
    assert {"ip-10-0-0-1.internal", "worker-2"} <= nodes
    assert "" not in nodes


def test_kubespray_waits_for_the_nodes_pods_and_stops_at_an_old_one(control_plane, kubelet, tmp_path):
    names = ["kube-1", "kube-2", "kube-3"]
    add_nodes(kubelet, "kubespray", names)
    pool = {"nodeSelector": {"pool": "kubespray"}}
    kubelet.roll_out(control_plane.apply(daemon_set("kube-system", "cni", "1", "OnDelete", **pool)))
    control_plane.apply(daemon_set("kube-system", "cni", "2", "OnDelete", **pool))
    control_plane.kubectl("cordon", "kube-1")
    (old,) = pods_on(control_plane, "kube-1")
    control_plane.delete(f"/api/v1/namespaces/kube-system/pods/{old['metadata']['name']}", now=True)
    (new,) = control_plane.wait_for(lambda: pods_on(control_plane, "kube-1"), 60, "the new pod")
    kubelet.set_state(new, NOT_READY)
    ansible = Ansible(tmp_path, "newest")
    shared = {
        "post_upgrade_hooks": [HOOKS / "post_upgrade_hooks.yml", ansible._write("own.yml", [upgraders.did("own")])],
        "kube_override_hostname": "{{ inventory_hostname }}",
        "kube_version": control_plane.get("/version")["gitVersion"],
        "upgrade_guard_kubeconfig": control_plane.unprivileged_kubeconfig,
        "upgrade_guard_context": "{{ omit }}",
        "upgrade_guard_settle_seconds": 0,
    }
    inventory = {"kube_node": {"hosts": {name: kubernetes_host(tmp_path, name) for name in names}, "vars": shared}}
    arguments = ["-e", f"upgrade_guard_skip={','.join(NEEDS_A_MACHINE)}"]
    environment = {"ANSIBLE_RUN_TAGS": "post-upgrade", "ANSIBLE_COLLECTIONS_PATH": tmp_path / "none"}

    process = ansible.start([upgraders.kubespray(tmp_path)], inventory=inventory, args=arguments, env=environment)
    before_the_wait = ""
    while (line := process.stdout.readline()) and "Waiting" not in line:
        before_the_wait += line
    kubelet.set_state(new, RUNNING)
    run = ansible.finish(process)

    assert line.startswith("kube-1: Waiting (0s of 600s): DaemonSet/kube-system/cni"), before_the_wait
    assert (run.rc, "DID" in before_the_wait, steps(run)) == (2, False, ["own kube-1", "uncordon kube-1"])
    assert hook_report(run, "kube-1", "post_upgrade_hooks")["findings"] == []
    (finding,) = hook_report(run, "kube-2", "post_upgrade_hooks")["findings"]
    assert (finding["code"], finding["evidence"]["nodes"]) == ("on_delete", ["kube-2"])
    assert "kube-3" not in run.output


@pytest.fixture(scope="module")
def sshd(control_plane, kubelet):
    """A Kubernetes node and master whose files only root can read."""
    with Sshd("ssh-node", sudo_password="{{ 1 }} ü" + secrets.token_hex(8)) as host:
        kubelet.add_node("ssh-node")
        host.write("/etc/kubernetes/admin.conf", control_plane.unprivileged_kubeconfig.read_text(), 0o600)
        host.run("chmod 700 /etc/kubernetes")
        yield host


def vaulted(folder, text):
    (folder / "vault-key").write_text("open sesame")
    return VaultLib().encrypt(text, VaultSecret(b"open sesame")).decode()


@pytest.mark.parametrize("upgrader", ["2.7", "2.9", "oldest"])
def test_the_login_reaches_the_checks_and_no_file_or_command_line(upgrader, control_plane, sshd, tmp_path):
    ansible, password = Ansible(tmp_path, upgrader), sshd.vars["ansible_become_password"]
    (tmp_path / "vault.yml").write_text(vaulted(tmp_path, f"ansible_become_pass: !unsafe '{password}'"))
    # It looks while the second Ansible starts, which is when a temporary file would exist.
    spy = tmp_path / "spy"
    spy.write_text(
        f'#!/bin/sh\n{{ echo "$@"; env; find . -type f ! -name seen -exec cat {{}} +; }} >seen\nexec {MODERN} "$@"'
    )
    spy.chmod(0o755)
    ansible.config.write_text(f"[ssh_connection]\nssh_args = {sshd.vars['ansible_ssh_common_args']}\n")
    address = {key: sshd.vars[key] for key in ("ansible_host", "ansible_port", "ansible_control_path_dir")}
    inventory = {
        "masters": {"hosts": {"master": address}},
        "nodes": {"hosts": {"alias": address}, "vars": BRIDGED | ready_made(POST_HOOK)},
    }
    arguments = ["--user", USER, "--private-key", sshd.client_key, "--become", "--timeout=60", "-vvv"]
    arguments += ["--vault-password-file=vault-key", "-e", "@vault.yml", "-e", f"upgrade_guard_ansible_playbook={spy}"]
    arguments += ["-e", "upgrade_guard_only=node_config,node_health"]

    nodes = upgraders.openshift3_nodes(include="include" if upgrader == "2.7" else "include_tasks")
    run = ansible.run([nodes], inventory=inventory, args=arguments, env={"TMPDIR": tmp_path})

    report = hook_report(run, "alias", POST_HOOK)
    assert (run.rc, statuses(report), report["hosts"][0]["node"]) == (0, {"node_health": "pass"}, "ssh-node")
    assert b"upgrade_guard.cluster.hook" in (tmp_path / "seen").read_bytes()
    everything = run.output.encode() + b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert [
        secret for secret in (password[-16:], control_plane.unprivileged_token) if secret.encode() in everything
    ] == []


@pytest.mark.parametrize("upgrader", ["2.7", "2.9", "newest"])
def test_the_config_the_play_and_a_prompt_reach_every_host_but_a_hosts_own_login_does_not(upgrader, tmp_path):
    """The second Ansible is only a recorder here, so no host is contacted."""
    ansible = Ansible(tmp_path, upgrader)
    ansible.config.write_text("[defaults]\nremote_user = root\nhost_key_checking = False\ntimeout = 30\n")
    recorder = tmp_path / "recorder"
    recorder.write_text('#!/bin/sh\n[ "$1" = --version ] || { cat >given.json; echo "$SSH_AUTH_SOCK" >agent; }')
    recorder.chmod(0o755)
    token = textwrap.indent(vaulted(tmp_path, "tökén"), "  ")
    write_files(tmp_path, {"group_vars/all.yml": f"upgrade_guard_api_key: !vault |\n{token}"})
    node = {"ansible_ssh_user": "core", "ansible_port": 2222, "ansible_ssh_host_key_rsa_public": "AAAA"}
    shared = ready_made(POST_HOOK) | {"upgrade_guard_ansible_playbook": recorder}
    hosts = {"node": node | {"openshift": {"node": {"nodename": "Node.Example"}}}}
    inventory = {"masters": {"hosts": {"master": None}}, "nodes": {"hosts": hosts, "vars": shared}}
    nodes = upgraders.openshift3_nodes(become=True, become_user="admin", vars={"upgrade_guard_skip": ["host_disk"]})
    arguments = [ansible._write("play.yml", [nodes]), "-i", ansible._write("hosts.yml", inventory)]
    arguments += ["--ask-become-pass", "--vault-password-file=vault-key", "--ssh-common-args=-J bastion"]

    ansible.command("sh", "-c", 'echo typed | ansible-playbook "$@"', "-", *arguments, env={"SSH_AUTH_SOCK": "/agent"})

    given = json.loads((tmp_path / "given.json").read_text())["_meta"]["hostvars"]
    common = {
        "ansible_connection": "ssh",
        "ansible_host_key_checking": False,
        "ansible_ssh_timeout": 30,
        "ansible_ssh_common_args": "-J bastion",
        "ansible_become": True,
        "ansible_become_user": "admin",
        "ansible_become_password": "typed",
    }
    own = {"ansible_ssh_user": "core", "ansible_port": 2222, "_upgrade_guard_upgraders_node": "node.example"}
    own |= {"upgrade_guard_api_key": "tökén", "upgrade_guard_skip": ["host_disk"]}
    assert {name: given["node"].get(name) for name in common | own} == common | own
    assert {name: given["master"].get(name) for name in common} == common
    assert (given["master"]["ansible_user"], given["master"].get("ansible_port")) == ("root", None)
    assert not {"ansible_user", "ansible_ssh_host_key_rsa_public"} & set(given["node"])
    assert (tmp_path / "agent").read_text() == "/agent\n"


@pytest.mark.parametrize("upgrader", ["2.7", "2.9", "oldest", "newest"])
def test_the_play_completes_and_overrides_the_inventorys_login_and_the_report_dir_is_expanded(upgrader, tmp_path):
    recorder = tmp_path / "recorder"
    recorder.write_text('#!/bin/sh\n[ "$1" = --version ] || cat >given.json')
    recorder.chmod(0o755)
    write_files(tmp_path, {"logins.yml": "logins: {node: core, master: admin}"})
    shared = ready_made(POST_HOOK) | {
        "upgrade_guard_ansible_playbook": recorder,
        "upgrade_guard_report_dir": "$HOME/reports",
        "ansible_user": "{{ logins[inventory_hostname] }}",
        "ansible_port": 22,
    }
    inventory = {"all": {"vars": shared}, "masters": {"hosts": {"master": None}}, "nodes": {"hosts": {"node": None}}}
    nodes = upgraders.openshift3_nodes(vars={"ansible_port": 2222}, vars_files=["logins.yml"])

    Ansible(tmp_path, upgrader).run([nodes], inventory=inventory)

    given = json.loads((tmp_path / "given.json").read_text())["_meta"]["hostvars"]
    logins = {host: (variables["ansible_user"], variables["ansible_port"]) for host, variables in given.items()}
    assert logins == {"node": ("core", 2222), "master": ("admin", 2222)}
    assert given["node"]["upgrade_guard_report_dir"] == f"{tmp_path}/home/reports"


def test_the_manuals_inventory_stops_a_play_that_tolerates_failures_and_the_hook_repeats_by_hand(tmp_path):
    old = Ansible(tmp_path, "2.7")
    (old.home / ".venvs").mkdir()
    (old.home / ".venvs/upgrade-guard").symlink_to(ansible_bin().parent)
    for name, last_step in (("kube-1", "sync"), ("kube-2", "stall"), ("kube-3", "sync")):
        folder_host(tmp_path, name, "node", "upgrade", last_step)
    (tmp_path / "hosts").rename(tmp_path / "roots")
    (tmp_path / "hosts").write_text(
        examples("docs/hooks.md", "ini")[0].replace("/opt/upgrade-guard", str(ROOT))
        + f"ansible_connection=local\nupgrade_guard_host_root={tmp_path}/roots/{{{{ inventory_hostname }}}}\n"
        + "upgrade_guard_only=node_config\nupgrade_guard_wait_timeout=0\n"
        + "[OSEv3:children]\nnodes\n[nodes]\nkube-[1:3]\n"
    )
    nodes = upgraders.openshift3_nodes(serial=2) | {"max_fail_percentage": 100}

    run = old.run([nodes, upgraders.play("nodes", tasks=[upgraders.did("later")])], inventory=tmp_path / "hosts")
    again = Ansible(tmp_path).command("sh", "-c", *commands("docs/hooks.md"))

    assert (run.rc, list(stop_messages(run))) == (2, ["kube-2"])
    assert [step for step in steps(run) if "kube-3" in step or "later" in step] == []
    assert (again.rc, codes(hook_report(again, "kube-2", "post_upgrade_hooks"))) == (2, [("config_missing", "fail")])


def test_a_hook_that_checked_nothing_stops_the_upgrade_and_says_why(tmp_path):
    idle = tmp_path / "idle"
    idle.write_text(f'#!/bin/sh\nexec {MODERN} --list-hosts "$@"')
    idle.chmod(0o755)
    program = "upgrade_guard_ansible_playbook"
    odd_folder = {"upgrade_guard_report_dir": "{% raw %}ü {{ 6 * 7 }}{% endraw %}"}
    cases = {
        "none-found": ({f"{program}s": MODERN}, f"no newer one is on PATH. Is {program}s misspelt? Install"),
        "absent": ({program: "/no/such"}, "/no/such cannot be run: No such file or directory. Install"),
        "old": ({program: ansible_bin("2.9") / "ansible-playbook"}, "is Ansible 2.9, which cannot load the checks"),
        "not-ansible": ({program: "/bin/true"}, "/bin/true is not a working ansible-playbook"),
        "idle": ({program: idle}, "The checks wrote no report, and exited with 0."),
        "undefined": ({"upgrade_guard_kubeconfig": "{{ typo }}"}, "upgrade_guard_kubeconfig cannot be worked out"),
        "out-of-place": (BRIDGED | odd_folder | {"upgrade_guard_only": "alerts"}, "nothing to check. Add one of"),
        "no-login": (BRIDGED | {"upgrade_gaurd_kubeconfig": "x"}, "Did you mean upgrade_guard_kubeconfig?"),
    }
    hosts = {name: folder_host(tmp_path, name, "node", **variables) for name, (variables, _) in cases.items()}
    write_files(tmp_path, {f"upgrade-guard/hooks/idle/{POST_HOOK}.json": '{"verdict": "pass"}'})
    ansible = Ansible(tmp_path, "2.7")
    tools = tmp_path / "tools"
    tools.mkdir()
    for tool in Path("/usr/bin").iterdir():
        if not tool.name.startswith("ansible"):
            (tools / tool.name).symlink_to(tool)

    inventory = {"nodes": {"hosts": hosts, "vars": ready_made(POST_HOOK)}}
    plays = [upgraders.openshift3_nodes(serial="100%")]
    run = ansible.run(plays, inventory=inventory, env={"PATH": f"{ansible.bin}:{tools}"})

    messages = stop_messages(run)
    assert (run.rc, [name for name, (_, words) in cases.items() if words not in messages[name]]) == (2, [])
    assert program in messages["none-found"].partition("Install")[2]
    assert messages["out-of-place"].endswith(f"/ü {{{{ 6 * 7 }}}}/hooks/out-of-place/{POST_HOOK}.html")
    found = codes(hook_report(run, "no-login", POST_HOOK))
    assert ("misspelt_variable", "error") in found
    assert {status for _, status in found} == {"error"}
    assert "Traceback" not in run.output

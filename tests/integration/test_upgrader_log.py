"""The reader of upgraders' logs, on what the real ansible-playbook and kubeadm print."""

import subprocess

import pytest

from plugins.plugin_utils._upgrader.innermost import innermost, kubeadm_in
from plugins.plugin_utils._upgrader.logs import read_log
from tests.fixtures.small_cluster import save_cluster
from tests.lab import kubernetes_bin
from tests.lab.ansible import Ansible


def on(host, name, **task):
    return {"name": name, "when": f"inventory_hostname == '{host}'", **task}


HOSTS = {name: {"ansible_connection": "local"} for name in ("command", "loop", "retry", "variable", "sound")}
# Its ssh is a program that fails as ssh does, so nothing is contacted.
HOSTS["gone"] = {"ansible_connection": "ssh", "ansible_ssh_executable": "{{ playbook_dir }}/ssh"}
TASKS = [
    on("sound", "Ignored", fail={"msg": "harmless"}, ignore_errors=True),
    {"block": [on("sound", "Rescued", fail={"msg": "harmless"})], "rescue": [{"debug": {"msg": "mended"}}]},
    on("command", "Command", raw="echo begun; echo 'error: disk is \"full\"' >&2; exit 3"),
    on("loop", "Loop", fail={"msg": "no {{ item }}"}, loop=["etcd", "dns"]),
    on("retry", "Retry", raw="echo 'error: not yet' >&2; false", register="r", until="r.rc == 0", retries=1, delay=0),
    on("variable", "Variable", debug={"msg": "{{ nothing_sets_it }}"}),
    on("gone", "Reach", raw="true"),
    on("sound", "Last", raw="true"),
]
EXPECTED = {
    "command": ("Command", 'error: disk is "full"'),
    "loop": ("Loop", "no etcd"),
    "retry": ("Retry", "error: not yet"),
    "variable": ("Variable", "'nothing_sets_it' is undefined"),
    "gone": ("Reach", "No route to host"),
}


def saved(folder, output):
    (folder / "saved.log").write_text(output)
    return folder / "saved.log"


@pytest.mark.parametrize(
    ("environment", "args", "env"),
    [
        ("default", [], {"ANSIBLE_FORCE_COLOR": "1"}),
        ("default", ["-vvv"], {}),
        ("default", ["-v"], {"ANSIBLE_CALLBACK_RESULT_FORMAT": "yaml"}),
        ("2.7", ["-vvv"], {}),
        ("2.9", [], {}),
    ],
)
def test_each_host_is_blamed_for_what_stopped_it(tmp_path, environment, args, env):
    (tmp_path / "ssh").write_text("#!/bin/sh\necho 'ssh: connect to host gone: No route to host' >&2\nexit 255\n")
    (tmp_path / "ssh").chmod(0o755)
    run = Ansible(tmp_path, environment).run(
        [{"hosts": "all", "gather_facts": False, "tasks": TASKS}],
        inventory={"all": {"hosts": HOSTS}},
        args=args,
        env={**env, "ANSIBLE_LOG_PATH": tmp_path / "ansible.log"},
    )
    for log in (saved(tmp_path, run.output), tmp_path / "ansible.log"):
        failures = {failure.host: failure for failure in read_log(log).failures}
        assert failures.keys() == EXPECTED.keys()
        for host, (task, error) in EXPECTED.items():
            assert (failures[host].task, failures[host].unreachable) == (task, host == "gone")
            assert error in innermost(failures[host]).line


@pytest.mark.parametrize("environment", ["default", "2.9"])
def test_an_error_before_any_task(tmp_path, environment):
    run = Ansible(tmp_path, environment).run([{"hosts": "localhost", "roles": ["no_such_role"]}])
    (failure,) = read_log(saved(tmp_path, run.output)).failures
    assert "role 'no_such_role' was not found" in innermost(failure).line


@pytest.mark.parametrize("verbosity", ["-v0", "-v5"])
def test_kubeadm_fails_its_preflight(tmp_path, verbosity):
    # Only this phase can run without a cluster. It has no network, and no runtime to pull with.
    command = [kubernetes_bin() / "kubeadm", "init", "phase", "preflight", verbosity, "--config", tmp_path / "config"]
    (tmp_path / "config").write_text(
        "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\nlocalAPIEndpoint: {advertiseAddress: 10.9.8.7}\n"
        f"nodeRegistration: {{criSocket: 'unix://{tmp_path}/none', imagePullPolicy: Never}}\n---\n"
        "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nkubernetesVersion: v1.34.0\n"
    )
    # In a user namespace with no mapping it is not root, which is the first thing that the preflight asks.
    done = subprocess.run(
        ["unshare", "--user", "--net", *command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=60,
    )
    print(done.stdout)
    (failure,) = read_log(saved(tmp_path, done.stdout)).failures
    assert kubeadm_in(failure).phase == "preflight"
    assert innermost(failure).line == "[ERROR IsPrivilegedUser]: user is not running as root"


def test_the_post_check_finds_ansibles_own_log_and_the_variable_at_fault(tmp_path):
    env = {"ANSIBLE_LOG_PATH": tmp_path / "ansible.log"}
    variables = {"ansible_connection": "local", "mirrors": {"near": "a", "far": "b"}, "unrelated": {"near": "c"}}
    inventory = {"all": {"hosts": {"m1": variables}}}
    tasks = [{"name": "Upgrade the mirrors", "debug": {}, "loop": "{{ mirrors }}"}]
    Ansible(tmp_path, "2.9").run(
        [{"hosts": "all", "gather_facts": False, "tasks": tasks}], inventory=inventory, env=env
    )
    settings = {
        "source": save_cluster(tmp_path / "saved.json"),
        "target_version": "1.34.1",
        "only": ["cluster_version"],
    }
    run = Ansible(tmp_path).run(
        "upgrade_guard.cluster.post_upgrade",
        inventory=inventory,
        extra_vars={f"upgrade_guard_{name}": value for name, value in settings.items()},
        env=env,
    )
    first = run.report("post_upgrade")["findings"][0]
    assert (first["code"], first["subject"]) == ("upgrader_failed", "Upgrade the mirrors")
    assert "The variable mirrors has the keys" in first["message"]

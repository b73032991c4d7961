"""The oldest and the newest ansible-core and kubernetes client that requirements.txt allows, against real servers."""

import base64
import json
import re
import secrets
from importlib.metadata import distributions

import pytest
import yaml
from packaging.version import Version

from tests.lab import ROOT
from tests.lab.ansible import Ansible, ansible_bin

SECRET = secrets.token_hex(20)
# If this were ever templated, the product would show.
JINJA, PRODUCT = "{{ 1234 * 5678 }}", "7006652"
VARIABLES = {
    "upgrade_guard_only": ["sysconfig_credentials", "node_health", "labelled"],
    "upgrade_guard_fail_on": ["error"],
    "upgrade_guard_custom_checks": [
        {
            "id": "labelled",
            "kind": "Namespace",
            "name": "default",
            "assert": "metadata.labels.team",
            "message": "{name} has no team.",
            "remedy": "Label it.",
        }
    ],
}


@pytest.fixture(params=["oldest", "newest"])
def ansible(request, tmp_path):
    return Ansible(tmp_path, request.param)


@pytest.fixture(scope="module", autouse=True)
def sick_node(control_plane, kubelet):
    node = kubelet.add_node("master-1", ready=False)
    sick = {"message": JINJA, "lastTransitionTime": "2020-01-01T00:00:00Z"}
    control_plane.patch(
        f"{control_plane.path(node)}/status", {"status": {"conditions": [node["status"]["conditions"][0] | sick]}}
    )


@pytest.fixture(scope="module")
def exec_kubeconfig(control_plane):
    version = "client.authentication.k8s.io/v1beta1"
    answer = control_plane.folder / "credential.json"
    answer.write_text(
        json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": {"token": control_plane.admin_token}})
    )
    return control_plane.write_kubeconfig(
        "exec", {"exec": {"apiVersion": version, "command": "cat", "args": [str(answer)]}}
    )


def disguises(secret):
    data = secret.encode()
    return [secret, data.hex(), *(base64.b64encode(b"x" * shift + data).decode()[4:-4] for shift in range(3))]


def test_the_gates_work_keep_secrets_and_leave_jinja_alone(ansible, control_plane, sshd):
    for unit in ("api", "controllers"):
        content = f"IMAGE_VERSION=v3.9.29\nAWS_SECRET_ACCESS_KEY={SECRET}\n"
        sshd.write(f"/etc/sysconfig/atomic-openshift-master-{unit}", content, 0o600)
    logins = {
        "pre_upgrade": {
            "upgrade_guard_api_host": control_plane.url,
            "upgrade_guard_api_key": control_plane.admin_token,
            "upgrade_guard_ca_cert": control_plane.ca_cert,
        },
        "post_upgrade": {"upgrade_guard_kubeconfig": control_plane.cert_kubeconfig},
    }
    output = ""
    for playbook, login in logins.items():
        run = ansible.run(
            playbook,
            inventory={"masters": {"hosts": {"master-1": sshd.vars}}},
            extra_vars=VARIABLES | login,
            args=["--become", "-vvvv"],
            env={"ANSIBLE_LOG_PATH": ansible.folder / "ansible.log"},
        )
        report = run.report(playbook)
        messages = {finding["check"]: finding["message"] for finding in report["findings"]}
        assert (run.rc, report["verdict"]) == (0, "fail")
        assert JINJA in messages["node_health"]
        assert messages["labelled"] == "default has no team."
        assert "DEPRECATION WARNING" not in run.output
        output += run.output

    assert report["baseline"]["checks"]
    files = {path.name: path.read_text(errors="replace") for path in ansible.folder.rglob("*") if path.is_file()}
    # Only root can read the key, so it did cross sudo and sshd.
    assert "AWS_SECRET_ACCESS_KEY" in files["baseline.json"]
    assert "Check the hosts" in files["ansible.log"]
    for place, text in {"output": output, **files}.items():
        assert PRODUCT not in text, place
        for disguise in [*disguises(SECRET), *disguises(control_plane.admin_token)]:
            assert disguise not in text, f"a secret is in {place}"


def test_a_fleet_logs_in_with_an_exec_plugin_and_leaves_jinja_alone(ansible, exec_kubeconfig):
    hosts = {"lab": {"upgrade_guard_kubeconfig": str(exec_kubeconfig)}, "odd": {"upgrade_guard_source": "{{ nope }}"}}
    misnamed = json.loads(exec_kubeconfig.read_text())
    misnamed["clusters"][0]["cluster"]["tls-server-name"] = "another.invalid"
    hosts["misnamed"] = {"upgrade_guard_kubeconfig": misnamed, "upgrade_guard_retry_timeout": 0}
    variables = VARIABLES | {"upgrade_guard_phase": "pre", "upgrade_guard_carry_baseline": True}
    upgrade = {"hosts": "all:localhost", "gather_facts": False, "tasks": [{"debug": {"msg": "UPGRADING"}}]}
    plays = [{"import_playbook": "upgrade_guard.cluster.fleet"}, upgrade]
    run = ansible.run(
        plays, inventory={"all": {"hosts": hosts}}, extra_vars=variables, env={"ANSIBLE_SHOW_CUSTOM_STATS": 1}
    )
    assert "UPGRADING" not in run.output
    lab, odd, untrusted = run.report("fleet")["clusters"]
    assert (run.rc, lab["verdict"], lab["blocked"]) == (2, "fail", False)
    assert re.findall(r"^(\S+) .* failed=1", run.output, re.MULTILINE) == ["misnamed", "odd"]
    assert "is not trusted" in untrusted["first_finding"]["message"]
    assert "'nope' is undefined" in odd["first_finding"]["message"]
    assert JINJA in json.dumps(run.report("clusters/lab/pre_upgrade")["findings"])
    assert PRODUCT not in run.output
    assert '"lab": "baseline:' in run.output


def test_a_hosts_failure_stops_the_play_by_default(ansible):
    root = ansible.folder / "root"
    (root / "etc/sysconfig").mkdir(parents=True)
    for unit in ("api", "controllers"):
        (root / f"etc/sysconfig/atomic-openshift-master-{unit}").write_text(f"IMAGE_VERSION=v3.9.29\nA_TOKEN={unit}\n")
    inventory = f"[masters]\nmaster-1 ansible_connection=local upgrade_guard_host_root={root}\n"
    # 2.16 turns a template's result back into a list only if it is a Python literal, which a date is not.
    waivers = ansible.folder / "waivers.yml"
    waivers.write_text("upgrade_guard_waivers: [{check: host_dns, reason: Known., expires: 2099-01-01}]")
    args = ["-e", "upgrade_guard_only=sysconfig_credentials", "-e", f"@{waivers}", "-e", "upgrade_guard_only_nwe=1"]
    run = ansible.run("pre_upgrade", inventory=inventory, args=args)
    blocking = [finding["code"] for finding in run.report("pre_upgrade")["findings"] if finding["blocking"]]
    assert (run.rc, blocking) == (2, ["files_disagree", "misspelt_variable"])
    assert "Did you mean upgrade_guard_only_new?" in run.output


def test_the_ordinary_module_runs(ansible, control_plane):
    # Spelt so that it is not taken for the controller's own.
    interpreter = {"ansible_python_interpreter": f"{ansible.bin}/../bin/python"}
    args = {"kubeconfig": control_plane.kubeconfig, "only": ["node_health"]}
    result = ansible.run_module("cluster_checks", args, task={"vars": interpreter}, cli=["-vvv"])
    assert "AnsiballZ_cluster_checks" in ansible.last.output
    assert JINJA in result["findings"][0]["message"]


def test_booleans_lists_numbers_and_mappings_may_be_given_as_key_and_value(ansible, control_plane):
    values = {
        "api_host": control_plane.url,
        "api_key": control_plane.admin_token,
        # Without a CA, the server is read only if this arrives as false.
        "validate_certs": "false",
        "only_new": "yes",
        "carry_baseline": "no",
        "only": "node_health,daemonset_images,host_dns,host_disk",
        "skip": "[host_dns,host_disk]",
        "fail_on": "[]",
        "target_version": "1.40",
        "wait_timeout": "0.5",
        "settle_seconds": "0",
        "request_timeout": "45",
        "check_options": '{"daemonset_images":{"name":"absent"}}',
    }
    args = [word for name, value in values.items() for word in ("-e", f"upgrade_guard_{name}={value}")]
    inventory = f"master-1 ansible_connection=local upgrade_guard_host_root={ansible.home}\n"
    run = ansible.run("post_upgrade", inventory=inventory, args=args, env={"ANSIBLE_SHOW_CUSTOM_STATS": 1}, timeout=90)
    report = run.report("post_upgrade")
    assert (run.rc, report["fail_on"], report["only_new"], report["target"]["version"]) == (0, [], True, "1.40")
    assert {row["id"]: row["status"] for row in report["checks"]} == {
        **dict.fromkeys(["node_health", "daemonset_images"], "fail"),
        **dict.fromkeys(["host_dns", "host_disk", "upgrade_guard"], "skip"),
    }
    assert "Waiting (0s of" in run.output
    assert "upgrade_guard_verdict" in run.output
    assert "upgrade_guard_carried_baseline" not in run.output
    assert [text[:16] for text in re.findall(r"WARNING]: (.*)", run.output)] == ["Unverified HTTPS"]


def test_a_library_that_logs_from_a_reading_thread_hangs_nothing(ansible, control_plane):
    site = ansible.folder / "site"
    site.mkdir()
    (site / "sitecustomize.py").write_text(
        "import logging\n"
        "logging.getLogger('urllib3').addHandler(logging.StreamHandler())\n"
        "logging.getLogger('urllib3').setLevel(logging.DEBUG)\n"
    )
    args = {"kubeconfig": control_plane.kubeconfig, "only": ["node_health", "pod_health"]}
    assert ansible.run_module("cluster_checks", args, env={"PYTHONPATH": site}, timeout=90)["verdict"] == "fail"


def test_the_lab_has_the_oldest_versions_that_are_allowed():
    floors = dict(re.findall(r"^([\w-]+)>=([\d.]+)", (ROOT / "requirements.txt").read_text(), re.MULTILINE))
    site = next(ansible_bin("oldest").parent.glob("lib/python3.10/site-packages"))
    found = {package.name.replace("_", "-"): package.version for package in distributions(path=[str(site)])}
    assert {name: Version(found[name]) for name in floors} == {name: Version(floor) for name, floor in floors.items()}
    assert yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["requires_ansible"] == f">={found['ansible-core']}"

"""Credentials cross a real sshd and sudo, and show nowhere."""

import base64
import secrets

import pytest

SECRETS = {name: secrets.token_hex(20) for name in ("stale", "good", "node", "proxy", "broken")}
SYSCONFIG = "/etc/sysconfig/atomic-openshift"
MASTER_ENV = "/etc/origin/master/master.env"


def disguises(secret):
    """Plain, hex, and base64 wherever in a file the secret may start."""
    data = secret.encode()
    encoded = [base64.b64encode(b"x" * shift + data).decode()[4:-4] for shift in range(3)]
    return [secret, data.hex(), data.hex().upper(), *encoded]


def environment(key):
    return (
        f"IMAGE_VERSION=v3.9.29\nAWS_SECRET_ACCESS_KEY={SECRETS[key]}\nHTTP_PROXY=http://u:{SECRETS['proxy']}@proxy\n"
    )


@pytest.fixture
def inventory(sshd):
    sshd.run("rm -rf /etc/origin")
    for unit, key in (("master-api", "stale"), ("master-controllers", "good"), ("node", "node")):
        sshd.write(f"{SYSCONFIG}-{unit}", environment(key), 0o600)
    return {"masters": {"hosts": {"master-1": sshd.vars}}}


def test_the_search_finds_a_secret_at_any_alignment():
    for before in ("", "A", "A="):
        encoded = base64.b64encode(f"{before}{SECRETS['good']}\n".encode()).decode()
        assert any(disguise in encoded for disguise in disguises(SECRETS["good"]))


def test_no_secret_shows_in_output_log_reports_or_baseline(sshd, inventory, ansible):
    def run(playbook):
        variables = {"upgrade_guard_only": ["sysconfig_credentials", "node_config"]}
        log = {"ANSIBLE_LOG_PATH": ansible.folder / "ansible.log"}
        done = ansible.run(playbook, inventory=inventory, extra_vars=variables, args=["--become", "-vvvv"], env=log)
        findings = [f for f in done.report(playbook)["findings"] if f["check"] == "sysconfig_credentials"]
        return done.output, sorted(finding["code"] for finding in findings)

    before, predicted = run("pre_upgrade")
    sshd.run(f"rm {SYSCONFIG}-master-controllers; mv {SYSCONFIG}-master-api {SYSCONFIG}-master-api.backup")
    sshd.write(MASTER_ENV, environment("stale"), 0o600)
    sshd.write(f"{SYSCONFIG}-node", environment("stale"), 0o600)
    after, found = run("post_upgrade")
    sshd.write(MASTER_ENV, f"{environment('good')}A_TOKEN=x${SECRETS['broken']} {SECRETS['broken']}\n", 0o600)
    broken, unparsed = run("post_upgrade")

    assert predicted == ["files_disagree"]
    assert found == ["credentials_differ", "credentials_differ"]
    assert unparsed == ["credentials_differ", "master_env_aborts"]
    files = {path.name: path.read_text(errors="replace") for path in ansible.folder.rglob("*") if path.is_file()}
    assert {"ansible.log", "baseline.json", "pre_upgrade.json", "post_upgrade.html", "post_upgrade.xml"} <= set(files)
    assert "AWS_SECRET_ACCESS_KEY" in files["baseline.json"]
    for place, text in {"output": before + after + broken, **files}.items():
        for name, secret in SECRETS.items():
            assert not any(disguise in text for disguise in disguises(secret)), f"the {name} secret is in {place}"


def test_an_unreadable_file_is_an_error_that_suggests_become(inventory, ansible):
    result = ansible.run_module("sysconfig_credentials", {"phase": "pre"}, host="masters", inventory=inventory)
    (finding,) = result["findings"]
    assert (result["failed"], finding["status"]) == (True, "error")
    assert f"{SYSCONFIG}-master-api" in finding["message"]
    assert "become" in finding["remedy"]

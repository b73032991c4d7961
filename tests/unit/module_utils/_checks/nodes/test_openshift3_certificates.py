import pytest

from tests.unit.harness import codes
from tests.unit.made_certificates import Made, kubeconfig
from tests.unit.staged_host import StagedHost, inventory, only_finding

MASTER, NODE = "/etc/origin/master", "/etc/origin/node"
CA, OLD_CA = Made("signer", start=-900, end=900), Made("signer", start=-900, end=-5)
SOON = Made("soon", CA, start=-100, end=150)
HEALTHY = {
    f"{MASTER}/master-config.yaml": "namedCertificates:\n- certFile: /etc/origin/master/named_certificates/site.crt\n",
    f"{MASTER}/ca.crt": CA.pem,
    "/etc/sysconfig/origin-node": "IMAGE_VERSION=v3.10.0\n",
}
ENDING = {f"{MASTER}/master.server.crt": SOON.pem}


def check(folder, files, target="3.11", groups=("OSEv3",), phase="pre", **variables):
    host = StagedHost(folder, HEALTHY | files)
    return host.check("host_certificates", inventory=inventory(groups, **variables), target_version=target, phase=phase)


def test_every_fix_under_an_expired_ca_makes_a_new_one(tmp_path):
    leaf = Made("server", OLD_CA, start=-400, end=-9)
    files = {f"{MASTER}/ca.crt": OLD_CA.pem, f"{MASTER}/master.server.crt": leaf.pem}
    findings = check(tmp_path, files | {f"{MASTER}/admin.kubeconfig": kubeconfig(OLD_CA, leaf)})["findings"]
    assert len(findings) == 2
    for finding in findings:
        first, second = (step["choice"].split("playbooks/")[1] for step in finding["fix"]["steps"] if step["place"])
        assert first == "openshift-master/redeploy-openshift-ca.yml"
        assert second == "redeploy-certificates.yml -e openshift_redeploy_openshift_ca=true"


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("master.server.crt", "/redeploy-certificates.yml"),
        ("front-proxy-ca.crt", "/redeploy-certificates.yml"),
        ("service-signer.crt", "/redeploy-certificates.yml -e openshift_redeploy_openshift_ca=true"),
    ],
)
def test_a_sound_ca_is_kept(tmp_path, name, ending):
    expired = Made("old", CA, start=-400, end=-9) if "server" in name else OLD_CA
    steps = only_finding(check(tmp_path, {f"{MASTER}/{name}": expired.pem}))["fix"]["steps"]
    (run,) = (step["choice"] for step in steps if step["choice"])
    assert run.endswith(ending)


@pytest.mark.parametrize(
    ("path", "refused"),
    [
        (f"{MASTER}/master.server.crt", True),
        (f"{MASTER}/named_certificates/site.crt", True),
        (f"{NODE}/certificates/kubelet-client-current.pem", True),
        (f"{MASTER}/named_certificates/unused.crt", False),
        (f"{NODE}/certificates/kubelet-server-current.pem", False),
        (f"{MASTER}/leftover.crt", False),
    ],
)
def test_311_refuses_what_it_reads_within_183_days(tmp_path, path, refused):
    result = check(tmp_path, {path: SOON.pem})
    assert codes(result) == [("expiring", "fail")] * refused
    assert all("183 days" in f["message"] and "expiry_warning_days=14" in f["remedy"] for f in result["findings"])


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"target": None}, [("expiring", "fail")]),
        ({"groups": ["masters"]}, [("expiring", "warn")]),
        ({"target": "3.10.181"}, []),
        ({"phase": "post"}, []),
        ({"openshift_certificate_expiry_warning_days": "90"}, []),
        ({"openshift_certificate_expiry_warning_days": 0}, []),
        ({"openshift_certificate_expiry_fail_on_warn": "False"}, []),
        ({"upgrade_guard_hook_name": "openshift_master_upgrade_pre_hook"}, []),
    ],
)
def test_when_it_does_not_or_may_not(tmp_path, arguments, expected):
    assert codes(check(tmp_path, ENDING, **arguments)) == expected

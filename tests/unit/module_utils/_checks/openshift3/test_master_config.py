import json

import pytest
import yaml

from tests.unit.harness import codes
from tests.unit.made_certificates import Made
from tests.unit.staged_host import StagedHost, inventory, only_finding, status

CA = Made("signer")
SOUND = {
    "kind": "MasterConfig",
    "auditConfig": {"auditFilePath": "/var/log/origin/a.log", "policyConfiguration": {"nonResourceURLs": ["/api*"]}},
    "kubernetesMasterConfig": {"apiServerArguments": {"storage-backend": ["etcd3"]}},
    "oauthConfig": {"identityProviders": [{"provider": {"file": "/etc/origin/htpasswd", "bindPassword": "/hush"}}]},
    "servingInfo": {"certFile": "master.server.crt", "clientCA": "/etc/origin/master/ca.crt"},
}


def check(folder, changes=None, target="3.11", ca=CA.pem, **variables):
    files = {"master-config.yaml": yaml.safe_dump(SOUND | (changes or {})), "ca.crt": ca}
    host = StagedHost(folder, {f"/etc/origin/master/{name}": text for name, text in files.items()})
    result = host.check("master_config", inventory=inventory(**variables), target_version=target)
    assert "hush" not in json.dumps(result)
    return result


def test_a_sound_master_passes_and_the_storage_migration_is_noted(tmp_path):
    result = check(tmp_path)
    assert (status(result), "migrate storage" in result["checks"][0]["reason"]) == ("pass", True)


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"auditConfig": {"auditFilePath": "/var/log/audit.log"}}, "/var/log/audit.log (auditConfig.auditFilePath)"),
        ({"servingInfo": {"namedCertificates": [{"keyFile": "../site.key"}]}}, "../site.key"),
        ({"admissionConfig": {"env": [{"name": "A", "value": "/hush"}]}}, "admissionConfig.env.value"),
    ],
)
def test_a_path_outside_the_pods_mounts(tmp_path, changes, named):
    finding = only_finding(check(tmp_path, changes))
    assert (finding["code"], finding["status"], named in finding["message"]) == ("path_outside", "fail", True)


@pytest.mark.parametrize(("target", "verdict"), [("3.10", "fail"), ("3.11", "pass"), ("3.9", "skip")])
def test_only_311_takes_dev_null(tmp_path, target, verdict):
    assert status(check(tmp_path, {"auditConfig": {"auditFilePath": "/dev/null"}}, target)) == verdict


def test_an_htpasswd_file_that_the_upgrade_will_not_move(tmp_path):
    assert codes(check(tmp_path, openshift_master_manage_htpasswd=False)) == [("path_outside", "fail")]


@pytest.mark.parametrize("arguments", [None, {"storage-backend": ["etcd2"]}, {"storage-backend": "etcd3"}])
def test_the_storage_backend_must_be_said_to_be_etcd3(tmp_path, arguments):
    changes = {"kubernetesMasterConfig": {"apiServerArguments": arguments}}
    assert codes(check(tmp_path, changes)) == [("not_etcd3", "fail")]


def test_a_chain_in_ca_crt(tmp_path):
    assert codes(check(tmp_path, ca=CA.pem * 2)) == [("ca_is_a_bundle", "fail")]


@pytest.mark.parametrize(
    ("registry", "variables", "named"),
    [
        ("mirror.lab.test:5000", {}, ["oreg_url"]),
        ("mirror.lab.test:5000", {"oreg_url": "me:hush@other.lab.test/a"}, ["oreg_url"]),
        ("mirror.lab.test:5000", {"oreg_url": "mirror.lab.test:5000/okd/origin-${component}:${version}"}, []),
        ("mirror.lab.test:5000", {"oreg_url": None}, []),
        ("registry.access.redhat.com", {"osm_default_node_selector": "zone=a"}, []),
        ("openshift3", {"osm_default_node_selector": "region=primary"}, ["osm_default_node_selector"]),
    ],
)
def test_what_the_inventory_would_replace(tmp_path, registry, variables, named):
    stored = {
        "imageConfig": {"format": f"{registry}/ose-${{component}}:${{version}}"},
        "projectConfig": {"defaultNodeSelector": "zone=a"},
    }
    findings = check(tmp_path, stored, openshift_deployment_type="origin", **variables)["findings"]
    assert [(f["status"], f["subject"]) for f in findings] == [("warn", f"host1:{name}") for name in named]

import json
from dataclasses import replace

import pytest

from tests.unit.harness import codes, linked
from tests.unit.staged_host import OPENSHIFT3_MASTER, StagedHost, inventory, status

SOUND = {
    "openshift_deployment_type": "openshift-enterprise",
    "openshift_node_group_name": "node-config-master",
    "oreg_auth_password": "hush",
}
UNSET = object()
GROUPS = [
    {"name": "node-config-master", "labels": ["node-role.kubernetes.io/master=true"]},
    {"name": "edge", "labels": ["node-role.kubernetes.io/infra=true"]},
]
HTPASSWD = {"openshift_master_identity_providers": [{"kind": "HTPasswdPasswordIdentityProvider", "filename": "/a"}]}
SECRETS = "openshift_master_session_auth_secrets", "openshift_master_session_encryption_secrets"
ALLOWED = "openshift_master_image_policy_allowed_registries_for_import"
REGISTRY = "openshift_hosted_registry_storage_kind"


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    files = OPENSHIFT3_MASTER | {"/etc/sysconfig/origin-node": "IMAGE_VERSION=v3.10.0\n"}
    return StagedHost(tmp_path_factory.mktemp("host"), files)


def check(host, target, changes, name="host1", groups=("OSEv3", "masters", "nodes"), members=None):
    variables = {key: value for key, value in (SOUND | changes).items() if value is not UNSET}
    known = replace(inventory(groups, members), variable=variables.get, names=variables.keys)
    result = host.check("upgrader_inventory", name=name, inventory=known, target_version=target)
    assert "hush" not in json.dumps(result)
    return result


# The variable at fault comes first.
REFUSED = [
    ("3.11", "removed_variable", {"openshift_node_labels": {}}),
    ("3.11", "removed_variable", {"openshift_hosted_logging_elasticsearch_cluster_size": 3}),
    ("3.11", "removed_variable", {"openshift_hostname": "a"}),
    ("3.10", "removed_variable", {"openshift_logging_kibana_image_prefix": "a"}),
    ("3.11", "wrong_version", {"openshift_pkg_version": "-3.10.181"}),
    ("3.10", "wrong_version", {"openshift_image_tag": "v3.9"}),
    ("3.11", "wrong_version", {"openshift_image_tag": "latest"}),
    ("3.11", "wrong_version", {"openshift_release": "v3.10"}),
    ("3.11", "bad_value", {"openshift_pkg_version": "3.11.1"}),
    ("3.11", "bad_value", {"openshift_pkg_version": -3.11}),
    ("3.11", "bad_value", {"openshift_release": "three"}),
    ("3.11", "bad_value", {"openshift_deployment_type": "enterprise"}),
    ("3.11", "missing_variable", {"oreg_auth_password": UNSET}),
    ("3.11", "missing_variable", {"oreg_auth_password": UNSET, "oreg_url": "registry.redhat.io/a"}),
    ("3.11", "bad_value", {"openshift_docker_insecure_registries": "b.test:5", ALLOWED: ["a.test"]}),
    ("3.11", "bad_value", {ALLOWED: "a.test"}),
    ("3.10", "bad_value", {"openshift_storage_glusterfs_image": "a.test:5/gluster"}),
    ("3.11", "missing_variable", {"openshift_node_group_name": UNSET}),
    ("3.11", "bad_value", {"openshift_node_group_name": "edge"}),
    ("3.11", "bad_value", {"openshift_node_group_name": "node-config-compute", "openshift_node_groups": GROUPS}),
    ("3.11", "bad_value", {"openshift_node_groups": GROUPS[:1]}),
    ("3.11", "bad_value", {"openshift_node_groups": GROUPS * 2}),
    ("3.11", "bad_value", {"openshift_node_groups": ["edge"]}),
    ("3.11", "bad_value", {"nfs": UNSET, "groups": {"nfs": ["a", "b"]}}),
    ("3.10", "unsupported", {REGISTRY: "nfs"}),
    ("3.11", "unsupported", {"openshift_logging_storage_kind": "nfs"}),
    ("3.11", "unsupported", {"openshift_metrics_storage_kind": "dynamic"}),
    ("3.11", "unsupported", {REGISTRY: "glusterfs"}),
    ("3.11", "missing_variable", {"aci_deployment_yaml_file": UNSET, "openshift_use_aci": "true"}),
    ("3.10", "unsupported", {"openshift_use_dnsmasq": "False"}),
    ("3.11", "unsupported", {"openshift_hosted_prometheus_deploy": "true"}),
    ("3.11", "bad_value", {"openshift_use_calico": True}),
    ("3.11", "bad_value", {"openshift_public_hostname": "a" * 64}),
    ("3.11", "bad_value", {SECRETS[0]: ["hush" * 8], SECRETS[1]: ["hush"]}),
    ("3.11", "bad_value", {SECRETS[0]: ["hush" * 8]}),
    ("3.11", "bad_value", HTPASSWD),
    ("3.10", "bad_value", HTPASSWD | {"openshift_master_manage_htpasswd": False}),
    ("3.11", "bad_value", {"openshift_master_htpasswd_users": "{'a': 'hush'"}),
    ("3.11", "missing_variable", {"openshift_clusterid": UNSET, "openshift_cloudprovider_kind": "aws"}),
    ("3.11", "bad_value", {"template_service_broker_remove": True}),
    ("3.11", "bad_value", {"openshift_master_console_port": 443}),
    ("3.11", "bad_value", {"openshift_schedulable": False}),
    ("3.11", "bad_value", {"openshift_rolling_restart_mode": "reboot"}),
    ("3.11", "bad_value", {"openshift_master_ca_certificate": {"certfile": "/a"}}),
    ("3.11", "bad_value", {"openshift_master_named_certificates": [{"certfile": "/a"}]}),
]
ACCEPTED = [
    ("3.11", {"openshift_node_groups": json.dumps(GROUPS)}),
    ("3.11", {"openshift_release": 3.11, "openshift_pkg_version": "-3.11*", "openshift_image_tag": "v3.11.1-2"}),
    ("3.10", {"openshift_node_labels": {}, "oreg_auth_password": UNSET, **HTPASSWD}),
    ("3.11", {"openshift_logging_image_prefix": "a.test:5/b", ALLOWED: ["*.test"], REGISTRY: "nfs"}),
    ("3.11", {"oreg_auth_password": UNSET, "oreg_url": "mirror.test/a"}),
    ("3.11", {"oreg_auth_password": UNSET, "openshift_deployment_type": "origin"}),
    # A vault that is not open here.
    ("3.11", {"oreg_auth_password": None, SECRETS[0]: ["hush" * 8], SECRETS[1]: None}),
    ("3.11", {"openshift_node_group_name": "edge", "openshift_node_groups": GROUPS}),
    ("3.11", {"openshift_logging_storage_kind": "nfs", "openshift_enable_unsupported_configurations": "True"}),
    ("3.11", {"openshift_use_calico": "true", "openshift_use_openshift_sdn": "false"}),
    ("3.11", {"openshift_master_console_port": "443", "openshift_master_api_port": 443}),
    ("3.11", {"openshift_master_htpasswd_users": "{'a': 'hush'}", "openshift_additional_repos": '[{"a": true}]'}),
    ("3.11", {REGISTRY: "glusterfs", "groups": {"glusterfs_registry": ["a"]}}),
    ("3.11", dict.fromkeys(SOUND, UNSET) | {"openshift_cloudprovider_kind": "aws"}),
]


@pytest.mark.parametrize(("target", "code", "changes"), REFUSED)
def test_what_is_refused(host, target, code, changes):
    found = [(f["code"], f["status"], f["subject"]) for f in check(host, target, changes)["findings"]]
    assert found == [(code, "fail", f"host1:{next(iter(changes))}")]


@pytest.mark.parametrize(("target", "changes"), ACCEPTED)
def test_what_is_not(host, target, changes):
    assert status(check(host, target, changes)) == "pass"


@pytest.mark.parametrize(
    ("target", "changes"),
    [
        (None, {"openshift_pkg_version": "-3.10.0"}),
        ("3.10", {"openshift_release": "3.9"}),
        ("3.11.200", {"openshift_image_tag": "v3.11.100"}),
    ],
)
def test_an_assumed_target_and_what_the_upgrader_lets_by_only_warn(host, target, changes):
    assert codes(check(host, target, changes)) == [("wrong_version", "warn")]


def test_several_masters_need_a_cluster_host_name(host):
    result = check(host, "3.11", {}, members={"master": {"a": "a", "b": "b"}})
    assert [f["subject"] for f in result["findings"]] == ["host1:openshift_master_cluster_hostname"]


def test_another_inventory_or_target_is_skipped(host):
    assert status(check(host, "3.11", dict.fromkeys(SOUND, UNSET), groups=["masters", "nodes"])) == "skip"
    assert status(check(host, "3.9", {"openshift_hostname": "a"})) == "skip"


def test_one_fault_on_many_hosts_stands_side_by_side(host):
    results = [check(host, "3.11", {"openshift_node_labels": {"zone": name}}, name) for name in "abc"]
    assert [(finding["caused_by"], bool(finding["same_as"])) for finding in linked(*results)] == [(None, True)] * 3


@pytest.mark.parametrize(
    ("edit", "warns"),
    [
        ({"key": "kubeletArguments.pods-per-core", "value": 10}, True),
        ({"key": "kubeletArguments.system-reserved", "value": "cpu=1,memory=hush"}, True),
        ({"key": "kubeletArguments.pods-per-core", "value": ["10"]}, False),
        ({"key": "kubeletArguments.pods-per-core", "value": "[10]"}, False),
        ({"key": "kubeletArguments.node-labels", "value": "a=b", "action": "append"}, False),
        ({"key": "networkConfig.mtu", "value": 1450}, False),
    ],
)
def test_an_edit_of_a_kubelet_argument_must_give_a_list(host, edit, warns):
    result = check(host, "3.11", {"openshift_node_groups": [GROUPS[0], GROUPS[1] | {"edits": [edit]}]})
    assert codes(result) == ([("bad_value", "warn")] if warns else [])


@pytest.mark.parametrize(
    ("running", "target", "changes", "warns"),
    [
        ("v3.11", "3.11.69", {}, True),
        ("v3.10", "3.10.89", {"openshift_image_tag": "v3.10"}, True),
        ("v3.11", "3.11.82", {}, False),
        ("v3.11", "3.11.69", {"openshift_image_tag": "v3.11.69"}, False),
        ("v3.11.43", "3.11.69", {}, False),
        ("v3.10", "3.11.69", {}, False),
        ("v3.10", "3.11", {"oreg_url": "mirror.test/ose-${component}:v3.10.45"}, True),
        ("v3.10", "3.11", {"oreg_url": "mirror.test/ose-${component}:v3.11.98"}, False),
    ],
)
def test_a_tag_that_would_keep_the_old_images(tmp_path, running, target, changes, warns):
    pod = {"/etc/origin/node/pods/apiserver.yaml": f"  - image: 'mirror.test/ose-control-plane:{running}'\n"}
    result = check(StagedHost(tmp_path, OPENSHIFT3_MASTER | pod), target, changes)
    assert codes(result) == ([("wrong_version", "warn")] if warns else [])

import base64

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from plugins.module_utils._checks.declaration import Observed
from plugins.module_utils._checks.nodes.node_health import node_health
from plugins.module_utils._checks.nodes.pending_csrs.check import pending_csrs
from plugins.module_utils._checks.openshift3.node_name import node_name
from plugins.module_utils._run.runner import evaluate
from tests.unit.harness import MemorySource, ago, codes, links, run_check
from tests.unit.staged_host import StagedHost, inventory, only_finding, status

SHORT, FULL = "node-1", "node-1.lab.test"
CONFIG = "kind: NodeConfig\napiVersion: v1\n"
OLD = {"/etc/origin/node/node-config.yaml": f"{CONFIG}nodeName: {FULL}\n"}
NEW = {
    "/etc/origin/node/bootstrap-node-config.yaml": CONFIG,
    "/etc/origin/node/bootstrap.kubeconfig": "a",
    "/etc/sysconfig/origin-node": "BOOTSTRAP_CONFIG_NAME=compute\n",
}


def check(folder, files, hostname, phase="pre", groups=("OSEv3",), recorded=None, **variables):
    host, known = StagedHost(folder, files, hostname=hostname), inventory(groups, **variables)
    return host.check("node_name", name=FULL, inventory=known, recorded=recorded, phase=phase, target_version="3.10")


def compared(result, ready, matched=FULL):
    seen = result["observations"]["checks"].get("node_name")
    hosts = {FULL: seen} if seen else {}
    observed = Observed(result["phase"], None, hosts, ready, None, {FULL: matched} if ready else {})
    return evaluate(node_name, lambda: node_name.compare(observed), FULL)


def test_a_short_host_name_is_refused_once(tmp_path):
    result = check(tmp_path, OLD, SHORT)
    assert codes(result) == [("will_differ", "fail")]
    assert only_finding(result)["remedy"].endswith(f"hostnamectl set-hostname {FULL}")
    assert codes(compared(result, {FULL: True})) == []


@pytest.mark.parametrize(
    ("hostname", "arguments", "verdict"),
    [
        (FULL.upper(), {}, "pass"),
        (SHORT, {"openshift_kubelet_name_override": FULL}, "pass"),
        (FULL, {"openshift_kubelet_name_override": SHORT}, "fail"),
        (SHORT, {"openshift_cloudprovider_kind": "gce"}, "skip"),
        (SHORT, {"groups": ["nodes"]}, "warn"),
    ],
)
def test_what_decides_the_name(tmp_path, hostname, arguments, verdict):
    assert status(check(tmp_path, OLD, hostname, **arguments)) == verdict


@pytest.mark.parametrize(("hostname", "expected"), [(SHORT, [("will_differ", "fail")]), (FULL, [])])
def test_without_node_name_the_node_itself_tells(tmp_path, hostname, expected):
    assert codes(compared(check(tmp_path, NEW, hostname), {FULL: True})) == expected


def test_afterwards_it_is_the_cause(tmp_path):
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, f"system:node:{SHORT}")])
    signed = x509.CertificateSigningRequestBuilder(subject).sign(
        ec.generate_private_key(ec.SECP256R1()), hashes.SHA256()
    )
    request = {
        "kind": "CertificateSigningRequest",
        "metadata": {"name": "csr-1", "creationTimestamp": ago(minutes=20)},
        "spec": {"request": base64.b64encode(signed.public_bytes(serialization.Encoding.PEM)).decode()},
    }
    cluster = MemorySource([{"kind": "Node", "metadata": {"name": FULL}}, request], "3.10.0")
    chain = StagedHost(tmp_path / "chain", NEW).check("node_config", name=FULL, phase="post")
    cause = compared(check(tmp_path, NEW, SHORT, "post"), {FULL: False})
    symptoms = ("node_config:no_credentials", "node_health:not_ready", "pending_csrs:client_pending")
    found = links(cause, chain, run_check(node_health, cluster), run_check(pending_csrs, cluster))
    assert found == dict.fromkeys(symptoms, "node_name:differs")


def test_a_host_that_joined_again_under_its_short_name(tmp_path):
    (finding,) = compared(check(tmp_path, NEW, SHORT, "post"), {FULL: False, SHORT: True}, SHORT).records()
    assert "second Node" in finding["message"]


def test_without_the_cluster_the_baseline_tells(tmp_path):
    recorded = {"observations": check(tmp_path / "old", OLD, FULL)["observations"]["checks"]}
    assert codes(compared(check(tmp_path, NEW, SHORT, "post", recorded=recorded), None)) == [("differs", "fail")]


@pytest.mark.parametrize(
    ("files", "is_ready"),
    [
        ({}, True),
        ({"/etc/sysconfig/KUBELET_HOSTNAME_OVERRIDE": f"{FULL}\n"}, False),
        ({"/etc/origin/node/node-config.yaml": CONFIG + "kubeletArguments: {cloud-provider: [aws]}"}, False),
    ],
)
def test_a_node_that_works_or_is_named_otherwise_is_not_blamed_on_the_host_name(tmp_path, files, is_ready):
    assert codes(compared(check(tmp_path, NEW | files, SHORT, "post"), {FULL: is_ready})) == []


@pytest.mark.parametrize(
    ("full_name", "variables", "verdict"),
    [
        (f"echo {FULL}", {}, "pass"),
        (f"echo {SHORT}", {}, "warn"),
        ("echo unknown host; exit 1", {}, "warn"),
        (None, {"openshift_hostname": FULL}, "pass"),
        (f"echo {FULL}", {"openshift_hostname": SHORT}, "warn"),
    ],
)
def test_before_310_the_full_host_name_or_openshift_hostname_decides(tmp_path, full_name, variables, verdict):
    host = StagedHost(tmp_path, OLD, hostname=SHORT).tools(hostname=full_name)
    result = host.check("node_name", inventory=inventory(["OSEv3"], **variables), target_version="3.9")
    assert status(result) == verdict
    assert all(f"openshift_hostname={FULL}" in finding["remedy"] for finding in result["findings"])


@pytest.mark.parametrize(
    ("files", "saved"),
    [
        ({"/etc/sysconfig/KUBELET_HOSTNAME_OVERRIDE": f"{SHORT}\n"}, True),
        ({"/etc/origin/node/node-config.yaml": f"{CONFIG}nodeName: {SHORT}\n"}, False),
    ],
)
def test_an_override_that_exists_is_saved_before_it_is_written(tmp_path, files, saved):
    (finding,) = compared(check(tmp_path, NEW | files, FULL, "post"), {FULL: False}).findings
    (write,) = (step.command for step in finding.fix.steps if f"echo {FULL} >" in step.command)
    assert ("upgrade-guard-backups" in write) is saved

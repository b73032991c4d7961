"""A control-plane host that the real kubeadm has laid out, in a container with no Python and no network."""

import json
import shlex

import pytest
import yaml

from plugins.module_utils._checks.kubeadm.kubeadm_config import kubeadm_config
from plugins.module_utils._run import host as host_module
from tests.lab import kubernetes_bin
from tests.lab.containers import Container
from tests.lab.process import wait_for
from tests.unit.harness import codes, run_check
from tests.unit.module_utils._checks import kubeadm_builders as build
from tests.unit.staged_host import only_finding, status

ADDRESS = "198.51.100.10"
# With the version, name and address given, kubeadm looks nothing up.
CONFIG = f"""
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {{advertiseAddress: {ADDRESS}}}
nodeRegistration: {{name: cp1, criSocket: "unix:///run/none.sock"}}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
encryptionAlgorithm: ECDSA-P256
"""
KUBEADM = "/opt/kubernetes/bin/kubeadm"
PKI = "/etc/kubernetes/pki"


@pytest.fixture(scope="module")
def laid_out():
    with Container("cp1", [f"{kubernetes_bin().parent}:/opt/kubernetes:ro"]) as container:
        container.write("/kubeadm.yaml", CONFIG)
        phases = ("certs all", "kubeconfig all", "control-plane all", "etcd local")
        container.run("; ".join(f"{KUBEADM} init phase {phase} --config /kubeadm.yaml" for phase in phases))
        # The container has only its loopback.
        container.run(f"sed -i s/{ADDRESS}/127.0.0.1/ /etc/kubernetes/manifests/*; cp -a /etc/kubernetes /saved")
        yield container


@pytest.fixture
def host(laid_out):
    yield laid_out
    laid_out.run("rm -rf /etc/ld.so.preload /etc/kubernetes; cp -a /saved /etc/kubernetes")


def check(container, only, options=None):
    access = host_module.HostAccess("cp1", lambda script, marker: container.run('sh -c "$(cat)"', script.encode()))
    return host_module.check_host(access, {"only": only, "phase": "pre", "check_options": options}, {})


def test_kubeadms_certificates_pass(host):
    result = check(host, "host_certificates")
    assert (status(result), result["checks"][0]["examined"]) == ("pass", 20)


@pytest.mark.parametrize(("shift", "code"), [("+366d", "expired"), ("-2d", "not_yet_valid"), ("+350d", "expiring")])
def test_kubeadms_certificates_at_another_time(host, shift, code):
    host.run(f"echo {shift} >/etc/faketimerc; ls /usr/lib/*/faketime/libfaketime.so.1 >/etc/ld.so.preload")
    findings = check(host, "host_certificates")["findings"]
    assert {finding["code"] for finding in findings} == {code}
    assert f"{PKI}/apiserver.crt" in [path for finding in findings for path in finding["evidence"]["paths"]]


def test_a_certificate_from_another_kubernetes_ca_is_found_and_the_remedy_fixes_it(host):
    host.run(
        f"mv {PKI} /first; for c in ca apiserver; do {KUBEADM} init phase certs $c --config /kubeadm.yaml; done;"
        f"cp {PKI}/apiserver.* /first; rm -r {PKI}; mv /first {PKI}"
    )
    finding = only_finding(check(host, "host_certificates"))
    assert finding["id"] == f"host_certificates:untrusted:cp1:{PKI}/apiserver.crt"
    assert "another CA with the same name, CN=kubernetes" in finding["message"]
    host.run(f"PATH=$PATH:/opt/kubernetes/bin\n{finding['fix']['steps'][0]['command']} --config /kubeadm.yaml")
    assert status(check(host, "host_certificates")) == "pass"


def test_etcd_is_found_from_the_manifests_when_down_healthy_distrusted_and_hung(host):
    assert codes(check(host, "host_etcd")) == [("member_down", "fail")]
    host.run(
        "flags=$(sed -n 's/^ *- \\(--\\)/\\1/p' /etc/kubernetes/manifests/etcd.yaml "
        "| grep -E 'file|urls|auth|name=|cluster=');"
        "setsid /opt/kubernetes/bin/etcd --data-dir /tmp/etcd $flags &>/tmp/etcd.log </dev/null &"
        "echo $! >/tmp/etcd.pid"
    )
    wait_for(lambda: status(check(host, "host_etcd")) == "pass", what="a healthy etcd")
    other_ca = {"host_etcd": {"ca_file": f"{PKI}/ca.crt"}}
    assert codes(check(host, "host_etcd", other_ca)) == [("tls_failed", "fail")]
    other_client = {"cert_file": f"{PKI}/front-proxy-client.crt", "key_file": f"{PKI}/front-proxy-client.key"}
    assert codes(check(host, "host_etcd", {"host_etcd": other_client})) == [("tls_failed", "fail")]
    host.run("kill -STOP $(cat /tmp/etcd.pid)")
    assert codes(check(host, "host_etcd", {"host_etcd": {"timeout_seconds": 1}})) == [("unreadable", "error")]
    host.run("kill -9 $(cat /tmp/etcd.pid)")


def test_every_check_together_writes_nothing_and_names_what_it_lacks(host):
    snapshot = "find / -xdev -printf '%p %T@ %s\\n' | sort | cksum"
    before = host.run(snapshot)
    rows = {row["id"]: row for row in check(host, None)["checks"]}
    assert host.run(snapshot) == before
    assert [rows[name]["status"] for name in ("host_dns", "host_memory", "host_packages")] == [
        "pass",
        "pass",
        "unknown",
    ]
    assert "no timedatectl command" in rows["host_clock"]["reason"]
    assert "does not run systemd" in rows["host_services"]["reason"]


def test_every_check_survives_ssh_sudo_and_a_terminal(laid_out, sshd, ansible):
    archive = laid_out.run("tar -cC /saved . | base64")
    sshd.run("mkdir /etc/kubernetes; base64 -d | tar -xC /etc/kubernetes", archive.encode())
    hosts = {"all": {"hosts": {"cp1": sshd.vars}}}
    result = ansible.run_module("host_checks", {"phase": "pre"}, host="cp1", inventory=hosts, task={"become": True})
    rows = {row["id"]: row for row in result["checks"]}
    assert (rows["host_certificates"]["status"], rows["host_certificates"]["examined"]) == ("pass", 20)
    assert [name for name, row in rows.items() if row["status"] == "error"] == []


def test_kubeadms_manifests_pass(host):
    result = check(host, "static_manifests")
    assert (status(result), result["checks"][0]["examined"]) == ("pass", 4)


TUNED = """
networking: {podSubnet: "10.244.0.0/16,fd00:1::/56", serviceSubnet: "10.233.0.0/18,fd00:2::/112", dnsDomain: lab.test}
clusterName: lab
apiServer:
  extraArgs:
  - {name: authorization-mode, value: "Node,RBAC,Webhook"}
  - {name: service-account-issuer, value: "https://a.test"}
  - {name: service-account-issuer, value: "https://b.test"}
  - {name: runtime-config, value: ""}
  extraVolumes: [{name: audit, hostPath: /var/log/audit, mountPath: /audit}]
  extraEnvs: [{name: GOGC, value: "50"}]
scheduler: {extraArgs: [{name: bind-address, value: 0.0.0.0}]}
"""
LOCAL = "etcd: {local: {dataDir: /data/etcd, extraArgs: [{name: advertise-client-urls, value: 'https://e.test:2379'}]}}"
EXTERNAL = "etcd: {external: {endpoints: ['https://e.test:2379'], caFile: /e/ca, certFile: /e/crt, keyFile: /e/key}}"


@pytest.mark.parametrize("settings", ["", TUNED + LOCAL, TUNED + EXTERNAL], ids=["plain", "tuned", "external etcd"])
def test_what_kubeadm_would_write_again_is_kept_and_an_edit_is_not(host, settings):
    host.write("/tuned.yaml", CONFIG + settings)
    phases = "; ".join(
        f"{KUBEADM} init phase {one} --config /tuned.yaml" for one in ("control-plane all", "etcd local")
    )
    written = host.run(f"rm {build.MANIFESTS}/*; ({phases}) >&2; sed -s '1i ---' {build.MANIFESTS}/*")
    stored = build.config_map("kubeadm-config", "ClusterConfiguration", (CONFIG + settings).partition("---")[2])

    def verdict(manifests):
        pods = [pod | {"spec": pod["spec"] | {"nodeName": "cp1"}} for pod in yaml.safe_load_all(manifests)]
        return codes(run_check(kubeadm_config, [*pods, stored], "pre", "1.35"))

    assert verdict(written) == []
    edited = written.replace("    - kube-apiserver\n", "    - kube-apiserver\n    - --oidc-client-id=lab\n")
    assert verdict(edited) == [("will_be_lost", "fail")]


KIND = build.KIND
# The kubelet's configuration file, a drop-in if there is one, and whether it starts with them.
KUBELET_FILES = [
    (KIND, None, True),
    (KIND + "noSuchField: 1\nmaxPods: 9\nmaxPods: 10\nfailSwapOn: no\n", None, True),
    (KIND + "kubeReserved: {cpu: 500m}\nimageMinimumGCAge: 1h30m\nevictionSoft:\n", KIND + "maxPods: 9\n", True),
    (json.dumps(yaml.safe_load(KIND), indent="\t"), None, True),
    (KIND + "featureGates: {NodeSwap: true}\n", None, True),
    (KIND + "featureGates: {NodeSwap: false}\n", KIND + "featureGates: {NodeSwap: true}\n", False),
    (KIND + "featureGates: {NodeSwap: false}\n", None, False),
    (KIND + "featureGates: {NodeSwap: 'true'}\n", None, False),
    (KIND, KIND + "featureGates: {CPUManager: true}\n", False),
    (KIND, "maxPods: 9\n", False),
    (KIND, "", False),
    (KIND, KIND + "maxPods: '9'\n", False),
    (KIND + "systemReserved: {cpu: 1}\n", None, False),
    (KIND + "shutdownGracePeriod: 30\n", None, False),
    (KIND + "imageMaximumGCAge: 7d\n", None, False),
    (KIND + "reservedSystemCPUs: 0\n", None, False),
    (KIND + "clusterDNS: 10.96.0.10\n", None, False),
    (KIND + "memorySwap: {swapBehavior: UnlimitedSwap}\n", None, False),
    (KIND.replace("v1beta1", "v1"), None, False),
]


@pytest.mark.parametrize(("config", "drop_in", "starts"), KUBELET_FILES, ids=range(len(KUBELET_FILES)))
def test_the_real_kubelet_agrees_on_which_files_it_starts_with(laid_out, tmp_path, config, drop_in, starts):
    files = {build.CONFIG: config, "/d/9.conf" if drop_in is not None else "/d/README": drop_in or ""}
    staged = build.staged_node(tmp_path, files | {build.EXTRA: "KUBELET_EXTRA_ARGS=--config-dir=/d"}, "1.34.3")
    # With its configuration loaded, it stops at the kubeconfig.
    said = laid_out.run(
        'rm -rf /tmp/k; mkdir -p /tmp/k/d; cd /tmp/k; eval "$(cat)"; /opt/kubernetes/bin/kubelet --config=config.yaml '
        "--config-dir=d --cert-dir=. --kubeconfig=/no-kubeconfig 2>&1 || true",
        "\n".join(
            f"printf %s {shlex.quote(text)} >{'config.yaml' if path == build.CONFIG else path[1:]}"
            for path, text in files.items()
        ).encode(),
    )
    assert ("invalid kubeconfig" in said) == starts, said
    assert status(staged.check("kubelet_config", target_version="1.34.3")) == ("pass" if starts else "fail")

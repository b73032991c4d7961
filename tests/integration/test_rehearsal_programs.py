"""What the real programs of 1.34 say to configurations that were written for these tests."""

import json

import pytest

from plugins.module_utils._formats.arguments import flags_of_container
from plugins.module_utils._model.versions import Version
from plugins.plugin_utils._rehearsal.asking import COREFILE, ask
from plugins.plugin_utils._rehearsal.programs import NAMES, fetch_programs
from plugins.plugin_utils._rehearsal.sandbox import scratch_folder
from plugins.plugin_utils._rehearsal.trial import File, Trial
from tests.fixtures.rehearsal import KUBELET, PROXY
from tests.lab import installed, kubernetes_bin


@pytest.fixture(scope="module")
def programs():
    with scratch_folder() as scratch:
        folders = (kubernetes_bin(), installed("coredns"))
        found = [fetch_programs(str(folder), NAMES, Version(1, 34), scratch) for folder in folders]
        yield found[0] | found[1]


def trial(program, flags="", document=None):
    files = {} if document is None else {"/etc/file": File(json.dumps(document), "/etc/file")}
    return Trial(program, flags_of_container(flags.split()), files, origin="a test")


def kubelet(flags="", **settings):
    return trial("kubelet", f"--config=/etc/file {flags}", KUBELET | settings)


def proxy(**settings):
    return trial("kube-proxy", "--config=/etc/file", PROXY | settings)


def api_server(flags, kind=None, version="apiserver.config.k8s.io/v1", **fields):
    if kind is None:
        return trial("kube-apiserver", flags)
    return trial("kube-apiserver", f"{flags}=/etc/file", {"apiVersion": version, "kind": kind, **fields})


def encryption(provider):
    resources = [{"resources": ["secrets"], "providers": [provider]}]
    return api_server("--encryption-provider-config", "EncryptionConfiguration", resources=resources)


def login(expression):
    issuer = {"url": "https://login.test", "audiences": ["cluster"]}
    jwt = [{"issuer": issuer, "claimMappings": {"username": {"expression": expression}}}]
    return api_server("--authentication-config", "AuthenticationConfiguration", jwt=jwt)


def scheduler(version="v1", **fields):
    document = {"apiVersion": f"kubescheduler.config.k8s.io/{version}", "kind": "KubeSchedulerConfiguration", **fields}
    return trial("kube-scheduler", "--config=/etc/file", {"clientConnection": {"kubeconfig": "/etc/s.conf"}} | document)


def coredns(plugins):
    return Trial("coredns", files={COREFILE: File(f".:53 {{\n{plugins}\n}}\n", "Corefile")}, origin="Corefile")


REFUSED = {
    "unknown flag: --max-pod": kubelet("--max-pod=50"),
    "unknown flag: --network-plugin": kubelet("--network-plugin=cni"),
    "unrecognized feature gate: NodeSwop": kubelet(featureGates={"NodeSwop": True}),
    "feature is locked to true": kubelet(featureGates={"SidecarContainers": False}),
    "must be less than imageGCHigh": kubelet(imageGCHighThresholdPercent=60, imageGCLowThresholdPercent=70),
    "unknown 'kubernetes.io' or 'k8s.io' labels": kubelet("--node-labels=node-role.kubernetes.io/edge=true"),
    "unsupported eviction signal memory.free": kubelet(evictionHard={"memory.free": "1Gi"}),
    "unsupported eviction signal disk": kubelet(evictionHard={"disk": "1Gi"}, reservedSystemCPUs="2048-2051"),
    "grace period must be specified": kubelet(evictionSoft={"memory.available": "1Gi"}),
    "--kube-reserved value failed to parse": kubelet(kubeReserved={"memory": "1GB"}),
    'unknown policy: "Static"': kubelet(cpuManagerPolicy="Static"),
    "TLS_RSA_WITH_AES_128 not supported": kubelet(tlsCipherSuites=["TLS_RSA_WITH_AES_128"]),
    'unknown unit "d"': kubelet(imageMaximumGCAge="7d"),
    "memorySwap.swapBehavior": kubelet(memorySwap={"swapBehavior": "UnlimitedSwap"}),
    "containerLogMaxFiles must be greater": kubelet(containerLogMaxFiles=1, logging={"format": "json"}),
    "unknown flag: --insecure-port": api_server("--insecure-port=0"),
    'plugin "PodSecurityPolicy" is unknown': api_server("--enable-admission-plugins=PodSecurityPolicy"),
    '"RBCA" is not a valid mode': api_server("--authorization-mode=Node,RBCA"),
    "--service-node-port-range": api_server("--service-node-port-range=32767-30000"),
    "unknown api groups settings.k8s.io": api_server("--runtime-config=settings.k8s.io/v1alpha1"),
    "must be specified together": api_server("--oidc-issuer-url=https://login.test --logging-format=json"),
    'Unsupported value: "All"': api_server(
        "--audit-policy-file", "Policy", "audit.k8s.io/v1", rules=[{"level": "All"}]
    ),
    "audit.k8s.io/v1beta1": api_server(
        "--audit-policy-file", "Policy", "audit.k8s.io/v1beta1", rules=[{"level": "None"}]
    ),
    "secret is not of the expected length": encryption({"aescbc": {"keys": [{"name": "one", "secret": "x" * 20}]}}),
    "KMSv1 is deprecated": encryption({"kms": {"name": "vault", "endpoint": "unix:///run/kms.sock"}}),
    "compilation failed": login("claims.sub +"),
    "enforce: must be one of": api_server(
        "--admission-control-config-file",
        "AdmissionConfiguration",
        plugins=[
            {
                "name": "PodSecurity",
                "configuration": {
                    "apiVersion": "pod-security.admission.config.k8s.io/v1",
                    "kind": "PodSecurityConfiguration",
                    "defaults": {"enforce": "strict"},
                },
            }
        ],
    ),
    '"tokenclean" is not in the list of known controllers': trial(
        "kube-controller-manager", "--controllers=*,tokenclean"
    ),
    "unknown flag: --pod-eviction-timeout": trial("kube-controller-manager", "--pod-eviction-timeout=1m"),
    "missing unit in duration": trial("kube-controller-manager", "--node-monitor-period=5"),
    "kubescheduler.config.k8s.io/v1beta3": scheduler("v1beta3"),
    '"SelectorSpread" does not exist': scheduler(
        profiles=[{"plugins": {"score": {"enabled": [{"name": "SelectorSpread"}]}}}]
    ),
    "percentageOfNodesToScore": scheduler(percentageOfNodesToScore=150),
    '"userspace"': proxy(mode="userspace"),
    "ClusterCIDR": proxy(clusterCIDR="10.244.0.0/33"),
    "MetricsBindAddress": proxy(metricsBindAddress="everywhere:10249"),
    "Unknown directive 'proxy'": coredns("proxy . 198.51.100.53"),
    "unknown property 'resyncperiod'": coredns("kubernetes cluster.local {\nresyncperiod 5m\n}"),
}
ACCEPTED = {
    "a switch with no value, and an empty value": kubelet("--register-node --cloud-provider= --read-only-port=0"),
    "more CPUs than the controller has": kubelet(cpuManagerPolicy="static", reservedSystemCPUs="0-3,2048-2051"),
    "more reserved than the controller has": kubelet(cpuManagerPolicy="static", kubeReserved={"cpu": "2048"}),
    "a cgroup of the node's": kubelet("--cgroup-root=/pods --node-ip=198.51.100.7", serverTLSBootstrap=True),
    "a NUMA node of the node's": kubelet(
        memoryManagerPolicy="Static",
        kubeReserved={"memory": "924Mi"},
        reservedMemory=[{"numaNode": 63, "limits": {"memory": "1Gi"}}],
    ),
    "a helper that pulls images": kubelet(
        "--image-credential-provider-config=/etc/ecr.yaml --image-credential-provider-bin-dir=/opt/ecr"
    ),
    "a field that it does not know": kubelet(maxPod=50, logging={"format": "json"}),
    "an address and a port of the node's": api_server("--bind-address=198.51.100.7 --secure-port=443"),
    "files that were not read": api_server(
        "--audit-policy-file=/etc/a --audit-log-path=/var/log/k/audit.log --encryption-provider-config=/etc/e "
        "--encryption-provider-config-automatic-reload --authorization-config=/etc/z --token-auth-file=/etc/t "
        "--admission-control-config-file=/etc/c --tls-sni-cert-key=/etc/s.crt,/etc/s.key:api.test"
    ),
    "plugins whose configuration was not read": api_server(
        "--enable-admission-plugins=EventRateLimit,ImagePolicyWebhook --admission-control-config-file=/etc/c "
        "--kubelet-certificate-authority=/etc/ca.crt"
    ),
    "a webhook that authorizes": api_server(
        "--authorization-config",
        "AuthorizationConfiguration",
        authorizers=[
            {
                "type": "Webhook",
                "name": "outside",
                "webhook": {
                    "timeout": "3s",
                    "failurePolicy": "Deny",
                    "subjectAccessReviewVersion": "v1",
                    "connectionInfo": {"type": "KubeConfigFile", "kubeConfigFile": "/etc/hook.conf"},
                },
            }
        ],
    ),
    "a login provider": api_server(
        "--oidc-issuer-url=https://login.test --oidc-client-id=cluster --oidc-ca-file=/etc/ca --logging-format=json"
    ),
    "an expression": login("claims.sub"),
    "a KMS that does not answer": encryption({"kms": {"apiVersion": "v2", "name": "v", "endpoint": "unix:///run/k"}}),
    "the controller manager in a cloud": trial(
        "kube-controller-manager", "--cloud-provider=external --bind-address=::"
    ),
    "a scheduler's profile": scheduler(profiles=[{"schedulerName": "packing"}]),
    "IPVS": proxy(mode="ipvs", clusterCIDR="10.244.0.0/16,fd00::/56"),
    "a Corefile": coredns("errors\nhealth\nforward . /etc/resolv.conf\ncache 30"),
}


@pytest.mark.parametrize("words", REFUSED)
def test_refused(programs, words):
    answer = ask(REFUSED[words], programs[REFUSED[words].program].path)
    assert (answer.verdict, words in answer.quote) == ("refused", True), answer.quote
    assert len(answer.quote) < 700


@pytest.mark.parametrize("what", ACCEPTED)
def test_accepted(programs, what):
    answer = ask(ACCEPTED[what], programs[ACCEPTED[what].program].path)
    assert (answer.verdict, answer.quote) == ("accepted", "")


def test_what_only_the_sandbox_lacks_is_no_refusal(programs):
    answer = ask(coredns("file /etc/coredns/zone.db {\nreload 0\n}"), programs["coredns"].path)
    assert (answer.verdict, "zone.db" in answer.quote) == ("unknown", True)

"""Bundles as installers write them since 4.8: with records of services, consoles, and perhaps one bundle in another."""

import json

import pytest

from tests.unit.harness import codes
from tests.unit.module_utils._checks.bootstrap import bundles as b

RENDERED = ["Rendering CEO Manifests...", "https://localhost:2379 is healthy: successfully committed proposal"]
UP = [*RENDERED, "Starting cluster-bootstrap...", *b.API_UP]
SERVED = 'I0310 11:05:00.1 1 api.go:116] Pool "master" requested by address:"10.0.0.5:402" User-Agent:"Ignition/2.18"\n'
SILENT = [b.silent(number) for number in range(3)]
JOINED = [b.master(number, [*b.STARTED, *b.SIGNED]) for number in range(3)]
EXIT = "systemd[1]: bootkube.service: Main process exited, code=exited, status=255/EXCEPTION"
EVENT = "2026-03-10 11:00:06.1 +0000 UTC m=+1.2 container died 6eab (name=render, description=no error here)"
UNRESOLVED = f"Unable to resolve API_INT_URL api-int.{b.DOMAIN}"
LOOKUP = f"dial tcp: lookup api-int.{b.DOMAIN} on 10.0.0.2:53: no such host"
CONTROLLER = f"bootstrap/containers/machine-config-controller-{'c' * 64}.log"
PULL = "Error: initializing source docker://mirror.example.com/release@sha256:0a: "
ASSETS = "rendered-assets/openshift"
NO_KIND = '"{0}": unable to get REST mapping for "{0}": no matches for kind "{1}" in version "{2}/v1"'
WAITING = NO_KIND.format("99_openshift-machineconfig_99-master-ssh.yaml", "MachineConfig", "config.openshift.io")
FOREIGN = NO_KIND.format("nmstate.yaml", "NMState", "nmstate.io")
INVALID = '"echo.yaml": failed to create services.v1./echo -n lab: Service "echo" is invalid: spec.ports: Required'


def step(name, error=None):
    end = {"result": "failure", "errorMessage": error} if error else {"result": "success"}
    return [{"phase": "stage start", "stage": name}, {"phase": "stage end", "stage": name, **end}]


def service(name, *steps, end=None):
    records = [{"phase": "service start"}, *(record for each in steps for record in each)]
    records += [{"phase": "service end", "result": end, "errorMessage": "Stopped"}] if end else []
    return {f"bootstrap/services/{name}.json": json.dumps(records)}


def bundle(bootkube, *parts, server=SERVED):
    return b.bundle(bootkube, *parts, server=server)


def pulling(error, unit="release-image"):
    journal = b.journal("bootstrap", [error, "Pull failed. Retrying..."], "pull.sh[9]: ")
    return bundle([], {f"bootstrap/journals/{unit}.log": journal}, service(unit), *SILENT, server="")


def machine_config(name, version="3.2.0", **spec):
    config = {"kind": "MachineConfig", "spec": {"config": {"ignition": {"version": version}}, **spec}}
    return {f"{ASSETS}/openshift/{name}.yaml": json.dumps(config)}


def rejected(error, *configs):
    log = f"F0310 11:03:10.1 1 bootstrap.go:47] error running MCC[BOOTSTRAP]: {error}\ngoroutine 1: errors.go\n"
    return bundle(UP, {CONTROLLER: log}, machine_config("99-good"), *configs, *SILENT, server="")


def joining(error):
    line = f'kubenswrapper[3]: E0310 "Unable to register node with API server" err="Post https://api-int:6443: {error}"'
    return bundle(UP, *(b.master(number, [*b.STARTED, line], ()) for number in range(3)))


def console(name, *lines):
    return {f"serial/lab-x1-{name}-serial.log": "".join(f"[  60.1] ignition[812]: {line}\r\n" for line in lines)}


def fetching(error, address=f"https://api-int.{b.DOMAIN}:22623/config/master"):
    return ["GET result: OK", f"GET {address}: attempt #9", f'GET error: Get "{address}": {error}']


def nodes(count=3, ready="True", memory="16093776Ki", **spec):
    status = {"conditions": [{"type": "Ready", "status": ready, "message": "no CNI"}], "capacity": {"memory": memory}}
    labels = {"node-role.kubernetes.io/master": ""}
    items = [{"metadata": {"name": f"m{n}", "labels": labels}, "spec": spec, "status": status} for n in range(count)]
    return {"resources/nodes.json": json.dumps({"items": items})}


def operators(*names):
    status = {"conditions": [{"type": "Degraded", "status": "True", "message": "its own words"}]}
    items = [{"metadata": {"name": name}, "status": status} for name in names]
    return {"resources/clusteroperators.json": json.dumps({"items": items})}


def in_place(after_reboot, kubelet=(*b.STARTED, *b.SIGNED)):
    """As installer-gather.sh leaves it: the inner bundle ends while bootkube still runs."""
    inner = {f"log-bundle-bootstrap/{b.BOOTKUBE}": b.journal("sno", [*UP, "Gathering installer bootstrap logs"])}
    host = {path.replace(b.ADDRESSES[0], "master"): text for path, text in b.master(0, kubelet).items()}
    return bundle(after_reboot, inner, host, server="")


BAD_YAML = 'F0310 11:00:06.1 1 render.go:90] unable to decode "/assets/manifests/99-ntp.yaml": yaml: line 9: no key'
# Each with its code, and words of its finding.
FAULTS = {
    "pull secret": (
        pulling(f"{PULL}unauthorized"),
        "bootstrap_host_not_ready",
        "refuses the node's login|pull secret, with any mirror's login",
    ),
    "mirror's CA, then the source out of reach": (
        pulling(f"{PULL}(Mirrors also failed: x509: certificate signed by unknown authority): quay.io: i/o timeout"),
        "bootstrap_host_not_ready",
        "additionalTrustBundle",
    ),
    "not mirrored": (
        pulling(f"{PULL}manifest unknown"),
        "bootstrap_host_not_ready",
        "has no image of that name|imageDigestSources",
    ),
    "registry's name": (pulling(f"{PULL}lookup quay.io: no such host"), "bootstrap_host_not_ready", "cannot resolve"),
    "proxy": (pulling(f"{PULL}proxyconnect tcp: i/o timeout"), "bootstrap_host_not_ready", "noProxy"),
    "node image, whose retries leave no record": (
        pulling("error: Pulling: pinging container registry quay.io: i/o timeout", "node-image-pull"),
        "bootstrap_host_not_ready",
        "cannot pull its node image|cannot reach the registry",
    ),
    "a pull that only the record shows": (
        bundle([], service("release-image", step("pull", f"{EVENT}\n{PULL}no space left on device")), server=""),
        "bootstrap_host_not_ready",
        "A disk is full|100 GB",
    ),
    "another service holds bootkube up": (
        bundle([], service("crio-configure", step("configure", "sed: cannot read"), end="failure"), server=""),
        "bootstrap_host_not_ready",
        "crio-configure.json says: sed: cannot read",
    ),
    "a manifest, by the record": (
        bundle([], service("bootkube", step("config-bootstrap", f"{BAD_YAML}\n{EVENT}"), end="failure"), server=""),
        "broken_manifest",
        "The manifest 99-ntp.yaml|step config-bootstrap",
    ),
    "a manifest, where podman's events fill the record and bootkube has just restarted": (
        bundle(
            [BAD_YAML, "goroutine 1: errors.go", EXIT, "Rendering api manifests..."],
            service("bootkube", step("api-bootstrap", EVENT), step("api-bootstrap")[:1]),
            server="",
        ),
        "broken_manifest",
        "The manifest 99-ntp.yaml|step api-bootstrap",
    ),
    "a manifest that the error does not name": (
        bundle(
            ["Error: error converting YAML to JSON: yaml: line 2", EXIT],
            {f"{ASSETS}/manifests/odd.yml": "a: [b\nc: d", f"{ASSETS}/manifests/fine.yml": "a: b"},
            server="",
        ),
        "broken_manifest",
        "The manifest odd.yml cannot",
    ),
    "a late step, with ignition served": (
        bundle(["Error: cco broke", EXIT], service("bootkube", step("cco-bootstrap", "x"), end="failure"), *JOINED),
        "bootstrap_host_not_ready",
        "step cco-bootstrap|cco broke",
    ),
    "the API refuses a manifest": (bundle([*UP, WAITING, INVALID], *JOINED), "broken_manifest", "manifest echo.yaml c"),
    "only a kind that never comes is waited for": (
        bundle([*UP, FOREIGN, "Waiting for remaining assets to be created."], *JOINED),
        "broken_manifest",
        "nmstate.yaml",
    ),
    "ignition version": (
        rejected("unknown version. Supported spec versions: 2.2, 3.0, 3.2", machine_config("99-new", "3.5.0")),
        "invalid_machine_config",
        "Look at 99-new.yaml.",
    ),
    "extension": (
        rejected("invalid extensions found: [vim]", machine_config("99-vim", extensions=["vim"])),
        "invalid_machine_config",
        "Look at 99-vim.yaml.",
    ),
    "api-int, by the journal": (
        bundle([UNRESOLVED, *UP], *SILENT, server=b.LISTENING),
        "api_int_unresolved",
        f"getent hosts api-int.{b.DOMAIN}",
    ),
    "api-int, by the record": (
        bundle(UP, service("bootkube", step("resolve-api-int-url", UNRESOLVED), step("cco")), server=b.LISTENING),
        "api_int_unresolved",
        f"cannot resolve api-int.{b.DOMAIN}",
    ),
    "api-int, at the handover": (
        bundle([*UP, f"Unable to connect to the server: {LOOKUP}"], *JOINED),
        "api_int_unresolved",
        "hand over",
    ),
    "api-int, on the hosts": (joining(LOOKUP), "certificates_not_signed", "api-int does not resolve"),
    "old ignition files": (
        joining("x509: certificate has expired or is not yet valid: current time 2026-03-12T00:00:00Z is after 2026"),
        "certificates_not_signed",
        "24 hours|empty folder",
    ),
    "a clock behind": (
        joining("x509: certificate has expired or is not yet valid: current time 2020-03-12T00:00:00Z is before 2026"),
        "certificates_not_signed",
        "clock is behind",
    ),
    "the reason, among its symptoms": (
        bundle(UP, b.master(0, [*b.STARTED, f"{b.UNSIGNED[0]}: Unauthorized", 'User "system:anonymous" cannot list'])),
        "certificates_not_signed",
        "over 24 hours old",
    ),
    "api-int, where bootkube exits over it": (bundle([UNRESOLVED, EXIT]), "api_int_unresolved", "starts over"),
    "a refusal that only the record holds": (
        bundle(UP, service("bootkube", step("cb-bootstrap", INVALID), end="failure"), *JOINED),
        "broken_manifest",
        "echo.yaml|step cb-bootstrap",
    ),
    "a wait that ran out": (
        bundle(UP, service("bootkube", step("wait-for-ceo", "timed out"), end="failure"), *JOINED),
        "not_complete",
        "step wait-for-ceo",
    ),
    "a panic": (
        console("master-1", "Kernel panic - not syncing"),
        "bootstrap_host_not_ready",
        "master-1 does not boot",
    ),
    "load balancer": (joining("EOF"), "certificates_not_signed", "pool for port 6443"),
    "ignition of another run": (
        bundle(
            UP, *SILENT, server="http: TLS handshake error from 10.0.0.5:1: remote error: tls: bad certificate\nEOF"
        ),
        "ignition_not_served",
        "another run of the installer",
    ),
    "first boot cannot pull": (
        bundle(
            UP,
            b.master(0, [], ()),
            {f"control-plane/{b.ADDRESSES[0]}/journals/machine-config-daemon-firstboot.log": f"{PULL}unauthorized"},
        ),
        "kubelet_not_running",
        "firstboot.log:1|refuses the node's login|pull secret, with any mirror's login",
    ),
    "the API server says why": (
        bundle(
            [*RENDERED, *b.API_DOWN],
            {"bootstrap/containers/kube-apiserver-0a.log": "Error: x509: certificate has expired or is not yet valid"},
        ),
        "api_not_up",
        "24 hours",
    ),
    "a control-plane console": (
        bundle(UP, *SILENT, console("master-0", *fetching("connect: connection refused")), server=b.LISTENING),
        "ignition_failed",
        "lab-x1-master-0|pool for port 22623",
    ),
    "a console that lags behind its host": (
        bundle(UP, *SILENT, console("master-0", *fetching("EOF")), {"resources/nodes.list": "m0\nm1\nm2\n"}, nodes()),
        "not_complete",
        "had not taken over",
    ),
    "the server's error, not the console's status": (
        bundle(UP, console("master-0", "GET result: Internal Server Error"), server="couldn't get config for req: no"),
        "ignition_not_served",
        "config for req: no",
    ),
    "only consoles": (
        console("bootstrap", *fetching("i/o timeout", "https://s3.example.com/b.ign"))
        | console("master-0", *fetching("EOF")),
        "ignition_failed",
        "lab-x1-bootstrap cannot|from https://s3.example.com/b.ign|cannot reach the server",
    ),
    "a boot image that is too old": (
        console("bootstrap", "GET result: OK", "Ignition failed: unsupported config version"),
        "ignition_failed",
        "print-stream-json",
    ),
    "the console's banner": (
        console("bootstrap", "SSH host key: x", "\x1b[1;31mUnable to pull OpenShift release image\x1b[0m", "b login: ")
        | console("master-0", *fetching("EOF")),
        "bootstrap_host_not_ready",
        "Unable to pull OpenShift release image",
    ),
    "only Cluster API objects": (
        {"clusterapi/AWSMachine-openshift-cluster-api-guests-m0.yaml": "status: {failureMessage: no such subnet}"},
        "bootstrap_host_not_ready",
        "no such subnet",
    ),
    "ignition served, and no more": (bundle(UP, *SILENT), "not_complete", "fetched their ignition"),
    "a host is missing": (bundle(UP, *JOINED, nodes(2)), "not_complete", "Only m0 and m1 joined, of 3"),
    "localhost": (
        bundle(UP, *JOINED, {f"control-plane/{b.ADDRESSES[1]}/network/hostname.txt": "localhost.localdomain\n"}),
        "not_complete",
        f"host name of {b.ADDRESSES[1]} is localhost",
    ),
    "cloud controller": (
        bundle(UP, *JOINED, nodes(ready="False", taints=[{"key": "node.cloudprovider.kubernetes.io/uninitialized"}])),
        "not_complete",
        "has not initialised m0",
    ),
    "small hosts": (bundle(UP, *JOINED, nodes(memory="4Gi")), "not_complete", "far less memory"),
    "no network": (bundle(UP, *JOINED, nodes(ready="False")), "not_complete", "Not Ready: m0|no CNI"),
    "slow disk": (
        bundle(UP, *JOINED, nodes(), {"bootstrap/containers/etcd-0a.log": '{"msg":"slow fdatasync"}\n' * 12}),
        "not_complete",
        "faster disks",
    ),
    "an operator that is needed": (
        bundle([*UP, WAITING, FOREIGN], *JOINED, nodes(), operators("ingress", "kube-apiserver", "etcd")),
        "not_complete",
        "The operator etcd is degraded|its own words|able to create nmstate.yaml.",
    ),
    "in place: the disk": (
        bundle([*UP, *b.COMPLETE], service("install-to-disk", step("write", "Error: busy partitions"), end="failure")),
        "bootstrap_host_not_ready",
        "installationDisk",
    ),
    "in place: no ignition is fetched": (
        bundle([*RENDERED, *b.API_DOWN], service("install-to-disk"), server=b.LISTENING),
        "api_not_up",
        "connection refused",
    ),
    "in place: after the reboot": (in_place(["Waiting for api ...", "Approving csrs ..."]), "not_complete", "be Ready"),
    "in place: its kubelet": (in_place([], b.CRASH), "kubelet_not_running", "bootstrap kubeconfig"),
}


@pytest.mark.parametrize("case", FAULTS)
def test_the_cause_is_named(judge, case):
    files, code, words = FAULTS[case]
    (finding,) = [record for record in judge(files).records() if record["status"] != "unknown"]
    said = f"{finding['message']} {finding['remedy']}"
    assert (finding["code"], finding["status"]) == (code, "fail"), said
    assert [word for word in words.split("|") if word not in said] == [], said


PASSING_TROUBLE = [
    BAD_YAML,
    EXIT,
    UNRESOLVED,
    *UP,
    INVALID,
    'Created "echo.yaml" services.v1./echo',
    LOOKUP,
    "API is up",
]
PASSED_STEPS = [
    step("cvo-bootstrap", f"{PULL}i/o timeout"),
    step("cvo-bootstrap"),
    step("resolve-api-int-url", UNRESOLVED),
    step("cb-bootstrap", "Error: error while checking pod status: timed out"),
]


def test_trouble_that_passed_is_no_cause(judge):
    retried = service("release-image", step("pull", f"{PULL}EOF"), step("pull"), end="success")
    outcome = judge(bundle(PASSING_TROUBLE, service("bootkube", *PASSED_STEPS, end="failure"), retried, *JOINED))
    assert codes(outcome) == [("not_complete", "fail")]


@pytest.mark.parametrize(
    "files",
    [
        bundle([*PASSING_TROUBLE, *b.COMPLETE], service("bootkube", *PASSED_STEPS), *JOINED),
        bundle(UP, service("bootkube", *PASSED_STEPS, end="success"), *SILENT),
        bundle([*UP, *b.COMPLETE], {"bootstrap/services/bootkube.json": '[{"phase": '}, *JOINED),
        bundle([*UP, *b.COMPLETE], {"bootstrap/services/bootkube.json": '[{"stage": [], "result": 1}, 2]'}, *JOINED),
        in_place([]),
        in_place(["Still waiting for cvo ...", "systemd[1]: Finished Bootkube - bootstrap in place post reboot."]),
    ],
)
def test_a_bootstrap_that_ended_passes(judge, files):
    assert judge(files).status == "pass"


def test_consoles_that_show_no_fault_leave_it_unknown(judge):
    recovered = console("bootstrap", *fetching("i/o timeout"), "GET result: OK", "GET result: Not Found", "b login: ")
    outcome = judge(recovered | console("worker-a", "GET result: Internal Server Error"), "gztar")
    assert codes(outcome) == [("not_carried", "unknown")]


def test_a_signed_address_is_quoted_without_its_signature(judge):
    outcome = judge(console("bootstrap", *fetching("i/o timeout", "https://s3.example.com/b.ign?se=1&x=sesame")))
    assert "s3.example.com/b.ign" in str(outcome.records())
    assert "sesame" not in str(outcome.records())

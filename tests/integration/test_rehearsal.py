"""The rehearsal from end to end: real probes on hosts' files, a saved cluster, the real programs and the report."""

import base64
import json
import tarfile

import jsonschema
import pytest

from plugins.module_utils._checks.common.settings import refusals
from plugins.module_utils._run import runner
from plugins.plugin_utils._rehearsal import answers, sandbox
from plugins.plugin_utils._render.console import render_console
from tests.fixtures.rehearsal import CHECKS, cluster, collect, extra_args, master, pre_check, report_of, worker
from tests.lab import ROOT, installed, kubernetes_bin
from tests.lab.control_plane import ControlPlane
from tests.unit.harness import write_files
from tests.unit.staged_host import SHELLS, StagedHost

KEY = base64.b64encode(b"\xfb\xff0123456789 sesame 0123456789ab").decode()
SECRETS = (KEY[2:-2], "hunter2", "opensesame")
FILES = {
    "audit.yaml": "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules:\n- level: Metadata\n  resources:\n"
    '  - resources: ["secrets"]\n',
    "encryption.yaml": f"""apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources:
- resources: [secrets, customresourcedefinitions.apiextensions.k8s.io, "*.apps"]
  providers:
  - kms:
      apiVersion: v2
      name: vault1
      endpoint: unix:///run/kms/socket.sock
      timeout: 1s
  - aescbc:
      keys:
      # secret: {KEY}
      - name: key1
        secret: {KEY}  # was hunter2
      - {{name: key2, "secret": "{KEY}"}}
      - secret: >-
          {KEY}
        name: key3
  - identity: {{}}
""",
    "tokens.csv": 'opensesame,ann,1001,"dev,ops"\n',
    "hook.conf": f"""apiVersion: v1
kind: Config
clusters:
- name: hook
  cluster: {{server: "https://user:hunter2@hook.test/opensesame"}}
users:
- name: api
  user:
    token: opensesame
    client-key-data: {KEY}
""",
    "admission.yaml": "apiVersion: apiserver.config.k8s.io/v1\nkind: AdmissionConfiguration\nplugins:\n"
    "- name: PodSecurity\n  path: pods.yaml\n",
    "pods.yaml": "apiVersion: pod-security.admission.config.k8s.io/v1\nkind: PodSecurityConfiguration\n"
    "defaults: {enforce: baseline}\n",
}
HARDENED = [
    "--audit-policy-file=/etc/settings/audit.yaml",
    "--audit-webhook-config-file=/etc/settings/hook.conf",
    "--encryption-provider-config=/etc/settings/encryption.yaml",
    "--token-auth-file=/etc/settings/tokens.csv",
    "--admission-control-config-file=/etc/settings/admission.yaml",
    "--etcd-servers=https://root:hunter2@etcd.test:2379",
    "--service-account-max-token-expiration=24h",
    "--service-account-extend-token-expiration=false",
    "--tls-cipher-suites=TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256",
]


@pytest.fixture
def programs():
    return kubernetes_bin()


def faults(report):
    return sorted((f["id"], f["status"]) for f in report["findings"] if f["check"] in CHECKS)


def only_fault(report):
    (finding,) = (finding for finding in report["findings"] if finding["check"] in CHECKS)
    return finding


def counts(report):
    return {one["name"]: (one["accepted"], one["refused"]) for one in report["rehearsal"]["programs"]}


def some_of(folder, *programs):
    folder.mkdir()
    for program in programs:
        (folder / program.name).symlink_to(program)
    return folder


def test_a_stock_cluster_passes_and_equal_nodes_are_tried_once(tmp_path, programs):
    flags = "--node-ip=198.51.100.{0} --hostname-override=w{0} --node-labels=rack=r{0}"
    workers = {f"w{number}": worker(flags.format(number), providerID=f"metal://{number}") for number in range(3)}
    report = pre_check(tmp_path, programs, cluster(), cp1=master(), **workers)
    assert faults(report) == []
    once = ("kubeadm", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy")
    # The master's, the workers' as it is, and the workers' as kubeadm will write it.
    assert counts(report) == dict.fromkeys(once, (1, 0)) | {"kubelet": (3, 0)}
    assert {row["status"] for row in report["checks"] if "rehearsal" in row["id"]} == {"pass"}
    jsonschema.validate(report, json.loads((ROOT / "docs/report.schema.json").read_text()))


def test_without_programs_one_line_offers_it_and_nothing_is_collected(tmp_path):
    results = collect(tmp_path, None, cluster(), cp1=master(HARDENED, FILES))
    report = report_of(tmp_path, None, results)
    assert not any("rehearsal" in check for result in results for check in result["observations"]["checks"])
    assert (faults(report), report["rehearsal"]["programs"]) == ([], [])
    assert render_console(report, []).count("upgrade_guard_target_programs") == 1


def test_programs_that_only_the_report_got_are_no_pass(tmp_path, programs):
    report = report_of(tmp_path, programs, collect(tmp_path, None, cluster()))
    assert faults(report) == [("rehearsal:not_carried:cluster", "unknown")]


def test_a_hardened_master_passes_and_no_secret_is_in_a_result(tmp_path, programs):
    header = {"staticPodURLHeader": {"X-Login": ["opensesame"]}}
    variables = {"scheduler": {"extraEnvs": [{"name": "LOGIN", "value": "hunter2"}]}}
    stored = variables | extra_args(**dict(flag[2:].split("=", 1) for flag in HARDENED))
    corefile = ".:53 {\n  etcd {\n    credentials root hunter2\n  }\n}\n"
    objects = cluster(stored, header, flags=HARDENED, corefile=corefile)
    results = collect(tmp_path, programs, objects, cp1=master(HARDENED, FILES))
    report = report_of(tmp_path, programs, results)
    assert (faults(report), counts(report)["kube-apiserver"]) == ([], (1, 0))
    everything = json.dumps([results, report]) + (tmp_path / "reports/baseline.json").read_text()
    assert [secret for secret in SECRETS if secret in everything] == []


@pytest.mark.parametrize("shell", SHELLS)
def test_keys_do_not_leave_the_host_even_if_a_flag_names_the_wrong_file(tmp_path, shell):
    flags = [*HARDENED[:5], "--authentication-config=/etc/settings/hook.conf", "--tracing-config-file=/etc/settings/t"]
    files = FILES | {"t": FILES["encryption.yaml"]}
    host = StagedHost(tmp_path, master(flags, files), shell)
    result = host.check("host_rehearsal", target_version="1.34", target_programs="programs")
    sent = result["observations"]["checks"]["host_rehearsal"]["files"]["kube-apiserver"]
    assert f"secret: {'x' * 43}=\n" in sent["/etc/settings/encryption.yaml"]["text"].replace(" \n", "\n")
    assert [secret for secret in SECRETS if secret in host.sent()] == []


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("audit.yaml", "Metadata", "Everything", "Everything"),
        ("encryption.yaml", f"secret: {KEY}  #", "secret: c2hvcnQ= #", "expected length"),
        ("pods.yaml", "baseline", "basic", "must be one of privileged"),
    ],
)
def test_on_a_host_alone_the_file_is_named_as_the_host_has_it(tmp_path, programs, name, old, new, words):
    files = FILES | {name: FILES[name].replace(old, new).replace("timeout: 1s", "timeout: 10ms")}
    finding = only_fault(pre_check(tmp_path, programs, cp1=master(HARDENED, files)))
    assert (finding["subject"], finding["status"]) == (f"cp1:/srv/settings/{name}:kube-apiserver", "fail")
    assert words in finding["message"]


def test_a_kubelets_flag_and_drop_in_are_each_traced_to_their_file(tmp_path, programs):
    drop_in = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nhairpinMode: on-demand\n"
    second = worker("--config-dir=/etc/kubelet.d") | {"/etc/kubelet.d/10-net.conf": drop_in}
    sound = worker("--config-dir=/etc/kubelet.d") | {"/etc/kubelet.d": None}
    report = pre_check(tmp_path, programs, w1=worker("--max-pod=9"), w2=second, w3=sound)
    assert faults(report) == [
        ("host_rehearsal:refused:w1:/etc/default/kubelet:kubelet", "fail"),
        ("host_rehearsal:refused:w2:/etc/kubelet.d/10-net.conf:kubelet", "fail"),
    ]


def test_a_fault_in_the_config_map_and_its_copies_is_one_finding(tmp_path, programs):
    fault = {"evictionHard": {"memory.free": "1Gi"}}
    finding = only_fault(pre_check(tmp_path, programs, cluster(kubelet=fault), cp1=worker(**fault)))
    assert finding["id"] == "rehearsal:refused:kubelet/kubelet-config"
    assert "Do the same in /var/lib/kubelet/config.yaml on cp1." in finding["remedy"]


def test_what_the_tables_know_too_is_told_once_and_their_other_findings_stay(tmp_path, programs):
    report = pre_check(tmp_path, programs, cluster(extra_args(cloud_config="/etc/c", insecure_port="0")))
    assert faults(report) == [
        ("component_flags:removed_flag:kube-apiserver/--insecure-port", "fail"),
        ("rehearsal:refused:kube-apiserver/kubeadm-config", "fail"),
    ]


def test_a_forecast_that_the_program_accepts_is_withdrawn(tmp_path, programs, monkeypatch):
    monkeypatch.setitem(refusals.REMOVED_FLAGS["kube-apiserver"], "--profiling", 34)
    monkeypatch.setitem(refusals.REMOVED_FLAGS["kubelet"], "--max-pods", 34)
    given = {"objects": cluster(extra_args(profiling="false")), "cp1": worker("--max-pods=9")}
    assert len(faults(pre_check(tmp_path / "tables", None, **given))) == 2
    report = pre_check(tmp_path, programs, **given)
    assert faults(report) == []
    assert {row["status"] for row in report["checks"]} <= {"pass", "skip"}


def test_beyond_the_tables_what_was_rehearsed_is_known(tmp_path, programs, monkeypatch):
    monkeypatch.setattr(runner, "KNOWN_THROUGH", (1, 33))
    assert faults(pre_check(tmp_path / "all", programs, cluster(), cp1=master())) == []
    report = pre_check(tmp_path, some_of(tmp_path / "some", programs / "kubelet"), cluster(), cp1=master())
    unknown = {finding["check"] for finding in report["findings"] if finding["status"] == "unknown"}
    assert unknown == {"component_flags", "kubeadm_config", "static_manifests", "rehearsal"}


def test_the_same_gate_suits_one_release_and_not_the_next(tmp_path, programs):
    host = worker(featureGates={"DevicePluginCDIDevices": True})
    assert faults(pre_check(tmp_path / "a", kubernetes_bin("1.33"), target="1.33", w1=host)) == []
    assert only_fault(pre_check(tmp_path / "b", programs, w1=host))["check"] == "host_rehearsal"


def test_kubeadm_applies_the_patches(tmp_path, programs):
    def patched(flag, kubelet):
        step = [{"op": "add", "path": "/spec/containers/0/command/-", "value": flag}]
        patches = {"kube-apiserver+json.json": json.dumps(step), "kubeletconfiguration.yaml": kubelet}
        return master() | {f"/etc/kubernetes/patches/{name}": text for name, text in patches.items()}

    objects = cluster(flags=["--profiling=false"])
    assert only_fault(pre_check(tmp_path / "a", programs, objects, cp1=master()))["code"] == "will_be_lost"
    assert faults(pre_check(tmp_path / "b", programs, objects, cp1=patched("--profiling=false", "maxPods: 9"))) == []
    report = pre_check(tmp_path / "c", programs, cluster(), cp1=patched("--profile=false", "maxPods: -9"))
    assert faults(report) == [
        ("host_rehearsal:refused:cp1:/etc/kubernetes/patches/kube-apiserver+json.json:kube-apiserver", "fail"),
        ("rehearsal:refused:kubelet/kubelet-config", "fail"),
    ]


def test_kubeadm_stops_only_for_what_it_cannot_decode_and_the_stored_flags_are_still_tried(tmp_path, programs):
    stored = {"networking": {"dnsDomain": "no_domain"}} | extra_args(profile="false")
    assert faults(pre_check(tmp_path / "a", programs, cluster(stored))) == [
        ("rehearsal:refused:kube-apiserver/kubeadm-config", "fail"),
        ("rehearsal:refused:kubeadm/kubeadm-config", "warn"),
    ]
    finding = only_fault(pre_check(tmp_path / "b", programs, cluster(extra_args("scheduler", v=2))))
    assert (finding["id"], finding["status"]) == ("rehearsal:refused:kubeadm/kubeadm-config", "fail")
    assert "cannot unmarshal number" in finding["message"]


def test_an_older_form_with_ipv6_and_an_outside_etcd_passes(tmp_path, programs):
    external = {"endpoints": ["https://etcd.test:2379"], "caFile": "/c/ca", "certFile": "/c/crt", "keyFile": "/c/key"}
    stored = {
        "apiVersion": "kubeadm.k8s.io/v1beta3",
        "controlPlaneEndpoint": "api.test:443",
        "networking": {"serviceSubnet": "fd00:1::/112,10.96.0.0/16", "podSubnet": "fd00:2::/56,10.244.0.0/16"},
        "etcd": {"external": external},
        "apiServer": {"extraArgs": {"bind-address": "::"}},
    }
    assert faults(pre_check(tmp_path, programs, cluster(stored))) == []


def test_what_kubespray_writes_anew_only_warns(tmp_path, programs):
    finding = only_fault(pre_check(tmp_path, programs, w1=worker(maxPods=-1) | {"/etc/kubernetes/kubelet.env": "A=b"}))
    assert (finding["status"], "Kubespray's inventory" in finding["remedy"]) == ("warn", True)


def test_a_path_that_kubeadm_will_put_back_warns(tmp_path, programs):
    finding = only_fault(
        pre_check(tmp_path, programs, cluster(flags=["--client-ca-file=/etc/kubernetes/pki/both.crt"]))
    )
    assert (finding["code"], finding["status"]) == ("will_change", "warn")
    assert "from /etc/kubernetes/pki/both.crt to /etc/kubernetes/pki/ca.crt" in finding["message"]


def test_coredns_must_be_as_new_as_the_targets(tmp_path, programs, monkeypatch):
    folder = some_of(tmp_path / "programs", *programs.glob("kube*"), installed("coredns") / "bin/coredns")
    results = collect(tmp_path, folder, cluster(corefile=".:53 {\n  froward . 198.51.100.53\n}\n"))
    finding = only_fault(report_of(tmp_path, folder, results))
    assert (finding["status"], "is 1.8." in finding["message"]) == ("error", True)
    monkeypatch.setattr("plugins.plugin_utils._rehearsal.rehearsal.oldest_coredns", lambda minor: None)
    finding = only_fault(report_of(tmp_path, folder, results))
    assert (finding["id"], "froward" in finding["message"]) == ("rehearsal:refused:coredns/coredns", True)


def test_a_server_tarball_will_do_but_not_half_of_one(tmp_path, programs):
    archive = tmp_path / "kubernetes-server.tar.gz"
    with tarfile.open(archive, "w:gz", compresslevel=0) as members:
        members.add(programs / "kubelet", "kubernetes/server/bin/kubelet")
    results = collect(tmp_path, archive, w1=worker())
    assert counts(report_of(tmp_path, archive, results)) == {"kubelet": (1, 0)}
    archive.write_bytes(archive.read_bytes()[:100_000])
    assert "is not a whole tar archive" in only_fault(report_of(tmp_path, archive, results))["message"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "holds none of Kubernetes' programs"),
        (b"<html>Not found</html>", "is not a program for Linux"),
        (b"\x7fELF" + bytes(14) + b"\x00\x16", "is built for s390x, and the controller is"),
    ],
)
def test_a_wrong_folder_is_an_error(tmp_path, content, words):
    folder = some_of(tmp_path / "programs")
    if content:
        (folder / "kubelet").write_bytes(content)
    report = pre_check(tmp_path, folder, w1=worker())
    assert (report["blocked"], only_fault(report)["status"]) == (True, "error")
    assert words in only_fault(report)["message"]


def test_programs_of_another_version_and_a_missing_path_are_errors(tmp_path):
    assert "but the target is 1.34" in only_fault(pre_check(tmp_path, kubernetes_bin("1.33"), w1=worker()))["message"]
    assert "No such file" in only_fault(pre_check(tmp_path, tmp_path / "absent", w1=worker()))["message"]


def test_without_isolation_nothing_runs(tmp_path, programs, monkeypatch):
    monkeypatch.setattr(sandbox, "_NAMESPACES", ("--no-such-namespace",))
    monkeypatch.delattr(answers, "ask")
    report = pre_check(tmp_path, programs, w1=worker("--max-pod=9"))
    assert (only_fault(report)["status"], report["rehearsal"]["programs"]) == ("unknown", [])
    assert "cannot isolate the programs: unshare:" in only_fault(report)["message"]


def test_the_playbook_rehearses_a_live_cluster_and_a_host_and_prints_no_secret(tmp_path, programs, ansible):
    root = write_files(tmp_path / "cp1", master(HARDENED[:2], FILES) | worker("--manifest-url-header=Login:hunter2"))
    inventory = {"all": {"hosts": {"cp1": {"ansible_connection": "local", "upgrade_guard_host_root": root}}}}
    with ControlPlane() as live:
        for item in cluster(extra_args(audit_log_maxage="a week", etcd_servers="https://root:hunter2@etcd.test")):
            if item["kind"] in ("Node", "ConfigMap"):
                live.create(item)
        variables = {
            "kubeconfig": live.kubeconfig,
            "target_version": "1.34",
            "target_programs": programs,
            "only": ["rehearsal", "host_rehearsal"],
        }
        extra_vars = {f"upgrade_guard_{name}": value for name, value in variables.items()}
        run = ansible.run("upgrade_guard.cluster.pre_upgrade", inventory=inventory, extra_vars=extra_vars, args=["-v"])
    finding = only_fault(run.report("pre_upgrade"))
    assert (finding["id"], finding["blocking"]) == ("rehearsal:refused:kube-apiserver/kubeadm-config", True)
    assert "--audit-log-maxage" in run.output
    assert [secret for secret in SECRETS if secret in run.output] == []

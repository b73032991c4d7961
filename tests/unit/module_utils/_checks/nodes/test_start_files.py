import base64
import os
import shutil
import socket
import subprocess
import time

import pytest
import yaml

from plugins.module_utils._checks.nodes.node_health import node_health
from tests.lab.pki import Authority
from tests.unit.edited import edited
from tests.unit.harness import codes, links, run_check
from tests.unit.module_utils._checks.nodes import test_host_services as services
from tests.unit.staged_host import SHELLS, StagedHost, only_finding, status

K = "/etc/kubernetes"
CONFIG, FLAGS = "/var/lib/kubelet/config.yaml", "/var/lib/kubelet/kubeadm-flags.env"
POLICY = "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules:\n- level: Request\n"
KUBELET_WORDS = [f"--kubeconfig={K}/kubelet.conf", f"--bootstrap-kubeconfig={K}/first.conf", f"--config={CONFIG}"]
NOW = int(time.time())
BOOT, STARTED = NOW - 9000, NOW - 5000


def kubeconfig(server="https://127.0.0.1:6443"):
    return f"clusters:\n- cluster:\n    server: {server}\nusers:\n- user:\n    token: hunter2\n"


def manifest(name, flags, mounts):
    volumes = [{"name": f"v{n}", "hostPath": {"path": path}} for n, path in enumerate(mounts.values())]
    places = [{"name": f"v{n}", "mountPath": path} for n, path in enumerate(mounts)]
    spec = {"containers": [{"name": name, "command": [name, *flags], "volumeMounts": places}], "volumes": volumes}
    return yaml.safe_dump({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec})


def api_server(*more):
    flags = ["--advertise-address=127.0.0.1", "--audit-policy-file=/audit/rules.yaml"]
    flags += [f"--tls-cert-file={K}/pki/apiserver.crt", f"--tls-private-key-file={K}/pki/apiserver.key"]
    mounts = {f"{K}/pki": f"{K}/pki", "/audit": "/srv/audit"}
    return {f"{K}/manifests/kube-apiserver.yaml": manifest("kube-apiserver", [*flags, *more], mounts)}


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    authority = Authority(tmp_path_factory.mktemp("pki"))
    return [[path.read_text() for path in authority.issue(name)] for name in ("one", "other")]


@pytest.fixture
def master(tmp_path, pairs, request):
    """Its programs started after its files were written."""
    login = f"{K}/scheduler.conf"
    files = {
        **api_server(),
        f"{K}/manifests/kube-scheduler.yaml": manifest("kube-scheduler", [f"--kubeconfig={login}"], {login: login}),
        **{f"{K}/{name}.conf": kubeconfig() for name in ("admin", "scheduler", "kubelet")},
        f"{K}/pki/apiserver.crt": pairs[0][0],
        f"{K}/pki/apiserver.key": pairs[0][1],
        "/srv/audit/rules.yaml": POLICY,
        "/etc/containerd/config.toml": "version = 2\n",
        "/etc/systemd/system/kubelet.service": f"[Service]\nEnvironmentFile=-{FLAGS}\n"
        f"ExecStart=/usr/bin/kubelet {' '.join(KUBELET_WORDS)} $MORE\n",
        FLAGS: "MORE=\n",
        CONFIG: "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n",
        "/proc/stat": f"cpu 1 2\nbtime {BOOT}\n",
        "/proc/1/cmdline": "\0".join(["kubelet", *KUBELET_WORDS, ""]),
    }
    for pid, name in enumerate(("kubelet", "containerd", "kube-apiserver", "kube-scheduler"), 1):
        files[f"/proc/{pid}/stat"] = process(pid, name, STARTED)
    host = StagedHost(tmp_path, files, getattr(request, "param", "dash"))
    for path in host.root.rglob("*"):
        os.utime(path, (BOOT, BOOT))
    return host.tools(**{name: f'exec {shutil.which(name)} "$@"' for name in ("openssl", "curl", "cmp")})


def process(pid, name, started, session=2**22 + 1):
    return f"{pid} ({name}) S 0 0 {session} {'0 ' * 15}{(started - BOOT) * 100} 0 0\n"


def dated(host, path, seconds):
    os.utime(host.root / path[1:], (seconds, seconds))
    return host


@pytest.mark.parametrize("master", SHELLS, indirect=True)
def test_a_sound_master_passes_and_keeps_its_secrets(master, pairs):
    assert status(master.check("unread_files")) == "pass"
    assert status(master.check("start_files")) == "pass"
    assert "hunter2" not in master.sent()
    assert "PRIVATE" not in master.sent()
    assert pairs[0][1].splitlines()[1] not in master.sent()


@pytest.mark.parametrize(
    ("files", "code", "words"),
    [
        ({"/srv/audit/rules.yaml": POLICY.replace("Request", "request")}, "invalid", "Did you mean Request?"),
        ({"/srv/audit/rules.yaml": POLICY + "omitStages: [Started]\n"}, "invalid", "the stage 'Started'"),
        ({"/srv/audit/rules.yaml": POLICY + " - [\n"}, "invalid", "near line"),
        ({"/srv/audit/rules.yaml": "rules: []\n"}, "invalid", "lacks the kind Policy"),
        ({f"{K}/pki/apiserver.key": "cut short\n"}, "invalid", "holds no key"),
        ({f"{K}/scheduler.conf": ""}, "invalid", "is empty"),
        ({f"{K}/scheduler.conf": "kind: Config\n"}, "invalid", "names no server"),
        (api_server("--token-auth-file=/audit/tokens.csv"), "missing", "/srv/audit/tokens.csv"),
        (api_server("--oidc-ca-file=/etc/oidc/ca.crt"), "not_mounted", "--oidc-ca-file"),
    ],
)
def test_a_file_that_stops_the_next_start_fails(master, files, code, words):
    result = master.write(files).check("start_files")
    assert codes(result) == [(code, "fail")]
    assert words in only_finding(result)["message"]


def test_a_file_that_is_written_or_in_the_image_need_not_be_on_the_host(master):
    master.write(api_server("--log-file=/audit/out.log", "--oidc-ca-file=/etc/ssl/certs/ca-certificates.crt"))
    assert status(master.check("start_files")) == "pass"


def test_the_key_of_another_certificate_fails(master, pairs):
    result = master.write({f"{K}/pki/apiserver.key": pairs[1][1]}).check("start_files")
    assert codes(result) == [("key_mismatch", "fail")]
    assert "kubeadm certs renew apiserver" in only_finding(result)["remedy"]
    assert status(master.tools(openssl=None).check("start_files")) == "pass"


def test_the_kubelet_needs_its_kubeconfig_or_one_to_ask_for_it(master):
    (master.root / K[1:] / "kubelet.conf").unlink()
    down = run_check(node_health, [{"kind": "Node", "metadata": {"name": "host1"}}])
    assert links(master.check("start_files"), down) == {"node_health:not_ready": "start_files:missing"}
    assert status(master.write({f"{K}/first.conf": kubeconfig()}).check("start_files")) == "pass"


def test_a_missing_kubeconfig_is_the_cause_of_a_kubelet_that_asks_for_another(master, tmp_path_factory):
    (master.root / K[1:] / "kubelet.conf").unlink()
    words = f'E0301 "command failed" err="unable to load bootstrap kubeconfig: stat {K}/first.conf: no such file"'
    dead = services.dead_kubelet(tmp_path_factory.mktemp("dead"), services.journal([words, services.EXITED]))
    assert links(master.check("start_files"), dead) == {"host_services:inactive": "start_files:missing"}


def test_a_new_server_at_which_nothing_answers_fails(master):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        master.write({f"{K}/scheduler.conf": kubeconfig(f"https://127.0.0.1:{closed.getsockname()[1]}")})
        result = master.check("start_files")
    assert codes(result) == [("wrong_server", "fail")]
    assert "to https://127.0.0.1:6443" in only_finding(result)["remedy"]


def test_another_port_warns_unless_a_second_kubeconfig_has_it(master):
    balancer = kubeconfig("https://127.0.0.1:8443")
    dated(master.write({f"{K}/scheduler.conf": balancer}), f"{K}/scheduler.conf", BOOT)
    assert codes(master.check("start_files")) == [("wrong_server", "warn")]
    master.write({f"{K}/admin.conf": balancer})
    assert status(master.check("start_files")) == "pass"


@pytest.mark.parametrize(
    ("path", "program"),
    [(CONFIG, "kubelet"), ("/etc/containerd/config.toml", "containerd"), ("/srv/audit/rules.yaml", "kube-apiserver")],
)
def test_a_file_that_changed_after_the_start_warns_with_the_time(master, path, program):
    result = dated(master, path, STARTED + 600).check("unread_files")
    assert codes(result) == [("never_read", "warn")]
    at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(STARTED + 600))
    assert f"{path} changed at {at}, after {program} started" in only_finding(result)["message"]


@pytest.mark.parametrize(
    ("path", "seconds"),
    [
        pytest.param(f"{K}/pki/apiserver.crt", NOW, id="reloaded"),
        pytest.param(CONFIG, NOW + 86400, id="clock set back"),
        pytest.param(CONFIG, STARTED + 1, id="written with the start"),
        pytest.param(f"{K}/kubelet.conf", STARTED + 40, id="written by the kubelet"),
        pytest.param(FLAGS, NOW, id="same command line"),
    ],
)
def test_what_is_no_unread_change_passes(master, path, seconds):
    assert status(dated(master, path, seconds).check("unread_files")) == "pass"


def test_the_kubelet_that_another_probe_asks_for_its_version_is_not_the_one_that_runs(master):
    master.write({"/proc/9/stat": process(9, "kubelet", NOW, os.getsid(0))})
    assert status(dated(master, CONFIG, STARTED + 600).check("unread_files")) == "warn"


@pytest.mark.parametrize(
    ("setting", "missing"),
    [
        ("resolvConf: /run/systemd/resolve/resolv.conf", "/run/systemd/resolve/resolv.conf"),
        ("resolvConf: /etc/resolv.conf", None),
        ('resolvConf: ""', None),
        (f"staticPodPath: {K}/manifest", f"{K}/manifest"),
        (f"staticPodPath: {K}/manifests/", None),
    ],
)
def test_the_kubelets_resolver_and_its_folder_of_static_pods_must_exist(master, setting, missing):
    head = (master.root / CONFIG[1:]).read_text()
    master.write({CONFIG: f"{head}{setting}\n", "/etc/resolv.conf": "nameserver 127.0.0.1\n"})
    findings = dated(master, CONFIG, BOOT).check(["start_files", "unread_files"])["findings"]
    assert [one["id"] for one in findings] == ([f"start_files:missing:host1:{missing}"] if missing else [])


def test_a_worker_needs_no_folder_of_static_pods(master):
    shutil.rmtree(master.root / "etc/kubernetes/manifests")
    master.write({CONFIG: f"{(master.root / CONFIG[1:]).read_text()}staticPodPath: {K}/manifests\n"})
    assert status(master.check("start_files")) == "pass"


@pytest.mark.parametrize(
    ("head", "runtime", "refused"), [("", "other", True), ("", "nvidia", False), ('imports = ["/a.toml"]', "b", False)]
)
def test_containerds_default_runtime_must_have_a_table(master, head, runtime, refused):
    table = 'plugins."io.containerd.grpc.v1.cri".containerd'
    text = f'version = 2\n{head}\n[{table}]\ndefault_runtime_name = "nvidia"\n[{table}.runtimes.{runtime}]\n'
    result = master.write({"/etc/containerd/config.toml": text}).check("kubelet_restart", target_version="1.34")
    assert (("runtime_config_invalid", "fail") in codes(result)) == refused


def test_a_new_flag_in_an_environment_file_warns(master):
    assert FLAGS in only_finding(master.write({FLAGS: "MORE=--max-pods=9\n"}).check("unread_files"))["message"]


def test_what_kubeadm_wrote_passes_and_a_later_edit_does_not(master):
    backup = f"{K}/tmp/kubeadm-kubelet-config123"
    dated(master.write({backup: None}), backup, STARTED + 600)
    assert status(dated(master, CONFIG, STARTED + 601).check("unread_files")) == "pass"
    assert status(dated(master, CONFIG, STARTED + 900).check("unread_files")) == "warn"


def test_a_mounted_file_that_was_replaced_with_the_same_passes(master):
    master.write({f"{K}/scheduler.conf": kubeconfig(), f"/proc/4/root{K}/scheduler.conf": kubeconfig()})
    master.tools(curl=None)
    assert status(master.check("unread_files")) == "pass"
    assert status(master.write({f"{K}/scheduler.conf": kubeconfig() + "#\n"}).check("unread_files")) == "warn"


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("cpuManagerPolicy: Static", "Did you mean static?"),
        ("kubeReserved: {mem: 1Gi}", "'mem' in kubeReserved"),
        ("evictionHard: {memory.available: 100MB}", "no amount"),
    ],
)
def test_a_value_that_the_kubelet_refuses_fails(master, setting, words):
    head = (master.root / CONFIG[1:]).read_text()
    result = master.write({CONFIG: f"{head}{setting}\n"}).check("kubelet_config", target_version="1.34")
    assert codes(result) == [("invalid_value", "fail")]
    assert words in only_finding(result)["message"]
    down = run_check(node_health, [{"kind": "Node", "metadata": {"name": "host1"}}])
    assert links(result, down) == {"node_health:not_ready": "kubelet_config:invalid_value"}


@pytest.mark.parametrize(
    ("text", "containerd", "expected"),
    [
        ("version = 2\n[a]\n[a]\n", None, [("runtime_config_invalid", "fail")]),
        ("version = 2\n", "exit 1", [("runtime_config_invalid", "fail")]),
        ("version = 2\n[a]\n[a]\n", "exit 0", [("not_carried", "unknown")]),
        ('version = 2\ntokens = [\n"a"]\n', None, [("not_carried", "unknown")]),
    ],
)
def test_containerd_has_the_last_word_on_its_file(master, text, containerd, expected):
    master.write({"/etc/containerd/config.toml": text}).tools(containerd=containerd)
    assert codes(master.check("kubelet_restart", target_version="1.34")) == expected


@pytest.mark.parametrize(
    ("head", "release", "differs"), [("", "1.7.2", False), ("", "2.0.1", True), ("version = 2", "1.7.2", True)]
)
def test_containerd_1_ignores_the_long_name_in_a_file_without_a_version(master, head, release, differs):
    table = '[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]\nSystemdCgroup = true\n'
    master.write({"/etc/containerd/config.toml": f"{head}\n{table}"}).tools(containerd=f"echo containerd v{release}")
    result = master.tools(kubelet="echo Kubernetes v1.28.1").check("kubelet_restart", target_version="1.29")
    assert (("cgroup_driver", "warn") in codes(result)) == differs


@pytest.mark.parametrize("master", SHELLS, indirect=True)
def test_a_kubeconfig_may_be_written_in_any_style(master, pairs):
    certificate, key = (base64.b64encode(text.encode()).decode() for text in pairs[0])
    for text in (
        '{\n\t"clusters": [{"cluster": {\n\t\t"server": "https://127.0.0.1:6443"\n}}]}\n',
        kubeconfig() + f"    client-certificate-data: >-\n      {certificate}\n    client-key-data: >-\n      {key}\n",
        kubeconfig() + f"    client-certificate: {K}/pki/apiserver.crt\n    client-key-data: {key}\n",
    ):
        assert codes(master.write({f"{K}/scheduler.conf": text}).check("start_files")) == []
    other = base64.b64encode(pairs[1][1].encode()).decode()
    text = kubeconfig() + f"    client-certificate-data: {certificate}\n    client-key-data: {other}\n"
    assert codes(master.write({f"{K}/scheduler.conf": text}).check("start_files")) == [("key_mismatch", "fail")]


def test_the_credential_providers_may_be_a_folder(master):
    master.write({FLAGS: "MORE=--image-credential-provider-config=/etc/providers\n"})
    assert codes(master.check("start_files")) == [("missing", "fail")]
    assert codes(master.write({"/etc/providers": None}).check("start_files")) == []


def test_the_server_of_a_program_behind_a_proxy_is_not_asked(master):
    master.write({f"{K}/kubelet.conf": kubeconfig("https://api.lab.test")}).tools(curl="exit 6")
    assert codes(master.check("start_files")) == [("wrong_server", "fail")]
    master.write({"/proc/1/environ": "A=1\0HTTPS_PROXY=http://proxy.lab.test\0"})
    assert codes(master.check("start_files")) == []


def test_the_key_of_a_schedulers_extender_stays_on_the_host(master):
    path = f"{K}/scheduler.yaml"
    text = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"
    pod = manifest("kube-scheduler", [f"--config={path}"], {path: path})
    master.write(
        {f"{K}/manifests/kube-scheduler.yaml": pod, path: text + "extenders: [tlsConfig: {keyData: c2VjcmV0}]\n"}
    )
    assert status(master.check("start_files")) == "pass"
    assert "c2VjcmV0" not in master.sent()


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("metadata: {}\nrules:\n- level: metadata\n", "metadata: {}\nrules:\n- level: Metadata\n"),
        ("rules: [{level: None, omitStages: [Panik]}]\n", "rules: [{level: None, omitStages: [Panic]}]\n"),
    ],
)
def test_a_slip_in_the_audit_policy_is_corrected(master, wrong, right):
    finding = only_finding(
        master.write({"/srv/audit/rules.yaml": POLICY.partition("rules")[0] + wrong}).check("start_files")
    )
    assert edited(finding, wrong) == right


def test_a_level_that_is_like_none_is_left_to_a_person(master):
    finding = only_finding(
        master.write({"/srv/audit/rules.yaml": POLICY.replace("Request", "All")}).check("start_files")
    )
    assert finding["fix"]["steps"][0]["text"].startswith("Correct /srv/audit/rules.yaml")


@pytest.mark.parametrize("has_certificate", [True, False])
def test_the_kubelets_kubeconfig_is_written_anew_from_what_the_node_has(master, tmp_path, has_certificate):
    client, server = "/var/lib/kubelet/pki/kubelet-client-current.pem", "https://[2001:db8::1]:8443"
    proxy = "/var/lib/kubelet/pods/1/volumes/kubernetes.io~configmap/kube-proxy/kubeconfig.conf"
    master.write({f"{K}/pki/ca.crt": "-", proxy: kubeconfig(server), **({client: "-"} if has_certificate else {})})
    (master.root / K[1:] / "kubelet.conf").unlink()
    write = only_finding(master.check("start_files"))["fix"]["steps"][0]["command"]
    assert bool(write) == has_certificate
    if write:
        subprocess.run(["bash", "-c", write.replace(f"{K}/kubelet.conf", "written")], cwd=tmp_path, check=True)
        written = yaml.safe_load((tmp_path / "written").read_text())
        assert written["clusters"][0]["cluster"]["server"] == server
        assert written["users"][0]["user"]["client-key"] == client


def test_a_copy_without_the_kubelets_kubeconfig_only_warns(master):
    (master.root / K[1:] / "kubelet.conf").unlink()
    assert codes(master.check("start_files", root=str(master.root))) == [("missing", "warn")]

"""Every host check on the hosts of k3s, RKE2 and kOps, and what the general checks make of their files."""

import pytest

from plugins.module_utils._run.host import collect
from tests.unit.harness import codes
from tests.unit.installed_hosts import CAS, RKE2_PODS, UNITS, issued, k3s_unit, kops_files, rancher_host
from tests.unit.made_certificates import Made
from tests.unit.staged_host import KUBEADM_NODE, SHELLS, StagedHost, only_finding, status

KERNEL = {
    "/proc/1/comm": "systemd\n",
    "/proc/meminfo": "MemTotal: 8000000 kB\nMemAvailable: 4000000 kB\n",
    "/proc/sys/net/ipv4/ip_forward": "1\n",
}
CURL = """case $* in *health*) echo '{"health": "true"}';; *metrics*) ;; *) echo connected 0.0004;; esac"""
# What Docker, or an earlier kubeadm, leaves behind.
LEFTOVERS = {
    "/etc/containerd/config.toml": 'disabled_plugins = ["cri"]\n',
    "/usr/lib/systemd/system/kubelet.service": "[Service]\nExecStart=/usr/bin/kubelet --config=/etc/gone.yaml\n",
    "/proc/swaps": "Filename\n/swap.img file 1 0 -2\n",
}


def df(full="/nowhere"):
    space = f"case $2 in {full}) echo /dev/b 90000000 1 100 99% {full};; *) echo /dev/a 90000000 1 80000000 9% /;; esac"
    return f"echo Filesystem; if [ $1 = -Pk ]; then {space}; else echo /dev/a 1000 100 900 10% /; fi"


def running(staged, *units):
    shown = "\n\n".join(
        f"Id={unit}.service\nLoadState=loaded\nActiveState=active\nUnitFileState=enabled" for unit in units
    )
    return staged.write(KERNEL).tools(
        systemctl=f"echo '{shown}'",
        timedatectl="echo 'System clock synchronized: yes'",
        getent='echo "198.51.100.4 STREAM $2"',
        dig="echo ';; ->>HEADER<<- opcode: QUERY, status: NOERROR, id: 1'",
        df=df(),
        curl=CURL,
    )


def not_quiet(result):
    return {row["id"]: row["reason"] for row in result["checks"] if row["status"] not in ("pass", "skip")}


def passed(result):
    return {row["id"] for row in result["checks"] if row["status"] == "pass"}


@pytest.mark.parametrize(
    ("name", "role", "data", "shell"),
    [
        ("k3s", "server", "", "dash"),
        ("k3s", "agent", "/srv/k3s", "busybox"),
        ("rke2", "server", "/srv/rke2", "bash"),
        ("rke2", "agent", "", "dash"),
    ],
)
def test_every_check_is_quiet_on_a_healthy_host_of_k3s_or_rke2(tmp_path, name, role, data, shell):
    staged = running(rancher_host(tmp_path, name, role, LEFTOVERS, data=data, shell=shell), UNITS[name][role])
    wanted = {"host_certificates", "rancher_config", "kubelet_restart", "host_services", "api_access", "host_dns"}
    if role == "server":
        wanted |= {"host_etcd", "etcd_space"}
    if (name, role) == ("rke2", "server"):
        wanted.add("host_static_pods")
        for pid, pod in enumerate(RKE2_PODS, 100):
            staged.write(
                {f"{data}/agent/pod-manifests/{pod}.yaml": "kind: Pod\n", f"/proc/{pid}/comm": f"{pod[:15]}\n"}
            )
    before = staged.check(None, target_version="1.35")
    assert (not_quiet(before), wanted - passed(before)) == ({}, set())
    assert not_quiet(staged.check(None, phase="post", target_version="1.33.4")) == {}


def test_every_check_is_quiet_on_a_healthy_node_of_kops(tmp_path):
    staged = running(StagedHost(tmp_path, kops_files()), "kubelet", "containerd")
    result = staged.tools(kubelet="echo Kubernetes v1.33.4").check(None, target_version="1.35")
    assert (not_quiet(result), {"host_certificates", "kubelet_config"} - passed(result)) == ({}, set())


def test_on_kops_a_gate_of_the_users_still_warns(tmp_path):
    files = kops_files()
    files["/etc/sysconfig/kubelet"] = 'DAEMON_ARGS="--feature-gates=InTreePluginAWSUnregister=true,AppArmor=true"\n'
    finding = only_finding(StagedHost(tmp_path, files).check("kubelet_config", target_version="1.33"))
    assert (finding["status"], finding["evidence"]["flag"]) == ("warn", "AppArmor")
    assert "kops edit cluster" in finding["remedy"]


def test_a_node_of_kops_that_has_lost_its_file_is_replaced(tmp_path):
    staged = StagedHost(tmp_path, kops_files() | {"/var/lib/kubelet/kubelet.conf": ""})
    assert "replace the node" in only_finding(staged.check("kubelet_config", target_version="1.34"))["remedy"]


def test_a_k3s_server_without_etcd_has_none_to_ask(tmp_path):
    staged = running(rancher_host(tmp_path, "k3s", "server"), "k3s")
    (staged.root / "var/lib/rancher/k3s/server/db/etcd/config").unlink()
    assert not_quiet(staged.check(None, target_version="1.34")) == {}


@pytest.mark.parametrize("moved", ["data", "kubelet"])
def test_folders_elsewhere_are_measured(tmp_path, moved):
    # df is asked only about a path that exists outside the staged root too.
    folders = {name: tmp_path / name for name in ("data", "kubelet")}
    for folder in folders.values():
        folder.mkdir()
    files = {"/etc/rancher/rke2/config.yaml.d/k.yaml": f"kubelet-arg:\n- root-dir={folders['kubelet']}\n"}
    staged = rancher_host(tmp_path, "rke2", "agent", files | {str(folders["kubelet"]): None}, data=str(folders["data"]))
    assert str(folders[moved]) in only_finding(staged.tools(df=df(folders[moved])).check("host_disk"))["message"]


def test_a_cgroup_v1_host_of_rke2_fails_for_135_unless_it_is_allowed(tmp_path):
    staged = rancher_host(tmp_path, "rke2", "agent", {"/sys/fs/cgroup/memory": None}, version="1.34.2")
    (staged.root / "sys/fs/cgroup/cgroup.controllers").unlink()
    assert codes(staged.check("kubelet_restart", target_version="1.35")) == [("cgroup_v1", "fail")]
    staged.write({"/etc/rancher/rke2/config.yaml.d/c.yml": "kubelet-arg: fail-cgroupv1=false\n"})
    result = staged.check("kubelet_restart", target_version="1.35")
    assert (status(result), "kubeadm" in str(result["checks"])) == ("pass", False)


EXPIRED = {"start": -400, "end": -35}


@pytest.mark.parametrize(
    ("name", "role", "path", "text", "found", "words"),
    [
        ("k3s", "agent", "agent/client-kubelet.crt", issued("client-ca", **EXPIRED), "expired", "restart k3s-agent"),
        (
            "rke2",
            "server",
            "server/tls/serving-kube-apiserver.crt",
            issued("server-ca", **EXPIRED),
            "expired",
            "systemctl stop rke2-server && rke2 certificate rotate --data-dir /srv/r;",
        ),
        ("k3s", "server", "server/tls/etcd/client.crt", issued("etcd/peer-ca"), "untrusted", "k3s certificate rotate "),
        ("k3s", "server", "server/tls/request-header-ca.crt", "", "damaged", "k3s certificate rotate-ca"),
    ],
)
def test_a_certificate_is_renewed_in_the_installers_own_way(tmp_path, name, role, path, text, found, words):
    result = rancher_host(tmp_path, name, role, {f"/srv/r/{path}": text}, data="/srv/r").check("host_certificates")
    assert codes(result) == [(found, "fail")]
    assert words in only_finding(result)["remedy"]


def test_what_newer_releases_no_longer_renew_is_not_judged(tmp_path):
    old = {"/var/lib/rancher/k3s/server/tls/client-kube-proxy.crt": issued("client-ca", **EXPIRED)}
    assert status(rancher_host(tmp_path, "k3s", "server", old).check("host_certificates")) == "pass"


def test_a_leftover_of_kubeadm_only_warns(tmp_path):
    old = {"/etc/kubernetes/pki/apiserver.crt": Made("old", CAS["server-ca"], **EXPIRED).pem}
    assert codes(rancher_host(tmp_path, "rke2", "server", old).check("host_certificates")) == [("expired", "warn")]


def test_a_disabled_k3s_beside_a_node_of_kubeadm_is_a_leftover(tmp_path):
    staged = rancher_host(tmp_path, "k3s", "agent", KUBEADM_NODE | {"/etc/kubernetes/kubelet.conf": "kind: Config\n"})
    assert not collect(staged.access(), []).installer.bundled
    staged.link(
        "/etc/systemd/system/multi-user.target.wants/k3s-agent.service", "/etc/systemd/system/k3s-agent.service"
    )
    assert collect(staged.access(), []).installer.bundled


def test_a_node_of_kops_is_replaced_for_a_new_certificate(tmp_path):
    files = kops_files() | {"/srv/kubernetes/kubelet-server.crt": ""}
    assert "kops rolling-update" in only_finding(StagedHost(tmp_path, files).check("host_certificates"))["remedy"]


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    "files",
    [
        {"/etc/rancher/k3s/config.yaml.d/50-rancher.yaml": '{\n  "data-dir": "/srv/k3s/",\n  "token": "t"\n}\n'},
        k3s_unit("agent", "--data-dir", "/srv/k3s"),
        k3s_unit("agent", "-c", "/opt/own.yaml") | {"/opt/own.yaml": "data-dir: '/srv/k3s'\r\n"},
        {"/etc/systemd/system/k3s-agent.service.env": "K3S_DATA_DIR='/srv/k3s'\n"},
    ],
)
def test_the_data_folder_is_found_wherever_it_is_named(tmp_path, files, shell):
    decoys = {"/etc/rancher/k3s/config.yaml": "# data-dir: /old\netcd-arg:\n- data-dir=/old\n", "/old/agent": None}
    staged = rancher_host(tmp_path, "k3s", "agent", decoys | files, data="/srv/k3s", shell=shell)
    assert collect(staged.access(), []).installer.data == "/srv/k3s"

import pytest
import yaml

from plugins.module_utils._checks.nodes.node_health import node_health
from plugins.module_utils._checks.workloads.pod_health import pod_health
from tests.unit.edited import edited
from tests.unit.harness import codes, links, run_check
from tests.unit.module_utils._checks import kubeadm_builders as build
from tests.unit.module_utils._checks.kubeadm_builders import CONFIG, EXTRA, KIND, KUBESPRAY_FILES, UNIT, alarms
from tests.unit.module_utils._checks.workload_builders import crashing, pod
from tests.unit.staged_host import SHELLS, inventory, only_finding, status

NO_SWAP = "Filename\tType\tSize\tUsed\tPriority\n"
SWAP = {"/proc/swaps": NO_SWAP + "/dev/zram0 partition 8388604 0 100\n"}
CGROUP_V1 = {"/proc/mounts": "cgroup /sys/fs/cgroup/memory cgroup rw,memory 0 0\n"}
SYSTEMD = {CONFIG: KIND + "cgroupDriver: systemd\n"}
TOML = "/etc/containerd/config.toml"
CRI = '[plugins."io.containerd.grpc.v1.cri".containerd]\n'
RUNC = '[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]\n'
OTHER = RUNC.replace("runc", "nv")


def check(folder, files, kubelet="1.33.4", shell="dash", target="1.34", **params):
    return build.staged_node(folder, files, kubelet, shell).check("kubelet_restart", target_version=target, **params)


def before_unit(command):
    return {UNIT: build.NODE_FILES[UNIT] + f"ExecStartPre={command}\n"}


@pytest.mark.parametrize("shell", SHELLS)
def test_swap_fails_whatever_the_target_and_explains_a_dead_node(tmp_path, shell):
    result = check(tmp_path, SWAP, shell=shell, target=None)
    assert (codes(result), only_finding(result)["remedy"].splitlines()[-1]) == ([("swap_on", "fail")], "swapoff -a")
    down = run_check(node_health, [build.node("host1", ready=False)])
    assert links(result, down) == {"node_health:not_ready": "kubelet_restart:swap_on"}


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"/proc/swaps": NO_SWAP}, "pass"),
        ({"/proc/swaps": NO_SWAP + "none virtual 524288 0 0"}, "fail"),
        ({CONFIG: KIND + "failSwapOn: false\n"}, "pass"),
        ({EXTRA: "KUBELET_EXTRA_ARGS=--fail-swap-on=false"}, "pass"),
        ({CONFIG: KIND + "failSwapOn: false\n", EXTRA: "KUBELET_EXTRA_ARGS=--fail-swap-on"}, "fail"),
        ({EXTRA: "KUBELET_EXTRA_ARGS=--config-dir=/d", "/d/9.conf": KIND + "failSwapOn: false\n"}, "pass"),
        (before_unit("/sbin/swapoff -a"), "pass"),
        (KUBESPRAY_FILES, "warn"),
    ],
)
def test_whether_swap_is_refused(tmp_path, files, verdict):
    assert status(check(tmp_path, SWAP | files)) == verdict


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    ("line", "masked", "warns"),
    [
        ("/swap.img\tnone\tswap\tsw\t0\t0", None, True),
        ("UUID=1 none swap defaults 0 0\n", None, True),
        ("/dev/sda3 none swap defaults 0 0\n", "swap.target", False),
        ("/dev/sda3 none swap defaults 0 0\n", "dev-sda3.swap", False),
        (" #/swap.img none swap sw 0 0\n", None, False),
        ("/swap.img none swap sw,noauto 0 0\n", None, False),
        ("/deleted.img none swap sw 0 0\n", None, False),
    ],
)
def test_swap_that_the_next_boot_turns_on(tmp_path, shell, line, masked, warns):
    staged = build.staged_node(
        tmp_path, {"/etc/fstab": f"LABEL=a / ext4 rw 0 1\n{line}", "/swap.img": "x"}, shell=shell
    )
    if masked:
        staged.link(f"/etc/systemd/system/{masked}", "/dev/null")
    assert codes(staged.check("kubelet_restart")) == [("swap_at_boot", "warn")] * warns


@pytest.mark.parametrize(
    ("files", "target", "objects", "found"),
    [
        ({}, "1.35", [], "fail"),
        ({}, None, [], "fail"),
        ({}, "1.34.5", [], None),
        ({"/sys/fs/cgroup/cgroup.controllers": "cpu"}, "1.35", [], None),
        ({CONFIG: KIND + "failCgroupV1: false\n"}, "1.35", [], None),
        ({CONFIG: KIND + "failCgroupV1: true\n"}, "1.34.5", [], "fail"),
        ({}, "1.35", [build.mirror_pod(), build.shared_kubelet_config()], "fail"),
        ({}, "1.35", [build.mirror_pod(), build.shared_kubelet_config("failCgroupV1: false\n")], None),
        ({"/etc/eks": None}, "1.35", [], None),
        ({"/opt/kops": None}, "1.35", [], "warn"),
    ],
)
def test_cgroup_v1(tmp_path, files, target, objects, found):
    host = build.staged_node(tmp_path / "host", CGROUP_V1 | files, "1.34.2")
    only = ["kubelet_restart", "node_runtime"]
    result = build.report(tmp_path, only, target=target, objects=objects, host=host, version="v1.34.2")
    assert alarms(result) == [("cgroup_v1", found)] * bool(found)


def test_the_module_alone_fails_for_what_only_the_cluster_could_overrule(tmp_path):
    host = build.staged_node(tmp_path, CGROUP_V1, "1.34.2")
    assert codes(host.check("kubelet_restart", target_version="1.35")) == [("cgroup_v1", "fail")]


def test_what_the_cluster_overrules_takes_no_other_finding_with_it(tmp_path):
    objects = [build.mirror_pod(), build.shared_kubelet_config("failCgroupV1: false\n")]
    host = build.staged_node(tmp_path / "host", CGROUP_V1 | {"/etc/fstab": "/dev/sda2 none swap sw 0 0\n"}, "1.34.2")
    result = build.report(tmp_path, ["kubelet_restart"], target="1.35", objects=objects, host=host, version="v1.34.2")
    assert alarms(result) == [("swap_at_boot", "warn")]
    assert [row["status"] for row in result["checks"] if row["id"] == "kubelet_restart"] == ["warn"]


def test_on_kubespray_the_inventory_allows_cgroup_v1(tmp_path):
    files, allowed = CGROUP_V1 | KUBESPRAY_FILES, inventory(kubelet_fail_cgroup_v1=False)
    assert "kubelet_fail_cgroup_v1: false" in only_finding(check(tmp_path / "a", files, target="1.35"))["remedy"]
    assert status(check(tmp_path / "b", files, target="1.35", inventory=allowed)) == "pass"
    assert status(check(tmp_path / "c", files, "1.35.0", target="1.35", inventory=allowed, phase="post")) == "fail"


@pytest.mark.parametrize(
    ("files", "containerd", "differs"),
    [
        ({TOML: f"version = 2\n  {RUNC}    SystemdCgroup = true\n"}, "1.7.2", False),
        ({TOML: f"version = 2\n{RUNC}systemdCgroup = true\n"}, "1.7.2", False),
        ({TOML: f"version = 2\n{RUNC}SystemdCgroup = false # true\n"}, "1.7.2", True),
        ({TOML: f"version = 2\n{RUNC}# SystemdCgroup = true\n"}, "1.7.2", True),
        ({TOML: f"{RUNC}SystemdCgroup = false\n"}, "2.1.0", False),
        ({}, "1.7.2", True),
        ({}, None, False),
        (
            {TOML: f"version = 2\n{RUNC}", "/etc/containerd/conf.d/1.toml": f"{RUNC}SystemdCgroup = true\n"},
            "1.7.2",
            False,
        ),
        ({TOML: 'imports = ["/opt/a.toml"]\n'}, "1.7.2", False),
        (
            {
                TOML: f'version = 2\n{CRI}default_runtime_name = "nv"\n{RUNC}SystemdCgroup = true\n'
                f"{OTHER}SystemdCgroup = false"
            },
            "1.7.2",
            True,
        ),
        ({"/usr/lib/systemd/system/containerd.service": "ExecStart=/bin/containerd --config ${C}\n"}, "1.7.2", False),
        ({"/usr/lib/systemd/system/containerd.service": "ExecStart=/bin/containerd\n"}, "1.7.2", True),
        ({EXTRA: "KUBELET_EXTRA_ARGS=--container-runtime-endpoint=unix:///run/cri-dockerd.sock"}, "1.7.2", False),
    ],
)
def test_containerds_cgroup_driver(tmp_path, files, containerd, differs):
    staged = build.staged_node(tmp_path, SYSTEMD | files)
    staged.tools(containerd=containerd and f"echo containerd github.com/containerd/containerd v{containerd} 0a")
    assert codes(staged.check("kubelet_restart")) == [("cgroup_driver", "warn")] * differs


@pytest.mark.parametrize(("kubelet", "verdict"), [("1.29.1", "warn"), ("1.31.1", "pass")])
def test_cri_o_tells_a_newer_kubelet_its_driver(tmp_path, kubelet, verdict):
    files = {
        EXTRA: "KUBELET_EXTRA_ARGS=--container-runtime-endpoint=unix:///var/run/crio/crio.sock",
        "/etc/crio/crio.conf.d/02.conf": '[crio.runtime]\ncgroup_manager = "cgroupfs"\n',
    }
    assert status(check(tmp_path, SYSTEMD | files, kubelet, target=None)) == verdict


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    "text",
    [
        '[plugins.cri.registry.configs.a.auth]\npassword = "hunter2"\n',
        '[plugins.cri.registry.headers]\nX-Key = [\n"hunter2",\n]\n',
        '[plugins.cri]\nregistry.configs.a.auth = {password = "hunter2"}\n# was hunter2\n',
    ],
)
def test_a_registrys_password_stays_on_the_host(tmp_path, shell, text):
    staged = build.staged_node(tmp_path, {TOML: f"version = 2\n{text}{RUNC}SystemdCgroup = true\n"}, shell=shell)
    assert (codes(staged.check("kubelet_restart")), "hunter2" in staged.sent()) == ([("cgroup_driver", "warn")], False)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (f"version = 2\n{CRI}runtimes.runc.options = {{ SystemdCgroup = true }}\r\n", "pass"),
        (f"version = 2\n{CRI}runtimes.runc.options = {{ SystemdCgroup = false }}\n", "warn"),
        ('disabled_plugins = [\n  "cri", # as shipped\n]\n', "fail"),
        (f"{RUNC}SystemdCgroup = yes\n", "fail"),
    ],
)
def test_containerds_file_is_read_as_toml(tmp_path, text, verdict):
    endpoint = {EXTRA: "KUBELET_EXTRA_ARGS=--container-runtime-endpoint=unix:///run/containerd/containerd.sock"}
    assert status(check(tmp_path, SYSTEMD | endpoint | {TOML: text})) == verdict


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    ("saved", "files", "fails"),
    [
        ("none", {}, False),
        ("static", {}, True),
        ("none", {CONFIG: KIND + "cpuManagerPolicy: static\n"}, True),
        ("static", {EXTRA: "KUBELET_EXTRA_ARGS=--cpu-manager-policy static"}, False),
        ("static", before_unit("/bin/rm -f /var/lib/kubelet/cpu_manager_state"), False),
    ],
)
def test_a_cpu_policy_that_the_checkpoint_does_not_have(tmp_path, shell, saved, files, fails):
    checkpoint = {"/var/lib/kubelet/cpu_manager_state": f'{{"policyName":"{saved}","defaultCpuSet":"","checksum":1}}'}
    assert codes(check(tmp_path, checkpoint | files, shell=shell)) == [("cpu_policy_changed", "fail")] * fails


def static_pod(container=None, **spec):
    spec["containers"] = [{"name": "a", **(container or {})}]
    return {f"{build.MANIFESTS}/a.yaml": yaml.safe_dump({"apiVersion": "v1", "kind": "Pod", "spec": spec})}


@pytest.mark.parametrize(
    ("files", "field"),
    [
        (static_pod(imagePullSecrets=[{"name": "a"}]), "imagePullSecrets"),
        (static_pod(volumes=[{"projected": {"sources": [{"configMap": {"name": "a"}}]}}]), "configMap"),
        (static_pod({"envFrom": [{"secretRef": {"name": "a"}}]}), "secretRef"),
        (static_pod({"env": [{"valueFrom": {"fieldRef": {"fieldPath": "a"}}}]}, volumes=[{"hostPath": {}}]), None),
    ],
)
def test_a_static_pod_that_names_an_object(tmp_path, files, field):
    result = check(tmp_path / "a", files)
    assert codes(result) == [("static_pod_refused", "fail")] * bool(field)
    assert all(f"in {field}." in finding["message"] for finding in result["findings"])
    assert status(check(tmp_path / "b", files, target="1.33.9")) == "pass"


@pytest.mark.parametrize(("target", "verdict"), [("1.36", "pass"), ("1.37", "fail")])
def test_the_gate_allows_that_while_it_lasts(tmp_path, target, verdict):
    files = static_pod(serviceAccountName="a") | {CONFIG: KIND + "featureGates: {PreventStaticPodAPIReferences: false}"}
    assert status(check(tmp_path, files, "1.35.0", target=target)) == verdict


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    ("line", "socket", "disabled"),
    [
        ('disabled_plugins = ["cri"]', "/run/containerd/containerd.sock", True),
        ("disabled_plugins = ['zfs', 'io.containerd.grpc.v1.cri']", "/run/containerd/containerd.sock", True),
        ('disabled_plugins = [] # was ["cri"]', "/run/containerd/containerd.sock", False),
        ('#disabled_plugins = ["cri"]', "/run/containerd/containerd.sock", False),
        ('disabled_plugins = ["cri"]', "/run/cri-dockerd.sock", False),
    ],
)
def test_dockers_configuration_of_containerd(tmp_path, shell, line, socket, disabled):
    files = {TOML: f"{line}\n", CONFIG: KIND + f"containerRuntimeEndpoint: unix://{socket}\n"}
    assert alarms(check(tmp_path, files, shell=shell)) == [("cri_disabled", "fail")] * disabled


@pytest.mark.parametrize(("exit_code", "explained"), [(143, True), (1, False)])
def test_another_cgroup_driver_explains_pods_that_are_killed_from_outside(tmp_path, exit_code, explained):
    dying = crashing(pod("dns", namespace="kube-system", on="host1"), exitCode=exit_code)
    found = links(check(tmp_path, SYSTEMD | {TOML: "version = 2\n"}), run_check(pod_health, [dying]))
    assert found == ({"pod_health:crash_loop": "kubelet_restart:cgroup_driver"} if explained else {})


@pytest.mark.parametrize(
    ("plugins", "left"),
    [
        ('["cri"]', "[]"),
        ("['cri', 'zfs']", "[ 'zfs']"),
        ('[\n"zfs",\n"io.containerd.grpc.v1.cri",\n]', '[\n"zfs",\n\n]'),
    ],
)
def test_cri_is_taken_out_of_the_list_and_of_nothing_else(tmp_path, plugins, left):
    text = 'disabled_plugins = {}\n[plugins."io.containerd.grpc.v1.cri"]\n'
    files = {
        TOML: text.format(plugins),
        CONFIG: KIND + "containerRuntimeEndpoint: unix:///run/containerd/containerd.sock\n",
    }
    assert edited(only_finding(check(tmp_path, files)), text.format(plugins)) == text.format(left)


def test_swap_is_taken_out_of_fstab(tmp_path):
    kept, swap = "# /dev/sda3 none swap sw 0 0\n/dev/sda1 /swap ext4 defaults 0 1\n", "/dev/sda2\tnone  swap sw 0 0\n"
    assert edited(only_finding(check(tmp_path, {"/etc/fstab": kept + swap})), kept + swap) == f"{kept}#{swap}"


def test_a_machine_that_will_be_replaced_only_warns_of_its_static_pod(tmp_path):
    result = check(tmp_path, static_pod(serviceAccountName="a") | {"/run/cluster-api": None})
    assert codes(result) == [("static_pod_refused", "warn")]

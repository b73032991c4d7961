"""The tables under _releases, held against the real programs. Each is given a reason to stop before it starts."""

import functools
import json
import re
import subprocess

import pytest

from plugins.module_utils._releases import etcd, feature_gates, flags, kubeadm
from plugins.module_utils._releases.api_removals import REMOVALS, Api
from plugins.module_utils._releases.names import COMPLETE_FROM
from tests.lab import LAB, kubernetes_bin
from tests.lab.control_plane import ControlPlane
from tests.unit.made_certificates import Made

# A further release that is installed in the lab is tested too.
_INSTALLED = {int(path.parent.suffix[1:]) for path in LAB.glob("kubernetes-1.*/.installed")}
MINORS = sorted({*range(COMPLETE_FROM, 35)} | {minor for minor in _INSTALLED if minor >= COMPLETE_FROM})
every_minor = pytest.mark.parametrize("minor", MINORS)
REMOVED_GATES = feature_gates.GATES.removed

# With these, a program logs all of its flags, the hidden ones too, and then stops.
STOPS = {
    "kubelet": ["--max-pods=-1"],
    "kube-apiserver": ["--service-cluster-ip-range=none"],
    "kube-controller-manager": ["--kubeconfig=/no-such-file", "--secure-port=0"],
    "kube-scheduler": ["--master=https://127.0.0.1:1", "--secure-port=0", "--write-config-to=/dev/null"],
    "kube-proxy": ["--write-config-to=/dev/null"],
}


def answer(minor, program, *arguments):
    command = ["unshare", "--user", "--net", kubernetes_bin(f"1.{minor}") / program, *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120).stdout


def near(rows, minor):
    """The rows that change at this release or the next."""
    return {name: since for name, since in rows.items() if minor <= since <= minor + 1}


@functools.cache
def real_flags(minor, program):
    found = re.findall(r"FLAG: --([\w-]+)=", answer(minor, program, "-v=1", *STOPS[program]))
    assert "v" in found
    return {name.replace("_", "-") for name in found}


def gate_answer(minor, gates, *arguments):
    settings = ",".join(f"{name}={value}" for name, value in gates.items())
    return answer(minor, "kube-scheduler", f"--feature-gates={settings}", *arguments, "--version")


def listed_gates(minor, program):
    """The help has only those in alpha and beta."""
    found = re.findall(r"(\w+)=true\|false \(\w+ - default=(\w+)\)", answer(minor, program, "--help"))
    return {name: default == "true" for name, default in found if name not in feature_gates.GROUPS}


@every_minor
@pytest.mark.parametrize("program", flags.FLAGS)
def test_every_flag_is_known_and_is_removed_no_sooner_and_no_later_than_it_goes(minor, program):
    table, real = flags.FLAGS[program], real_flags(minor, program)
    if minor in table.changes:
        assert real - table.at(minor).keys() == set()
    assert {name for name in real if table.removed.get(name, 99) <= minor} == set()
    if minor - 1 in MINORS:
        gone = real_flags(minor - 1, program) - real
        assert gone == {name for name, since in table.removed.items() if since == minor}


@every_minor
@pytest.mark.parametrize("program", flags.FLAGS)
def test_every_listed_gate_is_known(minor, program):
    listed = listed_gates(minor, program)
    assert len(listed) > 50
    assert listed.keys() - feature_gates.GATES.at(minor).keys() == set()


@every_minor
def test_the_gates_defaults(minor):
    listed = listed_gates(minor, "kube-scheduler")
    assert listed == {name: name in feature_gates.ON_BY_DEFAULT.at(minor) for name in listed}


@every_minor
def test_a_gate_is_unknown_from_its_release_and_no_sooner(minor):
    for gate, since in near(REMOVED_GATES, minor).items():
        assert ("unrecognized feature gate" in gate_answer(minor, {gate: True})) == (since <= minor), gate


@every_minor
def test_a_gate_is_locked_from_its_release(minor):
    for setting in near(feature_gates.LOCKED.at(minor), minor):
        gate, _, value = setting.partition("=")
        if gate in feature_gates.GATES.at(minor - 1):
            assert f"locked to {value}" in gate_answer(minor, {gate: value != "true"}), gate


@every_minor
def test_every_other_gate_can_be_turned(minor):
    locked = {setting.partition("=")[0] for setting in feature_gates.LOCKED.at(minor)}
    # The table is of a later patch release, which may have more.
    gates = feature_gates.GATES.at(minor).keys() & feature_gates.GATES.at(minor - 1).keys()
    turned = {gate: gate not in feature_gates.ON_BY_DEFAULT.at(minor) for gate in gates - locked}
    assert f"Kubernetes v1.{minor}." in gate_answer(minor, turned)


def test_an_emulated_release_has_its_own_locks():
    setting = {"SchedulerQueueingHints": False}
    assert feature_gates.LOCKED.at(34)["SchedulerQueueingHints=true"] == 34
    assert "Kubernetes v1.34." in gate_answer(34, setting, "--emulated-version=1.33")


@every_minor
def test_the_admission_plugins(minor):
    listed = re.search(r"list of admission plugins: ([\w, ]+)\.", answer(minor, "kube-apiserver", "--help"))[1]
    assert set(listed.split(", ")) == flags.ADMISSION_PLUGINS.at(minor).keys()


@every_minor
def test_the_versions_of_the_schedulers_configuration(minor, tmp_path):
    for version, since in flags.REMOVED_CONFIG_APIS.items():
        if version.startswith("kubescheduler"):
            config = {"apiVersion": version, "kind": "KubeSchedulerConfiguration", "parallelism": -1}
            (tmp_path / "config").write_text(json.dumps(config))
            said = answer(minor, "kube-scheduler", f"--config={tmp_path}/config", "--secure-port=0")
            assert ("no kind" in said) == (since <= minor), said


@every_minor
def test_what_kubeadm_reads_and_the_etcd_that_it_brings(minor, tmp_path):
    version = answer(minor, "kubeadm", "version", "-o", "short").strip()
    # With the version given, kubeadm looks nothing up.
    images = ["config", "images", "list", f"--kubernetes-version={version}"]
    assert f"/etcd:3.{etcd.etcd_minor(etcd.WITH_KUBEADM, minor)}." in answer(minor, "kubeadm", *images)
    for gate, since in near(kubeadm.REMOVED_GATES, minor).items():
        said = answer(minor, "kubeadm", *images, f"--feature-gates={gate}=true")
        assert ("unrecognized feature-gate" in said) == (since <= minor), gate
    for api, since in kubeadm.REMOVED_CONFIG_VERSIONS.items():
        (tmp_path / "config").write_text(f"apiVersion: {api}\nkind: ClusterConfiguration\nkubernetesVersion: {version}")
        said = answer(minor, "kubeadm", *images[:3], f"--config={tmp_path}/config")
        assert ("/etcd:" not in said) == (since <= minor), said


def test_the_newest_api_server_has_the_gates_and_apis_that_are_not_gone():
    minor = MINORS[-1]
    flags = ["--runtime-config=api/all=true"]
    with ControlPlane(f"1.{minor}", controllers=False, apiserver_flags=flags) as cluster:
        gates = set(re.findall(r'kubernetes_feature_enabled{name="(\w+)"', cluster.kubectl("get", "--raw=/metrics")))
        served = {
            Api(*version["groupVersion"].split("/"), resource["name"])
            for group in cluster.get("/apis")["groups"]
            for version in group["versions"]
            for resource in cluster.get(f"/apis/{version['groupVersion']}")["resources"]
        }
    assert gates - feature_gates.GATES.at(minor).keys() == set(feature_gates.GROUPS)
    assert {gate for gate, since in REMOVED_GATES.items() if since == minor + 1} <= gates
    assert {REMOVALS[api].series > (1, minor) for api in served & REMOVALS.keys()} == {True}


@every_minor
def test_the_apis_that_runtime_config_may_not_name(minor, tmp_path):
    key = tmp_path / "key"
    key.write_text(Made("tokens").key)
    needed = [f"--cert-dir={tmp_path}", "--advertise-address=198.51.100.1", "--etcd-servers=unix://none"]
    needed += ["--service-account-issuer=a", f"--service-account-key-file={key}"]
    needed += [f"--service-account-signing-key-file={key}", "--bind-address=127.0.0.1", "--secure-port=6443"]
    # It reads this file after --runtime-config, and before it turns to etcd.
    needed.append("--encryption-provider-config=/no-such-file")
    for api, since in near(flags.UNREGISTERED_APIS, minor).items():
        said = answer(minor, "kube-apiserver", *needed, f"--runtime-config={api}=true")
        assert ("has not been registered" in said) == (since <= minor), said

"""The tables under _releases, held against the real programs. Each is given a reason to stop before it starts."""

import json
import re
import subprocess

import pytest

from plugins.module_utils._checks.common.settings.refusals import LOCKED_GATES, REMOVED_FLAGS, REMOVED_GATES
from plugins.module_utils._releases import etcd, flags, kubeadm
from plugins.module_utils._releases.api_removals import REMOVALS, Api
from tests.lab import LAB, kubernetes_bin
from tests.lab.control_plane import ControlPlane
from tests.lab.process import free_port
from tests.unit.made_certificates import Made

# A further release that is installed in the lab is tested too.
_INSTALLED = {int(path.parent.suffix[1:]) for path in LAB.glob("kubernetes-1.*/.installed")}
MINORS = sorted({33, 34} | {minor for minor in _INSTALLED if minor >= 23})
every_minor = pytest.mark.parametrize("minor", MINORS)
every_step = pytest.mark.parametrize("minor", [minor for minor in MINORS if minor - 1 in MINORS])


def answer(minor, program, *arguments):
    command = [kubernetes_bin(f"1.{minor}") / program, *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120).stdout


def near(rows, minor):
    """The rows that change at this release or the next, or in the gap since the last one that is installed."""
    previous = max((one for one in MINORS if one < minor), default=minor - 1)
    return {name: since for name, since in rows.items() if previous < since <= minor + 1}


def listed_flags(minor, program):
    return set(re.findall(r"(?m)^ +(?:-\w, )?(--[\w-]+)", answer(minor, program, "--help").replace("_", "-")))


def gate_answer(minor, gate):
    return answer(minor, "kube-scheduler", f"--feature-gates={gate}", "--version")


@every_minor
@pytest.mark.parametrize("program", REMOVED_FLAGS)
def test_a_flag_is_refused_from_its_release_and_no_sooner(minor, program):
    rows = REMOVED_FLAGS[program]
    assert {flag for flag in listed_flags(minor, program) if rows.get(flag, 99) <= minor} == set()
    # The help leaves out hidden flags.
    for flag, since in near(rows, minor).items():
        said = answer(minor, program, f"{flag}=1", "--no-such-flag").replace("_", "-")
        assert (f"unknown flag: {flag}" in said) == (since <= minor), flag


@every_step
@pytest.mark.parametrize("program", REMOVED_FLAGS)
def test_no_flag_went_unnoticed(minor, program):
    for flag in listed_flags(minor - 1, program) - listed_flags(minor, program) - REMOVED_FLAGS[program].keys():
        assert f"unknown flag: {flag}" not in answer(minor, program, f"{flag}=1", "--no-such-flag")


@every_minor
def test_a_gate_is_unknown_from_its_release_and_no_sooner(minor):
    for gate, since in near(REMOVED_GATES, minor).items():
        assert ("unrecognized feature gate" in gate_answer(minor, f"{gate}=true")) == (since <= minor), gate


@every_minor
def test_a_gate_is_locked_from_its_release_and_no_sooner(minor):
    for setting, since in near(LOCKED_GATES, minor).items():
        gate, _, value = setting.partition("=")
        if REMOVED_GATES.get(gate, 99) > minor:
            said = gate_answer(minor, f"{gate}={'false' if value == 'true' else 'true'}")
            assert (f"locked to {value}" in said) == (since <= minor), gate


@every_minor
def test_the_admission_plugins(minor):
    usage = answer(minor, "kube-apiserver", "--help")
    for plugin, since in flags.REMOVED_ADMISSION_PLUGINS.items():
        assert bool(re.search(rf", {plugin},", usage)) == (since > minor), plugin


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
    assert {REMOVED_GATES[gate] > minor for gate in gates & REMOVED_GATES.keys()} == {True}
    assert {gate for gate, since in REMOVED_GATES.items() if since == minor + 1} <= gates
    assert {REMOVALS[api].series > (1, minor) for api in served & REMOVALS.keys()} == {True}


@every_minor
def test_the_apis_that_runtime_config_may_not_name(minor, tmp_path):
    key = tmp_path / "key"
    key.write_text(Made("tokens").key)
    needed = [f"--cert-dir={tmp_path}", "--advertise-address=198.51.100.1", "--etcd-servers=unix://none"]
    needed += ["--service-account-issuer=a", f"--service-account-key-file={key}"]
    needed += [f"--service-account-signing-key-file={key}", "--bind-address=127.0.0.1", f"--secure-port={free_port()}"]
    # It reads this file after --runtime-config, and before it turns to etcd.
    needed.append("--encryption-provider-config=/no-such-file")
    for api, since in near(flags.UNREGISTERED_APIS, minor).items():
        said = answer(minor, "kube-apiserver", *needed, f"--runtime-config={api}=true")
        assert ("has not been registered" in said) == (since <= minor), said

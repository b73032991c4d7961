from pathlib import Path

import pytest

from plugins.module_utils._checks.common.logs.quote import said
from plugins.module_utils._checks.common.signatures.signature import Place
from plugins.module_utils._checks.common.signatures.table import SIGNATURES
from plugins.module_utils._evidence.installers import detection as installers
from plugins.module_utils._model.refs import Part, Ref

# A row's name, a tab, and a line that it must match.
SAMPLES = [line.split("\t") for line in Path(__file__).with_name("signature_samples.txt").read_text().splitlines()]
GATE = "unrecognized feature gate: Old"


def test_every_row_has_a_sample_and_its_own_name():
    assert sorted(row.name for row in SIGNATURES) == sorted({name for name, _line in SAMPLES})


@pytest.mark.parametrize(("name", "line"), SAMPLES, ids=[name for name, _line in SAMPLES])
def test_a_sample_gets_its_row_and_a_fix_wherever_it_is_said(name, line):
    account = said(line)
    assert account.signature.name == name
    assert account.cause.endswith(".")
    for installer in (profile() for profile in installers.INSTALLERS):
        for part in (None, Part.KUBELET, Part.API_SERVER):
            fix = account.fix(Place(installer, part=part))
            assert fix
            assert installer == installers.Kubeadm() or "\nkubeadm " not in fix


@pytest.mark.parametrize(
    ("place", "words"),
    [
        (Place(installers.Kubeadm(), part=Part.KUBELET), "/var/lib/kubelet/config.yaml"),
        (Place(installers.Kubespray(), part=Part.KUBELET), "kubelet_feature_gates"),
        (Place(installers.Kubeadm(), part=Part.SCHEDULER), "/etc/kubernetes/manifests/kube-scheduler.yaml"),
        (Place(installers.Rke2(), part=Part.API_SERVER), "kube-apiserver-arg"),
        (Place(installers.K3s(), part=Part.KUBELET), "systemctl restart k3s-agent"),
        (Place(installers.Kubeadm(), part=Part.SERVICE_PROXY), "daemonset/kube-proxy"),
        (Place(installers.Kubeadm(), workload=Ref("Deployment", "csi", "attacher")), "Deployment/csi/attacher"),
    ],
)
def test_a_setting_is_changed_where_its_program_gets_it(place, words):
    assert words in said(GATE).fix(place)


def test_an_unknown_line_is_still_quoted():
    account = said("the frobnicator is out of tune", "Its log")
    assert account.told("It died.") == "It died. Its log says: the frobnicator is out of tune"
    assert account.fix(Place(installers.Kubeadm())) == ""


def test_a_cause_in_the_middle_of_a_long_line_is_kept():
    line = said(f"{'before ' * 200}{GATE} token=abc123 {'after ' * 200}").line
    assert (GATE in line, "abc123" in line, len(line) <= 480) == (True, False, True)

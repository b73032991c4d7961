from pathlib import Path

import pytest

from plugins.module_utils._checks.common.logs.quote import quote_line
from plugins.module_utils._checks.common.signatures.signature import Program, Speaker
from plugins.module_utils._checks.common.signatures.table import SIGNATURES
from plugins.module_utils._evidence.installers import detection as installers
from plugins.module_utils._model.fixes import Place
from plugins.module_utils._model.refs import Part, Ref
from tests.recording import record_commands

# A row's name, a tab, and a line that it must match.
SAMPLES = [line.split("\t") for line in Path(__file__).with_name("signature_samples.txt").read_text().splitlines()]
GATE = "unrecognized feature gate: Old"


def test_every_row_has_a_sample_and_its_own_name():
    assert sorted(row.name for row in SIGNATURES) == sorted({name for name, _line in SAMPLES})


@pytest.mark.parametrize(("name", "line"), SAMPLES, ids=[name for name, _line in SAMPLES])
def test_a_sample_gets_its_row_and_a_fix_wherever_it_is_said(name, line):
    (row,) = (row for row in SIGNATURES if row.name == name)
    for program in (program for program in Program if program in row.printed_by):
        quote = quote_line(line, program)
        assert quote.signature is row, program
    assert quote.cause.endswith(".")
    for installer in (profile() for profile in installers.INSTALLERS):
        for part in (None, Part.KUBELET, Part.API_SERVER):
            fix = quote.fix(Speaker(installer, part=part))
            assert fix
            record_commands(name, fix)
            assert installer == installers.Kubeadm() or "\nkubeadm " not in str(fix)


@pytest.mark.parametrize(
    ("speaker", "words"),
    [
        (Speaker(installers.Kubeadm(), part=Part.KUBELET), "/var/lib/kubelet/config.yaml"),
        (Speaker(installers.Kubespray(), part=Part.KUBELET), "kubelet_feature_gates"),
        (Speaker(installers.Kubeadm(), part=Part.SCHEDULER), "/etc/kubernetes/manifests/kube-scheduler.yaml"),
        (Speaker(installers.Rke2(), part=Part.API_SERVER), "kube-apiserver-arg"),
        (Speaker(installers.K3s(), part=Part.KUBELET), "systemctl restart k3s-agent"),
        (Speaker(installers.Kubeadm(), part=Part.SERVICE_PROXY), "daemonset/kube-proxy"),
        (Speaker(installers.Kubeadm(), workload=Ref("Deployment", "csi", "attacher")), "Deployment/csi/attacher"),
    ],
)
def test_a_setting_is_changed_where_its_program_gets_it(speaker, words):
    assert words in str(quote_line(GATE, Program.ANY).fix(speaker))


@pytest.mark.parametrize(
    ("line", "printer", "other"),
    [
        ("Error pulling image r.test/a:1: unauthorized", Program.STATUS, Program.RUNTIME),
        ("could not pull a job from the queue: connection refused", Program.POD_START, Program.CONTAINER),
        ('secret "tls" not found', Program.STATUS, Program.NODE),
        ("Node password rejected", Program.K3S, Program.STATUS),
        ("GET result: Forbidden", Program.IGNITION, Program.ANY),
    ],
)
def test_a_line_is_known_only_from_a_program_that_prints_it(line, printer, other):
    assert quote_line(line, printer).signature
    assert not quote_line(line, other).signature


def test_a_command_is_typed_on_the_speakers_node_or_at_a_client():
    speaker = Speaker(installers.Kubeadm(), node="w1")
    lines = ("listen tcp :9100: bind: address already in use", 'User "system:anonymous" cannot get')
    assert [quote_line(line, Program.POD).fix(speaker).steps[-1].where for line in lines] == [
        "on w1",
        Place.CLIENT.value,
    ]


def test_an_unknown_line_is_still_quoted():
    quote = quote_line("the frobnicator is out of tune", Program.POD, "Its log")
    assert quote.added_to("It died.") == "It died. Its log says: the frobnicator is out of tune"
    assert not quote.fix(Speaker(installers.Kubeadm()))


def test_a_cause_in_the_middle_of_a_long_line_is_kept():
    line = quote_line(f"{'before ' * 200}{GATE} token=abc123 {'after ' * 200}", Program.POD).line
    assert (GATE in line, "abc123" in line, len(line) <= 480) == (True, False, True)

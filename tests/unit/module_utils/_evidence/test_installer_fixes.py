import pytest

from plugins.module_utils._evidence.installers.detection import INSTALLERS, Kubeadm, Kubespray, Unknown
from plugins.module_utils._model.refs import PROGRAMS, Part
from plugins.module_utils._run.host import collect
from tests.unit.staged_host import StagedHost


def every_command(installer):
    fixes = [
        *(installer.change(Part.KUBELET, "Remove Old", in_file) for in_file in (False, True)),
        *(installer.change(part, "Remove --old") for part in PROGRAMS),
        installer.upgrade_node("n1"),
        installer.renew_certificates(),
    ]
    return [step.command for fix in fixes for step in fix.steps if step.command]


@pytest.mark.parametrize("profile", INSTALLERS)
def test_only_kubeadm_gets_its_commands(profile):
    assert any("kubeadm " in command for command in every_command(profile())) == (profile is Kubeadm)


def test_an_unknown_installer_gets_no_command():
    assert every_command(Unknown()) == []


def test_a_name_stays_one_word():
    assert str(Kubespray().upgrade_node("a; reboot")).endswith("--limit 'a; reboot'")


@pytest.mark.parametrize(
    ("name", "folders", "unit"),
    [
        ("k3s", ["agent"], "k3s-agent"),
        ("k3s", ["agent", "server/tls"], "k3s"),
        ("rke2", ["agent"], "rke2-agent"),
        ("rke2", ["agent", "server/tls"], "rke2-server"),
    ],
)
def test_a_host_is_told_to_restart_the_unit_that_it_has(tmp_path, name, folders, unit):
    staged = StagedHost(tmp_path, {f"/var/lib/rancher/{name}/{folder}": None for folder in folders})
    fix = collect(staged.access(), []).installer.change(Part.KUBELET, "Remove --old")
    assert fix.steps[-1].command.endswith(f"restart {unit}")

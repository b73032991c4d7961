"""The judge of printed commands must itself be able to object."""

import pytest

from tests.pasting import objections, unset_variables


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("kubectl rollout status -n a daemonset/b", "time limit"),
        ("systemctl restart kubelet && journalctl -u kubelet -f --no-pager", "time limit"),
        ("oc adm drain a --ignore-daemonsets", "time limit"),
        ("kubectl delete pod -n a b", "time limit"),
        ("until test -e /a; do sleep 1; done", "time limit"),
        ("vi /etc/a && systemctl restart b", "editor"),
        ("systemctl status kubelet", "pager"),
        ("ansible-playbook -i INVENTORY upgrade.yml", "placeholder"),
        ("kubeadm kubeconfig user --client-name <node>", "syntax error"),
        ("rm $file", "SC2086"),
    ],
)
def test_what_is_not_fit_to_paste_is_named(command, reason):
    assert any(reason in line for line in objections({("check:code", command)}))


@pytest.mark.parametrize(
    "command",
    [
        "kubectl rollout status -n a daemonset/b --timeout=5m",
        "timeout 60 sh -c 'until test -e /a; do sleep 1; done'",
        "journalctl -u kubelet | tail -n 50",
        "kubectl get pod -n a 'x; vi y'",
    ],
)
def test_a_command_that_ends_by_itself_is_accepted(command):
    assert objections({("check:code", command)}) == []


def test_a_variable_must_be_set_by_the_same_fix():
    save, restore = 'old=$(mktemp) && cp a "$old"', 'cp "$old" "$HOME/a" && awk \'{print $other}\' a'
    assert (unset_variables([save, restore]), unset_variables([restore])) == ([], ["old"])

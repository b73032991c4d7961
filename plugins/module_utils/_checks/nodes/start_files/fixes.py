"""How a file that a program reads at its start is mended. Each fix ends with that program's restart."""

from __future__ import annotations

import re

from ...api import Fix, Host, Place, by_hand, command, edit_file, literal, replacement, shell
from .documents import Problem
from .files import CLUSTER_CA, KUBELET_CLIENT, StartFile, restart

_URL = re.compile(r"https://[\w.:\[\]-]{1,260}/?")


def correct(host: Host, file: StartFile, problem: Problem) -> Fix:
    fix = by_hand(f"Correct {file.path}, or restore it from a backup.")
    if problem.correction:
        fix = edit_file(file.path, problem.correction, on=Place.HOST, purpose="Correct the spelling.")
    return fix + restart(host, file.program)


def new_pair(host: Host, key: StartFile, certificate: str) -> Fix:
    restore = by_hand(f"Put back the {key.path} and the {certificate} that belong together, from a backup.")
    return (host.installer.remake_certificate(certificate) or restore) + restart(host, key.program)


def set_server(host: Host, file: StartFile, wrong: str, right: str, purpose: str = "") -> Fix:
    """`right` is empty where the host's other files do not settle it."""
    fix = by_hand(f"Set server in {file.path} to the API server's address.")
    if _URL.fullmatch(wrong) and _URL.fullmatch(right):
        script = f"s/{literal(wrong)}/{replacement(right)}/"
        fix = edit_file(file.path, script, on=Place.HOST, purpose=f"Set its server to {right}. {purpose}".strip())
    return fix + restart(host, file.program)


def new_kubelet_login(host: Host, file: StartFile) -> Fix:
    """kubeadm's holds no secret: it names the CA, the server, and the certificate that the kubelet renews itself."""
    servers = set(host.sent("proxy servers").get("", "").split())
    server = servers.pop() if len(servers) == 1 else ""
    if not (host.installer.reads_stored_config and _URL.fullmatch(server)):
        advice = f"Restore {file.path} from a backup. Or copy another node's, if that only names {KUBELET_CLIENT}"
        return by_hand(f"{advice} and holds no key itself.") + restart(host, file.program)
    lines = (
        "apiVersion: v1",
        "kind: Config",
        "current-context: default",
        "contexts: [{name: default, context: {cluster: default, user: default}}]",
        f'clusters: [{{name: default, cluster: {{server: "{server}", certificate-authority: {CLUSTER_CA}}}}}]',
        f"users: [{{name: default, user: {{client-certificate: {KUBELET_CLIENT}, client-key: {KUBELET_CLIENT}}}}}]",
    )
    write = command("printf", r"%s\n", *lines)
    purpose = "Write it anew, with the kubelet's own certificate and the server that kube-proxy uses."
    steps = shell(f"(umask 077 && {write} > {command(file.path)})", on=Place.HOST, purpose=purpose)
    return steps + restart(host, file.program)

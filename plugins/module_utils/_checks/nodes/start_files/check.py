"""Faults in the files that the kubelet and the control plane read when they start. Until then, they do no harm."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ...._releases.flags import KUBELET
from ...api import ABSENT, DIRECTORY, EMPTY, FAIL, KUBERNETES, MASTER, NODE, WARN, Code, Effect, Events, Examined
from ...api import Finding, Fix, Host, Moment, NotApplicable, NotCarried, Note, Run, Status, Unreadable, by_hand
from ...api import excerpt, host_check, listed
from ...common.hosts.basics import RESTART_PATIENCE
from ...common.settings.manifests import PARTS
from .documents import Problem, problem_in
from .files import STATIC_PODS, StartFile, changed_after_start, parts_of, restart, start_files_of, start_probes
from .fixes import correct, new_kubelet_login, new_pair, set_server

_STOPS = [Effect.CANNOT_START]
MISSING = Code(
    "missing",
    "A file that a program reads at its start does not exist, so the program will not survive its next restart.",
    _STOPS,
    severity=[FAIL, WARN],
    fix="Restore the file from a backup, or correct the flag that names it.",
)
NOT_MOUNTED = Code(
    "not_mounted",
    "A static pod is given a file that lies in none of its mounts, so its program cannot see the file.",
    _STOPS,
    severity=[FAIL],
    fix="Mount the file's folder into the pod, or correct the path.",
)
INVALID = Code(
    "invalid",
    "A file that a program reads at its start does not parse, or has a value that the program refuses.",
    _STOPS,
    severity=[FAIL],
    fix="Correct the file, or restore it from a backup, and then restart the program.",
)
KEY_MISMATCH = Code(
    "key_mismatch",
    "A private key does not belong to its certificate, so the program cannot load the pair.",
    _STOPS,
    severity=[FAIL],
    fix="Make a new pair with the installer, or restore the two files that belong together.",
)
WRONG_SERVER = Code(
    "wrong_server",
    "A program's kubeconfig names an address that is not the API server's, so the program can do no work.",
    _STOPS,
    severity=[FAIL, WARN],
    fix="Set the kubeconfig's server to the API server's address, and restart the program.",
)

_KEY_OF = {
    "--tls-cert-file": "--tls-private-key-file",
    "--etcd-certfile": "--etcd-keyfile",
    "--kubelet-client-certificate": "--kubelet-client-key",
    "--proxy-client-cert-file": "--proxy-client-key-file",
    "--cluster-signing-cert-file": "--cluster-signing-key-file",
    "--cert-file": "--key-file",
    "--peer-cert-file": "--peer-key-file",
}
# An image has files of its own there.
_IN_IMAGES = ("/etc/ssl/certs/", "/usr/", "/dev/")
_MAY_BE_FOLDER = ("--image-credential-provider-config", STATIC_PODS)
# curl's statuses for a name that does not resolve, and for a connection that is refused.
_NOBODY_THERE = (6, 7)


@host_check(
    codes=[MISSING, NOT_MOUNTED, INVALID, KEY_MISMATCH, WRONG_SERVER],
    platforms=(KUBERNETES,),
    roles=(MASTER, NODE),
    probes=lambda run: start_probes(),
    moments=[Moment.BEFORE_DRAIN, Moment.BEFORE_MASTER],
)
def start_files(host: Host, run: Run) -> Events:
    """The files that the kubelet and the control plane are given exist and parse, and keys match their certificates."""
    files = start_files_of(host)
    if not files:
        raise NotApplicable("Neither the kubelet's unit nor a manifest of the control plane names a file.")
    yield Examined(len(files))
    # Several flags and programs may name one file.
    findings = {finding.subject: finding for file in files for finding in _faults(host, file, files)}
    yield from findings.values()
    states = host.said("start_file")
    unseen = [file.path for file in files if file.path and host.subject(file.path) not in findings]
    if unseen := [path for path in unseen if states.get(path, ABSENT) == ABSENT]:
        yield Note(f"{listed(unseen)} could not be looked at.")
    if "openssl" not in host.said("has") and any(file.flag in _KEY_OF for file in files):
        yield Note("The host has no openssl command, so keys were not matched to their certificates.")
    host.require_access("start_files")


def _faults(host: Host, file: StartFile, files: Sequence[StartFile]) -> Iterator[Finding]:
    state = host.said("start_file").get(file.path)
    if not file.path and not file.named.startswith(_IN_IMAGES):
        fix = host.installer.change(PARTS[file.program], "Mount the file's folder, or correct the path,")
        yield _finding(host, NOT_MOUNTED, file, "lies in none of the pod's mounts.", fix)
    elif state == ABSENT or (state == DIRECTORY and file.flag not in _MAY_BE_FOLDER):
        yield from _missing(host, file, "does not exist." if state == ABSENT else "is a folder.")
    elif problem := _problem(host, file):
        yield _finding(host, INVALID, file, problem.words, correct(host, file, problem))
    elif file.flag.endswith("kubeconfig"):
        yield from _key(host, file, file.path)
        yield from _server(host, file, files)
    else:
        for key in (one for one in files if one.program == file.program and one.flag == _KEY_OF.get(file.flag)):
            yield from _key(host, key, file.path)


def _finding(host: Host, code: Code, file: StartFile, words: str, fix: Fix, status: Status = FAIL) -> Finding:
    path, outcome = file.path or file.named, "will not work after its next start" if status == FAIL else "may fail"
    programs = [file.program, *(PARTS if file.flag == STATIC_PODS else ())]
    return Finding(
        code,
        status=status,
        subject=host.subject(path),
        message=f"{path}, which {file.program} is given as {file.setting}, {words} So {file.program} {outcome}, and "
        "every upgrade restarts it.",
        fix=fix,
        details={"nodes": [host.hostname], "program": file.program},
        # The kubelet may be about to write its kubeconfig.
        patience=RESTART_PATIENCE if code is MISSING else 0,
        affects={ref for one in programs for ref in parts_of(host, one)},
        shared_fault=f"{path} {words}",
    )


def _missing(host: Host, file: StartFile, words: str) -> Iterator[Finding]:
    fix = by_hand(f"Restore {file.path} from a backup, or correct {file.setting}.") + restart(host, file.program)
    is_login = (file.program, file.flag) == (KUBELET, "--kubeconfig")
    if is_login:
        bootstrap = file.configuration.flag("--bootstrap-kubeconfig")
        if bootstrap and host.said("start_file").get(bootstrap.value) != ABSENT:
            return
        fix = new_kubelet_login(host, file)
    if host.running:
        yield _finding(host, MISSING, file, words, fix)
    # A copy of a host's files often leaves out those that hold keys, and an sosreport always does.
    elif is_login and not host.said("sosreport"):
        yield _finding(host, MISSING, file, "is not among the files that were copied from the host.", fix, WARN)


def _problem(host: Host, file: StartFile) -> Problem | None:
    text, servers = host.sent("document ").get(file.path), host.sent("servers ").get(file.path)
    is_login = file.flag == "--kubeconfig"
    if host.running and host.said("start_file").get(file.path) == EMPTY:
        is_needed = is_login or file.flag in (*_KEY_OF, *_KEY_OF.values(), "--audit-policy-file", "--client-ca-file")
        return Problem("is empty.") if is_needed else None
    if host.running and is_login and servers is not None and not servers.strip():
        return Problem("names no server.")
    # Only an openssl that is seen to work can show a file to be damaged.
    if host.running and any(host.sent("public ").values()):
        for sort in ("key", "certificate"):
            if host.sent(f"public {sort} ").get(file.path) == "":
                return Problem(f"holds no {sort} that can be read.")
    return None if text is None else problem_in(file.flag, text)


def _key(host: Host, key: StartFile, certificate: str) -> Iterator[Finding]:
    public = host.sent("public key ").get(key.path), host.sent("public certificate ").get(certificate)
    if all(public) and public[0] != public[1]:
        words = f"is not the key of {certificate}."
        if certificate == key.path:
            words = "has a key that is not that of its certificate."
        yield _finding(host, KEY_MISMATCH, key, words, new_pair(host, key, certificate))


def _server(host: Host, file: StartFile, files: Sequence[StartFile]) -> Iterator[Finding]:
    servers = {path: text.split() for path, text in host.sent("servers ").items()}
    if len(servers.get(file.path, ())) != 1:
        return
    (server,) = servers.pop(file.path)
    others = [one for named in servers.values() for one in named]
    if server in others:
        return
    own, answer = _own_api_server(server, files), _answer(host, file)
    usual = own or (others[0] if len(set(others)) == 1 else "")
    names = f"names the server {excerpt(server, 120)}"
    if answer in _NOBODY_THERE and changed_after_start(host, file.program, file.path):
        fix = set_server(host, file, server, usual)
        yield _finding(host, WRONG_SERVER, file, f"now {names}, where nothing answers.", fix)
    # A load balancer on this host may have that port, but then another kubeconfig would most likely name it too.
    elif own and others and answer != 0:
        fix = set_server(host, file, server, usual, "Leave it if a load balancer of yours has that port.")
        yield _finding(host, WRONG_SERVER, file, f"{names}, but this host's API server is at {own}.", fix, WARN)


def _answer(host: Host, file: StartFile) -> int | None:
    """curl's status, if the server was asked."""
    try:
        return host.output(f"server {file.path}").status if f"server {file.path}" in host.commands("server ") else None
    except (NotCarried, Unreadable):
        return None


def _own_api_server(server: str, files: Sequence[StartFile]) -> str:
    """The right URL, for one that has the address of this host's API server and another port."""
    api = next((file.configuration for file in files if file.program == "kube-apiserver"), None)
    url = re.fullmatch(r"(https://\[?(.*?)\]?)(?::(\d+))?/?", server)
    if not api or not url or url[2] != api.setting("", "--advertise-address", ""):
        return ""
    port = api.setting("", "--secure-port", "6443")
    return f"{url[1]}:{port}" if (url[3] or "443") != port else ""

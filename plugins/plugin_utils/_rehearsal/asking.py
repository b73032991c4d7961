"""Start one program just far enough to accept or refuse its settings, and understand what it says.

Each validates its settings first, and only then needs a cluster. A line that it prints after that is its acceptance.
"""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...module_utils._checks.common.rehearsal.secrets import LETTER
from ...module_utils._formats.arguments import Flag
from .programs import API_SERVER, CONTROLLER_MANAGER, COREDNS, KUBE_PROXY, KUBEADM, KUBELET, SCHEDULER
from .runtime import SOCKET, stand_in_runtime
from .sandbox import SECONDS, Ending, Sandbox
from .stand_ins import ADDRESSES, KUBECONFIG, NODE, PEM, files_for, pem, usable_flags
from .trial import Answer, Trial, Verdict

KUBEADM_FILE, COREFILE = "/kubeadm-config.yaml", "/etc/coredns/Corefile"
# In place of a flag, the name of each of kubeadm's phases that is to run.
PHASE = "phase"


@dataclass(frozen=True)
class _Way:
    accepted: str
    # Flags that it needs, unless it has them, and flags that win over its own.
    defaults: Mapping[str, str] = field(default_factory=dict)
    overrides: Mapping[str, str] = field(default_factory=dict)


_NO_LOOKUP = {"--authentication-skip-lookup": "true"}
_WAYS = {
    # Its next step is to open etcd. By then it has loaded authentication, audit, encryption and admission.
    API_SERVER: _Way(
        r"Using reconciler",
        defaults={
            "--advertise-address": ADDRESSES[4],
            "--etcd-servers": "https://127.0.0.1:2379",
            "--service-account-issuer": "https://kubernetes.default.svc",
            "--service-account-key-file": PEM,
            "--service-account-signing-key-file": PEM,
        },
    ),
    CONTROLLER_MANAGER: _Way(r"Serving securely|Golang settings", {"--kubeconfig": KUBECONFIG}, _NO_LOOKUP),
    SCHEDULER: _Way(r"Starting Kubernetes Scheduler", {"--kubeconfig": KUBECONFIG}, _NO_LOOKUP),
    KUBE_PROXY: _Way(r"Wrote configuration", overrides={"--write-config-to": "/dev/null"}),
    # It goes on until it misses the kernel's log. Or it finds that the controller lacks the node's CPUs or cgroups.
    KUBELET: _Way(
        r"failed to run Kubelet: .*(/dev/kmsg|(not enough|amount of) (cpus|CPUs)|NUMA node|/sys/fs/cgroup"
        r"|missing (controllers|paths)|mountpoints? for)",
        defaults={"--kubeconfig": KUBECONFIG},
        overrides={
            "--container-runtime-endpoint": f"unix:///{SOCKET}",
            "--image-service-endpoint": f"unix:///{SOCKET}",
            "--fail-swap-on": "false",
            "--hostname-override": NODE,
            "--tls-cert-file": PEM,
            "--tls-private-key-file": PEM,
        },
    ),
    COREDNS: _Way(r"^CoreDNS-\d"),
}
_IN_A_POD = {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": "1"}
_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"

_KLOG = re.compile(r"[IWEF]\d{4} [\d:.]+ +\d+ [\w.-]+:\d+\] ")
# The start of the message with which a program ends.
_LAST_WORDS = re.compile(r'(?m)^(?:[Ee]rror\b|panic: |F\d{4} |E\d{4} .*"command failed"|\{.*"command failed")')
_AFTERWORD = re.compile(r"(?m)^(Usage:|goroutine \d+|To see the stack trace|[IWE]\d{4} )")
# What comes from the sandbox and its stand-ins, and not from the settings.
_OF_THE_SANDBOX = re.compile(
    r"no such file|network is unreachable|permission denied|not permitted|read-only file|deadline exceeded|dial "
    r"|timed out|no space left|too many open|cannot allocate|address family|runtime error|^(unshare|mount):"
    r"|\bPEM\b|x509: ",
    re.IGNORECASE,
)
_FIRST_CPU = Flag("--reserved-cpus", "0")
_NEEDS_TRUE = re.compile(r'invalid argument "" for "(--[\w-]+)" flag: strconv\.ParseBool')


def ask(trial: Trial, program: Path) -> Answer:
    if trial.program == KUBEADM:
        return _ask_kubeadm(trial, program)
    way, files = _WAYS[trial.program], files_for(trial)
    if trial.program == COREDNS:
        files |= {
            "/etc/resolv.conf": f"nameserver {ADDRESSES[4]}\n",
            f"{_ACCOUNT}/token": "-",
            f"{_ACCOUNT}/ca.crt": pem(),
        }
    sandbox, accepted = Sandbox(program.parent, files), re.compile(way.accepted, re.MULTILINE)
    with stand_in_runtime(sandbox.root) if trial.program == KUBELET else contextlib.nullcontext():
        ending = sandbox.run(program, _arguments(trial, way), accepted, _IN_A_POD if trial.program == COREDNS else {})
    if accepted.search(ending.output):
        return Answer(Verdict.ACCEPTED)
    answer = _not_accepted(trial, ending)
    # A Flag does not tell a switch with no value from an empty value, but the program does.
    if (switch := _NEEDS_TRUE.search(answer.quote)) and any(f.name == switch[1] and not f.value for f in trial.flags):
        flags = (replace(flag, value=flag.value or "true") if flag.name == switch[1] else flag for flag in trial.flags)
        return ask(replace(trial, flags=tuple(flags)), program)
    # The controller has other CPUs than the node, and there is more to judge after those.
    if "not a subset of online-cpus" in answer.quote:
        if _FIRST_CPU in trial.flags[-1:]:
            return replace(answer, verdict=Verdict.UNKNOWN)
        return ask(replace(trial, flags=(*trial.flags, _FIRST_CPU)), program)
    return answer


def _arguments(trial: Trial, way: _Way) -> list[str]:
    if trial.program == COREDNS:
        return ["-conf", COREFILE]
    own = usable_flags(trial)
    names = {flag.name for flag in own}
    # An outside signer takes the place of the keys.
    if "--service-account-signing-endpoint" in names:
        names |= {"--service-account-key-file", "--service-account-signing-key-file"}
    added = [*((name, value) for name, value in way.defaults.items() if name not in names), *way.overrides.items()]
    return [f"{flag.name}={flag.value}" for flag in (*own, *(Flag(*pair) for pair in added))]


def _ask_kubeadm(trial: Trial, program: Path) -> Answer:
    sandbox = Sandbox(program.parent, {path: file.text or "" for path, file in trial.files.items()})
    for flag in trial.flags:
        ending = sandbox.run(program, ["init", PHASE, *flag.value.split(), f"--config={KUBEADM_FILE}"])
        if ending.status != 0:
            return _not_accepted(trial, ending)
    paths = (*sandbox.root.glob("etc/kubernetes/manifests/*.yaml"), *sandbox.root.glob("var/lib/kubelet/config.yaml"))
    written = {f"/{path.relative_to(sandbox.root)}": path.read_text(encoding="utf-8") for path in paths}
    return Answer(Verdict.ACCEPTED, written=written)


def _not_accepted(trial: Trial, ending: Ending) -> Answer:
    if ending.status is None:
        return Answer(Verdict.UNKNOWN, f"It gave no answer within {SECONDS} seconds.")
    quote = _last_words(trial.program, ending.output)
    if not quote or not ending.status:
        last = ending.output.strip().rpartition("\n")[2]
        return Answer(Verdict.UNKNOWN, f"It ended with the status {ending.status}. {_KLOG.sub('', last)}")
    is_missed = any(file.text is None and path in quote for path, file in trial.files.items())
    if not is_missed and (_OF_THE_SANDBOX.search(quote) or LETTER * 6 in quote):
        return Answer(Verdict.UNKNOWN, quote)
    return Answer(Verdict.REFUSED, quote)


def _last_words(program: str, output: str) -> str:
    """On one line, without the time and the other marks of a log."""
    starts = [found.start() for found in _LAST_WORDS.finditer(output)]
    if not starts:
        # These two print their error bare, after any warnings.
        lines = [line for line in output.splitlines() if not (_AFTERWORD.match(line) or line.startswith("["))]
        return " ".join(" ".join(lines).split()) if program in (KUBEADM, COREDNS) else ""
    first, _, rest = output[starts[-1] :].partition("\n")
    text = f"{_KLOG.sub('', first)}\n{_AFTERWORD.split(rest)[0]}".strip()
    with contextlib.suppress(ValueError, KeyError):
        if first.startswith("{"):
            text = json.loads(first)["err"]
        elif text.startswith('"command failed" err="'):
            text = json.JSONDecoder().raw_decode(text.partition("err=")[2])[0]
    text = re.sub(r'(?s)^"command failed" err=<(.*)>$|^[Ee]rror: (.*)', lambda found: found[1] or found[2], text)
    # The kubelet adds all of its configuration to a fault in it.
    return " ".join(text.partition(", path: &TypeMeta")[0].split())

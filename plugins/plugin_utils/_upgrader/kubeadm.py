"""What kubeadm says when it stops, in its own output or in the result of a task that ran it."""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass

# Among the first lines of each run of `kubeadm upgrade`.
BEGINS = re.compile(
    r"\[upgrade/config\] Making sure|\[upgrade(?:/config)?\] Reading configuration"
    r"|\[(?:upgrade/)?preflight\] Running pre-?flight checks"
)
_SUCCEEDED = re.compile(r"\[upgrade(?:/successful)?\] (?:SUCCESS!|The .{1,40} was successfully up)")
_FATAL = re.compile(r"(?:error: )?(?:error execution phase |\[[\w/-]+\] (?:FATAL|Some fatal errors))")
# What follows any error: the hint, or with -v5 the trace.
_AFTER_ERROR = re.compile(r"To see the stack trace of this error|k8s\.io/kubernetes/cmd/kubeadm/")
_PROGRESS = re.compile(r"\[[a-z][\w/-]*\] |[IW]\d{4} |Static pod: |\s*\[WARNING ")
_PHASE = re.compile(r"error execution phase ([\w/-]+)|^(?:error: )?\[([\w/-]+)\] (?:FATAL|Some fatal)", re.MULTILINE)
_WRAPPING = re.compile(
    r"^(?:error: |error execution phase [\w/-]+: |\[[\w/-]+\] FATAL: |couldn't complete the static pod upgrade: "
    r"|fatal error when trying to upgrade the etcd cluster, rolled the state back to pre-upgrade state: "
    r"|couldn't upgrade control plane\. kubeadm has tried to recover everything into the earlier state\. "
    r"Errors faced: )+"
)
_ROLLED_BACK = re.compile(r"recover everything into the earlier state|rolled the state back")
_PREFLIGHT_ERROR = re.compile(r"\[ERROR [^\]\n]+\]: .*")
_COMPONENT = re.compile(r'Preparing for "([\w-]+)" upgrade')
_NODE = re.compile(r"Static pod: (?:kube-apiserver|etcd)-(\S+) hash")


@dataclass(frozen=True)
class KubeadmError:
    text: str
    # Each is empty where the output does not say.
    phase: str
    node: str
    # The static pod that it was replacing, if it then put the old one back.
    rolled_back: str


def kubeadm_error(output: str) -> KubeadmError | None:
    """None if the output is not kubeadm's, or ends well."""
    lines = output.splitlines()
    ends = (number for number, line in enumerate(lines) if _AFTER_ERROR.match(line))
    end = next(ends, None)
    fatal = [number for number, line in enumerate(lines) if _FATAL.match(line)]
    if end is None and not fatal:
        return None
    if fatal:
        start = fatal[-1]
    else:
        above = list(itertools.takewhile(lambda line: not _PROGRESS.match(line), reversed(lines[:end])))[:10]
        start = (end or 0) - next((n for n, line in enumerate(above, 1) if line.startswith("error: ")), len(above))
    if any(map(_SUCCEEDED.match, lines[start:])):
        return None
    # Since 1.34 the errors of the preflight stand above the line that says that it failed.
    text = " ".join(dict.fromkeys(_PREFLIGHT_ERROR.findall(output))) if _in_preflight(lines[start:]) else ""
    more = itertools.takewhile(lambda line: not (_AFTER_ERROR.match(line) or _PROGRESS.match(line)), lines[start + 1 :])
    error = " ".join([lines[start], *itertools.islice(more, 11)])
    phase = _PHASE.search("\n".join(lines[start:]))
    return KubeadmError(
        text or _WRAPPING.sub("", error.strip()),
        "".join(phase.groups("")) if phase else "",
        "".join(_NODE.findall(output)[-1:]),
        ("".join(_COMPONENT.findall(output)[-1:]) or "a static pod") if _ROLLED_BACK.search(error) else "",
    )


def _in_preflight(error: list[str]) -> bool:
    return any("Some fatal errors" in line or "preflight checks failed" in line for line in error[:2])

"""The check rhel_kernel."""

from __future__ import annotations

import re

from ..api import ETCD, FAIL, MASTER, NODE, OPENSHIFT3, PRE, Code, Events, Examined, Finding, Host, NotApplicable
from ..api import NotCarried, Place, Run, bounded, by_hand, host_check, probes, shell, verify
from ..common.openshift.openshift_ansible import refusal_status, require_release
from ..common.target.versions import assumption

TOO_OLD = Code(
    "too_old",
    "The running kernel is older than openshift-ansible accepts on this release of RHEL.",
    severity=[FAIL],
    fix="Update the kernel, drain the node, and reboot it.",
)

_RELEASE = "/etc/redhat-release"
# From playbooks/init/base_packages.yml.
_MINIMUM = {"7.5": "3.10.0-862.31.1", "7.6": "3.10.0-957.27.2", "7.7": "3.10.0-1062"}
_KERNEL = 'ug_path /proc/sys/kernel/osrelease; read -r ug_l <"$P" && ug_say kernel "$ug_l" running'


@host_check(
    codes=[TOO_OLD],
    phases=[PRE],
    platforms=[OPENSHIFT3],
    roles=[MASTER, NODE, ETCD],
    probes=lambda run: [probes.read(_RELEASE), _KERNEL],
)
def rhel_kernel(host: Host, run: Run) -> Events:
    """On RHEL 7.5 to 7.7, the kernel is new enough for openshift-ansible 3.10 and 3.11."""
    release = require_release(run)
    rhel = re.match(r"Red Hat .* release (\d+\.\d+)", host.text(_RELEASE) or "")
    if not rhel or rhel[1] not in _MINIMUM:
        raise NotApplicable("Applies to RHEL 7.5, 7.6 and 7.7.")
    kernel, minimum = bounded(host.said("kernel").get("running", ""), 80), _MINIMUM[rhel[1]]
    if not kernel:
        raise NotCarried("The host's files do not show its kernel.", f"See that uname -r is at least {minimum}.")
    yield Examined(1)
    if _order(kernel) < _order(minimum):
        message = f"The kernel is {kernel}. On RHEL {rhel[1]}, openshift-ansible {release} stops below {minimum}."
        fix = shell("yum -y update kernel", on=Place.HOST, purpose="On Atomic Host, use atomic host upgrade instead.")
        fix += by_hand("Drain the node, reboot it, and uncordon it. Take masters and etcd hosts one at a time.")
        fix += verify(shell("uname -r", on=Place.HOST))
        yield Finding(
            TOO_OLD,
            status=refusal_status(run),
            subject=host.subject("kernel"),
            message=message + assumption(run),
            fix=fix,
            details={"kernel": kernel},
        )


def _order(version: str) -> list[float]:
    """As the upgrader's Python 2 compares them: a word is above any number, so 862.el7 passes for 862.31."""
    return [int(part) if part.isdigit() else float("inf") for part in re.findall(r"[0-9]+|[a-z]+", version)]

"""The stages of a bootstrap, and how far each control-plane host got through them."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from ..api import Code
from ..common.signatures.signature import Program
from . import codes
from .bootstrap_host import BootstrapHost
from .control_plane_hosts import ControlPlaneHost
from .journal import Line, Verdict


def container_log(name: str) -> str:
    """The command that prints the end of its newest run."""
    return f"sudo crictl logs --tail 50 \"$(sudo crictl ps --all --latest --quiet --name '^{name}$')\""


@dataclass(frozen=True)
class Stage:
    name: str
    code: Code
    # What went wrong, with the hosts for {}.
    message: str
    # What to look at, and the command that does so on a host that stopped here, or on the bootstrap host.
    advice: str
    inspect: str
    on_bootstrap_host: bool = False
    # Whose known lines say why.
    program: Program | None = None


IGNITION = Stage(
    "ignition served",
    codes.IGNITION_NOT_SERVED,
    "Ignition was never served to the master pool, so {} could not boot.",
    "See that the hosts are on, that api-int resolves, and that its port 22623 leads to the bootstrap host.",
    container_log("machine-config-server"),
    on_bootstrap_host=True,
    program=Program.IGNITION,
)
KUBELET = Stage(
    "kubelet up",
    codes.KUBELET_NOT_RUNNING,
    "The kubelet is not running on {}, so no pod can start there.",
    "See why the kubelet, or a unit that it waits for, fails.",
    "sudo journalctl -b -n 100 -u kubelet -u crio -u machine-config-daemon-firstboot --no-pager",
    program=Program.BOOTSTRAP,
)
CONTAINERS = Stage(
    "containers started",
    codes.NO_CONTAINERS,
    "The kubelet runs on {}, but no container started.",
    "See whether images can be pulled: the registry or mirror, the proxy and the pull secret.",
    "sudo journalctl -b -n 100 -u crio -u kubelet --no-pager",
    program=Program.BOOTSTRAP,
)
ETCD = Stage(
    "etcd formed",
    codes.ETCD_NOT_FORMED,
    "etcd never formed on {}, so the API could not start. Errors about csr or certificate requests follow from that.",
    "Clocks that disagree, and etcd-N or SRV records that are missing, keep etcd from forming.",
    "sudo crictl ps --all",
)
API = Stage(
    "API up",
    codes.API_NOT_UP,
    "etcd formed, but the bootstrap host's API server never answered, so {} could not join.",
    "Read the log of the bootstrap host's API server.",
    container_log("kube-apiserver"),
    on_bootstrap_host=True,
    program=Program.BOOTSTRAP | Program.BOOTSTRAP_API,
)
CERTIFICATES = Stage(
    "certificates signed",
    codes.CERTIFICATES_NOT_SIGNED,
    "The API is up, but the kubelet on {} got no certificate, so it cannot join.",
    "See that api-int resolves and answers on port 6443, and that the ignition files are less than 24 hours old.",
    "sudo journalctl -b -n 100 -u kubelet --no-pager",
    program=Program.JOINING,
)
BOOTSTRAP_ETCD = replace(
    ETCD,
    message="etcd never started on the bootstrap host, so the API could not start and {} could not join.",
    advice="Read the log of the bootstrap host's etcd.",
    inspect=container_log("etcd"),
    on_bootstrap_host=True,
    program=Program.BOOTSTRAP | Program.BOOTSTRAP_API,
)
STAGES = (IGNITION, KUBELET, CONTAINERS, ETCD, API, CERTIFICATES)
# From 4.4 a host has no container to run until it has joined.
_WITH_BOOTSTRAP_ETCD = (IGNITION, KUBELET, BOOTSTRAP_ETCD, API, CERTIFICATES, CONTAINERS)


@dataclass(frozen=True)
class Progress:
    host: ControlPlaneHost
    reached: Stage | None
    stopped_at: Stage | None = None
    line: Line | None = None


def order_of(bootstrap: BootstrapHost) -> tuple[Stage, ...]:
    return _WITH_BOOTSTRAP_ETCD if bootstrap.runs_etcd else STAGES


def progress_of(host: ControlPlaneHost, bootstrap: BootstrapHost) -> Progress:
    verdicts = {
        # The installer logs in with a key that only ignition delivers.
        IGNITION: Verdict(True) if host.has_logs or bootstrap.complete or bootstrap.in_place else bootstrap.ignition,
        KUBELET: host.kubelet,
        CONTAINERS: host.containers,
        ETCD: _member(host, bootstrap),
        BOOTSTRAP_ETCD: bootstrap.etcd,
        API: bootstrap.etcd if bootstrap.etcd.passed is False else bootstrap.api,
        CERTIFICATES: host.certificates,
    }
    if bootstrap.complete:
        # The bootstrap host stops serving as it ends, so the kubelets' last words may be errors.
        verdicts.update(dict.fromkeys((ETCD, BOOTSTRAP_ETCD, API), Verdict(True)))
        verdicts[CERTIFICATES] = (
            Verdict(True) if host.containers.passed and not bootstrap.in_place else host.certificates
        )
    reached, seen = None, True
    for stage in order_of(bootstrap):
        verdict = verdicts[stage]
        if verdict.passed is False:
            return Progress(host, reached, stage, verdict.line)
        # Past a stage of which nothing is known, what the cluster did says nothing of this host.
        seen = seen and verdict.passed is not None
        if verdict.passed and (seen or host.has_logs):
            reached = stage
    return Progress(host, reached)


def _member(host: ControlPlaneHost, bootstrap: BootstrapHost) -> Verdict:
    if bootstrap.etcd.passed is False:
        some_unhealthy = any(not member.passed for member in bootstrap.bootkube.members.values())
        for name, member in bootstrap.bootkube.members.items():
            dialled = member.line and re.search(rf"[ \[]{re.escape(host.address)}\]?:2379", member.line.text)
            if some_unhealthy and (dialled or name in (host.name, host.address)):
                return member
    return bootstrap.etcd

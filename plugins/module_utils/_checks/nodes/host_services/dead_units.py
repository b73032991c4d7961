"""Why a unit that the cluster needs does not run, by its journal."""

from __future__ import annotations

from ...api import FAIL, KUBERNETES, WARN, Code, Effect, Events, Finding, Fix, Host, Part, Place, Ref, by_hand, shell
from ...common.explanation.parts import explain_part
from ...common.hosts.basics import RESTART_PATIENCE
from ...common.hosts.repairs import restart_unit
from ...common.logs.journals import ends_in_failure, failed_run, journal_of, last_run, stuck_run
from ...common.logs.quote import Quote
from ...common.logs.reading import quote_log
from ...common.signatures.signature import Program, Speaker
from .states import BUNDLES, CLUSTER_UNITS, ETCDS, KUBELETS, RUNTIMES

INACTIVE = Code(
    "inactive",
    "A service that the host's role needs, such as the kubelet or the container runtime, is not running.",
    effects=[Effect.COMPONENT_DOWN],
    explained_by=[Effect.CERTIFICATE_REFUSED, Effect.CANNOT_START, Effect.COMPONENT_DOWN],
    severity=[FAIL, WARN],
    fix="Mend what its journal complains of. Then start it, and enable it if it is disabled.",
)
_PARTS = {
    **dict.fromkeys((*KUBELETS, *BUNDLES), Part.KUBELET),
    **dict.fromkeys((*RUNTIMES, "cri-docker"), Part.RUNTIME),
    **dict.fromkeys(ETCDS, Part.ETCD),
}
_PROGRAMS = {Part.KUBELET: Program.NODE, Part.RUNTIME: Program.RUNTIME, Part.ETCD: Program.ETCD}
_SERVERS = ("k3s", "rke2-server", "k0scontroller")


def failed_in_copies(host: Host) -> Events:
    """Under `root`, where there are journals but no list of the units' states."""
    for name in () if host.running or host.sent("listed units").get("") else CLUSTER_UNITS:
        if ends_in_failure(journal_of(host, name)):
            yield inactive(host, name, "down, by the end of its journal", "")


def inactive(host: Host, name: str, state: str, stake: str, disabled: bool = False) -> Finding:
    quote, part = _quote(host, name, state), _PARTS.get(name)
    is_server = name in _SERVERS if name in BUNDLES else host.installer.control_plane
    speaker = Speaker(host.installer.on(is_server), "kubectl" if host.platform == KUBERNETES else "oc", part, unit=name)
    parts = [*filter(None, [part]), *([Part.RUNTIME] if name in BUNDLES else [])]
    parts += [Part.API_SERVER, Part.ETCD] if name in _SERVERS else []
    enable = shell(f"systemctl enable {name}", on=Place.HOST, purpose="Have it start at each boot.")
    explanation = explain_part(
        host.subject(f"{name}.service"),
        f"{name}.service is {state}{', and disabled' if disabled else ''}. {stake}".strip(),
        quote,
        speaker,
        machine=host.name,
        look=_restart(name, quote),
        rests_on=(Part.RUNTIME,) if name in KUBELETS else (),
    )
    return Finding(
        INACTIVE,
        status=FAIL,
        subject=explanation.subject,
        message=explanation.message,
        fix=explanation.fix + enable if disabled else explanation.fix,
        details={"nodes": [host.hostname], "state": state, **explanation.details},
        patience=RESTART_PATIENCE,
        affects={Ref.part(part, host.name) for part in parts} or {host.subject(name)},
        depends_on={explanation.subject, *explanation.needs},
        shared_fault=quote.cause if quote.is_cause else "",
    )


def _quote(host: Host, name: str, state: str) -> Quote:
    program = _PROGRAMS[_PARTS[name]] if name in _PARTS else Program.CONTROL_PLANE
    read = stuck_run if state.startswith("activating (start") else failed_run
    quote = read(journal_of(host, name), Program.STATUS | Program.K3S if name in BUNDLES else program)
    # containerd runs on when its CRI plugin has failed to load, and only its own journal says why.
    if quote.signature and quote.signature.name == "cri_unimplemented":
        failures = [line for line in last_run(journal_of(host, "containerd")) if "failed to load plugin" in line]
        deeper = quote_log("\n".join(failures), Program.RUNTIME, "containerd's journal")
        return deeper if deeper.is_cause else quote
    return quote


def _restart(name: str, quote: Quote) -> Fix:
    if quote:
        return by_hand(f"Correct what {name} complains of.") + restart_unit(name)
    look = shell(f"journalctl -u {name} -n 50 --no-pager", on=Place.HOST, purpose="See why it stopped.")
    return look + by_hand("Start it, unless someone is working on it.") + restart_unit(name)

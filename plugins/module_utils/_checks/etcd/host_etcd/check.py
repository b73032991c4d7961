"""etcd's endpoints, as each master and member reaches them."""

from __future__ import annotations

import ipaddress
import re
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from ...api import BECOME, ETCD, FAIL, MASTER, Area, Code, Effect, Events, Examined, Finding, Fix, Gap, Host, Moment
from ...api import NotApplicable, NotCarried, Note, Observe, Observed, Option, Part, Place, Ref, Run, Unreadable
from ...api import by_hand, command, excerpt, host_check, listed, shell, verify
from ...common.hosts.basics import RESTART_PATIENCE, each_of, host_finding, is_address, time_limit
from ...common.hosts.repairs import free_etcd_space
from ...common.openshift import etcd_discovery as discovery
from ...common.settings.manifests import parts_on
from .probe import etcd_probes
from .quorum import LAST_SPARE, quorum_without

# curl's exit statuses.
_UNRESOLVED, _REFUSED, _SILENT, _BAD_CLIENT_FILE, _BAD_CA_FILE = 6, 7, 28, 58, 77
_HEALTHY, _UNREACHABLE = "healthy", "unreachable"
_LOOK = ("crictl ps -a --name etcd", "journalctl -u etcd -u kubelet -n 50 --no-pager")


MEMBER_DOWN = Code(
    "member_down",
    "The etcd member on this host does not listen, so the quorum is at risk or lost.",
    effects=[Effect.COMPONENT_DOWN],
    explained_by=[Effect.CLOCK_WRONG, Effect.COMPONENT_DOWN, Effect.NAME_UNRESOLVED, Effect.BOOTSTRAP_STOPPED],
    severity=[FAIL],
    fix="Read the member's log, and mend what it complains of.",
)
UNREACHABLE = Code(
    "unreachable",
    "This host cannot connect to another host's etcd member, which is down or behind a firewall.",
    explained_by=[Effect.COMPONENT_DOWN, Effect.PATH_BLOCKED, Effect.NAME_UNRESOLVED, Effect.BOOTSTRAP_STOPPED],
    severity=[FAIL],
    fix="Get that member running, or open its ports to this host.",
)
UNHEALTHY = Code(
    "unhealthy",
    "An etcd member answers, but says that it has no quorum or has raised an alarm.",
    explained_by=[Effect.CLOCK_WRONG, Effect.BOOTSTRAP_STOPPED],
    severity=[FAIL],
    fix="Get the other members running, or clear the cause of the alarm and disarm it.",
)
TLS_FAILED = Code(
    "tls_failed",
    "An etcd member and this host do not accept each other's certificates, so the host cannot use it.",
    explained_by=[Effect.CLOCK_WRONG, Effect.CERTIFICATE_REFUSED],
    severity=[FAIL],
    fix="Renew the certificate that has expired or has another signer, or correct the clock.",
)
BLOCKED = Code(
    "blocked",
    "An etcd member that other hosts reach is out of this host's reach, so the fault is in the network.",
    effects=[Effect.PATH_BLOCKED],
    severity=[FAIL],
    fix="Open the member's port to this host in every firewall on the way.",
)


@dataclass(frozen=True)
class _Reply:
    url: str
    status: int
    text: str
    # Whether the endpoint is on this very host.
    own: bool
    # Its inventory host where that is known, or else its name in the URL.
    owner: str

    @property
    def unreachable(self) -> bool:
        return self.status in (_REFUSED, _SILENT)

    @property
    def error(self) -> str:
        return excerpt("".join(re.findall(r"^curl: (?:\(\d+\) )?(.*)", self.text, re.MULTILINE)[:1]), 200)


def _compare(observed: Observed) -> Events:
    hosts = {name: data for name, data in observed.hosts.items() if data}
    reached_from: dict[str, list[str]] = {}
    for host, data in hosts.items():
        for url in (url for url, state in data["endpoints"].items() if state == _HEALTHY):
            reached_from.setdefault(url, []).append(host)
    for host, data in hosts.items():
        for url in (url for url, state in data["endpoints"].items() if state == _UNREACHABLE):
            if reaching := reached_from.get(url):
                address = urlsplit(url)
                yield Finding(
                    BLOCKED,
                    status=FAIL,
                    subject=Ref.on_host(host, url),
                    message=f"{url} is healthy as seen from {listed(reaching)}, but {host} cannot connect to it. "
                    "The fault is in the network between them, not in etcd.",
                    fix=by_hand(f"Open TCP port {address.port} from {host} to {address.hostname} in every firewall."),
                    details={"nodes": [observed.node_of.get(host, data["node"])]},
                    host=host,
                )


@host_check(
    codes=[MEMBER_DOWN, UNREACHABLE, UNHEALTHY, TLS_FAILED, BLOCKED, LAST_SPARE],
    area=Area.CONTROL_PLANE,
    options={
        "endpoints": Option(list, (), "Client URLs, in place of those in the host's configuration."),
        "ca_file": Option(str, "", "The path on the host of etcd's CA. By default, from its configuration."),
        "cert_file": Option(str, "", "The path on the host of a client certificate."),
        "key_file": Option(str, "", "The path on the host of that certificate's key."),
        **discovery.DOMAIN_OPTION,
        **time_limit(20),
    },
    probes=etcd_probes,
    compare=_compare,
    moments=[Moment.BEFORE_MASTER, Moment.AFTER_MASTER],
)
def host_etcd(host: Host, run: Run) -> Events:
    """etcd's members listen and are healthy, and each master and member can reach them."""
    if not host.roles & {MASTER, ETCD} and not host.commands("etcd "):
        raise NotApplicable("Applies to a host with the role master or etcd.")
    if host.installer.bundled and ETCD not in host.roles and not host.commands("etcd "):
        raise NotApplicable(f"{host.installer.name} runs no etcd on this host.")
    host.require_running()
    if not host.commands("etcd "):
        host.require_access("etcd")
        raise _no_endpoints(host)
    states: dict[str, str] = {}
    yield from each_of([*(_judge(host, probe, states) for probe in host.commands("etcd ")), quorum_without(host)])
    # A loopback URL means another member on each host.
    shared = {url: state for url, state in states.items() if not _is_loopback(urlsplit(url).hostname or "")}
    yield Observe({"node": host.hostname, "endpoints": shared})
    if "unverified" in host.said("etcd") and any(url.startswith("https") for url in states):
        yield Note("etcd's CA was not found on the host, so the members' certificates were not verified.")


def _no_endpoints(host: Host) -> NotCarried:
    if tool := host.said("tool").get("etcd"):
        return NotCarried(f"The host has no {tool} command to find etcd with.", "Set endpoints for host_etcd.")
    if domain := host.said("domain").get("etcd"):
        return NotCarried(
            f"{discovery.SRV}{domain} gave this host no etcd member to ask.", "Fix what host_dns reports."
        )
    return NotCarried("The host's configuration names no etcd endpoint.", "Set endpoints for host_etcd.")


def _is_loopback(name: str) -> bool:
    return name == "localhost" or (is_address(name) and ipaddress.ip_address(name).is_loopback)


def _reply(host: Host, probe: str) -> _Reply:
    url, output = probe.split()[1], host.output(probe)
    name = urlsplit(url).hostname or ""
    known = {name} | discovery.addresses_in("\n".join(re.findall(r"^address \S+", output.text, re.MULTILINE)))
    mine = {host.hostname.lower()} | discovery.addresses_in(host.sent("addresses etcd").get("", ""))
    members = {**host.inventory.members(MASTER), **host.inventory.members(ETCD)}
    owner = next((member for member, address in members.items() if {member, address} & known), name)
    own = bool(known & mine) or _is_loopback(name)
    return _Reply(url, output.status, output.text, own, host.name if own else owner)


def _judge(host: Host, probe: str, states: dict[str, str]) -> Events:
    reply = _reply(host, probe)
    if reply.status == _UNRESOLVED:
        yield _unresolved(host, reply)
        return
    yield Examined(1)
    if reply.unreachable:
        states[reply.url] = _UNREACHABLE
        yield _not_listening(host, reply)
        return
    peer = f"peer {reply.url.rpartition(':')[0]}:2380"
    if peer in host.commands("peer ") and (peer_reply := _reply(host, peer)).unreachable:
        yield _not_listening(host, peer_reply)
    if re.search(r'"health": *"?true', reply.text):
        states[reply.url] = _HEALTHY
    elif reply.status == 0:
        yield from _judge_answer(host, reply)
    else:
        yield from _judge_handshake(host, reply)


def _finding(host: Host, reply: _Reply, code: Code, message: str, fix: Fix | None = None) -> Finding:
    # The name in the URL is all that the member's own finding and its peers' are sure to share.
    names = {host.hostname if reply.own else reply.owner, urlsplit(reply.url).hostname or ""}
    nodes = sorted(name for name in names if not _is_loopback(name))
    place, machine = (Place.HOST, "") if reply.own else (Place.NODE, reply.owner)
    fix = fix or shell(*_LOOK, on=place, machine=machine, purpose="Find why in its pod or its unit, and mend that.")
    details = {"nodes": nodes, "endpoint": reply.url, "member": reply.owner}
    finding = host_finding(host, code, FAIL, reply.url, message, fix, **details)
    member = Ref.parts(Part.ETCD, [reply.owner, *nodes])
    return replace(finding, patience=RESTART_PATIENCE, affects=member, depends_on={finding.subject, *member})


def _unresolved(host: Host, reply: _Reply) -> Finding | Gap:
    message = f"The name in {reply.url} does not resolve on this host, so it cannot reach that etcd member."
    # The targets of the SRV record are host_dns's to report.
    if host.said("domain").get("etcd"):
        return Gap(message, "Fix what host_dns reports.")
    lookup = shell(command("getent", "ahosts", urlsplit(reply.url).hostname or ""), on=Place.HOST)
    return _finding(host, reply, UNREACHABLE, message, by_hand("Correct the record.") + verify(lookup))


def _own_that_answers(host: Host) -> str:
    replies = (_reply(host, probe) for probe in host.commands("etcd ") if host.said("exit").get(probe) == "0")
    return next((reply.url for reply in replies if reply.own), "")


def _not_listening(host: Host, reply: _Reply) -> Finding:
    if reply.own and not reply.url.endswith(":2380") and (answering := _own_that_answers(host)):
        message = (
            f"The etcd member on this host answers at {answering}, but not at {reply.url}, where a program on the host "
            "looks for it."
        )
        fix = by_hand(
            f"If {reply.url} is wrong, correct it in the API server's --etcd-servers, and in the configuration from "
            "which the upgrade writes that flag. If it is right, add it to etcd's --listen-client-urls."
        )
        finding = _finding(host, reply, MEMBER_DOWN, message, fix)
        return replace(finding, affects=parts_on(Part.API_SERVER, [host.name]), depends_on=None)
    if reply.own:
        message = f"The etcd member on this host does not answer at {reply.url}. Without it, quorum is at risk or lost."
        return _finding(host, reply, MEMBER_DOWN, message)
    message = (
        f"This host cannot connect to the etcd member on {reply.owner} at {reply.url} ({reply.error}). "
        "The member is down, or a firewall is in the way."
    )
    return _finding(host, reply, UNREACHABLE, message)


def _judge_answer(host: Host, reply: _Reply) -> Events:
    if '"health"' not in reply.text and "\nstatus 503" not in reply.text:
        status = "".join(re.findall(r"^status (\d{3})$", reply.text, re.MULTILINE)[-1:])
        raise Unreadable(f"{reply.url}/health answered with HTTP {status}, not as etcd does.", "Check the endpoint.")
    reason = re.search(r'"reason": *"([^"]+)', reply.text)
    why = excerpt(reason[1], 200) if reason else "it has no quorum, or an alarm is raised"
    message = f"The etcd member on {reply.owner} at {reply.url} is not healthy: {why}."
    yield _finding(host, reply, UNHEALTHY, message, free_etcd_space(host.installer) if "NOSPACE" in why else None)


def _judge_handshake(host: Host, reply: _Reply) -> Events:
    has_certificate = "certificate" in host.said("etcd")
    # RHEL 7's curl also speaks of a bad client certificate when it was given none.
    if reply.status == _BAD_CA_FILE or (reply.status == _BAD_CLIENT_FILE and has_certificate):
        raise Unreadable(f"The certificate for etcd could not be loaded: {reply.error}", BECOME)
    # curl's 51 and 60 mean that this host refused the member's certificate.
    if not has_certificate and reply.status not in (51, 60) and reply.url.startswith("https"):
        host.require_access("etcd")
        yield Gap(
            f"{reply.url} listens, but this host has no client certificate with which to ask for its health.",
            "Set cert_file and key_file for host_etcd.",
        )
        return
    message = (
        f"The handshake with the etcd member on {reply.owner} at {reply.url} failed: {reply.error}. "
        "A certificate has expired or has another signer, or a clock is wrong."
    )
    connect = command("openssl", "s_client", "-connect", urlsplit(reply.url).netloc)
    fix = shell("date", f"{connect} </dev/null | openssl x509 -noout -issuer -dates", on=Place.HOST)
    fix += by_hand("Correct the clock if it is wrong. Otherwise renew the certificate of the side that is refused.")
    finding = _finding(host, reply, TLS_FAILED, message, fix)
    # A master asks with its API server's client certificate.
    yield replace(finding, depends_on={*(finding.depends_on or ()), Ref.part(Part.API_SERVER, host.name)})

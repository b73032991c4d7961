"""The path from a node to its API server, and the node's own firewall on the way there and back."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from urllib.parse import urlsplit

from ...api import FAIL, MASTER, NODE, POST, WARN, Area, Cluster, ClusterObserver, Code, Effect, Events, Examined
from ...api import Finding, Fix, Host, Installer, Json, Moment, NotApplicable, Note, Observe, Observed, Part, Place, Ref
from ...api import Run, Status, by_hand, command, dig, excerpt, host_check, probes, risk, shell, shell_file, verify
from ...api import way_back
from ...common.hosts.basics import RESTART_PATIENCE, seconds_for, time_limit
from ..kubelet_access import EVIDENCE, ask_kubelets
from ..node_facts import prologue, require_pods

NO_CONNECTION = Code(
    "no_connection",
    "The node cannot connect to the API server that its kubelet uses, so it is cut off from the cluster.",
    effects=[Effect.PATH_BLOCKED],
    explained_by=[Effect.COMPONENT_DOWN],
    severity=[FAIL],
    fix="Get the server or load balancer at that address running, and open its port in every firewall on the way.",
)
FIREWALLED = Code(
    "firewalled",
    "A rule of the node's own firewall refuses the traffic between its kubelet and the API server.",
    effects=[Effect.PATH_BLOCKED],
    severity=[FAIL, WARN],
    fix="Delete the rule, also from whatever sets the firewall up at boot.",
)
_KUBECONFIGS = (
    Installer.kubelet_kubeconfig,
    f"{Installer.kubelet_folder}/kubeconfig",
    "/etc/origin/node/node.kubeconfig",
)
_PROBE = "api_access "
# curl's exit status.
_UNRESOLVED = 6


def _probes(run: Run) -> list[str]:
    ask, script = shell_file(__file__, "ask.sh"), shell_file(__file__, "probe.sh")
    return [probes.block(prologue(), script, T=seconds_for(run), ASK=ask, KUBECONFIGS=" ".join(_KUBECONFIGS))]


def _closed_ports(cluster: Cluster, run: Run) -> Json:
    """The port of each kubelet that the API server does not reach, and how grave that is."""
    calls = ask_kubelets(cluster) if cluster.live and "kubelet_access" not in run.left_out else []
    status = FAIL if run.phase == POST or run.diagnosing else WARN
    return {call.node: [call.port, status.value] for call in calls if call.is_shut_out}


def _rules_before_kubelets(observed: Observed) -> Events:
    """A rule that closes the kubelet's port to strangers is usual, so it counts only if the API server is refused."""
    for host, seen in observed.hosts.items():
        node = observed.node_of.get(host, host)
        port, status = (observed.cluster or {}).get(node, (0, ""))
        if port and (rule := _refusing(seen["rules"], "INPUT", port)):
            yield Finding(
                FIREWALLED,
                status=WARN if rule in seen["old_rules"] else Status(status),
                subject=Ref.on_host(host, f"port {port}"),
                message=f"The API server cannot reach the kubelet, and the node's own firewall refuses port {port}: "
                f"{excerpt(rule, 200)}",
                fix=_remove(rule, f"If the rule is meant, accept port {port} from the masters before it instead.")
                + verify(shell(command("kubectl", "get", "--raw", f"/api/v1/nodes/{node}/proxy/healthz"))),
                details={"nodes": [node], "port": port},
                affects={Ref.part(Part.KUBELET_PORT, host)},
                host=host,
            )


@host_check(
    codes=[NO_CONNECTION, FIREWALLED],
    area=Area.NODES,
    roles=[MASTER, NODE],
    options=time_limit(20),
    probes=_probes,
    remember=True,
    observer=ClusterObserver(_closed_ports, EVIDENCE),
    compare=_rules_before_kubelets,
    moments=[Moment.BEFORE_DRAIN, Moment.AFTER_NODE],
)
def api_access(host: Host, run: Run) -> Events:
    """Each node reaches the API server that its kubelet uses, and its firewall refuses neither of them."""
    require_pods(host)
    facts, rules = host.said("api_access"), host.sent("refusing rules").get("", "").splitlines()
    kubeconfig = _in_use(host)
    if not kubeconfig:
        host.require_access("api_access")
        raise NotApplicable("It takes a running host whose kubelet's kubeconfig names an API server.")
    yield Observe({"rules": rules, "old_rules": _old_rules(run, rules)})
    server = host.said("api_server")[kubeconfig]
    output = host.output(f"{_PROBE}{server}")
    yield Examined(1)
    # A server that is slow, or whose TLS this curl does not speak, has still been reached.
    if re.search(r"^connected [0.,]*[1-9]", output.text, re.MULTILINE) or output.status == 0:
        return
    if "proxy" in facts or f"proxy {kubeconfig}" in facts:
        yield Note(f"{server} is not to be reached directly, and the kubelet's proxy was not tried.")
    elif f"({_UNRESOLVED})" in output.text:
        yield Note(f"The name in {server} does not resolve, which is for host_dns to report.")
    # With a dead first name server, a lookup outlasts curl's limit and still serves the kubelet.
    elif re.search(r"(Resolving|name lookup) timed out", output.text):
        yield Note(f"The name in {server} did not resolve in time, so the connection was not tried.")
    else:
        yield _cut_off(host, server, kubeconfig, "(28)" in output.text, rules)


def _old_rules(run: Run, rules: list[str]) -> list[str]:
    """Without a record, any rule may always have been there. `diagnose` asks only what is broken now."""
    records = [dig(record, "rules", []) for record in (run.before, run.before_node) if record]
    if run.diagnosing and not records:
        return []
    return [rule for rule in rules if all(rule in record for record in records)]


def _in_use(host: Host) -> str:
    """A host may keep the kubeconfig of a cluster that it was once part of."""
    found, own = host.said("api_server"), host.installer.kubelet_kubeconfig
    return own if own in found else next(iter(found), "")


def _cut_off(host: Host, server: str, kubeconfig: str, is_silent: bool, rules: Sequence[str]) -> Finding:
    address = urlsplit(server)
    port = address.port or 443
    message = f"The node cannot connect to {server}, the API server in {kubeconfig}, so its kubelet is cut off. "
    on_the_way = [rule for rule in rules if " -d " not in rule or f" -d {address.hostname}/" in rule]
    if rule := _refusing(on_the_way, "OUTPUT", port):
        message += f"Its own firewall refuses port {port}: {excerpt(rule, 200)}"
        fix = _remove(rule, "Also take it out of whatever sets the firewall up at boot.")
    elif is_silent:
        message += "Nothing answers: a firewall drops the packets, or that machine is down."
        fix = by_hand(f"Open TCP port {port} from this node to {address.hostname} in every firewall on the way.")
    else:
        message += "The connection is refused: nothing listens there, or a firewall rejects it."
        fix = by_hand(f"Check that address, the API server or load balancer at it, and each firewall for port {port}.")
    return Finding(
        FIREWALLED if rule else NO_CONNECTION,
        status=FAIL,
        subject=host.subject(server),
        message=message,
        fix=fix + verify(shell(command("curl", "-gk", "--max-time", "5", f"{server}/healthz"), on=Place.HOST)),
        details={"nodes": [host.hostname], "port": port},
        patience=RESTART_PATIENCE,
        affects={Ref.part(Part.KUBELET, host.name), Ref.part(Part.KUBELET_PORT, host.name)},
        depends_on={Ref.part(Part.API_SERVER)},
        shared_fault=server,
    )


def _refusing(rules: Sequence[str], chain: str, port: int) -> str:
    """The first rule of the chain that names the port. One for all but some addresses or ports is there on purpose."""
    for rule in rules:
        ports = re.search(r"--dports? ([\d,]+) ", rule)
        if rule.startswith(f"-A {chain} ") and " ! " not in rule and ports and str(port) in ports[1].split(","):
            return rule
    return ""


def _remove(rule: str, advice: str) -> Fix:
    words = shlex.split(rule)[1:]
    return (
        risk("The port is then open to all whom the rule kept out.")
        + shell(command("iptables", "-D", *words), on=Place.HOST)
        + by_hand(advice)
        + way_back(shell(command("iptables", "-I", *words), on=Place.HOST))
    )

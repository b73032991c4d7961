"""The check node_config."""

from __future__ import annotations

import hashlib
from dataclasses import replace

from ...._evidence.installers.openshift import NODE_DIR
from ...._formats.documents import decode_text
from ...api import FAIL, MASTER, NODE, OPENSHIFT3, POST, PRE, Code, Events, Examined, Finding, Host, Json, Moment, Note
from ...api import Observe, Option, Run, bounded, by_hand, host_check, stays_behind
from ...common.openshift.openshift_ansible import is_310_or_later, is_before_310
from . import codes
from .chain import (
    BOOTSTRAP_CONFIG,
    OBJECT_NAME,
    Node,
    bootstrap_faults,
    extract_config,
    named_file_faults,
    node_probes,
    read_config,
    read_node,
    sysconfig_faults,
)
from .cluster import OBSERVER
from .compare import compare
from .file import NODE_CONFIG, digests

_OPENSHIFT_ANSIBLE_GROUPS = {"OSEv3", "nodes", "masters"}


@host_check(
    codes=[
        codes.NOT_UPGRADED,
        codes.NO_SYSCONFIG,
        codes.NO_CONFIG_NAME,
        codes.BAD_CONFIG_NAME,
        codes.NO_BOOTSTRAP_FILE,
        codes.NO_CREDENTIALS,
        codes.CONFIG_MISSING,
        codes.CONFIG_EMPTY,
        codes.CONFIG_INVALID,
        codes.NAMED_FILE_MISSING,
        codes.NO_NODE_GROUP,
        codes.HOSTNAME_VARIABLE,
        codes.NO_CONFIG_MAP,
        codes.CONFIG_MAP_INVALID,
        codes.NO_SYNC,
        codes.SYNC_MOUNTS_WRONG_FILE,
        codes.SYNC_READS_WRONG_FILE,
        codes.DIFFERS_FROM_CONFIG_MAP,
        codes.ANNOTATION_DIFFERS,
    ],
    platforms=[OPENSHIFT3],
    roles=[NODE],
    options={"config_dir": Option(str, NODE_DIR, "The folder that holds node-config.yaml.")},
    located_by=["config_dir"],
    probes=node_probes,
    observer=OBSERVER,
    compare=compare,
    moments=[Moment.AFTER_MASTER, Moment.BEFORE_DRAIN, Moment.DRAINED, Moment.AFTER_NODE],
)
def node_config(host: Host, run: Run) -> Events:
    """The node has a valid node-config.yaml, or else the first broken link of the chain that should deliver it."""
    node = read_node(host, run)
    yield Examined(1)
    if _is_bootstrapped(node):
        yield from _synced_node(node)
    elif run.phase == POST and is_310_or_later(run.target) and not stays_behind(host, run):
        message = f"The node has none of the bootstrap files of {run.target}: the upgrade has not reached it."
        yield node.finding(codes.NOT_UPGRADED, node.folder, message, node.upgrade())
    else:
        yield from _old_node(node, run)


def _is_bootstrapped(node: Node) -> bool:
    """3.9 could bootstrap cloud nodes too, but had neither a sync pod nor a bootstrap-node-config.yaml."""
    host = node.host
    if is_310_or_later(host.version) or host.exists(node.path(BOOTSTRAP_CONFIG)):
        return True
    return host.version is None and bool(node.config_name or host.exists(node.path("bootstrap.kubeconfig")))


def _synced_node(node: Node) -> Events:
    name = node.config_name if OBJECT_NAME.fullmatch(node.config_name or "") else None
    seen: Json = {"synced": True, "sysconfig": node.sysconfig, "config_name": name}
    if broken := next(bootstrap_faults(node), None):
        lacking = "" if node.has(NODE_CONFIG) else f" There is no {NODE_CONFIG} either, so the SDN pod crashes."
        yield replace(broken, message=broken.message + lacking)
    elif isinstance(config := read_config(node, synced=True), Finding):
        yield config
    else:
        yield from named_file_faults(node, config)
        seen |= _describe_disk(node, config)
    yield Observe(seen)


def _old_node(node: Node, run: Run) -> Events:
    yield from sysconfig_faults(node)
    config = read_config(node, synced=False)
    yield from [config] if isinstance(config, Finding) else named_file_faults(node, config)
    if run.phase == PRE and not is_before_310(run.target):
        yield from _inventory_faults(node.host)


def _inventory_faults(host: Host) -> Events:
    if host.inventory.variable("openshift_hostname") is not None:
        message = "The inventory sets openshift_hostname, and openshift-ansible 3.10 stops when it sees that."
        advice = "Remove openshift_hostname. If the Node must keep that name, set openshift_kubelet_name_override."
        yield _inventory_fault(host, codes.HOSTNAME_VARIABLE, "openshift_hostname", message, advice)
    group = str(host.inventory.variable("openshift_node_group_name") or "")
    if OBJECT_NAME.fullmatch(group):
        yield Observe({"synced": False, "config_name": group})
    elif group or _OPENSHIFT_ANSIBLE_GROUPS & set(host.inventory.groups):
        state = f"is '{bounded(group, 100)}', which no ConfigMap can be called" if group else "is not set"
        message = f"openshift_node_group_name {state}. openshift-ansible 3.10 needs it for every node, and stops."
        usual = "node-config-master" if MASTER in host.roles else "node-config-compute"
        advice = f"Give this host its group in the inventory, such as openshift_node_group_name={usual}."
        yield _inventory_fault(host, codes.NO_NODE_GROUP, "openshift_node_group_name", message, advice)
    else:
        yield Note("This is not an inventory of openshift-ansible, so openshift_node_group_name was not asked for.")


def _inventory_fault(host: Host, code: Code, variable: str, message: str, advice: str) -> Finding:
    subject = host.subject(variable)
    return Finding(code, status=FAIL, subject=subject, message=message, fix=by_hand(advice), shared_fault=variable)


def _describe_disk(node: Node, config: Json) -> Json:
    path = node.path(NODE_CONFIG)
    content = node.host.file(path) or b""
    # The second sum is that of the file before an editor changed its line ends or its encoding.
    versions = (content, decode_text(content, path).replace("\r\n", "\n").encode())
    sums = sorted({hashlib.md5(version, usedforsecurity=False).hexdigest() for version in versions})
    return {
        "path": path,
        "settings": digests(config),
        "md5": [] if _annotates_an_archive(node) else sums,
        "hostname_override": node.hostname_override,
        "fix": extract_config(node).record(),
    }


def _annotates_an_archive(node: Node) -> bool:
    """From 3.11.116 until 3.11.134, the sum is that of a tar archive wherever there is a volume config."""
    version = node.host.version
    maybe = version is None or (version.series == (3, 11) and (version.patch is None or 116 <= version.patch <= 134))
    return maybe and node.host.exists(node.path("volume-config.yaml"))

"""The check node_config."""

from __future__ import annotations

from dataclasses import replace

from ...._formats.documents import decode_text
from ...api import FAIL, MASTER, NODE, OPENSHIFT3, POST, PRE, Code, Events, Examined, Finding, Host, Json, Moment, Note
from ...api import Observe, Option, Run, bounded, host_check, stays_behind
from ..layout import NODE_DIR, is_310_or_later, is_before_310
from .chain import (
    BOOTSTRAP_CONFIG,
    OBJECT_NAME,
    UPGRADE_NODE,
    Node,
    bootstrap_faults,
    extract_command,
    named_file_faults,
    node_probes,
    read_config,
    read_node,
    sysconfig_faults,
)
from .cluster import OBSERVER
from .codes import (
    ANNOTATION_DIFFERS,
    BAD_CONFIG_NAME,
    CONFIG_EMPTY,
    CONFIG_INVALID,
    CONFIG_MAP_INVALID,
    CONFIG_MISSING,
    DIFFERS_FROM_CONFIG_MAP,
    HOSTNAME_VARIABLE,
    NAMED_FILE_MISSING,
    NO_BOOTSTRAP_FILE,
    NO_CONFIG_MAP,
    NO_CONFIG_NAME,
    NO_CREDENTIALS,
    NO_NODE_GROUP,
    NO_SYNC,
    NO_SYSCONFIG,
    NOT_UPGRADED,
    SYNC_MOUNTS_WRONG_FILE,
)
from .compare import compare
from .file import NODE_CONFIG, digests, is_there, md5, named_files

_OPENSHIFT_ANSIBLE_GROUPS = {"OSEv3", "nodes", "masters"}


@host_check(
    codes=[
        NOT_UPGRADED,
        NO_SYSCONFIG,
        NO_CONFIG_NAME,
        BAD_CONFIG_NAME,
        NO_BOOTSTRAP_FILE,
        NO_CREDENTIALS,
        CONFIG_MISSING,
        CONFIG_EMPTY,
        CONFIG_INVALID,
        NAMED_FILE_MISSING,
        NO_NODE_GROUP,
        HOSTNAME_VARIABLE,
        NO_CONFIG_MAP,
        CONFIG_MAP_INVALID,
        NO_SYNC,
        SYNC_MOUNTS_WRONG_FILE,
        DIFFERS_FROM_CONFIG_MAP,
        ANNOTATION_DIFFERS,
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
        yield node.fault(NOT_UPGRADED, node.folder, message, UPGRADE_NODE)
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
        yield from _named_files(node, config)
        seen |= _describe_disk(node, config)
    yield Observe(seen)


def _old_node(node: Node, run: Run) -> Events:
    yield from sysconfig_faults(node)
    config = read_config(node, synced=False)
    yield from [config] if isinstance(config, Finding) else _named_files(node, config)
    if run.phase == PRE and not is_before_310(run.target):
        yield from _inventory_faults(node.host)


def _named_files(node: Node, config: Json) -> Events:
    yield from named_file_faults(node, config)
    for setting, path in named_files(config, node.folder):
        if is_there(node.host, path, node.folder) is None:
            yield Note(f"The file that {setting} names was not looked for: its path has unusual characters.")


def _inventory_faults(host: Host) -> Events:
    if host.inventory.variable("openshift_hostname") is not None:
        message = "The inventory sets openshift_hostname, and openshift-ansible 3.10 stops when it sees that."
        remedy = "Remove openshift_hostname. If the Node must keep that name, set openshift_kubelet_name_override."
        yield _inventory_fault(host, HOSTNAME_VARIABLE, "openshift_hostname", message, remedy)
    group = str(host.inventory.variable("openshift_node_group_name") or "")
    if OBJECT_NAME.fullmatch(group):
        yield Observe({"synced": False, "config_name": group})
    elif group or _OPENSHIFT_ANSIBLE_GROUPS & set(host.inventory.groups):
        state = f"is '{bounded(group, 100)}', which no ConfigMap can be called" if group else "is not set"
        message = f"openshift_node_group_name {state}. openshift-ansible 3.10 needs it for every node, and stops."
        usual = "node-config-master" if MASTER in host.roles else "node-config-compute"
        remedy = f"Give this host its group in the inventory, such as openshift_node_group_name={usual}."
        yield _inventory_fault(host, NO_NODE_GROUP, "openshift_node_group_name", message, remedy)
    else:
        yield Note("This is not an inventory of openshift-ansible, so openshift_node_group_name was not asked for.")


def _inventory_fault(host: Host, code: Code, variable: str, message: str, remedy: str) -> Finding:
    return Finding(
        code, status=FAIL, subject=host.subject(variable), message=message, fix=remedy, shared_fault=variable
    )


def _describe_disk(node: Node, config: Json) -> Json:
    path = node.path(NODE_CONFIG)
    content = node.host.file(path) or b""
    # The second sum is that of the file before an editor changed its line ends or its encoding.
    sums = sorted({md5(content), md5(decode_text(content, path).replace("\r\n", "\n").encode())})
    return {
        "path": path,
        "settings": digests(config),
        "md5": [] if _annotates_an_archive(node) else sums,
        "hostname_override": node.hostname_override,
        "remedy": extract_command(node),
    }


def _annotates_an_archive(node: Node) -> bool:
    """From 3.11.116 until 3.11.134, the sum is that of a tar archive wherever there is a volume config."""
    version = node.host.version
    maybe = version is None or (version.series == (3, 11) and (version.patch is None or 116 <= version.patch <= 134))
    return maybe and node.host.exists(node.path("volume-config.yaml"))

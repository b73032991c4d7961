"""The links by which a node of 3.10 or later gets its configuration, in the order in which they are made."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...._evidence.installers.openshift import (
    HOSTNAME_OVERRIDE,
    NODE_SYSCONFIGS,
    restart_units,
    unit_of,
    upgrade_playbook,
)
from ...._formats.env_sync import read_config_name
from ...._formats.env_systemd import read_systemd
from ...api import DIRECTORY, FAIL, FILE, FOREVER, MASTER, POST, BadInput, Code, Events, Finding, Fix, Host, Json, Note
from ...api import Part, Place, Ref, Run, Unreadable, Version, back_up, bounded, by_hand, command, listed, probes, shell
from ...api import shell_file
from ...common.openshift.openshift_ansible import node_sysconfig
from . import codes
from .file import NODE_CONFIG, is_there, named_files, parse_node_config

CONFIG_NAME = "BOOTSTRAP_CONFIG_NAME"
NAMESPACE = "openshift-node"
BOOTSTRAP_CONFIG = "bootstrap-node-config.yaml"
OBJECT_NAME = re.compile(r"[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?")
_BOOTSTRAP_FILES = ("bootstrap.kubeconfig", BOOTSTRAP_CONFIG)


@dataclass(frozen=True)
class Node:
    host: Host
    folder: str
    sysconfig: str | None
    # As the sync pod reads it.
    config_name: str | None
    hostname_override: str
    # None before an upgrade, which the target's playbook would start.
    upgraded_to: Version | None

    def upgrade(self) -> Fix:
        return upgrade_playbook(self.upgraded_to, masters=MASTER in self.host.roles)

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}"

    def has(self, name: str) -> bool:
        return self.host.state(self.path(name)) == FILE

    def finding(self, code: Code, path: str, message: str, fix: Fix, patience: float = 0) -> Finding:
        subject, part = self.host.subject(path), Ref.part(Part.NODE_CONFIG, self.host.name)
        return Finding(
            code,
            status=FAIL,
            subject=subject,
            message=message,
            fix=fix,
            patience=patience,
            affects={part},
            depends_on={part},
        )


def node_probes(run: Run) -> list[str]:
    """Keys and kubeconfigs are only looked at, never read."""
    folder = _folder(run)
    names = (*_BOOTSTRAP_FILES, "node.kubeconfig", "volume-config.yaml")
    return [
        *(probes.read(path) for path in (*NODE_SYSCONFIGS, HOSTNAME_OVERRIDE)),
        *(probes.stat(f"{folder}/{name}") for name in names),
        probes.stat_matching(f"{folder}/certificates"),
        probes.stat_matching(folder),
        f"ug_folder={command(folder)}\n{shell_file(__file__, 'file.sh')}",
    ]


def read_node(host: Host, run: Run) -> Node:
    sysconfig = node_sysconfig(host)
    name = read_config_name(host.text(sysconfig) or "") if sysconfig else None
    override = bounded(host.text(HOSTNAME_OVERRIDE) or "", 253)
    return Node(host, _folder(run), sysconfig, name, override, run.target if run.phase == POST else None)


def sysconfig_faults(node: Node) -> Iterator[Finding]:
    if not node.sysconfig:
        message = f"Neither {' nor '.join(NODE_SYSCONFIGS)} is a file, so the node cannot learn its configuration."
        fix = by_hand("Copy the file from a node of the same group, after removing any empty folder of that name.")
        yield node.finding(codes.NO_SYSCONFIG, "/etc/sysconfig", message, fix)


def bootstrap_faults(node: Node) -> Iterator[Finding]:
    """Only the first is worth showing: each link needs those before it."""
    yield from sysconfig_faults(node)
    if node.sysconfig and not OBJECT_NAME.fullmatch(node.config_name or ""):
        yield _config_name_fault(node, node.sysconfig)
    for name in _BOOTSTRAP_FILES:
        if not node.has(name):
            message = f"{node.path(name)} is missing or empty. The installer writes it for the node to bootstrap from."
            yield node.finding(codes.NO_BOOTSTRAP_FILE, node.path(name), message, node.upgrade())
    certificates = node.path("certificates")
    fix = shell("oc get csr", on=Place.MASTER, purpose="Find this node's Pending request.")
    fix += by_hand("Give its name to oc adm certificate approve.")
    journal = command("journalctl", "-u", unit_of(node.sysconfig), "-n", "50", "--no-pager")
    fix += shell(journal, on=Place.HOST, purpose="If there is none, see why.")
    why = "The node has not been given its certificate, so it cannot fetch its configuration."
    if not node.has("node.kubeconfig"):
        path = node.path("node.kubeconfig")
        yield node.finding(codes.NO_CREDENTIALS, path, f"{path} is missing or empty. {why}", fix, FOREVER)
    if not any(node.host.state(path) == FILE for path in node.host.children(certificates)):
        yield node.finding(codes.NO_CREDENTIALS, certificates, f"{certificates} holds no file. {why}", fix, FOREVER)


def read_config(node: Node, synced: bool) -> Json | Finding:
    """`synced` says that the sync pod writes the file, which makes its absence a thing to wait for."""
    path = node.path(NODE_CONFIG)
    content = node.host.file(path)
    fix = extract_config(node) if synced else by_hand("Restore the file from a backup, or adapt a similar node's.")
    if not (content or b"").strip():
        state = "is empty" if content is not None else "is a folder" if node.host.exists(path) else "does not exist"
        message = f"{path} {state}. " + (_why_not_synced(node) if synced else "The node cannot start without it.")
        if synced and node.host.state(path) == DIRECTORY:
            fix = shell(command("rmdir", path), on=Place.HOST) + fix
        code = codes.CONFIG_MISSING if content is None else codes.CONFIG_EMPTY
        return node.finding(code, path, message, fix, FOREVER if synced else 0)
    try:
        return parse_node_config(content or b"", path)
    except Unreadable as error:
        return node.finding(codes.CONFIG_INVALID, path, f"{error.message} The node cannot start with it.", fix)


def named_file_faults(node: Node, config: Json) -> Events:
    absent = {}
    for setting, path in named_files(config, node.folder):
        there = is_there(node.host, path, node.folder)
        if there is None:
            yield Note(f"The file that {setting} names was not looked for: its path has unusual characters.")
        elif not there:
            absent[setting] = path
    if absent:
        files = listed(f"{bounded(path, 200)} ({setting})" for setting, path in absent.items())
        message = f"{NODE_CONFIG} names files that are missing or empty, so the node cannot start again: {files}."
        fix = by_hand("Restore those files from a backup or a similar node, or correct the settings that name them.")
        finding = node.finding(codes.NAMED_FILE_MISSING, node.path(NODE_CONFIG), message, fix)
        yield replace(finding, details={"files": absent, "count": len(absent)})


def extract_config(node: Node) -> Fix:
    """What the sync pod would do."""
    extract = ("oc", "extract", f"configmap/{node.config_name}", "-n", NAMESPACE, f"--to={node.folder}", "--confirm")
    lines = [f"KUBECONFIG={command(node.path('node.kubeconfig'))} {command(*extract)}"]
    if node.has(NODE_CONFIG):
        lines.insert(0, back_up(node.path(NODE_CONFIG)))
    if node.hostname_override:
        lines.append(f"{command('echo', f'nodeName: {node.hostname_override}')} >> {command(node.path(NODE_CONFIG))}")
    return shell(" &&\n".join([*lines, restart_units(node.sysconfig)]), on=Place.HOST)


def _config_name_fault(node: Node, sysconfig: str) -> Finding:
    # The kubelet's unit reads the same file through systemd, which shows what was meant.
    text = node.host.text(sysconfig) or ""
    meant = read_systemd(text.replace("export ", "").lstrip("\ufeff")).get(CONFIG_NAME, "").partition("#")[0].strip()
    known = [name for name in (meant, node.host.inventory.variable("openshift_node_group_name")) if name]
    name = next((str(name) for name in known if OBJECT_NAME.fullmatch(str(name))), None)
    fix = by_hand(f"Add the line {CONFIG_NAME}=NAME to {sysconfig}, where NAME is a ConfigMap in {NAMESPACE}.")
    if name:
        delete = command("sed", "-i", f"/^[^#]*{CONFIG_NAME} *=/d", sysconfig)
        append = command("printf", r"\n%s\n", f"{CONFIG_NAME}={name}")
        fix = shell(f"{back_up(sysconfig)} && {delete} && {append} >> {command(sysconfig)}", on=Place.HOST)
    if node.config_name is None:
        message = f"No line of {sysconfig} starts with {CONFIG_NAME}= and a name, so the sync pod waits for ever."
        return node.finding(codes.NO_CONFIG_NAME, sysconfig, message, fix)
    message = (
        f"The sync pod reads {CONFIG_NAME} in {sysconfig} as {node.config_name[:100]!a}, which no ConfigMap can be "
        "called: it keeps quotes, blanks, comments and carriage returns."
    )
    return node.finding(codes.BAD_CONFIG_NAME, sysconfig, message, fix)


def _why_not_synced(node: Node) -> str:
    why = f"The sync pod should write it from the ConfigMap {node.config_name}; without it the SDN pod crashes."
    strays = [path for path in NODE_SYSCONFIGS if node.host.state(path) == DIRECTORY]
    if strays:
        why += f" {strays[0]} is a folder, a sign that the sync pod mounts that and not {node.sysconfig}."
    return why


def _folder(run: Run) -> str:
    folder = run.options["config_dir"]
    if not folder.startswith("/") or "\n" in folder:
        raise BadInput(f"config_dir takes an absolute path, not {folder!r}.")
    return folder.rstrip("/")

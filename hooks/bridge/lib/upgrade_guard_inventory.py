"""Describe one host to the second Ansible, with every value as the upgrader's Ansible has worked it out.

The upgrader's own inventory would not do: it lacks -e, the command line, prompts and the vault's password.
"""

from __future__ import absolute_import, unicode_literals

import numbers
import re
import sys

from ansible import constants
from ansible.errors import AnsibleError

TEXT = type("")
# Their hosts may be asked for an admin kubeconfig, or be etcd's members.
PEER_GROUPS = ("masters", "kube_control_plane", "kube-master", "etcd")
# What the hooks' host checks read of openshift-ansible's variables.
UPGRADERS_VARIABLES = (
    "openshift_hostname",
    "openshift_node_group_name",
    "openshift_disable_check",
    "openshift_check_min_host_disk_gb",
    "openshift_certificate_expiry_warning_days",
)
CONNECTION_VARIABLE = re.compile(
    r"ansible_(connection|host|port|user|password|timeout|executable|remote_tmp|host_key_checking"
    r"|(private_key|become|control_path)(_.*)?|(ssh|sudo|su|shell|paramiko|podman|docker)_.*)$"
)
# Each setting's name in Ansible's play context and command line, then its variables. The first yields to the others.
CONNECTION_SETTINGS = {
    "connection": ["ansible_connection"],
    "remote_user": ["ansible_user", "ansible_ssh_user"],
    "port": ["ansible_port", "ansible_ssh_port"],
    "password": ["ansible_password", "ansible_ssh_pass", "ansible_ssh_password"],
    "private_key_file": ["ansible_private_key_file", "ansible_ssh_private_key_file"],
    "timeout": ["ansible_ssh_timeout", "ansible_timeout"],
    "host_key_checking": ["ansible_host_key_checking", "ansible_ssh_host_key_checking"],
    "ssh_executable": ["ansible_ssh_executable"],
    "ssh_args": ["ansible_ssh_args"],
    "ssh_common_args": ["ansible_ssh_common_args"],
    "ssh_extra_args": ["ansible_ssh_extra_args"],
    "become": ["ansible_become"],
    "become_method": ["ansible_become_method"],
    "become_user": ["ansible_become_user", "ansible_sudo_user", "ansible_su_user"],
    "become_pass": ["ansible_become_password", "ansible_become_pass", "ansible_sudo_pass", "ansible_su_pass"],
    "become_exe": ["ansible_become_exe", "ansible_sudo_exe", "ansible_su_exe"],
    "become_flags": ["ansible_become_flags", "ansible_sudo_flags", "ansible_su_flags"],
}


class Problem(Exception):
    """Its message is all that the operator sees."""


def settings_of(task_vars, templar, hook):
    """Our variables, and where they are silent, what the upgrader knows."""
    ours = [name for name in task_vars if name.startswith("upgrade_guard_") and name != "upgrade_guard_result"]
    names = ours + [name for name in UPGRADERS_VARIABLES if name in task_vars]
    settings = {name: _value(name, lambda name=name: templar.template(task_vars[name])) for name in names}
    settings = {name: value for name, value in settings.items() if value is None or value != task_vars.get("omit")}

    def hint(*path):
        value = task_vars
        try:
            for key in path:
                value = value[key]
            return _plain(templar.template(value))
        except (AnsibleError, KeyError, TypeError):
            return None

    if hook == "post_upgrade_hooks":
        node, target = hint("kube_override_hostname"), hint("kube_version")
    else:
        node = hint("openshift", "node", "nodename") or hint("ansible_nodename")
        target = hint("openshift_upgrade_target")
    defaults = {"_upgrade_guard_upgraders_node": node and TEXT(node).strip().lower()}
    defaults["upgrade_guard_target_version"] = target
    if not {"upgrade_guard_api_host", "upgrade_guard_context"} & set(settings):
        defaults["upgrade_guard_kubeconfig"] = hint("openshift_kubeconfig_path")
    return dict({name: value for name, value in defaults.items() if value}, **settings)


def inventory_for(host, settings, task_vars, play_context, connection):
    """In the shape of a YAML inventory, to be saved as JSON."""
    groups, hostvars = task_vars["groups"], task_vars["hostvars"]
    defaults = _connection_defaults(set(hostvars[host]), play_context, connection)
    peers = {peer for group in PEER_GROUPS for peer in groups.get(group, ())}
    hosts = {TEXT(name): _connection_of(hostvars[name], defaults) for name in peers | {host}}
    hosts[host].update(settings)
    children = {
        TEXT(group): {"hosts": {TEXT(name): None for name in members if name in hosts}}
        for group, members in groups.items()
        if group not in ("all", "ungrouped")
    }
    return {"all": {"hosts": _inert(hosts), "children": children}}


def _connection_of(variables, defaults):
    # Facts share the prefix, and the host's keys are among them.
    names = [name for name in variables if CONNECTION_VARIABLE.match(name) and "_public" not in name]
    names += [name for name in ["upgrade_guard_host_root"] if name in variables]
    own = {name: _value(name, lambda name=name: variables[name]) for name in names}
    for setting, aliases in CONNECTION_SETTINGS.items():
        if defaults[setting] not in (None, "") and not set(aliases) & set(own):
            own[aliases[0]] = defaults[setting]
    if own.get("ansible_connection") == "smart":
        own["ansible_connection"] = "ssh"
    return own


def _connection_defaults(overridden, play_context, connection):
    """What ansible.cfg, the environment, the command line, the prompts and the play say for every host."""
    defaults = {}
    for setting, aliases in CONNECTION_SETTINGS.items():
        if overridden & set(aliases):
            # What is in force is then this host's own, and must not be tried on a master.
            value = _from_command_line(setting)
        elif setting == "connection":
            value = connection.transport
        else:
            value = _in_force(setting, play_context, connection)
        defaults[setting] = _plain(value)
    return defaults


def _in_force(setting, play_context, connection):
    """Over the releases, settings have moved from the play context to the plugins."""
    if setting == "host_key_checking" and not constants.HOST_KEY_CHECKING:
        return False
    value = None if setting.startswith("ssh_") and _is_recent() else getattr(play_context, setting, None)
    if value is not None:
        return value
    is_become = setting.startswith("become")
    try:
        return (connection.become if is_become else connection).get_option(setting)
    except (AnsibleError, AttributeError, KeyError):
        return None


def _is_recent():
    from ansible.release import __version__

    return [int(part) for part in __version__.split(".")[:2]] >= [2, 11]


def _from_command_line(setting):
    try:
        from ansible.context import CLIARGS
    except ImportError:
        return getattr(sys.modules["__main__"].cli.options, setting, None)
    return CLIARGS.get(setting)


def _value(name, work_out):
    try:
        return _plain(work_out())
    except AnsibleError as error:
        # The whole message may quote the value, which may be a secret.
        reason = re.search(r"'\w+' is undefined|has no attribute '\w+'", "%s" % error)
        raise Problem(
            "%s cannot be worked out: %s." % (name, reason.group() if reason else "a template or a vault fails")
        )


def _plain(value):
    """Without Ansible's subclasses, and with a vault's text decrypted."""
    if value is None or isinstance(value, (bool, numbers.Real)):
        return value
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    if hasattr(value, "items"):
        return {TEXT(_plain(key)): _plain(item) for key, item in value.items()}
    return "".join(TEXT(value))


def _inert(value):
    """Text has been templated once, and must not be again."""
    if isinstance(value, list):
        return [_inert(item) for item in value]
    if isinstance(value, dict):
        return {key: _inert(item) for key, item in value.items()}
    return {"__ansible_unsafe": value} if isinstance(value, TEXT) and "{" in value else value

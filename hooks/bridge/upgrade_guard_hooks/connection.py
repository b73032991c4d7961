"""How the upgrader reaches a host, as inventory variables."""

import re
import sys

from ansible import constants
from ansible.errors import AnsibleError
from ansible.release import __version__

from .values import plain, series, worked_out

# Facts share the prefix, and the host's public keys are among them.
_VARIABLE = re.compile(
    r"ansible_(?!ssh_host_key_.*_public)(connection|host|port|user|password|timeout|executable|host_key_checking"
    r"|(private_key|become|control_path)(_.*)?|(ssh|sudo|su|shell|paramiko|podman|docker)_.*)$"
)
# Each setting's name in Ansible's play context and command line, then its variables.
_SETTINGS = {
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


def connection_variables(hostvars, shared):
    """A host's own variables, and the `shared` settings for which it has none."""
    own = worked_out(filter(_VARIABLE.match, hostvars), lambda name: hostvars[name])
    for setting, names in _SETTINGS.items():
        if shared[setting] not in (None, "") and not set(names) & set(own):
            own[names[0]] = shared[setting]
    if own.get("ansible_connection") == "smart":
        own["ansible_connection"] = "ssh"
    return own


def shared_settings(hostvars, play_context, connection):
    """What ansible.cfg, the environment, the command line, the prompts and the play say for every host.

    The arguments are those of the host in hand. What is its own must not be tried on a master.
    """
    own = {setting for setting, names in _SETTINGS.items() if any(name in hostvars for name in names)}
    if connection.transport == "local":
        own.add("remote_user")
    return {
        setting: plain(_from_command_line(setting) if setting in own else _in_force(setting, play_context, connection))
        for setting in _SETTINGS
    }


def _in_force(setting, play_context, connection):
    """Over the releases, settings have moved from the play context to the plugins."""
    if setting == "connection":
        return connection.transport
    if setting == "host_key_checking" and not constants.HOST_KEY_CHECKING:
        return False
    has_moved = setting.startswith("ssh_") and series(__version__) >= [2, 11]
    value = None if has_moved else getattr(play_context, setting, None)
    if value is not None:
        return value
    try:
        return (connection.become if setting.startswith("become") else connection).get_option(setting)
    except (AnsibleError, AttributeError, KeyError):
        return None


def _from_command_line(setting):
    try:
        from ansible.context import CLIARGS
    except ImportError:  # Ansible 2.7
        return getattr(sys.modules["__main__"].cli.options, setting, None)
    return CLIARGS.get(setting)

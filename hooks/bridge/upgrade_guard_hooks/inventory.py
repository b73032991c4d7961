"""Describe one host and its peers to the second Ansible.

The upgrader's own inventory would not do: it lacks -e, the command line, prompts and the vault's password.
"""

from .connection import connection_variables
from .values import native, plain, worked_out

# Their hosts may be asked for an admin kubeconfig, or be etcd's members.
PEER_GROUPS = ("masters", "kube_control_plane", "kube-master", "etcd")


def inventory_for(host, settings, groups, variables_of, shared):
    """In the shape that an inventory script prints."""
    peers = {peer for group in PEER_GROUPS for peer in groups.get(group, ())}
    hosts = {native(name): _reaching(variables_of(name), shared) for name in peers | {host}}
    hosts[native(host)].update(settings)
    members = {group: [name for name in names if name in hosts] for group, names in plain(groups).items()}
    inventory = {group: {"hosts": names} for group, names in members.items() if names}
    return dict(inventory, _meta={"hostvars": _inert(hosts)})


def _reaching(variables, shared):
    root = worked_out([name for name in ["upgrade_guard_host_root"] if name in variables], lambda name: variables[name])
    return dict(connection_variables(variables, shared), **root)


def _inert(value):
    """Text has been templated once, and must not be again."""
    if isinstance(value, list):
        return [_inert(item) for item in value]
    if isinstance(value, dict):
        return {key: _inert(item) for key, item in value.items()}
    return {"__ansible_unsafe": value} if isinstance(value, str) and "{" in value else value

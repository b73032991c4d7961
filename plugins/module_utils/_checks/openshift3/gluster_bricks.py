"""The check gluster_bricks."""

from __future__ import annotations

import re

from ..api import BECOME, OPENSHIFT3, PRE, WARN, Code, Events, Examined, Finding, Host, NotApplicable, NotCarried, Run
from ..api import command, counted, excerpt, host_check, listed, probes, shell, shell_file
from ..common.hosts.basics import seconds_for, time_limit
from ..common.openshift.openshift_ansible import is_on, require_release

UNHEALED = Code(
    "unhealed",
    "A GlusterFS brick has entries to heal, for which openshift-ansible waits and then stops.",
    severity=[WARN],
    fix="See that every brick is connected, and wait until gluster volume heal shows no entries.",
)

_GROUPS = ("glusterfs", "glusterfs_registry")


def _probes(run: Run) -> list[str]:
    is_member = set(_GROUPS) & set(probes.inventory_of(run).groups)
    count = shell_file(__file__, "gluster_bricks.sh")
    return [probes.run("gluster bricks", "ls", count, seconds_for(run))] if is_member else []


@host_check(codes=[UNHEALED], phases=[PRE], platforms=[OPENSHIFT3], options=time_limit(20), probes=_probes)
def gluster_bricks(host: Host, run: Run) -> Events:
    """The GlusterFS bricks that run in the cluster have nothing to heal."""
    release = require_release(run)
    native = is_on(host, "openshift_storage_glusterfs_is_native", default=True)
    groups = [group for group in _GROUPS if group in host.inventory.groups]
    if not any(is_on(host, f"openshift_storage_{group}_is_native", default=native) for group in groups):
        raise NotApplicable("Applies to hosts of the groups glusterfs and glusterfs_registry that run its pod.")
    text = host.output("gluster bricks").text
    if not text.startswith("found"):
        raise NotCarried("No glusterd process could be read on the host.", f"See that its pod runs. {BECOME}")
    bricks = re.findall(r"^brick (\S+) (\d+)$", text, re.MULTILINE)
    yield Examined(len(bricks) or 1)
    if unhealed := [(volume, int(count)) for volume, count in bricks if int(count)]:
        volumes, total = [volume for volume, _ in unhealed], sum(count for _, count in unhealed)
        message = (
            f"GlusterFS has {counted(total, 'entry', 'entries')} to heal, in {excerpt(listed(volumes))}. "
            f"openshift-ansible {release} waits for a while, and stops unless they heal."
        )
        look = (_heal_info(host, groups[0], volume) for volume in dict.fromkeys(volumes))
        fix = shell(*look, purpose="See that every brick is connected, and that the number of entries falls to 0.")
        subject = host.subject("glusterfs")
        # A heal that is under way may end by itself.
        yield Finding(UNHEALED, status=WARN, subject=subject, message=message, fix=fix, details={"volumes": volumes})


def _heal_info(host: Host, group: str, volume: str) -> str:
    """The names follow the defaults of the role openshift_storage_glusterfs."""
    namespaces, name = ["openshift_storage_glusterfs_namespace"], "storage"
    if group == "glusterfs_registry":
        namespaces = [f"openshift_storage_{group}_namespace", "openshift_hosted_registry_namespace", *namespaces]
        name = "registry"
    namespace = str(next(filter(None, map(host.inventory.variable, namespaces)), "glusterfs"))
    pods = f"daemonset/glusterfs-{host.inventory.variable(f'openshift_storage_{group}_name') or name}"
    # Without -T and the redirection, it would swallow the rest of a paste.
    heal = command(
        "timeout", "120", "oc", "rsh", "-T", "-n", namespace, pods, "gluster", "volume", "heal", volume, "info"
    )
    return f"{heal} < /dev/null"

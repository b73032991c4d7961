"""The check gluster_bricks."""

from __future__ import annotations

import re

from ..._evidence.script import compact
from ..api import BECOME, OPENSHIFT3, PRE, WARN, Code, Events, Examined, Finding, Host, NotApplicable, NotCarried, Run
from ..api import counted, excerpt, host_check, listed, probes
from ..common.hosts.basics import seconds_for, time_limit
from ..common.openshift.openshift_ansible import is_on, require_release

UNHEALED = Code("unhealed", "A GlusterFS brick has entries to heal, for which openshift-ansible waits and then stops.")

_GROUPS = ("glusterfs", "glusterfs_registry")
_HEAL_INFO = "oc -n NAMESPACE rsh GLUSTERFS_POD gluster volume heal VOLUME info"
# The bricks are mounted only inside the pod, so they are read through its process. No gluster command is run.
# Beside its own xattrop-UUID, a brick's index has one link for each entry that another brick has missed.
_COUNT = compact(r"""
for p in "$R"/proc/[0-9]*; do
  read -r name 2>/dev/null <"$p/comm" && [ "$name" = glusterd ] && [ -d "$p/root/var/lib/glusterd" ] || continue
  echo found
  for b in "$p"/root/var/lib/glusterd/vols/*/bricks/*; do
    index=$p/root$(sed -n "s/^path=//p" "$b" 2>/dev/null)/.glusterfs/indices/xattrop
    [ -d "$index" ] || continue
    volume=${b%/bricks/*}
    echo "brick ${volume##*/} $(ls -f "$index" | grep -c "^[0-9a-f]\{8\}-")"
  done
  break
done
""")


def _probes(run: Run) -> list[str]:
    is_member = set(_GROUPS) & set(probes.inventory_of(run).groups)
    return [probes.run("gluster bricks", "ls", _COUNT, seconds_for(run))] if is_member else []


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
        remedy = f"# See that every brick is connected, and that the number falls to 0.\n{_HEAL_INFO}"
        # A heal that is under way may end by itself.
        yield Finding(
            UNHEALED,
            status=WARN,
            subject=host.subject("glusterfs"),
            message=message,
            fix=remedy,
            details={"volumes": volumes},
        )

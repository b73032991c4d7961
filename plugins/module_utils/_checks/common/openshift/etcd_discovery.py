"""How OpenShift 4.1 to 4.3 find etcd: a domain, and the targets of an SRV record in it."""

from __future__ import annotations

import re

from ...._evidence.script import compact
from ...api import BadInput, Option, Run, bounded

SRV = "_etcd-server-ssl._tcp."
NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,252}")
DOMAIN_OPTION = {
    "etcd_domain": Option(
        str, "", "CLUSTER.BASE_DOMAIN, for the etcd records of OpenShift 4.1 to 4.3. By default, found on the host."
    )
}

# A dead nameserver must make a lookup fail well inside the time limit, or it would pass for a hung probe.
# Later releases have no such records, and other installers also name hosts etcd-N, so the host name is a last resort.
FUNCTIONS = compact(rf"""
export RES_OPTIONS="timeout:2 attempts:2"
DIG="dig +short +time=2 +tries=2 -t SRV -q {SRV}\$1."
ug_domain() {{
  [ -z "$D" ] || return 0
  ! ug_has /etc/kubernetes/manifests/etcd-pod.yaml || return 0
  if ug_open $1 /etc/kubernetes/manifests/etcd-member.yaml; then
    D=$(sed -n "s/.*--discovery-srv=\([A-Za-z0-9._-]*\).*/\1/p" "$P" | head -n 1)
  elif ug_has /var/lib/kubelet/kubeconfig || ! ug_has /etc/pivot /etc/machine-config-daemon; then
    return 0
  fi
  [ -n "$D" ] || D=$(uname -n | sed -n "s/^etcd-[0-9]*\.\([A-Za-z0-9._-]*\)$/\1/p")
  D=${{D%.}}
}}
ug_targets() {{
  timeout $T sh -c "$DIG" sh "$D" 3>&- | sed -n "s/^[0-9]* [0-9]* [0-9]* \([A-Za-z0-9][A-Za-z0-9._-]*\)\.$/\1/p"
}}
ug_addresses() {{ {{ ip -o addr || hostname -I; }} | ug_send output "addresses $1"; }}
""")


def given_domain(run: Run, check: str) -> str:
    domain = run.options["etcd_domain"].strip(".")
    return checked_name(domain, f"etcd_domain of {check}") if domain else ""


def checked_name(name: str, option: str) -> str:
    if not NAME.fullmatch(name):
        raise BadInput(f"The option {option} takes host names, not '{bounded(name, 80)}'.")
    return name


def addresses_in(text: str) -> set[str]:
    """From `getent ahosts`, `ip -o addr` or `hostname -I`."""
    return set(re.findall(r"(?<![\w.:])(?:\d{1,3}(?:\.\d{1,3}){3}|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*)(?=[\s/]|$)", text))

"""Whether each static pod of the control plane has a process on its host, and its logs in /var/log/pods."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass

from ...._evidence.script import compact
from ...api import Host, command, parse_time, probes
from ...common.logs import journals

RUNS, NO_PROCESS = "runs", "none"

# pod PROGRAM CONTAINER PODS says `runs`, `none`, or `unseen` where processes cannot tell: under `root`, with hidepid,
# or where one program plays every part. A process's name has 15 characters at most.
# Of a program that runs, logs are sent only if it was restarted lately.
_SHELL = compact(r"""
pod() {
  ug_path /var/log/pods; logs=$P state=unseen
  if [ -n "$LIVE" ] && [ -r "$R/proc/1/comm" ]; then
    if grep -qx "$(printf %.15s $1)" "$R"/proc/[0-9]*/comm; then state=runs
    elif [ -d "$logs" ] && [ -z "$openshift" ] && ! grep -qx hyperkube "$R"/proc/[0-9]*/comm; then state=none; fi
  fi
  ug_say static-pod $state $1
  if [ $state = runs ]; then
    case $(find "$logs"/$3/$2 -name "*.log" -mmin -5) in *.log*.log) ;; *) return;; esac
  fi
  for f in "$logs"/$3/$2/[0-9]*.log; do
    f=/var/log/pods${f#"$logs"}
    ug_open static-pods "$f" && { head -n 1 "$P"; ug_messages <"$P"; } | ug_send output "static log $1 $f"
  done
  [ $state != none ] || lacking=1
}
m=/etc/kubernetes/manifests lacking= openshift=
! ug_has /etc/origin /etc/machine-config-daemon || openshift=1
for p in kube-apiserver kube-controller-manager kube-scheduler etcd; do
  if ug_has $m/$p-pod.yaml; then pod $p $p "openshift-$p*"
  elif ug_has $m/$p.yaml /var/lib/rancher/rke2/agent/pod-manifests/$p.yaml; then pod $p $p "kube-system_$p-*"; fi
done
m=/etc/origin/node/pods
if ug_has $m/apiserver.yaml && ug_has /var/log/pods; then
  pod kube-apiserver api "*"; pod kube-controller-manager controllers "*"
  ! ug_has $m/etcd.yaml || pod etcd etcd "*"
fi
[ -z "$lacking" ] || ug_journal kubelet $LIMIT_S static-
""")
_TIME = re.compile(r'(?:^|"time":")(\d{4}-\d\d-\d\dT[\d:]+)(?:\.\d+)?(Z|[+-][\d:]+)', re.MULTILINE)


@dataclass(frozen=True)
class RunLog:
    """One run of a container."""

    path: str
    text: str
    # Seconds since the epoch, or 0 for a log without times.
    began: float
    ended: float

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    @property
    def number(self) -> int:
        """How many runs came before it."""
        return int(re.sub(r"\D.*", "", posixpath.basename(self.path))[:9])

    @property
    def command(self) -> str:
        """Each restart makes a new file."""
        return f"tail -n 30 {command(self.folder)}/*.log"


def log_probes(seconds: int) -> list[str]:
    return [journals.FUNCTIONS, probes.block(_SHELL, LIMIT_S=seconds)]


def runs_of(host: Host, program: str) -> list[RunLog]:
    """Newest first. The folders of pods that an upgrade replaced stay for a while."""
    runs = [_run(path, text) for path, text in host.sent(f"static log {program} ").items() if text]
    return sorted(runs, key=lambda run: (run.ended, run.number), reverse=True)


def _run(path: str, text: str) -> RunLog:
    moments = (parse_time("".join(found)) for found in _TIME.findall(text))
    times = [moment.timestamp() for moment in moments if moment] or [0]
    # The first line is sent for its time alone.
    return RunLog(path, text.partition("\n")[2], times[0], times[-1])

"""A running host staged in a folder: a real shell and real text tools, and stand-ins for the tools that a test names.

Nothing else is on its PATH, so no probe can reach this machine's resolver, services or network.
"""

import shutil
import subprocess
from pathlib import Path

from plugins.module_utils._checks.declaration import Observed
from plugins.module_utils._checks.registry import BY_ID
from plugins.module_utils._evidence.host import Inventory
from plugins.module_utils._evidence.script import parse_answer
from plugins.module_utils._run.host import HostAccess, check_host
from plugins.module_utils._run.runner import Outcome
from tests.lab import require
from tests.unit.harness import write_files

SHELLS = ["dash", "bash", "busybox"]
TEXT_TOOLS = "awk base64 cat date find grep gzip head readlink sed sleep sort tail timeout tr"

KUBEADM_NODE = {"/var/lib/kubelet/config.yaml": "kind: KubeletConfiguration\n", "/etc/kubernetes/manifests": None}
KUBEADM_MASTER = KUBEADM_NODE | {"/etc/kubernetes/manifests/kube-apiserver.yaml": "kind: Pod\n"}
OPENSHIFT3_NODE = {"/etc/origin/node/node-config.yaml": "kind: NodeConfig\n"}
OPENSHIFT3_MASTER = OPENSHIFT3_NODE | {"/etc/origin/master/master-config.yaml": "kind: MasterConfig\n"}
RHCOS_NODE = {"/etc/machine-config-daemon": None, "/etc/kubernetes/kubelet.conf": "kind: KubeletConfiguration\n"}
# All that Ignition has written on a 4.2 master whose bootstrap never finished.
UNFINISHED_MASTER = {
    "/etc/pivot/image-pullspec": "registry.lab.test/os@sha256:0\n",
    "/etc/kubernetes/manifests/etcd-member.yaml": 'args:\n- "run"\n- "--discovery-srv=o4.lab.test"\n',
    "/etc/kubernetes/kubeconfig": "clusters:\n- cluster:\n    server: https://api-int.o4.lab.test:6443\n",
}


def inventory(groups=(), members=None, **variables):
    return Inventory(groups, variables.get, lambda role: (members or {}).get(role, {}), variables.keys)


def compare(check, results, node_of=None):
    """The events of a check's `compare`, given each host's result."""
    hosts = {name: result["observations"]["checks"].get(check) for name, result in results.items()}
    observed = Observed("pre", None, hosts, None, None, node_of or {})
    events = list(BY_ID[check].compare(observed))
    outcome = Outcome(BY_ID[check])
    # As in a real run, this refuses a code that is not declared.
    for event in events:
        outcome.add(event)
    return events


def status(result):
    (row,) = result["checks"]
    return row["status"]


def only_finding(result):
    (finding,) = result["findings"]
    return finding


class StagedHost:
    def __init__(self, folder: Path, files=None, shell="dash", hostname="host1"):
        require(shutil.which(shell), shell, f"install {shell}")
        self.root, self.bin = folder / "root", folder / "bin"
        self.root.mkdir(parents=True)
        self.bin.mkdir()
        for tool in TEXT_TOOLS.split():
            (self.bin / tool).symlink_to(shutil.which(shell if shell == "busybox" else tool))
        (self.bin / "sh").symlink_to(shutil.which(shell))
        self.tools(uname=f"echo {hostname}", ip="exit 1")
        self.write(files or {})
        self.script = self.output = ""

    def write(self, files):
        write_files(self.root, files)
        return self

    def link(self, path, target):
        link = self.root / path.lstrip("/")
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(target)
        return self

    def tools(self, **scripts):
        """Each keyword is a command, with _ for -. None removes it."""
        for name, script in scripts.items():
            path = self.bin / name.replace("_", "-")
            path.unlink(missing_ok=True)
            if script is not None:
                path.write_text(f"#!/bin/sh\n{script}\n")
                path.chmod(0o755)
        return self

    def execute(self, script, marker):
        self.script = script
        staged = script.replace('R="" ', f"R={self.root} ", 1).replace('PATH="$PATH:', 'UNUSED="', 1)
        # BusyBox would prefer its own applets to the stand-ins.
        stand_ins = "".join(f'{name}() {{ "{self.bin}/{name}" "$@"; }}\n' for name in ("uname", "ip", "sleep"))
        staged = staged.replace("PROBES='", f"PROBES='{stand_ins}", 1)
        done = subprocess.run(
            [self.bin / "sh", "-c", staged], env={"PATH": str(self.bin)}, capture_output=True, cwd=self.root.parent
        )
        self.output = done.stdout.decode(errors="replace")
        return self.output

    def access(self, name="host1", inventory=None):
        return HostAccess(name, self.execute, inventory or Inventory())

    def check(self, check, options=None, name="host1", inventory=None, recorded=None, **params):
        """The result of `host_checks` for one check, or for all if it is None."""
        params = {"phase": "pre", "only": check, "check_options": {check: options} if options else {}, **params}
        return check_host(self.access(name, inventory), params, recorded or {})

    def sent(self):
        """Everything that left the host in the last run, decoded."""
        marker = self.script.split()[0].removeprefix("M=")
        answer = parse_answer(self.output, marker)
        return self.output + b"".join(answer.data.values()).decode(errors="replace")

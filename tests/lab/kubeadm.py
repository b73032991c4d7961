"""A real kubeadm cluster: the molecule scenario `kubeadm`, taken step by step so that tests can break it."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
from pathlib import Path
from typing import Literal

from tests.lab import ROOT, installed, require
from tests.lab.ansible import Ansible, Run
from tests.lab.containers import HOW
from tests.lab.molecule import molecule_env
from tests.lab.process import wait_for

SCENARIO = ROOT / "molecule" / "kubeadm"
# Far more than any step needs, since the machine may be busy.
PATIENCE = 600
MANIFESTS = "/etc/kubernetes/manifests"


class Node:
    """A node as root sees it. `root` is its file system on this machine. It is `stuck` once a wait has run out."""

    def __init__(self, name: str, machines: list[str], env: dict[str, str]):
        self.name, self.stuck = name, False
        *_, run, folder = machines
        self.root = Path(folder) / "nodes" / name
        self._container, self._machines, self._env = f"{run}-{name}", machines, env

    def run(self, script: str) -> str:
        """Run a shell script. Returns its output, or raises."""
        done = self._exec(script)
        assert done.returncode == 0, f"{script} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
        return done.stdout

    def wait_until(self, script: str) -> None:
        """Wait for a shell script to succeed."""
        assert not self.stuck, f"{self.name} never recovered from an earlier step"
        self.stuck = True
        # Most tries are made inside the node, since `podman exec` costs more than they do.
        tries = f"until {{ {script}; }}; do sleep 2; ((SECONDS < 10)); done"
        wait_for(lambda: self._exec(tries).returncode == 0, PATIENCE / 2, f"`{script}`")
        self.stuck = False

    def add_flags(self, component: str, *flags: str) -> None:
        """Edit a static pod by hand. sed's own temporary file would be a manifest too."""
        path, lines = f"{MANIFESTS}/{component}.yaml", "".join(rf"\n    - {flag}" for flag in flags)
        self.run(f"sed {shlex.quote(f's|^    - {component}$|&{lines}|')} {path} >/root/edited; mv /root/edited {path}")

    def reboot(self) -> None:
        subprocess.run([*self._machines, "reboot", self.name], env=self._env, check=True, timeout=PATIENCE)

    def _exec(self, script: str) -> subprocess.CompletedProcess:
        command = ["podman", "exec", self._container, "bash", "-ec", script]
        return subprocess.run(command, env=self._env, capture_output=True, text=True, timeout=PATIENCE)


class KubeadmCluster:
    """Use as a context manager. It starts at 1.33, with the nodes `master` (cp1) and `worker` (w1).

    With `masters=3`, cp2 and cp3 join too, with stacked etcd and behind one address. `nodes` has them all by name.
    """

    def __init__(self, folder: Path, masters: Literal[1, 3] = 1):
        require(os.geteuid() == 0, "root, for privileged containers", "run the tests as root")
        installed("node-releases", HOW)
        self.folder = folder
        self._steps: list[subprocess.Popen] = []
        self._env = molecule_env(folder) | {"MOLECULE_SCENARIO_NAME": SCENARIO.name, "LAB_MASTERS": masters}

    def __enter__(self):
        env = os.environ | {name: str(value) for name, value in self._env.items()}
        machines = [str(SCENARIO / "machines"), f"upgrade-guard-kubeadm-{env['LAB_RUN']}", str(self.folder)]
        # This shell holds the closed network. Its pipe closes however pytest ends, and then it removes the nodes.
        self._keeper = subprocess.Popen(
            ["unshare", "--net", "sh", "-c", 'echo up; read _; exec "$@" destroy >/dev/null', "-", *machines],
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        try:
            require(self._keeper.stdout.readline(), "network namespaces", "run the tests where root may make them")
            inside = ["nsenter", f"--net=/proc/{self._keeper.pid}/ns/net"]
            self.ansible = Ansible(self.folder, under=inside)
            names = [f"cp{number + 1}" for number in range(self._env["LAB_MASTERS"])]
            self.nodes = {name: Node(name, [*inside, *machines], env) for name in (*names, "w1")}
            self.master, self.worker = self.nodes["cp1"], self.nodes["w1"]
            self.step("create")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_) -> None:
        for step in self._steps:
            if step.poll() is None:
                os.killpg(step.pid, signal.SIGKILL)
                step.communicate()
        self._keeper.communicate(timeout=PATIENCE)

    def start(self, action: str, **env: str) -> subprocess.Popen:
        """Start one step of the scenario, for `ansible.finish` to collect."""
        self._steps.append(self.ansible.spawn(["molecule", action, "-s", SCENARIO.name], self._env | env, cwd=ROOT))
        return self._steps[-1]

    def step(self, action: str, **env: str) -> Run:
        """Run one step of the scenario, which must succeed."""
        run = self.ansible.finish(self.start(action, **env), PATIENCE)
        assert run.rc == 0, f"molecule {action} failed"
        return run

    def check(self, playbook: str, folder: str = "fault", **variables: object) -> dict:
        """The report of one of our playbooks. Variables lack their prefix. Runs in a `folder` share a baseline."""
        reports = self.folder / folder
        report = reports / f"{playbook}.json"
        report.unlink(missing_ok=True)
        variables = {f"upgrade_guard_{name}": value for name, value in variables.items()}
        self.play(playbook, {"upgrade_guard_report_dir": reports, **variables})
        return json.loads(report.read_text())

    def play(self, playbook: str | Path | list, variables: dict, timeout: float = PATIENCE) -> Run:
        """Run any playbook on the nodes."""
        return self.ansible.run(
            playbook,
            inventory=SCENARIO / "inventory.yml",
            args=["-i", str(SCENARIO / f"masters-{self._env['LAB_MASTERS']}.yml")],
            extra_vars={"lab_folder": self.folder, **variables},
            timeout=timeout,
        )

    @contextlib.contextmanager
    def fault(self, node: Node, plant: str, undo: str):
        """Break a node for a while. Whatever the test finds, the next one gets a healthy cluster."""
        node.run(plant)
        try:
            yield
        finally:
            node.run(undo)
            self.wait_until_healthy()

    def wait_until_down(self, node: Node) -> None:
        self.master.wait_until(f"kubectl get node {node.name} | grep NotReady")

    def wait_for_leader(self, component: str) -> None:
        self.master.wait_until(_has_leader(component))

    def wait_until_healthy(self) -> None:
        """Wait for the leaders, and for every node and pod to be Ready."""
        ready = "kubectl wait --for=condition=Ready --timeout=0 nodes,pods --all --all-namespaces"
        self.master.wait_until(" && ".join([*map(_has_leader, ("kube-controller-manager", "kube-scheduler")), ready]))


def _has_leader(component: str) -> str:
    renewed = f"kubectl -n kube-system get lease {component} -o jsonpath={{.spec.renewTime}}"
    return f'renewed=$({renewed}) && (($(date +%s) - $(date -d "$renewed" +%s) < 5))'

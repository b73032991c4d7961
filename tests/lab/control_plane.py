"""A real etcd, API server, controller manager and scheduler on loopback."""

import base64
import http.client
import json
import os
import secrets
import shutil
import ssl
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tests.lab import kubernetes_bin
from tests.lab.pki import Authority
from tests.lab.process import Server, free_port, wait_for

CONTROLLER_MANAGER = "kube-controller-manager"
SCHEDULER = "kube-scheduler"


class ApiError(Exception):
    def __init__(self, status: int, body: object):
        super().__init__(f"{status}: {body}")
        self.status = status
        self.body = body


class ControlPlane:
    """Use as a context manager, or call `start()` and `stop()`.

    `kubeconfig` (token) and `cert_kubeconfig` (client certificate) are administrators.
    `unprivileged_kubeconfig` is the user `unprivileged`, who has no role until a test binds one.
    """

    wait_for = staticmethod(wait_for)

    def __init__(
        self,
        version: str = "1.34",
        *,
        controllers: bool = True,
        audit: bool = False,
        apiserver_flags: Sequence[str] = (),
        controller_manager_flags: Sequence[str] = (),
    ):
        self.version = version
        self._programs = kubernetes_bin(version)
        self._controllers = (CONTROLLER_MANAGER, SCHEDULER) if controllers else ()
        self._apiserver_flags = list(apiserver_flags)
        self._controller_manager_flags = list(controller_manager_flags)
        self._servers: dict[str, Server] = {}
        self.folder = Path(tempfile.mkdtemp(prefix="control-plane-"))
        self.port = free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.etcd_url = f"http://127.0.0.1:{free_port()}"
        self._make_credentials()
        self.audit_log = self.folder / "audit.log"
        if audit:
            self._enable_audit()
        # For PATH: printed remedies say either kubectl or oc.
        self.bin = self.folder / "bin"
        self.bin.mkdir()
        for name in ("kubectl", "oc"):
            (self.bin / name).symlink_to(self._programs / "kubectl")

    def _make_credentials(self) -> None:
        self.authority = Authority(self.folder)
        self.ca_cert = self.authority.cert
        self.server_cert, self.server_key = self.authority.issue("apiserver")
        self.client_cert, self.client_key = self.authority.issue("cert-admin", "system:masters")
        self._tls = ssl.create_default_context(cafile=self.ca_cert)
        self.admin_token, self.unprivileged_token = secrets.token_hex(16), secrets.token_hex(16)
        controllers_token = secrets.token_hex(16)
        (self.folder / "tokens.csv").write_text(
            f"{self.admin_token},admin,1,system:masters\n"
            f"{self.unprivileged_token},unprivileged,2\n"
            f"{controllers_token},controllers,3,system:masters\n"
        )
        self.kubeconfig = self.write_kubeconfig("admin", {"token": self.admin_token})
        self.unprivileged_kubeconfig = self.write_kubeconfig("unprivileged", {"token": self.unprivileged_token})
        self._controllers_kubeconfig = self.write_kubeconfig("controllers", {"token": controllers_token})
        self.cert_kubeconfig = self.write_kubeconfig(
            "cert-admin",
            {"client-certificate-data": _base64(self.client_cert), "client-key-data": _base64(self.client_key)},
        )

    def _enable_audit(self) -> None:
        policy = {
            "apiVersion": "audit.k8s.io/v1",
            "kind": "Policy",
            "omitStages": ["RequestReceived"],
            "rules": [{"level": "None", "users": ["controllers", "system:apiserver"]}, {"level": "Metadata"}],
        }
        path = self.folder / "audit-policy.json"
        path.write_text(json.dumps(policy))
        self._apiserver_flags += [f"--audit-policy-file={path}", f"--audit-log-path={self.audit_log}"]

    def write_kubeconfig(self, name: str, user: dict, server: str | None = None) -> Path:
        """A self-contained kubeconfig with the context `lab`. `server` can point at a proxy."""
        cluster = {"server": server or self.url, "certificate-authority-data": _base64(self.ca_cert)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "lab",
            "clusters": [{"name": "lab", "cluster": cluster}],
            "users": [{"name": name, "user": user}],
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": name}}],
        }
        path = self.folder / f"{name}.kubeconfig"
        path.write_text(json.dumps(config, indent=2))
        return path

    # Life cycle

    def __enter__(self) -> "ControlPlane":
        return self.start()

    def __exit__(self, *_) -> None:
        self.stop()

    def start(self) -> "ControlPlane":
        try:
            self._start_etcd()
            self.start_apiserver()
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self) -> None:
        self._kill(*self._servers)
        shutil.rmtree(self.folder, ignore_errors=True)

    def start_apiserver(self) -> None:
        """Also starts the controllers, which exit when the API has been away for ten seconds."""
        self._spawn(
            "kube-apiserver",
            f"--etcd-servers={self.etcd_url}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={self.port}",
            f"--tls-cert-file={self.server_cert}",
            f"--tls-private-key-file={self.server_key}",
            f"--client-ca-file={self.ca_cert}",
            f"--token-auth-file={self.folder / 'tokens.csv'}",
            "--authorization-mode=RBAC",
            f"--service-account-key-file={self.server_key}",
            f"--service-account-signing-key-file={self.server_key}",
            "--service-account-issuer=https://lab.invalid",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--endpoint-reconciler-type=none",
            "--allow-privileged=true",
            # No waiting for a default account, and no not-ready taint that nothing would lift.
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
            # With these two it dials only pod and node IPs, which the stand-in kubelet never assigns.
            "--enable-aggregator-routing=true",
            "--kubelet-preferred-address-types=InternalIP",
            *self._for_old_versions("--insecure-port=0", "--api-audiences=lab"),
            *self._apiserver_flags,
        ).wait_until(lambda: self._answers("/readyz") and self._answers("/api/v1/namespaces/default"))
        self._start_controllers(*self._controllers)

    def kill_apiserver(self) -> None:
        self._kill("kube-apiserver")

    def restart_apiserver(self) -> None:
        self.kill_apiserver()
        self.start_apiserver()

    def stop_controller_manager(self) -> None:
        """Kills it, so its lease stays behind and goes stale, as after a crash."""
        self._controllers = tuple(name for name in self._controllers if name != CONTROLLER_MANAGER)
        self._kill(CONTROLLER_MANAGER)

    def start_controller_manager(self) -> None:
        self._controllers = tuple({*self._controllers, CONTROLLER_MANAGER})
        self._start_controllers(CONTROLLER_MANAGER)

    def upgrade(self, version: str) -> None:
        """Replace everything but etcd. Nodes keep their versions."""
        self._programs, self.version = kubernetes_bin(version), version
        self._kill(CONTROLLER_MANAGER, SCHEDULER)
        self.restart_apiserver()

    def _start_etcd(self) -> None:
        peer = f"http://127.0.0.1:{free_port()}"
        self._spawn(
            "etcd",
            f"--data-dir={self.folder / 'etcd'}",
            f"--listen-client-urls={self.etcd_url}",
            f"--advertise-client-urls={self.etcd_url}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
            f"--quota-backend-bytes={8 << 30}",
            "--unsafe-no-fsync",
        )

    def _start_controllers(self, *names: str) -> None:
        flags = {
            SCHEDULER: [],
            CONTROLLER_MANAGER: [
                # No kubelet sends heartbeats, so this controller would mark every node NotReady.
                "--controllers=*,-nodelifecycle",
                f"--root-ca-file={self.ca_cert}",
                f"--service-account-private-key-file={self.server_key}",
                f"--cluster-signing-cert-file={self.ca_cert}",
                f"--cluster-signing-key-file={self.authority.key}",
                f"--flex-volume-plugin-dir={self.folder / 'flex'}",
                "--kube-api-qps=500",
                "--kube-api-burst=500",
                *self._controller_manager_flags,
            ],
        }
        leases = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases"
        stopped = [name for name in names if name not in self._servers or not self._servers[name].running]
        for name in stopped:
            # Spare the new process the wait for its predecessor's lock. 1.17 also keeps one in Endpoints.
            self.delete(f"{leases}/{name}")
            self.delete(f"/api/v1/namespaces/kube-system/endpoints/{name}")
            common = [f"--kubeconfig={self._controllers_kubeconfig}", "--secure-port=0"]
            if self._old:
                # 1.17's scheduler insists on a port.
                common += ["--address=127.0.0.1", f"--port={free_port()}"]
            self._spawn(name, *common, *flags[name])
        for name in stopped:
            self._servers[name].wait_until(lambda name=name: self._answers(f"{leases}/{name}"))

    @property
    def _old(self) -> bool:
        return int(self.version.split(".")[1]) < 20

    def _for_old_versions(self, *flags: str) -> Sequence[str]:
        return flags if self._old else ()

    def _spawn(self, name: str, *flags: str) -> Server:
        self._kill(name)
        self._servers[name] = Server([self._programs / name, *flags], self.folder / f"{name}.log")
        return self._servers[name]

    def _kill(self, *names: str) -> None:
        for name in names:
            if name in self._servers:
                self._servers.pop(name).kill()

    def _answers(self, path: str) -> bool:
        try:
            self.get(path)
        except (OSError, http.client.HTTPException, ApiError):
            return False
        return True

    # The API, as raw JSON

    def request(self, method: str, path: str, body=None, *, content_type="application/json", token: str | None = None):
        """The decoded answer. Raises ApiError for a status of 400 or more."""
        headers = {"Authorization": f"Bearer {token or self.admin_token}", "Content-Type": content_type}
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, context=self._tls, timeout=90)
        try:
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            response = connection.getresponse()
            text = response.read().decode()
        finally:
            connection.close()
        answer = json.loads(text) if "json" in response.getheader("Content-Type", "") else text
        if response.status >= 400:
            raise ApiError(response.status, answer)
        return answer

    def path(self, target: str | dict) -> str:
        """The API path of an object. Wherever a method takes a `target`, a path or an object will do."""
        if isinstance(target, str):
            return target
        return f"{self._collection(target)}/{target['metadata']['name']}"

    def _collection(self, manifest: dict) -> str:
        version, kind = manifest["apiVersion"], manifest["kind"]
        prefix = "/api/v1" if version == "v1" else f"/apis/{version}"

        def discover():
            try:
                return [r for r in self.get(prefix)["resources"] if r["kind"] == kind and "/" not in r["name"]]
            except ApiError:
                return None

        # A new CRD takes a moment to be served.
        resource = wait_for(discover, 30, f"{kind} in {version}")[0]
        if resource["namespaced"]:
            prefix += f"/namespaces/{manifest['metadata'].get('namespace', 'default')}"
        return f"{prefix}/{resource['name']}"

    def get(self, target: str | dict):
        return self.request("GET", self.path(target))

    def create(self, manifest: dict) -> dict:
        return self.request("POST", self._collection(manifest), manifest)

    def apply(self, manifest: dict) -> dict:
        """Create the object or merge into it, with its `status` if it has one."""
        path = self.path(manifest)
        stored = self.patch(path, manifest) if self._answers(path) else self.create(manifest)
        if "status" in manifest and self._answers(f"{path}/status"):
            stored = self.patch(f"{path}/status", {"status": manifest["status"]})
        return stored

    def patch(self, target: str | dict, body: dict | list, kind: str = "merge") -> dict:
        """`kind` is merge, strategic-merge or json."""
        return self.request("PATCH", self.path(target), body, content_type=f"application/{kind}-patch+json")

    def delete(self, target: str | dict, *, now: bool = False) -> None:
        """Delete the object if it exists; with `now`, without a grace period."""
        try:
            self.request("DELETE", self.path(target), {"gracePeriodSeconds": 0} if now else None)
        except ApiError as error:
            if error.status != 404:
                raise

    def namespace(self, name: str) -> str:
        self.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
        return name

    def audit_events(self, user: str) -> list[dict]:
        events = map(json.loads, self.audit_log.read_text().split("\n")[:-1])
        return [event for event in events if event["user"].get("username") == user]

    # The command line

    @property
    def env(self) -> dict[str, str]:
        """An environment in which `kubectl` and `oc` administer this cluster."""
        return {
            "PATH": f"{self.bin}:{os.environ['PATH']}",
            "KUBECONFIG": str(self.kubeconfig),
            "HOME": str(self.folder),
        }

    def kubectl(self, *args: object, stdin: str = "") -> str:
        return self._run([self.bin / "kubectl", *map(str, args)], stdin)

    def shell(self, command: str) -> str:
        """Run a printed remedy as the operator would."""
        return self._run(["bash", "-e", "-o", "pipefail", "-c", command], "")

    def _run(self, command: list, stdin: str) -> str:
        done = subprocess.run(command, input=stdin, env=self.env, capture_output=True, text=True, timeout=180)
        if done.returncode:
            raise RuntimeError(f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout


def _base64(path: Path) -> str:
    return base64.b64encode(path.read_bytes()).decode()

"""Run a kubeconfig's exec plugin as kubectl does.

The kubernetes client only logs a plugin's failure, waits for a stuck one for ever, and drops a certificate that comes
with a token.
"""

from __future__ import annotations

import base64
import json
import os
import subprocess
from pathlib import Path

from ..._formats.objects import Json, dig, entries
from ..._model.errors import Unreadable
from ..._model.text import excerpt, sentence
from .kubeconfig import Login

LOGIN_SECONDS = 60
_CLUSTER_KEYS = ("server", "tls-server-name", "insecure-skip-tls-verify", "certificate-authority-data", "proxy-url")
_PEM_KEYS = {"clientCertificateData": "client-certificate-data", "clientKeyData": "client-key-data"}


def run_exec_plugin(plugin: Json, login: Login) -> Json:
    """The plugin's credentials, as a kubeconfig's user."""
    command = [str(word) for word in (dig(plugin, "command", ""), *dig(plugin, "args", []))]
    environ = os.environ | {str(entry.get("name")): str(entry.get("value") or "") for entry in entries(plugin, "env")}
    try:
        cluster = {"cluster": _cluster_info(login.cluster)} if dig(plugin, "provideClusterInfo") else {}
        request = {"apiVersion": dig(plugin, "apiVersion"), "kind": "ExecCredential"}
        environ["KUBERNETES_EXEC_INFO"] = json.dumps({**request, "spec": {"interactive": False, **cluster}})
        ran = subprocess.run(command, env=environ, input=b"", capture_output=True, timeout=LOGIN_SECONDS, check=True)
        status = dig(json.loads(ran.stdout), "status", {})
        user = {key: _encoded(pem.encode()) for name, key in _PEM_KEYS.items() if (pem := dig(status, name, ""))}
        if token := dig(status, "token", ""):
            user["token"] = token
        if user:
            return user
        reason = "it gave neither a token nor a certificate"
    except subprocess.TimeoutExpired:
        reason = f"no answer within {LOGIN_SECONDS} seconds"
    except subprocess.CalledProcessError as error:
        reason = excerpt(error.stderr.decode(errors="replace")) or f"exit status {error.returncode}"
    except OSError as error:
        reason = str(error.strerror)
    except ValueError:
        reason = "its answer is not JSON"
    raise Unreadable(sentence(f"{login.origin}: the exec plugin {command[0]} failed: {reason}"), "Log in again.")


def _cluster_info(cluster: Json) -> Json:
    info = {key: cluster[key] for key in _CLUSTER_KEYS if key in cluster}
    if "certificate-authority" in cluster and "certificate-authority-data" not in cluster:
        info["certificate-authority-data"] = _encoded(Path(cluster["certificate-authority"]).read_bytes())
    for entry in entries(cluster, "extensions"):
        if entry.get("name") == "client.authentication.k8s.io/exec":
            info["config"] = entry.get("extension")
    return info


def _encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()

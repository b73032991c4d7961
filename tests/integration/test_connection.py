"""Every way of logging in, and every way in which it goes wrong, against a real API server."""

import base64
import contextlib
import json
import os
import select
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading

import pytest
import yaml

from plugins.module_utils._evidence.kinds import NODES
from plugins.module_utils._model.errors import BadInput, Unreadable
from plugins.module_utils._run.cluster import check_cluster
from plugins.module_utils._sources.live import borrowed, exec_plugin, kubeconfig, transport
from plugins.module_utils._sources.live.source import LiveSource
from tests.lab.pki import Authority
from tests.lab.process import free_port

EXEC_API = "client.authentication.k8s.io/v1"
SECRET = "hunter-two-made-up"


@pytest.fixture(scope="module")
def cluster(control_plane, kubelet):
    kubelet.add_node("node-1")
    return control_plane


@pytest.fixture
def check(tmp_path):
    def run(environ=None, **params):
        params = {
            name: value if isinstance(value, (dict, list, bool)) else str(value) for name, value in params.items()
        }
        environ = {"HOME": str(tmp_path), **{name: str(value) for name, value in (environ or {}).items()}}
        return check_cluster({"only": ["node_health"], "retry_timeout": 0.1, **params}, environ=environ)

    return run


def error_of(result):
    assert result["verdict"] == "error"
    return result["findings"][0]["message"]


def config_of(cluster):
    return json.loads(cluster.kubeconfig.read_text())


def test_each_kind_of_credential_logs_in(cluster, check, tmp_path, monkeypatch):
    answer = json.dumps({"apiVersion": EXEC_API, "kind": "ExecCredential", "status": {"token": cluster.admin_token}})
    plugin = cluster.write_kubeconfig("plugin", {"exec": {"apiVersion": EXEC_API, "command": "echo", "args": [answer]}})
    server = {"host": cluster.url, "ca_cert": cluster.ca_cert}
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    for params in (
        {"kubeconfig": cluster.kubeconfig},
        {"kubeconfig": cluster.cert_kubeconfig},
        {"kubeconfig": cluster.cert_kubeconfig},
        {"kubeconfig": plugin},
        {"kubeconfig": config_of(cluster)},
        {"kubeconfig": cluster.unprivileged_kubeconfig, "api_key": cluster.admin_token + "\n"},
        {**server, "api_key": cluster.admin_token},
        {**server, "client_cert": cluster.client_cert, "client_key": cluster.client_key},
        {"host": cluster.url, "api_key": cluster.admin_token, "validate_certs": False},
    ):
        assert check(**params)["verdict"] == "pass", params
    assert not list(scratch.iterdir())


def test_the_environment_and_the_home_folder_are_searched(cluster, check, tmp_path):
    variables = {"K8S_AUTH_HOST": cluster.url, "K8S_AUTH_API_KEY": cluster.admin_token, "K8S_AUTH_VERIFY_SSL": "no"}
    assert check(variables)["verdict"] == "pass"
    assert check({"KUBECONFIG": f"{tmp_path}/absent:{cluster.kubeconfig}"})["verdict"] == "pass"
    assert "No kubeconfig was found" in error_of(check())
    (tmp_path / ".kube").mkdir()
    (tmp_path / ".kube" / "config").write_text(cluster.kubeconfig.read_text())
    assert check()["verdict"] == "pass"


def test_an_empty_name_of_the_cluster_does_not_mean_the_current_one(cluster, ansible):
    empty = [{"source": ""}, {"kubeconfig": ""}, {"kubeconfig": []}, {"context": " "}, {"host": ""}]
    task = {"upgrade_guard.cluster.cluster_checks": {"only": ["node_health"]}, "ignore_errors": True}
    tasks = [
        task | {"module_defaults": {"upgrade_guard.cluster.cluster_checks": options}}
        for options in [*empty, {"context": None}]
    ]
    play = {"hosts": "localhost", "gather_facts": False, "tasks": tasks}
    lines = ansible.run([play], env={"KUBECONFIG": cluster.kubeconfig}).output.splitlines()
    assert ["is given but empty" in line for line in lines if line.startswith("fatal: ")] == [True] * len(empty)
    assert "ok: [localhost]" in lines


def test_in_a_pod_the_service_account_is_used(cluster, check, tmp_path, monkeypatch):
    (tmp_path / "token").write_text(cluster.admin_token)
    (tmp_path / "ca.crt").write_bytes(cluster.ca_cert.read_bytes())
    monkeypatch.setattr(kubeconfig, "SERVICE_ACCOUNT", tmp_path)
    assert check({"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": cluster.port})["verdict"] == "pass"


def test_of_several_kubeconfigs_the_first_wins_and_paths_are_its_own(cluster, check, tmp_path):
    (tmp_path / "token").write_text(cluster.admin_token)
    first = tmp_path / "first"
    first.write_text(json.dumps({"users": [{"name": "unprivileged", "user": {"tokenFile": "token"}}]}))
    assert check(kubeconfig=f"{first}:{cluster.unprivileged_kubeconfig}")["verdict"] == "pass"
    assert "403" in error_of(check(kubeconfig=f"{cluster.unprivileged_kubeconfig}:{first}"))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"[root@master ~]# oc config view --raw\n{text}".encode(),
        lambda text: f"Warning: this is old\n{text}".encode(),
        lambda text: f"---\n{text}---\n".encode(),
    ],
)
def test_a_kubeconfig_as_people_save_it(cluster, check, tmp_path, saved):
    (tmp_path / "config.txt").write_bytes(saved(yaml.safe_dump(config_of(cluster))))
    assert check(kubeconfig=tmp_path / "config.txt")["verdict"] == "pass"


def test_each_failure_names_its_cause(cluster, check, tmp_path):
    (tmp_path / "invalid").write_text("users:\n- user: {token: s3cr3t-value\n  x: [")
    (tmp_path / "empty").touch()
    script = "import sys; sys.exit('session expired')"
    failing = {"exec": {"apiVersion": EXEC_API, "command": sys.executable, "args": ["-c", script]}}
    token = {"api_key": cluster.admin_token}
    for cause, params in {
        "No such file": {"kubeconfig": tmp_path / "absent"},
        "Is a directory": {"kubeconfig": tmp_path},
        str(tmp_path / "invalid"): {"kubeconfig": tmp_path / "invalid"},
        "is empty": {"kubeconfig": tmp_path / "empty"},
        "no context 'lob'": {"kubeconfig": cluster.kubeconfig, "context": "lob"},
        "connection refused": {"host": f"https://127.0.0.1:{free_port()}", **token},
        "401 Unauthorized": {"kubeconfig": cluster.kubeconfig, "api_key": "s3cr3t-value"},
        "stray character": {"kubeconfig": cluster.kubeconfig, "api_key": "s3cr3t-value\nx"},
        "403 Forbidden": {"kubeconfig": cluster.unprivileged_kubeconfig},
        'User "nobody"': {"kubeconfig": cluster.kubeconfig, "impersonate_user": "nobody"},
        "is not trusted": {"host": cluster.url, "ca_cert": Authority(tmp_path).cert, **token},
        "cannot be used": {"host": cluster.url, "ca_cert": tmp_path / "invalid", **token},
        "does not exist": {"host": cluster.url, "ca_cert": tmp_path / "absent", **token},
        "session expired": {"kubeconfig": cluster.write_kubeconfig("failing", failing)},
        "HTTP 400": {"host": cluster.url.replace("https:", "http:"), **token},
    }.items():
        result = check(**params)
        assert cause in error_of(result), cause
        assert "s3cr3t-value" not in json.dumps(result)


def test_an_expired_admin_certificate_is_to_be_renewed(cluster, check):
    cert, key = cluster.authority.issue("old-admin", "system:masters", days=-0.5)
    result = check(host=cluster.url, ca_cert=cluster.ca_cert, client_cert=cert, client_key=key)
    assert "client certificate expired" in error_of(result)
    assert "kubeadm certs renew" in result["findings"][0]["remedy"]


def test_impersonated_groups_count(cluster, check):
    acting = {"impersonate_user": "nobody", "impersonate_groups": ["team", "system:masters"]}
    assert check(kubeconfig=cluster.kubeconfig, **acting)["verdict"] == "pass"


@contextlib.contextmanager
def tunnel(cluster, greet):
    """The port of a proxy to the API server, which first lets `greet` speak to the client."""

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            greet(self.request)
            with socket.create_connection(("127.0.0.1", cluster.port)) as server, contextlib.suppress(OSError):
                other = {server: self.request, self.request: server}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield proxy.server_address[1]
        proxy.shutdown()


def test_a_proxy_is_used_unless_no_proxy_names_the_server(cluster, check):
    requests = []

    def greet(client):
        requests.append(client.recv(4096).decode())
        client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")

    with tunnel(cluster, greet) as port:
        through = {"kubeconfig": cluster.kubeconfig, "proxy": f"http://me:pw@127.0.0.1:{port}"}
        assert check(**through, no_proxy="127.0.0.0/8")["verdict"] == "pass"
        assert not requests
        assert check(**through)["verdict"] == "pass"
    assert requests[0].startswith(f"CONNECT 127.0.0.1:{cluster.port}")
    assert "Basic bWU6cHc=" in requests[0]


@pytest.mark.parametrize("server", ["api.lab.test:6443", "lab.test", "10.1.2.3:6443", "[fd00::1]:6443"])
def test_no_proxy_is_read_as_kubectl_reads_it(cluster, server):
    """In a network namespace with nothing in it, kubectl's error tells which way it tried."""
    names = ["*.lab.test", ".lab.test", "lab.test", "ab.test", "API.lab.test:6443", "lab.test:443", "*lab.test"]
    addresses = ["10.0.0.0/8", "10.1.2.3", "10.1.2.3:1", "2.3", "fd00::/8", "fd00::1", "[fd00::1]:6443"]
    for no_proxy in ["", "*", "other.test, *", *(names if "test" in server else addresses)]:
        environ = {"HTTPS_PROXY": "http://127.0.0.1:1", "NO_PROXY": no_proxy}
        command = [cluster.bin / "kubectl", "get", "--raw=/", f"--server=https://{server}", "--token=none", "-v=6"]
        ran = subprocess.run(["unshare", "-rn", *command], env=cluster.env | environ, capture_output=True, text=True)
        assert "dial " in ran.stderr
        through = transport._proxy_for(f"https://{server}", {}, environ) is not None
        assert through == ("proxyconnect" in ran.stderr), no_proxy


def both_log_in(cluster, check, *paths):
    """Whether kubectl can list nodes with this KUBECONFIG, and whether the checks can."""
    listed = ":".join(map(str, paths))
    command = [cluster.bin / "kubectl", "get", "--raw", "/api/v1/nodes"]
    kubectl = subprocess.run(command, env=cluster.env | {"KUBECONFIG": listed}, capture_output=True, input=b"")
    return kubectl.returncode == 0, check({"KUBECONFIG": listed})["verdict"] == "pass"


def changed(cluster, path, user=None, **settings):
    config = config_of(cluster)
    config["clusters"][0]["cluster"] |= {name.replace("_", "-"): value for name, value in settings.items()}
    config["users"][0]["user"] = user or config["users"][0]["user"]
    path.write_text(json.dumps(config))
    return path


def test_a_socks_proxy_works_as_with_kubectl(cluster, check, tmp_path):
    logins = []

    def greet(client):
        client.recv(64)
        client.sendall(b"\5\2")
        logins.append(client.recv(64))
        client.sendall(b"\1\0")
        client.recv(64)
        client.sendall(b"\5\0\0\1" + bytes(6))

    with tunnel(cluster, greet) as port:
        path = changed(cluster, tmp_path / "config", proxy_url=f"socks5://me:p%40w@127.0.0.1:{port}")
        assert both_log_in(cluster, check, path) == (True, True)
    assert len(logins) > 1
    assert set(logins) == {b"\1\2me\3p@w"}


def test_a_kubeconfig_logs_in_if_it_does_with_kubectl(cluster, check, tmp_path):
    token, path = cluster.admin_token, tmp_path / "config"
    for name, text in {"good": token + "\n", "bad": "stale", "empty": "", "comment": "# moved\n"}.items():
        (tmp_path / name).write_text(text)

    def plugin(**status):
        answer = json.dumps({"apiVersion": EXEC_API, "kind": "ExecCredential", "status": status})
        settings = {"command": "echo", "args": [answer], "env": None, "interactiveMode": "Never"}
        return {"exec": {"apiVersion": EXEC_API, **settings}}

    certificate = {
        "clientCertificateData": cluster.client_cert.read_text(),
        "clientKeyData": cluster.client_key.read_text(),
    }
    cert, key = cluster.authority.issue("stranger", "no-rights")
    stranger = {"clientCertificateData": cert.read_text(), "clientKeyData": key.read_text()}
    for works, user, settings in [
        (True, {"token": "stale", "tokenFile": "good"}, {}),
        (False, {"token": token, "tokenFile": "bad"}, {}),
        (True, {"token": token, "tokenFile": "absent"}, {}),
        (True, {"token": token, "tokenFile": "empty"}, {}),
        (False, {"tokenFile": "absent"}, {}),
        (True, plugin(token=token, expirationTimestamp=None), {}),
        (True, plugin(**certificate, expirationTimestamp=None), {}),
        (True, plugin(token=token, expirationTimestamp="2099-01-01T00:00:00.123456789+02:00"), {}),
        (False, plugin(), {}),
        (True, plugin(token="stale", **certificate), {}),
        (False, plugin(token=token, **stranger), {}),
        (True, plugin(token="stale") | {"token": token}, {}),
        (False, plugin(token=token) | {"token": "stale"}, {}),
        (True, None, {"server": f"{cluster.url}/", "extensions": None}),
    ]:
        assert both_log_in(cluster, check, changed(cluster, path, user, **settings)) == (works, works), (user, settings)
    for name in ("empty", "comment", "absent"):
        assert both_log_in(cluster, check, tmp_path / name, cluster.kubeconfig, "") == (True, True), name


def test_an_exec_plugin_is_told_of_the_cluster_what_kubectl_tells_it(cluster, check, tmp_path):
    answer = json.dumps({"apiVersion": EXEC_API, "kind": "ExecCredential", "status": {"token": cluster.admin_token}})
    args = ["-c", 'printenv KUBERNETES_EXEC_INFO >> "$TOLD"; echo "$0"', answer]
    plugin = {"apiVersion": EXEC_API, "command": "sh", "args": args, "interactiveMode": "Never"}
    plugin |= {"provideClusterInfo": True, "env": [{"name": "TOLD", "value": str(tmp_path / "told")}]}
    settings = {"certificate_authority": str(cluster.ca_cert), "certificate_authority_data": None}
    settings["extensions"] = [{"name": "client.authentication.k8s.io/exec", "extension": {"audience": "lab"}}]
    path = changed(cluster, tmp_path / "config", {"exec": plugin}, **settings)
    assert both_log_in(cluster, check, path) == (True, True)
    by_kubectl, by_us = map(json.loads, filter(None, (tmp_path / "told").read_text().splitlines()))
    assert by_us == by_kubectl
    assert base64.b64decode(by_us["spec"]["cluster"]["certificate-authority-data"]) == cluster.ca_cert.read_bytes()


@pytest.mark.parametrize(
    ("command", "cause"),
    [(["sleep", "60"], "no answer within"), (["echo", SECRET], "not JSON"), (["./absent"], "No such file")],
)
def test_a_broken_exec_plugin_is_named(cluster, check, tmp_path, monkeypatch, command, cause):
    monkeypatch.setattr(exec_plugin, "LOGIN_SECONDS", 2)
    user = {"exec": {"apiVersion": EXEC_API, "command": command[0], "args": command[1:]}}
    message = error_of(check(kubeconfig=changed(cluster, tmp_path / "config", user)))
    assert (cause in message, SECRET in message) == (True, False)


def test_an_oidc_login_is_used_as_it_is_and_never_refreshed(cluster, check, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as issuer:

        def oidc(**tokens):
            config = {"idp-issuer-url": f"https://127.0.0.1:{issuer.getsockname()[1]}", "client-id": "kubectl"}
            config |= {"refresh-token": "rotates", **{f"{name}-token": token for name, token in tokens.items()}}
            return changed(cluster, tmp_path / "config", {"auth-provider": {"name": "oidc", "config": config}})

        # The server takes a service account's token, and to a client it is a JWT like any other.
        cluster.kubectl("create", "serviceaccount", "oidc")
        cluster.kubectl(
            "create", "clusterrolebinding", "oidc", "--clusterrole=cluster-admin", "--serviceaccount=default:oidc"
        )
        valid = oidc(id=cluster.kubectl("create", "token", "oidc").strip())
        cluster.wait_for(lambda: both_log_in(cluster, check, valid) == (True, True))
        expired = "e30." + base64.urlsafe_b64encode(b'{"exp": 1}  ').decode() + ".c2ln"
        for tokens in ({"id": expired}, {}):
            assert "Run kubectl once" in check(kubeconfig=oidc(**tokens))["findings"][0]["remedy"]
        assert not select.select([issuer], [], [], 0)[0]


def test_a_login_that_the_operator_renews_is_read_again(cluster, tmp_path):
    path = changed(cluster, tmp_path / "config", {"token": "expired"})
    options = kubeconfig.with_environment({"kubeconfig": str(path)}, {})
    with contextlib.closing(LiveSource(kubeconfig.find_login(options, {}), options, {})) as source:
        changed(cluster, path, server=cluster.url.replace("127.0.0.1", "localhost"))
        with pytest.raises(Unreadable, match="401"):
            source.objects(NODES)
        changed(cluster, path)
        assert source.objects(NODES)


def logins_in_wrong_places(cluster, folder):
    """Module options, each of which holds SECRET or its base64."""
    config = json.loads(changed(cluster, folder / "config", {"token": SECRET}).read_text())
    text = yaml.safe_dump(config)
    (folder / "encoded").write_bytes(base64.encodebytes(text.encode()))
    server = {"host": cluster.url, "validate_certs": False}
    return [
        *({"kubeconfig": given} for given in (text, json.dumps(config), json.dumps(config)[:-1], config, [config])),
        *({"kubeconfig": given} for given in (base64.b64encode(text.encode()).decode(), SECRET, folder / "encoded")),
        {"kubeconfig": changed(cluster, folder / "url", server=cluster.url.replace("//", f"//me:{SECRET}@"))},
        {"kubeconfig": changed(cluster, folder / "token", {"tokenFile": SECRET})},
        *({**server, "host": cluster.url.replace("//", f"//me:{word}@")} for word in (SECRET, f"a/{SECRET}")),
        {**server, "host": f"{cluster.url}?token={SECRET}"},
        {**server, "proxy": f"socks5://me:{SECRET}@127.0.0.1:{free_port()}"},
        {**server, "proxy": f"http://me:{SECRET}@127.0.0.1:{free_port()}"},
        {**server, "client_cert": cluster.client_cert, "client_key": base64.b64encode(SECRET.encode() * 50).decode()},
        {"source": f"https://me:{SECRET}@127.0.0.1/must-gather.tar"},
    ]


def shows_the_secret(text):
    forms = [base64.b64encode(b" " * shift + SECRET.encode()).decode()[4:-4] for shift in range(3)]
    return any(form in text for form in (SECRET, *forms))


def test_no_input_that_may_hold_a_login_is_echoed(cluster, check, tmp_path):
    for params in logins_in_wrong_places(cluster, tmp_path):
        try:
            shown = json.dumps(check(**params))
        except BadInput as error:
            shown = str(error)
        assert not shows_the_secret(shown), params
        assert "internal_error" not in shown


def test_nor_by_ansible_or_in_a_report(cluster, ansible, tmp_path):
    wrong = json.loads(json.dumps(logins_in_wrong_places(cluster, tmp_path), default=str))
    inputs = {f"input{number}": params for number, params in enumerate(wrong)}
    (tmp_path / "inputs.json").write_text(json.dumps(inputs))
    # Another interpreter makes it run as an ordinary module, whose options Ansible prints.
    interpreter = os.path.join(os.path.dirname(sys.executable), ".", os.path.basename(sys.executable))
    common = {"only": ["node_health"], "retry_timeout": 0, "fail_on": []}
    tasks = [
        {"upgrade_guard.cluster.cluster_checks": common | {name: f"{{{{ input{n}.{name} }}}}" for name in wrong[n]}}
        | {"vars": {"ansible_python_interpreter": interpreter}}
        for n in (3, 5, 10, 15)
    ]
    variables = {"upgrade_guard_kubeconfig": "{{ input8.kubeconfig }}", "upgrade_guard_only": ["node_health"]}
    tasks.append({"import_role": {"name": "upgrade_guard.cluster.pre_upgrade"}, "vars": variables})
    play = {"hosts": "localhost", "gather_facts": False, "vars_files": [str(tmp_path / "inputs.json")], "tasks": tasks}
    run = ansible.run([play], args=["-vvv"])
    assert run.output.count('"module_args"') >= 4
    assert not shows_the_secret(run.output + json.dumps(run.report("pre_upgrade")))


def test_a_borrowed_kubeconfig_leads_to_its_host_and_runs_nothing(cluster):
    borrowed_login = borrowed.borrowed_login
    config = config_of(cluster)
    config["users"][0]["user"] |= {"exec": {"command": "touch"}, "tokenFile": "/etc/hostname"}
    login = borrowed_login(json.dumps(config).encode(), "master:admin.conf", "master.example")
    assert login.user == {"token": cluster.admin_token}
    assert login.cluster["server"] == f"https://master.example:{cluster.port}"
    assert login.cluster["tls-server-name"] == "127.0.0.1"


def test_the_role_borrows_the_first_masters_kubeconfig_and_keeps_no_copy(cluster, sshd, ansible):
    sshd.run("mkdir -p /etc/kubernetes")
    sshd.write("/etc/kubernetes/admin.conf", cluster.cert_kubeconfig.read_text())
    sshd.run("chmod 600 /etc/kubernetes/admin.conf")
    down = {**sshd.vars, "ansible_port": free_port()}
    inventory = {"kube_control_plane": {"hosts": {"down": down, "node-1": sshd.vars}}}
    scratch = ansible.folder / "scratch"
    scratch.mkdir()
    run = ansible.run(
        "pre_upgrade",
        inventory=inventory,
        extra_vars={"upgrade_guard_only": ["node_health", "host_memory"], "ansible_become": True},
        args=["-vvvvv"],
        env={"TMPDIR": scratch, "ANSIBLE_KEEP_REMOTE_FILES": "1"},
    )
    rows = {(row["id"], row["host"]): row for row in run.report("pre_upgrade")["checks"]}
    assert run.rc == 2
    assert rows["node_health", None]["status"] == "pass"
    assert rows["host_memory", "down"]["status"] == "error"
    assert "Connection refused" in rows["host_memory", "down"]["reason"]
    key = json.loads(cluster.cert_kubeconfig.read_text())["users"][0]["user"]["client-key-data"]
    kept = "".join(path.read_text(errors="replace") for path in ansible.folder.rglob("*") if path.is_file())
    assert key[100:160] not in run.output + kept
    assert "PRIVATE KEY" not in kept

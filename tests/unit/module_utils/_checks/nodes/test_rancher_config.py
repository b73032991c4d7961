import json
import subprocess

import pytest

from plugins.module_utils._checks.control_plane.component_flags.check import component_flags
from plugins.module_utils._checks.nodes.node_health import node_health
from plugins.module_utils._model.editing import BACKUPS
from tests.unit.harness import MemorySource, codes, links, run_check
from tests.unit.installed_hosts import KUBELET_KIND, k3s_unit, rancher_host
from tests.unit.staged_host import KUBEADM_NODE, SHELLS, StagedHost, only_finding, status

CONFIG, RKE2_CONFIG = "/etc/rancher/k3s/config.yaml", "/etc/rancher/rke2/config.yaml"
UNIT, DATA = "/etc/systemd/system/k3s.service", "/var/lib/rancher/k3s"
TEMPLATE = f"{DATA}/agent/etc/containerd/config.toml.tmpl"
OLD, NEW = f"{DATA}/data/{'1a' * 32}", f"{DATA}/data/{'2b' * 32}"


def server(tmp_path, files, version="1.30.4", **arguments):
    return rancher_host(tmp_path, "k3s", "server", files, version, **arguments)


def check(staged, target="1.31", **arguments):
    return staged.check("rancher_config", target_version=target, **arguments)


def paste_edit(staged, finding):
    """Run the fix's edit on the staged files. Returns the file's text."""
    path, edit = finding["subject"].split(":")[1], finding["fix"]["steps"][0]["command"]
    edit = edit.replace(f" {BACKUPS}", f" {staged.root}{BACKUPS}").replace(f" {path}", f" {staged.root}{path}")
    subprocess.run(["bash", "-c", edit], check=True)
    return (staged.root / path[1:]).read_text()


def test_other_hosts_are_skipped(tmp_path):
    assert status(check(StagedHost(tmp_path, KUBEADM_NODE | {"/etc/rancher/k3s/k3s.yaml": "kind: Config\n"}))) == "skip"


GONE = "keep-terminated-pod-volumes"
OTHER_LIST = "kube-proxy-arg:\n- v=2\n"


@pytest.mark.parametrize(
    ("before", "code", "after"),
    [
        (f"kubelet-arg:\n  - '{GONE}=true'\n  - v=2\n", "removed_flag", "kubelet-arg:\n  - v=2\n"),
        (f"kubelet-arg+:\n- --{GONE}\n{OTHER_LIST}", "removed_flag", f"kubelet-arg+: []\n{OTHER_LIST}"),
        (
            'kube-scheduler-arg:\n- "feature-gates=ReadWriteOncePod=true,ImageVolume=true"\n',
            "refused_gate",
            'kube-scheduler-arg:\n- "feature-gates=ImageVolume=true"\n',
        ),
        ("kubelet-arg:\n- feature-gates=ReadWriteOncePod=true\n", "refused_gate", "kubelet-arg: []\n"),
        ("kubelet-arg:\n- max-podz=200\n", "removed_flag", "kubelet-arg:\n- max-pods=200\n"),
        (
            "kube-apiserver-arg:\n- enable-admission-plugins=NodeRestriction,SecurityContextDeny\n",
            "removed_plugin",
            "kube-apiserver-arg:\n- enable-admission-plugins=NodeRestriction\n",
        ),
    ],
)
def test_the_printed_edit_takes_out_just_what_is_refused(tmp_path, before, code, after):
    staged = server(tmp_path, {CONFIG: before})
    result = check(staged)
    assert codes(result) == [(code, "fail")]
    assert paste_edit(staged, only_finding(result)) == after
    assert status(check(staged)) == "pass"


@pytest.mark.parametrize(
    "files",
    [
        {CONFIG: f"kubelet-arg: [{GONE}=true, v=2]\n"},
        {f"{CONFIG}.d/50-rancher.yaml": json.dumps({"token": "t", "kubelet-arg": [GONE]}, indent=2)},
        {CONFIG: f"kubelet-arg:\n- {GONE}+=true\n"},
        k3s_unit("server", "--kubelet-arg", f"--{GONE}=true"),
    ],
)
def test_a_layout_that_sed_would_harm_is_mended_by_hand(tmp_path, files):
    step = only_finding(check(server(tmp_path, files)))["fix"]["steps"][0]
    assert (step["command"], step["text"]) == (None, f"Remove --{GONE} in {next(iter(files))}.")


def test_an_argument_of_the_unit_is_edited_there(tmp_path):
    staged = server(tmp_path, k3s_unit("server", f"--kubelet-arg={GONE}=true", "--kubelet-arg=v=2"))
    assert paste_edit(staged, only_finding(check(staged))) == k3s_unit("server", "--kubelet-arg=v=2")[UNIT]


@pytest.mark.parametrize(
    ("drop_ins", "verdict"),
    [
        ({"a.yaml": "kubelet-arg: v=2\n"}, "pass"),
        ({"a.yaml": "kubelet-arg+: v=2\n"}, "fail"),
        ({"a.yml": "kubelet-arg+: v=2\n", "b.YAML": "kubelet-arg: []\n"}, "pass"),
        ({"a.yaml.bak": "kubelet-arg: v=2\n", "b.yaml": "# nothing\n"}, "fail"),
    ],
)
def test_a_drop_in_replaces_a_list_unless_its_key_ends_in_a_plus(tmp_path, drop_ins, verdict):
    files = {CONFIG: f"kubelet-arg:\n- {GONE}\n"} | {f"{CONFIG}.d/{name}": text for name, text in drop_ins.items()}
    (row,) = check(server(tmp_path, files))["checks"]
    assert (row["status"], "would add to it" in str(row["advice"])) == (verdict, verdict == "pass")


def test_a_server_is_known_by_its_unit_where_its_keys_were_not_saved(tmp_path):
    staged = StagedHost(tmp_path, k3s_unit("server", "--no-flannel") | {f"{DATA}/agent": None})
    finding = only_finding(check(staged, "1.25.3", phase="post", root=str(staged.root)))
    assert finding["fix"]["steps"][-1]["command"].endswith("restart k3s")


def test_an_agent_skips_the_keys_of_a_server(tmp_path):
    files = {CONFIG: "kube-apiserver-arg: [cloud-provider=external]\n"}
    assert status(check(rancher_host(tmp_path, "k3s", "agent", files, "1.32.1"), "1.33")) == "pass"


@pytest.mark.parametrize(("name", "verdict"), [("rke2", "pass"), ("k3s", "fail")])
def test_rke2_keeps_the_kubelets_log_flags_for_itself(tmp_path, name, verdict):
    files = {f"/etc/rancher/{name}/config.yaml": "kubelet-arg:\n- log-file-max-size=20\n"}
    assert status(check(rancher_host(tmp_path, name, "agent", files, "1.25.9"), "1.26")) == verdict


@pytest.mark.parametrize(
    ("files", "after"),
    [
        (k3s_unit("server", "--no-deploy", "traefik"), k3s_unit("server", "--disable", "traefik")[UNIT]),
        ({CONFIG: "no-deploy:\n- traefik\n"}, "disable:\n- traefik\n"),
    ],
)
def test_an_option_that_was_renamed_is_renamed(tmp_path, files, after):
    staged = server(tmp_path, files, "1.24.17")
    assert status(check(staged, "1.24.18")) == "pass"
    assert paste_edit(staged, only_finding(check(staged, "1.25"))) == after


@pytest.mark.parametrize(
    ("text", "version", "target", "verdict"),
    [
        ("no-deploy: traefik\n", "1.28.1", "1.29", "pass"),
        ("no-flannel: false\n", "1.24.1", "1.25", "pass"),
        ("no-deploy: a\ndisable: b\n", "1.24.1", "1.25", "fail"),
        ("flannel-backend: ipsec\n", "1.26.1", "1.27", "fail"),
        ("flannel-backend: wireguard-native\n", "1.26.1", "1.27", "pass"),
    ],
)
def test_a_key_of_k3s_itself(tmp_path, text, version, target, verdict):
    result = check(server(tmp_path, {CONFIG: text}, version), target)
    assert (status(result), "sed " in json.dumps(result)) == (verdict, False)


def test_without_any_version_a_doomed_flag_is_unknown(tmp_path):
    assert status(check(server(tmp_path, {CONFIG: f"kubelet-arg: {GONE}\n"}).tools(k3s=None), None)) == "unknown"


@pytest.mark.parametrize(
    ("files", "code", "words"),
    [
        ({CONFIG: "a: [b\nc: }\n"}, "config_invalid", "not valid YAML"),
        ({f"{CONFIG}.d/a.yaml": "- a\n"}, "config_invalid", "is not a mapping"),
        ({CONFIG: "kubelet-arg:\n- max-pods: 250\n"}, "config_invalid", "must be name=value"),
        ({CONFIG: "kubelet-arg:\n- config=/etc/gone.yaml\n"}, "config_invalid", "/etc/gone.yaml does not exist"),
        ({f"{DATA}/agent/etc/kubelet.conf.d/30-a.conf": "maxPods: 9\n"}, "config_invalid", "not a KubeletConf"),
        ({CONFIG: "kube-proxy-arg: []\nkubelet-arg: cgroup-driver=sytemd\n"}, "invalid_value", "systemd"),
        (
            {
                CONFIG: "kubelet-arg: config=/k.yaml\n",
                "/k.yaml": KUBELET_KIND + "featureGates: {RemoveSelfLink: true}\n",
            },
            "refused_gate",
            "/k.yaml gives kubelet",
        ),
    ],
)
def test_what_stops_the_next_start_is_why_the_node_is_down(tmp_path, files, code, words):
    result = check(server(tmp_path, files), "1.30.4", phase="post")
    assert words in only_finding(result)["message"]
    down = run_check(node_health, [{"kind": "Node", "metadata": {"name": "host1"}}])
    assert links(result, down) == {"node_health:not_ready": f"rancher_config:{code}"}


@pytest.mark.parametrize("shell", SHELLS)
def test_no_credential_leaves_the_host(tmp_path, shell):
    files = k3s_unit(
        "server", "--token", "hunter2", "--agent-token=hunter2", "--cluster-secret hunter2", "-t", "hunter2"
    )
    files[CONFIG] = (
        "token: 'hunter2 #'\netcd-s3-secret-key: hunter2\ndatastore-endpoint: mysql://u:hunter2@tcp(db)/k\n"
        'kube-apiserver-arg:\n- "oidc-client-id=secret=hunter2"\n'
    )
    files[f"{CONFIG}.d/50-rancher.yaml"] = '{"agent-token": "hunter2", "debug": true}'
    files[TEMPLATE] = '{{ template "base" . }}\npassword = "hunter2"\n'
    staged = server(tmp_path, files, shell=shell)
    assert status(check(staged)) == "pass"
    assert "hunter2" not in staged.sent()


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    "text",
    [
        "token: two words hunter2\ndatastore-endpoint: https://a:2379,https://u:hunter2@b:2379\n",
        "token: 'it''s hunter2'\n",
        '{"token":"hunter2","agent-token": "a\\", hunter2"}',
        "node-label: [routing-key=hunter2]\n",
        "token:\n  hunter2\nagent-token: |\n  hunter2\n",
        "token: first\n\n  hunter2\nkubelet-arg:\n  - v=2\n",
    ],
)
def test_a_credential_is_blanked_whole_and_the_file_still_loads(tmp_path, text, shell):
    staged = server(tmp_path, {CONFIG: text}, shell=shell)
    assert status(check(staged)) == "pass"
    assert "hunter2" not in staged.sent()


def with_template(tmp_path, current):
    text = f'[plugins.cri.cni]\n  bin_dir = "{OLD}/bin"\n'
    return server(tmp_path, {TEMPLATE: text, f"{current}/bin": None}).link(f"{DATA}/data/current", current)


def test_a_template_that_names_the_present_release_warns_and_is_mended(tmp_path):
    staged = with_template(tmp_path, OLD)
    finding = only_finding(check(staged))
    assert (finding["status"], "After an upgrade" in finding["message"]) == ("warn", True)
    assert f'"{DATA}/data/current/bin"' in paste_edit(staged, finding)
    (row,) = check(staged)["checks"]
    assert (row["status"], "has no variable" in row["advice"][0]) == ("pass", True)


def test_afterwards_it_names_an_earlier_release_or_one_that_is_gone(tmp_path):
    staged = with_template(tmp_path, NEW)
    gone, down = check(staged, phase="post"), run_check(node_health, [{"kind": "Node", "metadata": {"name": "host1"}}])
    assert codes(gone) == [("stale_template", "fail")]
    assert links(gone, down) == {"node_health:not_ready": "rancher_config:stale_template"}
    assert "an earlier release's" in only_finding(check(staged.write({OLD: None}), phase="post"))["message"]


def test_only_the_template_in_use_counts(tmp_path):
    newer = {TEMPLATE.replace("config.toml", "config-v3.toml"): '{{ template "base" . }}\n'}
    assert status(check(with_template(tmp_path, OLD).write(newer))) == "pass"


def test_rke2s_template_gets_its_own_link(tmp_path):
    release = "/srv/r/data/v1.31.5-rke2r1-d214997293ba"
    files = {"/srv/r/agent/etc/containerd/config.toml.tmpl": f'BinaryName = "{release}/bin/runc"\n', release: None}
    staged = rancher_host(tmp_path, "rke2", "agent", files, data="/srv/r")
    assert paste_edit(staged, only_finding(check(staged, "1.34"))) == 'BinaryName = "/srv/r/bin/runc"\n'


def node(version, *arguments):
    name = "k3s" if "k3s" in version else "rke2"
    return {
        "kind": "Node",
        "metadata": {"name": "host1", "annotations": {f"{name}.io/node-args": json.dumps(["server", *arguments])}},
        "status": {"nodeInfo": {"kubeletVersion": version}, "conditions": [{"type": "Ready", "status": "True"}]},
    }


def test_the_api_shows_the_same_option_and_both_are_one_fault(tmp_path):
    source = MemorySource([node("v1.24.9+k3s1", "--no-deploy", "traefik")], "1.24.9+k3s1")
    seen = run_check(component_flags, source, "pre", "1.25")
    on_host = check(server(tmp_path, {CONFIG: "no-deploy: traefik\n"}, "1.24.9"), "1.25")
    assert links(seen, on_host) == {"rancher_config:removed_flag": "component_flags:removed_flag"}


def test_through_the_api_too_rke2_keeps_its_log_flags():
    source = MemorySource(
        [node("v1.25.9+rke2r1", "--kubelet-arg", "--log-file=/l", "--kubelet-arg=v=2")], "1.25.9+rke2r1"
    )
    assert run_check(component_flags, source, "pre", "1.26").status == "pass"


@pytest.mark.parametrize(("kept", "is_exact"), [("", False), ("- v=2\n", True)])
def test_no_two_edits_leave_a_key_without_a_value(tmp_path, kept, is_exact):
    text = f"kubelet-arg:\n- {GONE}=true\n- feature-gates=ReadWriteOncePod=true\n{kept}"
    findings = check(server(tmp_path, {CONFIG: text}))["findings"]
    assert [bool(one["fix"]["steps"][0]["command"]) for one in findings] == [is_exact] * 2

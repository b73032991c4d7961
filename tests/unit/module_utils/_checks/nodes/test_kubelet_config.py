import json
import re

import pytest

from plugins.module_utils._checks.control_plane.component_flags.check import component_flags
from tests.unit.harness import codes, links, run_check
from tests.unit.module_utils._checks import kubeadm_builders as build
from tests.unit.module_utils._checks.kubeadm_builders import mirror_pod, shared_kubelet_config
from tests.unit.staged_host import RHCOS_NODE, SHELLS, StagedHost, inventory, only_finding, status

CONFIG, FLAGS, EXTRA = "/var/lib/kubelet/config.yaml", "/var/lib/kubelet/kubeadm-flags.env", "/etc/default/kubelet"
KIND = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
ALIAS_BOMB = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
KUBEADM = {
    "/etc/kubernetes/manifests": None,
    "/usr/lib/systemd/system/kubelet.service": "[Service]\nExecStart=/usr/bin/kubelet --logtostderr\n",
    "/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf": f"""[Service]
Environment="KUBELET_KUBECONFIG_ARGS=--kubeconfig=/etc/kubernetes/kubelet.conf"
Environment="KUBELET_CONFIG_ARGS=--config={CONFIG}"
# Environment="OLD=--config=/etc/old.yaml"
EnvironmentFile=-{FLAGS}
EnvironmentFile=-{EXTRA}
ExecStart=
ExecStart=/usr/bin/kubelet $KUBELET_KUBECONFIG_ARGS $KUBELET_CONFIG_ARGS $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS
""",
    FLAGS: 'KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/c.sock --pod-infra-container-image=p:3"\n',
    CONFIG: KIND,
}
RHCOS = RHCOS_NODE | {
    "/etc/systemd/system/kubelet.service": "[Service]\nExecStartPre=/bin/rm -f x\nExecStart=/usr/bin/hyperkube \\\n"
    "    kubelet \\\n      --config=/etc/kubernetes/kubelet.conf \\\n      --container-runtime=remote \\\n"
    "      --v=${LEVEL}\n\nRestart=always\n"
}


def check(tmp_path, files, target="1.35", **arguments):
    return StagedHost(tmp_path, files).check("kubelet_config", target_version=target, **arguments)


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(("files", "target"), [(KUBEADM, "1.35"), (RHCOS, "4.14")])
def test_stock_hosts_pass_under_a_root(tmp_path, files, target, shell):
    staged = StagedHost(tmp_path, files, shell)
    assert status(staged.check("kubelet_config", target_version=target, root=str(staged.root))) == "pass"


@pytest.mark.parametrize(
    ("text", "target", "removed"),
    [
        ("KUBELET_EXTRA_ARGS=--container-runtime=remote", "1.27", "--container-runtime"),
        ("KUBELET_EXTRA_ARGS=--container-runtime=remote", "1.26", None),
        ('KUBELET_EXTRA_ARGS="--v 2 \\\n--network_plugin cni"', "1.24", "--network-plugin"),
        ('KUBELET_EXTRA_ARGS="--v=2\n--cloud-config=/c\n"', "1.34", "--cloud-config"),
        ("KUBELET_EXTRA_ARGS=--pod-infra-container-image=p", "1.35", "--pod-infra-container-image"),
        ("#KUBELET_EXTRA_ARGS=--network-plugin=cni\nUNUSED=--network-plugin=cni", "1.30", None),
    ],
)
def test_whole_flags_that_reach_the_kubelet_count(tmp_path, text, target, removed):
    found = [(f["id"], f["status"]) for f in check(tmp_path, KUBEADM | {EXTRA: text}, target)["findings"]]
    assert found == [(f"kubelet_config:removed_flag:host1:{EXTRA}:{removed}", "fail")] * bool(removed)


def test_without_a_target_a_doomed_flag_is_unknown_or_fails(tmp_path):
    staged = StagedHost(tmp_path, KUBEADM | {EXTRA: "KUBELET_EXTRA_ARGS=--container-runtime=remote"})
    assert status(staged.check("kubelet_config")) == "unknown"
    assert status(staged.tools(kubelet="echo Kubernetes v1.26.1").check("kubelet_config")) == "fail"


def test_of_kubesprays_flags_only_the_inventorys_outlive_the_upgrade(tmp_path):
    files = {
        "/etc/kubernetes/kubelet.conf": "kind: Config\n",
        "/etc/systemd/system/kubelet.service": "[Service]\nEnvironmentFile=-/etc/kubernetes/kubelet.env\n"
        "ExecStart=/usr/local/bin/kubelet \\\n\t\t$KUBE_LOGTOSTDERR \\\n\t\t$KUBELET_ARGS\n",
        "/etc/kubernetes/kubelet.env": 'KUBE_LOGTOSTDERR="--logtostderr=true"\n'
        'KUBELET_ARGS="--container-runtime=remote \\\n--log-dir=/logs"\n',
    }
    assert status(check(tmp_path / "a", files, "1.27")) == "pass"
    result = check(tmp_path / "b", files, "1.27", inventory=inventory(kubelet_custom_flags=["--log-dir=/logs"]))
    assert only_finding(result)["subject"] == "host1:kubelet_custom_flags:--log-dir"
    assert codes(check(tmp_path / "c", files, "1.27", phase="post")) == [("removed_flag", "fail")] * 3


def test_a_worker_out_of_scope_may_keep_a_flag_that_the_target_removes(tmp_path):
    staged = StagedHost(tmp_path, KUBEADM | {EXTRA: "KUBELET_EXTRA_ARGS=--container-runtime=remote"})
    staged.tools(kubelet="echo Kubernetes v1.26.1")
    assert status(staged.check("kubelet_config", target_version="1.27", scope="control_plane")) == "pass"


@pytest.mark.parametrize(("installed", "verdict"), [("1.34.2", "pass"), ("1.35.0", "fail")])
def test_afterwards_the_installed_kubelet_decides(tmp_path, installed, verdict):
    staged = StagedHost(tmp_path, KUBEADM).tools(kubelet=f"echo Kubernetes v{installed}")
    assert status(staged.check("kubelet_config", phase="post", target_version="1.35")) == verdict


@pytest.mark.parametrize(
    ("content", "code", "words"),
    [
        (None, "config_missing", "is a folder"),
        ("", "config_invalid", "is empty"),
        (KIND + "a: [hunter2\nb: }", "config_invalid", "not valid YAML near line"),
        (KIND + ALIAS_BOMB, "config_invalid", "aliases"),
        ("kind: Config\nusers:\n- user:\n    client-key-data: hunter2\n", "config_invalid", "not a KubeletConf"),
    ],
)
def test_a_file_that_the_kubelet_cannot_load(tmp_path, content, code, words):
    result = check(tmp_path, KUBEADM | {CONFIG: content})
    assert (only_finding(result)["code"], words in only_finding(result)["message"]) == (code, True)
    assert "hunter2" not in json.dumps(result)


def test_the_file_is_the_one_that_the_unit_finally_names(tmp_path):
    result = check(tmp_path, KUBEADM | {EXTRA: "KUBELET_EXTRA_ARGS=--config /etc/gone.yaml"})
    assert only_finding(result)["id"] == "kubelet_config:config_missing:host1:/etc/gone.yaml"


DROP_INS = KUBEADM | {EXTRA: "KUBELET_EXTRA_ARGS=--config-dir=/etc/k.d/"}


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({CONFIG: KIND + "featureGates: {DevicePluginCDIDevices: true}\n"}, CONFIG),
        ({CONFIG: KIND + "featureGates: {NodeSwap: false}\n"}, CONFIG),
        ({CONFIG: KIND + "featureGates: {NodeSwap: true}\n"}, None),
        ({EXTRA: "KUBELET_EXTRA_ARGS=--feature-gates=ImageVolume=true,NodeSwap=false"}, EXTRA),
        (
            {
                CONFIG: KIND + "featureGates: {NodeSwap: false}\n",
                EXTRA: "KUBELET_EXTRA_ARGS=--feature-gates=NodeSwap=1",
            },
            # The kubelet loads its main file alone first.
            CONFIG,
        ),
        ({"/etc/k.d/sub/a.conf": KIND + "featureGates: {NodeSwap: false}\n"}, "/etc/k.d/sub/a.conf"),
        ({"/etc/k.d/a.conf.bak": KIND + "featureGates: {NodeSwap: false}\n"}, None),
    ],
)
def test_a_gate_that_is_gone_or_locked_is_found_wherever_it_is(tmp_path, files, place):
    result = check(tmp_path, DROP_INS | {"/etc/k.d": None} | files, "1.34")
    assert codes(result) == [("refused_gate", "fail")] * bool(place)
    assert all(place in finding["subject"] and place in finding["remedy"] for finding in result["findings"])


def test_a_gate_of_the_shared_configuration_is_one_cause_for_all_nodes(tmp_path):
    gate = "featureGates: {NodeSwap: false}\n"
    shared = run_check(component_flags, [mirror_pod(), shared_kubelet_config(gate)], "pre", "1.34")
    found = links(check(tmp_path, KUBEADM | {CONFIG: KIND + gate}, "1.34"), shared)
    assert found == {"kubelet_config:refused_gate": "component_flags:refused_gate"}


@pytest.mark.parametrize(
    ("files", "code"), [({}, "config_missing"), ({"/etc/k.d/50.conf": "maxPods: 200\n"}, "config_invalid")]
)
def test_a_folder_of_drop_ins_that_does_not_load(tmp_path, files, code):
    assert codes(check(tmp_path, DROP_INS | files)) == [(code, "fail")]


def test_only_one_kubeadm_strips_the_pause_flag(tmp_path):
    assert [status(check(tmp_path / t, KUBEADM, t)) for t in ("1.34", "1.35", "1.36")] == ["pass", "pass", "fail"]


@pytest.mark.parametrize(("extra", "verdict"), [("", "pass"), ("--container-runtime=remote", "unknown")])
def test_diagnose_does_not_doubt_a_stock_node_of_unknown_version(tmp_path, extra, verdict):
    staged = StagedHost(tmp_path, KUBEADM | {EXTRA: f"KUBELET_EXTRA_ARGS={extra}"})
    assert status(staged.check("kubelet_config", phase="auto")) == verdict


def test_a_target_past_the_tables_is_unknown(tmp_path):
    assert status(check(tmp_path, KUBEADM | {FLAGS: ""}, "1.99")) == "unknown"


@pytest.mark.parametrize("mark", ["/etc/eks", "/opt/azure/containers", "/home/kubernetes/kube-env"])
def test_a_providers_node_is_replaced_so_its_flags_are_advice(tmp_path, mark):
    (row,) = check(tmp_path, KUBEADM | {mark: None}, "1.36")["checks"]
    assert (row["status"], "--pod-infra-container-image" in row["advice"][0]) == ("pass", True)


def test_k3s_has_no_kubelet_unit_to_read(tmp_path):
    files = {"/var/lib/rancher/k3s/agent": None, "/var/lib/kubelet": None}
    assert status(check(tmp_path, files, inventory=inventory(["workers"]))) == "skip"


def test_no_unit_is_unknown(tmp_path):
    assert status(check(tmp_path, RHCOS_NODE)) == "unknown"


def upgraded(tmp_path, before, after, options=None):
    staged = StagedHost(tmp_path, before)
    recorded = json.loads(json.dumps(staged.check("kubelet_config")["observations"]["checks"]))
    assert "hunter2" not in json.dumps(recorded)
    staged.write(after).tools(kubelet="echo Kubernetes v1.34.1")
    return staged.check("kubelet_config", options, phase="post", recorded={"observations": recorded})


TUNED = KIND + "maxPods: 250\nfailSwapOn: false\nevictionHard: {memory.available: 1Gi}\nproviderID: hunter2\n"


def test_lost_and_changed_settings_are_named(tmp_path):
    finding = only_finding(upgraded(tmp_path, KUBEADM | {CONFIG: TUNED}, {CONFIG: KIND + "maxPods: 110\n"}))
    assert (finding["code"], finding["evidence"]["settings"]) == (
        "settings_lost",
        [
            "maxPods (was 250, is 110)",
            "failSwapOn (was false)",
            "evictionHard.memory.available (was 1Gi)",
            "providerID",
        ],
    )


@pytest.mark.parametrize(("value", "found"), [("hunter2", []), ("hunter3", [["providerID (has another value)"]])])
def test_a_changed_secret_is_named_and_not_shown(tmp_path, value, found):
    result = upgraded(tmp_path, KUBEADM | {CONFIG: TUNED}, {CONFIG: TUNED.replace("hunter2", value)})
    assert [finding["evidence"]["settings"] for finding in result["findings"]] == found
    assert "hunter" not in json.dumps(result)


def test_settings_that_moved_were_never_set_or_are_ignored_are_not_lost(tmp_path):
    before = {
        CONFIG: KIND + "syncFrequency: 0s\nfeatureGates: {Old: true}\npodPidsLimit: 9\n",
        EXTRA: "KUBELET_EXTRA_ARGS=--max-pods=250 --system-reserved=cpu=1\nAWS_SECRET_ACCESS_KEY=hunter2",
    }
    after = {CONFIG: KIND + "maxPods: 250\nsystemReserved: {cpu: '1'}\n", EXTRA: "", FLAGS: ""}
    assert status(upgraded(tmp_path, KUBEADM | before, after, {"ignore_settings": ["podPidsLimit"]})) == "pass"


def test_on_openshift_only_tuning_is_followed(tmp_path):
    path = "/etc/origin/node/node-config.yaml"
    before = {path: "kind: NodeConfig\nkubeletArguments:\n  max-pods: ['40']\n  node-labels: [a=b]\n".encode("utf-16")}
    result = upgraded(tmp_path / "3", before, {path: "kind: NodeConfig\nkubeletArguments: {}\n"})
    assert only_finding(result)["evidence"]["settings"] == ["maxPods (was 40)"]
    path = "/etc/kubernetes/kubelet.conf"
    result = upgraded(tmp_path / "4", RHCOS | {path: KIND + "maxPods: 500\nserverTLSBootstrap: true\n"}, {path: KIND})
    assert (codes(result), only_finding(result)["evidence"]["count"]) == ([("settings_lost", "warn")], 1)


@pytest.mark.parametrize(
    ("label", "refused"), [("node-role.kubernetes.io/worker=", True), ("node.kubernetes.io/a=b", False)]
)
def test_a_node_may_not_give_itself_a_role(tmp_path, label, refused):
    staged = build.staged_node(tmp_path, {build.EXTRA: f"KUBELET_EXTRA_ARGS=--node-labels=zone=a,{label}"})
    assert codes(staged.check("kubelet_config", target_version="1.34")) == [("removed_flag", "fail")] * refused


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    "files",
    [
        KUBEADM | {EXTRA: "KUBELET_EXTRA_ARGS='--v=2\n  --cloud-config=/c'\n"},
        KUBEADM | {EXTRA: '# It was: \\\n  KUBELET_EXTRA_ARGS = "--v=2\n--cloud-config=/c"\n'},
        {path: text.replace("--v=", "--cloud-config=") for path, text in RHCOS.items() if path.endswith(".service")}
        | {"/etc/kubernetes/kubelet.conf": KIND},
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_no_line_end_or_quote_hides_a_flag(tmp_path, shell, files, line_end):
    saved = {path: text and text.replace("\n", line_end) for path, text in files.items()}
    result = StagedHost(tmp_path, saved, shell).check("kubelet_config", target_version="1.34")
    assert "--cloud-config" in [finding["evidence"].get("flag") for finding in result["findings"]]


def test_a_doomed_flag_fails_for_an_assumed_target_and_says_how_to_name_another(tmp_path):
    staged = StagedHost(tmp_path, KUBEADM | {EXTRA: "KUBELET_EXTRA_ARGS=--cloud-config=/c"})
    finding = only_finding(staged.tools(kubelet="echo Kubernetes v1.33.4").check("kubelet_config"))
    assert (finding["status"], "set upgrade_guard_target_version" in finding["message"]) == ("fail", True)


def test_a_gate_that_another_needs_counts_with_the_flags(tmp_path):
    files = KUBEADM | {CONFIG: KIND + "featureGates: {GracefulNodeShutdown: false}\n"}
    finding = only_finding(check(tmp_path / "alone", files))
    assert finding["id"] == f"kubelet_config:refused_gate:host1:{CONFIG}:GracefulNodeShutdown"
    follow = re.search(r"Set (\S+) as well", finding["remedy"])[1]
    files[EXTRA] = f"KUBELET_EXTRA_ARGS=--feature-gates={follow}"
    assert status(check(tmp_path / "followed", files)) == "pass"


@pytest.mark.parametrize(
    ("version", "found"), [("v1.33.4", [("removed_flag", "fail")]), ("v1.33.4-tke.2", []), ("v1.33.4+vmware.1", [])]
)
def test_a_misspelt_flag_fails_for_upstreams_kubelet(tmp_path, version, found):
    staged = StagedHost(tmp_path, KUBEADM | {EXTRA: "KUBELET_EXTRA_ARGS=--max-pod=200"})
    staged.tools(kubelet=f"echo Kubernetes {version}")
    assert codes(staged.check("kubelet_config", target_version="1.34")) == found

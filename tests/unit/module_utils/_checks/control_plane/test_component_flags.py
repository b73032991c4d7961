import json

import pytest

from plugins.module_utils._checks.control_plane.component_flags.check import component_flags
from plugins.module_utils._checks.control_plane.control_plane.check import control_plane
from plugins.module_utils._model.errors import NotPermitted
from plugins.module_utils._releases.known import KNOWN_THROUGH
from tests.unit.harness import codes, links, run_check
from tests.unit.module_utils._checks import kubeadm_builders as build
from tests.unit.module_utils._checks.kubeadm_builders import cluster, extra_args, mirror_pod, node, stored_config
from tests.unit.module_utils._checks.readiness_builders import thing

MANAGER, SCHEDULER = "kube-controller-manager", "kube-scheduler"
SECTIONS = {"kube-apiserver": "apiServer", MANAGER: "controllerManager", SCHEDULER: "scheduler"}


def before(target, *objects, **intent):
    running = f"1.{int(target.split('.')[1]) - 1}.0"
    return run_check(component_flags, cluster(*objects, version=running), "pre", target, **intent)


def configured(flag, program="kube-apiserver", version="v1.23.0"):
    return mirror_pod(flag, program=program, version=version), stored_config(**{SECTIONS[program]: extra_args(flag)})


def kube_proxy(gates, name="kube-proxy", unavailable=0, version="v1.32.1"):
    container = {"image": f"registry.k8s.io/kube-proxy:{version}", "command": ["sh", "-c", "kube-proxy --config=/c"]}
    spec, status = {"template": {"spec": {"containers": [container]}}}, {"numberUnavailable": unavailable}
    config = build.config_map(name, "config.conf", {"kind": "KubeProxyConfiguration", "featureGates": gates})
    return thing("DaemonSet", "kube-proxy", "kube-system", spec=spec, status=status), config


@pytest.mark.parametrize(
    ("program", "flag", "since", "code"),
    [
        ("kube-apiserver", "--cloud-provider=external", 33, "removed_flag"),
        ("kube-apiserver", "--enable-admission-plugins=NodeRestriction,PodSecurityPolicy", 25, "removed_plugin"),
        ("kube-apiserver", "--disable-admission-plugins=PersistentVolumeLabel", 31, "removed_plugin"),
        ("kube-apiserver", "--feature-gates=RemoveSelfLink=false", 24, "refused_gate"),
        ("kube-apiserver", "--feature-gates=AllBeta=true, RemoveSelfLink=true", 30, "refused_gate"),
        (MANAGER, "--pod_eviction_timeout=1m", 27, "removed_flag"),
        (MANAGER, "--cloud-provider=vsphere", 29, "removed_flag"),
        (MANAGER, "--feature-gates=kube:SidecarContainers=False", 33, "refused_gate"),
        (SCHEDULER, "--feature-gates=SidecarContainers=false,SidecarContainers=true", 37, "refused_gate"),
        ("kube-apiserver", "--runtime-config=api/beta=true,networking.k8s.io/v1alpha1", 34, "removed_flag"),
        (SCHEDULER, "--logtostderr=false", 26, "removed_flag"),
        (MANAGER, "--feature-gates=JobSuccessPolicy=true", 37, "refused_gate"),
        (MANAGER, "--feature-gates=HPAConfigurableTolerance=false", 37, "refused_gate"),
        ("kube-apiserver", "--enable-admission-plugins=PodGroupWorkloadExists", 37, "removed_plugin"),
        ("kube-apiserver", "--runtime-config=scheduling.k8s.io/v1alpha2/workloads=true", 37, "removed_flag"),
        ("kube-apiserver", "--feature-gates=StorageVersionAPI=true,APIServerIdentity=false", 35, "refused_gate"),
        (SCHEDULER, "--feature-gates=MatchLabelKeysInPodTopologySpread=false", 35, "refused_gate"),
    ],
)
def test_a_setting_fails_from_the_release_that_refuses_it(program, flag, since, code):
    assert codes(before(f"1.{since}", *configured(flag, program))) == [(code, "fail")]
    assert before(f"1.{since - 1}", *configured(flag, program)).status == "pass"


def test_one_finding_names_every_place_and_the_fix_names_kubeadms():
    objects = [
        *configured("--cloud-provider=external"),
        mirror_pod("--cloud-provider", "external", on="cp2", version="v1.32.0"),
    ]
    (finding,) = before("1.33", *objects).findings
    assert "its manifest on cp1 and cp2 and the ConfigMap kube-system/kubeadm-config" in finding.message
    assert "/^apiServer:/" in finding.remedy


@pytest.mark.parametrize(("intent", "status"), [({}, "fail"), ({"diagnosing": True}, "warn")])
def test_an_assumed_target_fails_but_not_in_diagnose_and_says_so(intent, status):
    outcome = before("1.33", *configured("--cloud-config=/c"), target_origin="next_minor", **intent)
    assert (outcome.status, "is assumed" in outcome.findings[0].message) == (status, True)


def test_a_flag_that_only_the_old_form_of_the_stored_configuration_has_fails():
    config = stored_config("v1beta3", apiServer={"extraArgs": {"cloud-provider": "external"}})
    assert before("1.33", mirror_pod(version="v1.32.0"), config).status == "fail"


def test_a_flag_that_kubeadm_will_drop_only_warns_unless_its_configuration_is_not_seen():
    pod = mirror_pod("--cloud-config=/c", version="v1.32.0")
    assert [before("1.33", pod, *config).status for config in ([stored_config()], [])] == ["warn", "fail"]


def test_kubeadms_own_flags_are_its_to_keep_fit():
    pods = [mirror_pod("--port=0", program=SCHEDULER, version="v1.23.0"), mirror_pod(program="etcd", version="3.6.5-0")]
    assert [before(target, *pods, stored_config()).status for target in ("1.24", "1.37")] == ["pass", "pass"]


@pytest.mark.parametrize(
    ("flag", "verdict"),
    [("--cloud-provider=external", "pass"), ("--logtostderr=true", "fail"), ("--feature-gates=KMSv2=true", "fail")],
)
def test_on_kubespray_only_what_the_inventory_adds_counts(flag, verdict):
    outcome = before("1.33", *configured(flag), build.KUBESPRAY_MARK)
    assert outcome.status == verdict
    assert all("Kubespray's inventory" in finding.remedy for finding in outcome.findings)


@pytest.mark.parametrize(
    ("flag", "target", "pinned", "verdict"),
    [
        ("--enable-v2=false", "1.34", {}, "fail"),
        ("--enable-v2=false", "1.33", {}, "pass"),
        ("--enable-v2=false", "1.34", {"imageTag": "3.5.21-0"}, "pass"),
        ("--experimental-compaction-batch-limit=9", "1.36", {}, "pass"),
        ("--experimental-compaction-batch-limit=9", "1.37", {}, "fail"),
    ],
)
def test_etcds_flags_follow_the_etcd_that_the_upgrade_brings(flag, target, pinned, verdict):
    config = stored_config(etcd={"local": extra_args(flag) | pinned})
    assert before(target, mirror_pod(flag, program="etcd", version="3.5.21-0"), config).status == verdict


def test_the_kubelets_shared_configuration_counts_until_they_have_followed():
    objects = [mirror_pod(), build.shared_kubelet_config("featureGates: {DevicePluginCDIDevices: true}\n")]
    assert codes(before("1.34", *objects)) == [("refused_gate", "fail")]
    assert codes(run_check(component_flags, cluster(*objects, version="1.34.1"))) == [("refused_gate", "warn")]


def test_kube_proxys_gates():
    (finding,) = before("1.33", mirror_pod(), *kube_proxy({"KubeProxyDrainingTerminatingNodes": True})).findings
    assert (finding.status, "daemonset/kube-proxy" in finding.remedy) == ("fail", True)
    assert before("1.33", mirror_pod(), *kube_proxy({"NFTablesProxyMode": True})).status == "pass"
    broken = kube_proxy({"NFTablesProxyMode": False}, unavailable=1, version="v1.33.4")
    assert "kube-proxy 1.33.4 cannot start" in run_check(component_flags, list(broken)).findings[0].message


@pytest.mark.parametrize("name", ["k3s", "rke2"])
def test_k3s_and_rke2_show_their_arguments_on_the_node(name):
    def with_arguments(*words):
        return node(version=f"v1.33.4+{name}r1", annotations={f"{name}.io/node-args": json.dumps(["server", *words])})

    assert before("1.34", with_arguments("--kubelet-arg", "max-pods=200", "--token", "********")).status == "pass"
    words = ["--kubelet-arg", "cloud-config=/c", "--kube-apiserver-arg=feature-gates=ElasticIndexedJob=true"]
    outcome = before("1.34", with_arguments(*words))
    assert codes(outcome) == [("refused_gate", "fail"), ("removed_flag", "fail")]
    assert all(f"/etc/rancher/{name}/config.yaml" in finding.remedy for finding in outcome.findings)


@pytest.mark.parametrize(
    "label", ["eks.amazonaws.com/nodegroup", "cloud.google.com/gke-nodepool", "kubernetes.azure.com/cluster"]
)
def test_a_providers_cluster_passes(label):
    assert before("1.35", node(labels={label: "a"}), *kube_proxy({}, "kube-proxy-config")).status == "pass"


def test_a_target_past_the_tables_is_unknown_but_a_patch_update_there_is_not():
    beyond = f"1.{KNOWN_THROUGH[1] + 1}"
    assert before(beyond, mirror_pod()).status == "unknown"
    assert (
        run_check(component_flags, cluster(mirror_pod(), version=f"{beyond}.0"), "pre", f"{beyond}.2").status == "pass"
    )


def test_a_login_that_may_not_read_the_configuration_is_told_which_permission():
    source = cluster(mirror_pod(), faults={"ConfigMap": NotPermitted("The login may not list configmaps.")})
    outcome = run_check(component_flags, source, "pre", "1.34")
    assert (outcome.status, outcome.reasons[0]) == ("unknown", "The login may not list configmaps.")


def test_afterwards_it_is_why_the_pod_is_down_unless_the_program_runs_with_it():
    source = cluster(node(), mirror_pod("--cloud-provider=external", ready=False))
    found = links(run_check(component_flags, source), run_check(control_plane, source))
    assert found["control_plane:pod_not_ready"] == "component_flags:removed_flag"
    assert run_check(component_flags, [mirror_pod("--cloud-provider=external")]).status == "pass"


def test_values_stay_out_of_the_finding():
    assert "hunter2" not in json.dumps(before("1.33", *configured("--cloud-config=/hunter2")).records())


@pytest.mark.parametrize(("mode", "found"), [("userspace", [("removed_flag", "fail")]), ("ipvs", [])])
def test_kube_proxys_mode(mode, found):
    daemon_set, _config = kube_proxy({}, version="v1.25.1")
    config = build.config_map("kube-proxy", "config.conf", {"kind": "KubeProxyConfiguration", "mode": mode})
    assert codes(before("1.26", daemon_set, config)) == found


def compared(folder, old, new):
    build.report(folder, ["component_flags"], objects=old)
    result = build.report(folder, ["component_flags"], "post", objects=new, version="v1.34.1")
    (row,) = (row for row in result["checks"] if row["id"] == "component_flags")
    return [f["message"] for f in result["findings"] if f["code"] == "settings_lost"], " ".join(row["advice"])


def test_kube_proxys_lost_mode_warns_and_other_changes_are_noted(tmp_path):
    def proxy(**settings):
        config = build.config_map("kube-proxy", "config.conf", {"kind": "KubeProxyConfiguration", **settings})
        return [mirror_pod(), stored_config(), kube_proxy({})[0], config]

    (message,), advice = compared(tmp_path, proxy(mode="ipvs", oomScoreAdj=-900), proxy(oomScoreAdj=-999))
    assert "mode is gone (was ipvs)" in message
    assert "oomScoreAdj went from -900 to -999" in advice


@pytest.mark.parametrize(
    ("old", "new", "warns"),
    [
        (["--kubelet-arg=max-pods=200"], [], True),
        (["--kubelet-arg=max-pods=200"], ["--kubelet-arg=max-pods=250"], False),
        (["--kube-apiserver-arg=feature-gates=ElasticIndexedJob=true"], [], False),
    ],
    ids=["lost", "changed", "had to go"],
)
def test_k3s_that_was_installed_again_without_its_arguments_warns(tmp_path, old, new, warns):
    def server(version, words):
        return [node("s1", f"{version}+k3s1", annotations={"k3s.io/node-args": json.dumps(["server", *words])})]

    messages, _advice = compared(tmp_path, server("v1.33.4", old), server("v1.34.1", new))
    assert ["on s1" in text and "maxPods is gone" in text for text in messages] == ([True] if warns else [])


@pytest.mark.parametrize(
    ("gates", "target", "reason", "change"),
    [
        (
            "ClusterTrustBundleProjection=true",
            "1.36",
            "Kubernetes 1.35 takes it only with ClusterTrustBundle, which is off",
            "Set ClusterTrustBundle=true as well, or remove the feature gate ClusterTrustBundleProjection=true",
        ),
        (
            "WorkloadAwarePreemption=true",
            "1.36",
            "Kubernetes 1.36 takes it only with GangScheduling and GenericWorkload, which are off",
            "Set GangScheduling=true,GenericWorkload=true as well",
        ),
        (
            "ContainerRestartRules=false",
            "1.36",
            "Kubernetes 1.36 needs it for RestartAllContainersOnContainerExits, which is on",
            "Set RestartAllContainersOnContainerExits=false as well",
        ),
        ("DynamicResourceAllocation=false", "1.35", "locked it to true", "Remove the feature gate"),
    ],
)
def test_a_gate_that_others_must_follow_names_them_all(gates, target, reason, change):
    (finding,) = before(target, *configured(f"--feature-gates={gates}")).findings
    assert reason in finding.message
    assert change in finding.remedy


@pytest.mark.parametrize(
    "flags",
    [
        ["--feature-gates=ClusterTrustBundleProjection=true", "--feature-gates=ClusterTrustBundle=true"],
        ["--feature-gates=GracefulNodeShutdownBasedOnPodPriority=false"],
        ["--feature-gates=AllBeta=true,ClusterTrustBundleProjection=true"],
        ["--feature-gates=AllBeta=false,GracefulNodeShutdown=false"],
        ["--feature-gates=ImageMaximumGCAge=false", "--emulated-version=kube=1.34"],
    ],
)
def test_gates_that_agree_pass(flags):
    config = stored_config(apiServer=extra_args(*flags))
    assert before("1.35", mirror_pod(version="v1.34.1"), config).status == "pass"


@pytest.mark.parametrize(
    ("flag", "code", "change"),
    [
        ("--audit-log-maxsise=9", "removed_flag", "s/audit-log-maxsise/audit-log-maxsize/"),
        ("--max-pods=9", "removed_flag", "Remove --max-pods"),
        ("--feature-gates=WatchLists=true", "refused_gate", "WatchLists to WatchList in"),
        ("--enable-admission-plugins=NodeRestrictions", "removed_plugin", "NodeRestrictions to NodeRestriction in"),
    ],
)
def test_a_misspelling_that_the_upgrade_would_hand_over_fails(flag, code, change):
    outcome = before("1.34", mirror_pod(), stored_config(apiServer=extra_args(flag)))
    assert codes(outcome) == [(code, "fail")]
    assert "Kubernetes 1.34 has no such" in outcome.findings[0].message
    assert change in outcome.findings[0].remedy


@pytest.mark.parametrize(
    ("flag", "running", "target"),
    [
        ("--vendors-own=1", "1.33.4-aliyun.1", "1.34"),
        # The tables of these are not known to be complete.
        ("--vendors-own=1", "1.27.4", "1.28"),
        ("--vendors-own=1", "1.36.1", "1.37"),
        ("--feature-gates=TakenFromTheNextMinor=true", "1.36.1", "1.37"),
        # A patch release may have taken it from a later minor.
        ("--tls-curve-preferences=23", "1.33.4", "1.34"),
        ("--feature-gates=$(GATES),wardle:Own=true", "1.33.4", "1.34"),
    ],
)
def test_a_name_that_may_be_right_passes(flag, running, target):
    source = cluster(mirror_pod(version=f"v{running}"), stored_config(apiServer=extra_args(flag)), version=running)
    assert run_check(component_flags, source, "pre", target).status == "pass"


def test_a_name_that_a_program_works_with_is_no_misspelling():
    working, config = configured("--vendors-own=1", version="v1.33.4")
    broken = mirror_pod("--vendors-own=1", on="cp2", ready=False)
    assert before("1.34", working, broken, config).status == "pass"
    assert "kube-apiserver 1.33.4 cannot start" in before("1.34", broken, config).findings[0].message

import re

import pytest

from tests.unit.harness import codes, run_host, write_files
from tests.unit.staged_host import KUBEADM_NODE, OPENSHIFT3_NODE, RHCOS_NODE, SHELLS, StagedHost, only_finding, status

UP, DOWN, UNUSED = ("active", "enabled"), ("failed", "enabled"), ("inactive", "disabled")
ETC, LIB = "/etc/systemd/system", "/usr/lib/systemd/system"


def running(tmp_path, files=KUBEADM_NODE, shell="dash", **states):
    blocks = [
        f"Id={name.replace('_', '-')}.service\nLoadState=loaded\nActiveState={active}\nSubState=x\nUnitFileState={file}"
        for name, (active, file) in (states or {"kubelet": UP, "containerd": UP}).items()
    ]
    shown = "\n\n".join([*blocks, "Id=cri-o.service\nLoadState=not-found\nActiveState=inactive"])
    return StagedHost(tmp_path, files | {"/run/systemd/system": None}, shell).tools(systemctl=f"echo '{shown}'")


def enable(staged, unit, text, **files):
    staged.write({f"{LIB}/{unit}": f"[Service]\n{text}", **files})
    return staged.link(f"{ETC}/multi-user.target.wants/{unit}", f"{LIB}/{unit}")


@pytest.mark.parametrize(
    ("files", "states", "failing"),
    [
        (KUBEADM_NODE, {"kubelet": UP, "containerd": UP, "docker": UNUSED, "dnsmasq": DOWN}, None),
        (KUBEADM_NODE, {"kubelet": ("activating", "enabled"), "containerd": UP}, "kubelet"),
        (KUBEADM_NODE, {"kubelet": UP, "crio": UNUSED, "containerd": DOWN}, "containerd"),
        (RHCOS_NODE, {"kubelet": UP, "crio": ("active", "disabled")}, None),
        (OPENSHIFT3_NODE, {"origin_node": UP, "docker": UP, "origin_master_api": UNUSED, "etcd": UNUSED}, None),
        (OPENSHIFT3_NODE, {"origin_node": UP, "docker": UP, "origin_master_api": DOWN}, "origin-master-api"),
        (OPENSHIFT3_NODE, {"origin_node": UP, "docker": UP, "dnsmasq": DOWN}, "dnsmasq"),
        (OPENSHIFT3_NODE, {"origin_node": UP, "docker": DOWN, "containerd": UP}, "docker"),
    ],
)
def test_the_services_in_use_must_be_active(tmp_path, files, states, failing):
    result = running(tmp_path, files, **states).check("host_services")
    assert [f["id"] for f in result["findings"]] == [f"host_services:inactive:host1:{failing}.service"] * bool(failing)


@pytest.mark.parametrize(("upholder", "expected"), [("", [("not_enabled", "warn")]), ("multi-user.target", [])])
def test_a_disabled_kubelet_warns_unless_a_target_starts_it(tmp_path, upholder, expected):
    staged = running(tmp_path, kubelet=("active", f"disabled\nUpheldBy={upholder}"), crio=UP)
    assert codes(staged.check("host_services")) == expected


def test_a_host_with_no_service_of_a_cluster_says_so(tmp_path):
    (row,) = running(tmp_path, {"/etc/hostname": "bastion"}, docker=UNUSED).check("host_services")["checks"]
    assert (row["status"], row["reason"]) == ("unknown", "The host has none of a cluster's services.")


def test_a_running_runtime_does_not_hide_a_failed_one(tmp_path):
    finding = only_finding(running(tmp_path, kubelet=UP, crio=DOWN, docker=UP).check("host_services"))
    assert (finding["subject"], finding["status"]) == ("host1:crio.service", "warn")


@pytest.mark.parametrize("shell", SHELLS)
def test_a_missing_environment_file_is_found_under_a_root_too(tmp_path, shell):
    staged = running(tmp_path, OPENSHIFT3_NODE, shell, origin_node=UP, docker=UP)
    enable(staged, "origin-node.service", "EnvironmentFile=-/etc/optional\nEnvironmentFile=/etc/sysconfig/gone")
    assert only_finding(staged.check("host_services"))["subject"] == "host1:/etc/sysconfig/gone"
    offline = staged.check("host_services", root=str(staged.root))
    assert codes(offline) == [("no_environment_file", "fail"), ("not_carried", "unknown")]


@pytest.mark.parametrize(
    "files",
    [
        {"/etc/gone": ""},
        {f"{ETC}/kubelet.service": "[Service]\n# EnvironmentFile=/etc/gone\n"},
        {f"{ETC}/kubelet.service.d/reset.conf": "[Service]\nEnvironmentFile=\n"},
        {f"{ETC}/kubelet.service": ""},
    ],
)
def test_only_the_files_that_systemd_would_read_count(tmp_path, files):
    staged = enable(running(tmp_path), "kubelet.service", "EnvironmentFile=/etc/gone\n", **files)
    assert status(staged.check("host_services")) == "pass"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("EnvironmentFile=/etc/gone\n", "warn"),
        ("ConditionPathExists=/etc/gone\nEnvironmentFile=/etc/gone\n", "pass"),
        ("EnvironmentFile=/run/made-at-boot\nEnvironmentFile=/etc/%H.env\n", "pass"),
    ],
)
def test_other_units_warn_at_most(tmp_path, text, verdict):
    assert status(enable(running(tmp_path), "backup.service", text).check("host_services")) == verdict


def test_a_masked_or_disabled_unit_needs_nothing(tmp_path):
    staged = enable(running(tmp_path), "etcd.service", "EnvironmentFile=/etc/gone\n")
    staged.link(f"{ETC}/etcd.service", "/dev/null").write({f"{LIB}/docker.service": "EnvironmentFile=/etc/gone\n"})
    assert status(staged.check("host_services")) == "pass"


def test_what_cannot_be_asked_is_never_a_pass(tmp_path):
    assert "not run systemd" in only_finding(StagedHost(tmp_path / "a", KUBEADM_NODE).check("host_services"))["message"]
    assert status(running(tmp_path / "b", kubelet=UP).check("host_services")) == "unknown"
    assert status(running(tmp_path / "c").tools(systemctl="echo No bus; exit 1").check("host_services")) == "error"


GATE = 'E0301 11:59:01.1 860 run.go:72] "command failed" err="unrecognized feature gate: Old"'
EXITED = "kubelet.service: Main process exited, code=exited, status=1/FAILURE"
SOS = "/sos_commands"


def journal(*runs, program="kubelet"):
    """A line that starts with the unit's name or a verb is systemd's."""
    text = ""
    for pid, run in enumerate(runs, 860):
        for line in ("Started the unit.", *run):
            speaker = "systemd[1]" if re.match(r"\w+\.service: |St[ao]", line) else f"{program}[{pid}]"
            text += f"Mar  1 11:59:01 host1 {speaker}: {line}\n"
    return text


def with_journals(staged, **journals):
    staged.write({f"/journals/{unit.replace('_', '-')}": text for unit, text in journals.items()})
    return staged.tools(journalctl=f'cat "{staged.root}/journals/$4"')


def dead_kubelet(tmp_path, text, shell="dash", **journals):
    files = KUBEADM_NODE | {"/var/lib/kubelet/kubeadm-flags.env": ""}
    staged = running(tmp_path, files, shell, kubelet=DOWN, containerd=UP)
    return with_journals(staged, kubelet=text, **journals).check("host_services")


@pytest.mark.parametrize("shell", SHELLS)
def test_a_dead_kubelets_journal_names_the_cause_and_the_fix(tmp_path, shell):
    finding = only_finding(dead_kubelet(tmp_path, journal([GATE, EXITED], ["I0301 starting up"]), shell))
    assert "does not know the feature gate Old. Its journal says: E0301" in finding["message"]
    assert "/var/lib/kubelet/config.yaml" in finding["remedy"]


@pytest.mark.parametrize(
    ("runs", "quoted"),
    [
        ([[GATE, EXITED], ["E0301 out of tune", EXITED]], "E0301 out of tune"),
        ([["out of tune", EXITED, "kubelet.service: Failed with result 'exit-code'."]], "out of tune"),
        ([["E0301 noise", "kubelet.service: Failed with result 'oom-kill'.", EXITED]], "'oom-kill'."),
        ([['E0301 "command failed" err=<', "        two", "        lines", " >", EXITED]], "err=two lines"),
        ([[EXITED]], "status=1/FAILURE"),
        ([["F0301 no way", *["goroutine 1 [running]:", "\t/src/main.go:1 +0x1"] * 2000, EXITED]], "F0301 no way"),
        ([["E0301 login with password=hunter2 failed", EXITED]], "password=[redacted] failed"),
        ([[GATE, EXITED], ["E0301 noise", "Stopping the unit...", "Stopped the unit."]], "can start no pod."),
        ([], "can start no pod."),
    ],
)
def test_only_the_run_that_failed_is_quoted(tmp_path, runs, quoted):
    assert only_finding(dead_kubelet(tmp_path, journal(*runs)))["message"].endswith(quoted)


def test_containerd_says_why_it_serves_no_cri(tmp_path):
    refused = 'E0301 "command failed" err="unknown service runtime.v1.RuntimeService"'
    plugin = 'level=warning msg="failed to load plugin cri" error="invalid plugin config: `systemd_cgroup` only works"'
    result = dead_kubelet(tmp_path, journal([refused, EXITED]), containerd=journal([plugin], program="containerd"))
    assert "systemd_cgroup" in only_finding(result)["message"]


def test_a_journalctl_that_ignores_term_costs_only_its_journal(tmp_path):
    staged = running(tmp_path, kubelet=DOWN, containerd=UP).tools(journalctl='trap "" TERM; while :; do sleep 1; done')
    finding = only_finding(staged.check("host_services", {"timeout_seconds": 1}))
    assert (finding["code"], finding["status"]) == ("inactive", "fail")


def test_a_healthy_host_sends_no_journal(tmp_path):
    staged = with_journals(running(tmp_path), kubelet=journal([GATE, EXITED]))
    assert (status(staged.check("host_services")), GATE in staged.sent()) == ("pass", False)


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    ("restarts", "started", "meanwhile", "verdict"),
    [
        (9, 998, "s/=998/=1009/", "fail"),
        (9, 998, "s/=active/=activating/", "fail"),
        (9, 998, "", "pass"),
        (9, 900, "s/=active/=failed/", "pass"),
        (1, 998, "s/=active/=failed/", "pass"),
    ],
)
def test_a_unit_that_has_just_started_again_must_stay_up(tmp_path, shell, restarts, started, meanwhile, verdict):
    kubelet = ("active", f"enabled\nNRestarts={restarts}\nExecMainStartTimestampMonotonic={started}000000")
    staged = running(tmp_path, KUBEADM_NODE | {"/proc/uptime": "1000.5 1.0\n"}, shell, kubelet=kubelet, crio=UP)
    # While it sleeps, systemctl's answer changes.
    staged.tools(sleep=f"/bin/sleep 0.3; sed -i '{meanwhile}' {staged.bin}/systemctl")
    with_journals(staged, kubelet=journal([GATE, EXITED]))
    assert status(staged.check("host_services")) == verdict


def test_k3s_is_its_own_kubelet_and_runtime(tmp_path):
    files = {"/var/lib/kubelet": None, "/var/lib/rancher/k3s/agent": None}
    assert status(running(tmp_path / "a", files, k3s=UP).check("host_services")) == "pass"
    text = journal(["Error: unknown flag: --cloud-provider", "k3s.service: Main process exited"], program="k3s")
    finding = only_finding(with_journals(running(tmp_path / "b", files, k3s=DOWN), k3s=text).check("host_services"))
    assert "/etc/rancher/k3s/config.yaml" in finding["remedy"]
    assert finding["remedy"].endswith("systemctl restart k3s")


LISTED = {
    f"{SOS}/systemd/systemctl_list-units": "  containerd.service loaded active running containerd\n"
    "\u25cf kubelet.service loaded activating auto-restart kubelet\n"
}


@pytest.mark.parametrize("states", [LISTED, {}])
@pytest.mark.parametrize(
    "path",
    [
        f"{SOS}/kubernetes/journalctl_--no-pager_--unit_kubelet",
        f"{SOS}/logs/journalctl_--no-pager_--boot",
        "/var/log/messages",
    ],
)
def test_an_sosreport_holds_copies(tmp_path, path, states):
    files = KUBEADM_NODE | states | {path: journal([GATE, EXITED])}
    first = run_host(write_files(tmp_path, files), "host_services")["findings"][0]
    assert (first["id"], "gate Old" in first["message"]) == ("host_services:inactive:host1:kubelet.service", True)


def test_a_copy_of_a_journal_that_ends_well_proves_nothing(tmp_path):
    files = KUBEADM_NODE | {"/var/log/syslog": journal([GATE, EXITED], ["I0301 Started kubelet", "E0301 some noise"])}
    assert codes(run_host(write_files(tmp_path, files), "host_services")) == [("not_carried", "unknown")]


def replaced_kubelet(tmp_path, still_running="1.33.4", **params):
    staged = running(tmp_path, kubelet=("active", "enabled\nMainPID=860"), crio=UP)
    staged.tools(kubelet="echo Kubernetes v1.34.1", old=f"echo Kubernetes v{still_running}")
    # The kernel's link to a file that was replaced.
    staged.link("/proc/860/exe", (staged.bin / "old").rename(staged.bin / "kubelet (deleted)"))
    return staged.check("host_services", **{"phase": "post", "target_version": "1.34", **params})


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({}, [("not_restarted", "fail")]),
        ({"phase": "pre"}, [("not_restarted", "warn")]),
        ({"target_version": "1.33"}, [("not_restarted", "warn")]),
        ({"still_running": "1.34.1"}, []),
    ],
)
def test_a_kubelet_that_is_installed_but_not_restarted(tmp_path, params, expected):
    assert codes(replaced_kubelet(tmp_path, **params)) == expected


def test_with_quoting_off_the_cause_stays_and_the_line_goes(tmp_path):
    staged = with_journals(running(tmp_path, kubelet=DOWN, crio=UP), kubelet=journal([GATE, EXITED]))
    result = staged.check("host_services", quote_logs=False)
    assert "does not know the feature gate Old" in only_finding(result)["message"]
    assert "run.go" not in str(result)


@pytest.mark.parametrize(
    ("units", "expected"),
    [("  crio.service loaded active running CRI-O\n", [("inactive", "fail")]), ("", [("not_carried", "unknown")])],
)
def test_a_copy_lists_only_the_file_of_a_kubelet_that_never_started(tmp_path, units, expected):
    folder = "/sos_commands/systemd/systemctl_list-unit"
    files = KUBEADM_NODE | {f"{folder}s": units, f"{folder}-files": "kubelet.service disabled enabled\n"}
    assert codes(run_host(write_files(tmp_path, files), ["host_services"])) == expected


@pytest.mark.parametrize(
    ("end", "quoted"), [(EXITED, "no such zone"), (EXITED.replace("=exited", "=killed"), "not warm")]
)
def test_only_a_unit_that_exits_by_itself_has_parting_words(tmp_path, end, quoted):
    text = journal(["E0301 the cache is not warm", "E0301 no such zone", end])
    assert only_finding(dead_kubelet(tmp_path, text))["message"].endswith(quoted)


@pytest.mark.parametrize(("times", "quoted"), [(3, "is locked"), (1, "can start no pod.")])
def test_a_unit_that_is_stuck_in_its_start_quotes_the_error_that_repeats(tmp_path, times, quoted):
    staged = running(tmp_path, kubelet=UP, containerd=("activating", "enabled\nSubState=start"))
    errors = [f"level=error msg=layer {letter * 12} is locked" for letter in "abc"[:times]]
    text = journal(
        ["level=error msg=no tracing endpoint", *errors, "level=info msg=still loading"], program="containerd"
    )
    assert only_finding(with_journals(staged, containerd=text).check("host_services"))["message"].endswith(quoted)


@pytest.mark.parametrize(("file_state", "is_enabled"), [("disabled", True), ("enabled", False)])
def test_a_dead_kubelet_that_is_disabled_is_enabled_too(tmp_path, file_state, is_enabled):
    finding = only_finding(running(tmp_path, kubelet=("inactive", file_state), crio=UP).check("host_services"))
    assert ("systemctl enable kubelet" in finding["remedy"]) == is_enabled

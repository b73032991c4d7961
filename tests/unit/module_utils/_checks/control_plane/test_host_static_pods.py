import json
import shutil
from datetime import datetime, timedelta, timezone

import pytest

from plugins.module_utils._checks.api import parse_time
from plugins.module_utils._checks.control_plane.control_plane.check import control_plane
from tests.unit.harness import codes, linked, links, run_check, run_host, write_files
from tests.unit.module_utils._checks.control_plane.test_control_plane import unseen
from tests.unit.module_utils._checks.nodes.test_host_services import journal, with_journals
from tests.unit.staged_host import KUBEADM_MASTER, OPENSHIFT3_MASTER, SHELLS, StagedHost, only_finding, status

MASTER = KUBEADM_MASTER | {"/etc/kubernetes/admin.conf": "", "/var/log/pods": None}
WITH_ETCD = {"/etc/kubernetes/manifests/etcd.yaml": "kind: Pod\n"}
GATE = 'Error: invalid argument "Old=true" for "--feature-gates" flag: unrecognized feature gate: Old'
NO_ETCD = "F0301 12:00:00.1 1 instance.go:232] Error creating leases: error creating storage factory: deadline exceeded"
SERVING = "I0301 12:00:00.1 1 secure_serving.go:211] Serving securely"


def log(*lines, program="kube-apiserver", run=0, age=5, uid="a1"):
    time = (datetime.now(timezone.utc) - timedelta(seconds=age)).strftime("%Y-%m-%dT%H:%M:%S.123456789Z")
    text = "".join(f"{time} stderr F {line}\n" for line in lines)
    return {f"/var/log/pods/kube-system_{program}-host1_{uid}/{program}/{run}.log": text}


def master(folder, files, processes=(), shell="dash"):
    comms = {f"/proc/{pid}/comm": f"{name}\n" for pid, name in enumerate(["systemd", *processes], 1)}
    return StagedHost(folder, MASTER | comms | files, shell)


def check(folder, files, processes=(), shell="dash"):
    return master(folder, files, processes, shell).check("host_static_pods")


@pytest.mark.parametrize("shell", SHELLS)
def test_the_log_names_the_cause_and_the_manifest(tmp_path, shell):
    files = log(SERVING, age=60, uid="f9", run=7) | log(GATE, "Usage:", *["      --flag string   A flag."] * 900)
    finding = only_finding(check(tmp_path, files, shell=shell))
    assert (finding["id"], finding["status"]) == ("host_static_pods:down:host1:kube-apiserver", "fail")
    assert finding["message"].endswith(f"does not know the feature gate Old. Its log says: {GATE}")
    assert "/etc/kubernetes/manifests/kube-apiserver.yaml" in finding["remedy"]


def test_a_pod_that_runs_sends_no_log(tmp_path):
    files = log(GATE) | {"/etc/kubernetes/manifests/kube-controller-manager.yaml": "kind: Pod\n"}
    staged = master(tmp_path, files, ["kube-apiserver", "kube-controller"])
    assert (status(staged.check("host_static_pods")), GATE in staged.sent()) == ("pass", False)


@pytest.mark.parametrize(
    ("files", "processes", "verdict"),
    [
        (lambda: log(NO_ETCD), [], "pass"),
        (lambda: log(SERVING), [], "pass"),
        (lambda: log(NO_ETCD, run=4), [], "fail"),
        (lambda: log(SERVING, age=900), [], "fail"),
        (dict, [], "fail"),
        (lambda: log(GATE, run=3, age=50) | log(SERVING, run=4), ["kube-apiserver"], "fail"),
        (lambda: log(NO_ETCD, run=3, age=50) | log(SERVING, run=4), ["kube-apiserver"], "pass"),
        (lambda: log(GATE, run=3, age=50) | log(SERVING, uid="b2"), ["kube-apiserver"], "pass"),
        (lambda: log(SERVING, age=900), ["hyperkube"], "pass"),
    ],
)
def test_a_restart_is_told_from_a_death(tmp_path, files, processes, verdict):
    """The logs are made when the test runs, since their age counts."""
    assert status(check(tmp_path, files(), processes)) == verdict


@pytest.mark.parametrize(
    ("event", "name", "verdict"),
    [
        ("Could not process manifest file", "kube-apiserver.yaml", "fail"),
        ("Could not process manifest file", "kube-apiserver.yaml.bak", "pass"),
        ("Unable to process watch event", "kube-apiserver.yaml", "pass"),
    ],
)
def test_a_restart_is_blamed_only_on_its_own_manifest_that_stays_broken(tmp_path, event, name, verdict):
    line = f"E0301 {event}: /etc/kubernetes/manifests/{name}: couldn't parse as pod(Object 'Kind' is missing)"
    staged = with_journals(master(tmp_path, log(SERVING)), kubelet=journal([line]))
    assert status(staged.check("host_static_pods")) == verdict


def test_the_kubelet_says_why_a_pod_never_started(tmp_path):
    pull = 'E0301 "Error syncing pod" err="failed to pull image r.test/{0}:v1: not found" pod="kube-system/{0}-host1"'
    staged = with_journals(master(tmp_path, {}), kubelet=journal([pull.format("kube-apiserver"), pull.format("other")]))
    message = only_finding(staged.check("host_static_pods"))["message"]
    assert "no image of that name and tag. The kubelet's journal says" in message
    assert "r.test/kube-apiserver" in message


def dead_etcd(folder):
    panic = '{"level":"panic","msg":"failed to recover v3 backend from snapshot"}'
    return check(folder, WITH_ETCD | log(NO_ETCD, run=5) | log(panic, program="etcd", run=5))


def test_etcd_comes_before_the_api_server_that_misses_it(tmp_path):
    etcd, api_server = linked(dead_etcd(tmp_path))
    assert (etcd["subject"], api_server["caused_by"]) == ("host1:etcd", etcd["id"])


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (log(GATE), [("down", "fail")]),
        (log(GATE, age=99) | log(SERVING, run=1), []),
        ({}, [("not_carried", "unknown")]),
    ],
)
def test_under_a_root_the_newest_log_decides(tmp_path, files, expected):
    assert codes(run_host(write_files(tmp_path, MASTER | files), "host_static_pods")) == expected


def test_openshift_3_logs_through_docker(tmp_path):
    def entry(line):
        return json.dumps({"log": f"{line}\n", "stream": "stderr", "time": "2026-03-01T12:00:00.1Z"}, separators=",:")

    files = OPENSHIFT3_MASTER | {
        "/etc/origin/node/pods/apiserver.yaml": "kind: Pod\n",
        "/var/log/pods/a1/api/4.log": f"{entry(SERVING)}\n{entry('F0301 no AWS credentials')}\n",
        "/var/log/pods/b2/controllers/0.log": f"{entry(SERVING)}\n",
    }
    finding = only_finding(run_host(write_files(tmp_path, files), "host_static_pods"))
    assert finding["message"].endswith("Its log says: F0301 no AWS credentials")


def test_a_scheduler_that_died_on_its_host_is_why_no_pod_is_placed(tmp_path):
    files = log(GATE, program="kube-scheduler") | {"/etc/kubernetes/manifests/kube-scheduler.yaml": "kind: Pod\n"}
    found = links(check(tmp_path, files, ["kube-apiserver"]), run_check(control_plane, [unseen()]))
    assert found == {"control_plane:not_scheduling": "host_static_pods:down"}


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(("age", "dies", "verdict"), [(2, True, "fail"), (2, False, "pass"), (500, True, "pass")])
def test_a_process_that_has_just_started_is_watched(tmp_path, shell, age, dies, verdict):
    """It is seen between its first two deaths. The stand-in for sleep ends it."""
    stat = f"2 (kube-apiserver) S {'0 ' * 18}{(1000 - age) * 100} 0\n"
    files = log(GATE) | log(SERVING, run=1, age=2) | {"/proc/2/stat": stat, "/proc/uptime": "1000.25 3.5\n"}
    staged = master(tmp_path, files, ["kube-apiserver"], shell)
    comm = next(tmp_path.glob("**/proc/2/comm"))
    assert (
        status(staged.tools(sleep=f"{shutil.which('rm')} {comm}" if dies else ":").check("host_static_pods")) == verdict
    )


def test_a_dead_static_pod_says_since_when(tmp_path):
    since = only_finding(check(tmp_path, log(GATE, age=3600)))["evidence"]["since"]
    assert round((datetime.now(timezone.utc) - parse_time(since)) / timedelta(hours=1)) == 1

import shlex
import tracemalloc

import pytest

from plugins.module_utils._checks.bootstrap.bootstrap_progress import bootstrap_progress as CHECK
from tests.unit.harness import codes, run_check, write_files
from tests.unit.module_utils._checks.bootstrap import bundles as b

UP_TO_API = [*b.RENDERED, *b.ETCD_DOWN, *b.ETCD_UP, *b.API_DOWN]
JOINED = [*b.STARTED, *b.UNSIGNED, *b.SIGNED]
SINCE_4_4 = ["Rendering CEO Manifests...", "https://localhost:2379 is healthy: successfully committed proposal"]


def masters(**options):
    return [b.master(number, **options) for number in range(3)]


@pytest.mark.parametrize(("packed", "phase"), [(None, "pre"), ("gztar", "post"), ("zip", "post")])
def test_the_incident_is_etcd_with_no_container_on_two_hosts(judge, packed, phase):
    (finding,) = judge(b.incident(), packed, phase).records()
    evidence = finding["evidence"]
    assert (finding["code"], finding["status"]) == ("etcd_not_formed", "fail")
    assert "No container started on 192.0.2.101 (etcd-0) and 192.0.2.102 (etcd-1)." in finding["message"]
    assert "unsupported platform" not in str(finding)
    assert [host["reached"] for host in evidence["hosts"]] == ["kubelet up", "kubelet up", "containers started"]
    assert set(evidence["nodes"]) == {*b.ADDRESSES, *(f"etcd-{n}.{b.DOMAIN}" for n in range(3))}
    lines = b.incident()[f"log-bundle-20191031145106/{evidence['file']}"].splitlines()
    assert (evidence["file"], evidence["line"]) == (b.BOOTKUBE, 16)
    assert lines[15].endswith(f"]: {evidence['log_line']}")
    assert finding["message"].endswith(evidence["log_line"])
    assert evidence["etcd_logs"][0].endswith("last words of certs")
    assert all(check in finding["remedy"] for check in ("host_clock", "host_dns", "host_etcd"))
    assert ",".join(b.ADDRESSES) + "," in shlex.split(finding["remedy"], comments=True)


def test_an_install_that_got_past_the_same_errors_passes(judge):
    outcome = judge(b.succeeded())
    assert (outcome.status, outcome.examined) == ("pass", 4)
    assert outcome.row()["reason"].count("certificates signed") == 3


STOPS = {
    "no ignition request": (
        b.bundle([*b.RENDERED, *b.ETCD_DOWN], *map(b.silent, range(3)), server=b.LISTENING),
        ("ignition_not_served", b.SERVER, 1, 3),
    ),
    "only workers asked, and no host was named": (
        b.bundle([*b.RENDERED, *b.ETCD_DOWN], server=b.REQUESTED.replace("master", "worker")),
        ("ignition_not_served", b.SERVER, 1, 0),
    ),
    "ignition refused": (
        b.bundle(b.RENDERED, b.silent(0), server=b.REQUESTED + "E1031 api.go:103] couldn't get config for req: x\n"),
        ("ignition_not_served", b.SERVER, 2, 1),
    ),
    "kubelet never started": (
        b.bundle([*b.RENDERED, *b.ETCD_DOWN], b.master(0), b.master(1, [], []), b.master(2)),
        ("kubelet_not_running", "control-plane/192.0.2.102/journals/kubelet.log", None, 1),
    ),
    "kubelet crash loop that ends on a start": (
        b.bundle([*b.RENDERED, *b.ETCD_DOWN], *masters(kubelet=[*b.CRASH * 5, b.CRASH[0]], containers=())),
        ("kubelet_not_running", "control-plane/192.0.2.101/journals/kubelet.log", 14, 3),
    ),
    "no container anywhere": (
        b.bundle([*b.RENDERED, *b.ETCD_DOWN], *masters(containers=())),
        ("no_containers", "control-plane/192.0.2.101/containers/", None, 3),
    ),
    "one member down": (
        b.bundle(
            [*b.RENDERED, b.HEALTHY.format(0), b.REFUSED.format(1, b.ADDRESSES[1]), b.HEALTHY.format(2), *b.RETRY],
            *masters(),
        ),
        ("etcd_not_formed", b.BOOTKUBE, 5, 1),
    ),
    "etcd's first probe still waiting": (b.bundle(b.RENDERED, *masters()), ("etcd_not_formed", b.BOOTKUBE, 3, 3)),
    "etcd lost after it formed": (
        b.bundle([*UP_TO_API, *b.API_UP, *b.RENDERED, *b.ETCD_DOWN], *masters()),
        ("etcd_not_formed", b.BOOTKUBE, 20, 3),
    ),
    "API down, with the empty files of old releases": (
        b.bundle(UP_TO_API, *masters(), {"resources/nodes.json": ""}),
        ("api_not_up", b.BOOTKUBE, 14, 3),
    ),
    "one kubelet without a certificate": (
        b.bundle([*UP_TO_API, *b.API_UP], b.master(0, JOINED), b.master(1, JOINED), b.master(2)),
        ("certificates_not_signed", "control-plane/192.0.2.103/journals/kubelet.log", 3, 1),
    ),
    "the API answered while bootkube restarted": (
        b.bundle(UP_TO_API, *masters(), {"resources/nodes.json": '{\n"items": []}'}),
        ("certificates_not_signed", "control-plane/192.0.2.101/journals/kubelet.log", 3, 3),
    ),
    "every stage passed, but not the end": (
        b.bundle([*UP_TO_API, *b.API_UP], *masters(kubelet=JOINED)),
        ("not_complete", b.BOOTKUBE, 16, 3),
    ),
    "no release image": (
        b.bundle(
            [], {"bootstrap/journals/release-image.log": "Error: unauthorized\nPull failed. Retrying\n"}, server=""
        ),
        ("bootstrap_host_not_ready", "bootstrap/journals/release-image.log", 1, 0),
    ),
    "since 4.4, hosts have no containers until they join": (
        b.bundle([*SINCE_4_4, *b.API_DOWN, *b.API_UP], *masters(containers=())),
        ("certificates_not_signed", "control-plane/192.0.2.101/journals/kubelet.log", 3, 3),
    ),
    "since 4.4, etcd starts on the bootstrap host": (
        b.bundle([SINCE_4_4[0], "https://localhost:2379 is unhealthy: timeout", *b.RETRY], *masters(containers=())),
        ("etcd_not_formed", b.BOOTKUBE, 2, 3),
    ),
}


@pytest.mark.parametrize("case", STOPS)
def test_the_first_stage_that_failed_is_named_with_its_place(judge, case):
    files, (code, file, line, hosts) = STOPS[case]
    (finding,) = judge(files).records()
    evidence = finding["evidence"]
    assert (finding["code"], finding["status"], evidence["file"], evidence["line"]) == (code, "fail", file, line)
    assert len(set(evidence["nodes"]) & set(b.ADDRESSES)) == hosts


def test_a_host_without_logs_is_unknown_and_not_blamed_on_ignition(judge):
    outcome = judge(b.bundle([*b.RENDERED, *b.ETCD_DOWN], b.master(0), b.master(1), b.silent(2)))
    assert codes(outcome) == [("etcd_not_formed", "fail"), ("not_carried", "unknown")]
    assert "192.0.2.103: ignition served" in outcome.row()["reason"]


def test_without_bootkubes_journal_nothing_passes(judge):
    files = {path: content for path, content in b.succeeded().items() if not path.endswith(b.BOOTKUBE)}
    assert judge(files).status == "unknown"


def test_a_host_left_behind_by_a_finished_bootstrap_warns(judge):
    files = b.bundle([*UP_TO_API, *b.API_UP, *b.COMPLETE], b.master(0, JOINED), b.master(1), b.master(2, b.CRASH, ()))
    assert codes(judge(files)) == [("kubelet_not_running", "warn")]


def test_a_quoted_line_is_redacted(judge):
    outcome = judge(b.bundle(["Error: pulling https://user:hunter2@mirror.example.com/release"], server=""))
    assert "mirror.example.com" in str(outcome.records())
    assert "hunter2" not in str(outcome.records())


def test_a_line_without_end_and_bytes_that_are_no_text_are_streamed(judge, tmp_path):
    files = b.incident()
    path = f"log-bundle-20191031145106/{b.BOOTKUBE}"
    write_files(tmp_path / "bundle", {path: b"\xff" * 30_000_000 + b"\n" + files.pop(path).encode()})
    tracemalloc.start()
    (finding,) = judge(files).records()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (finding["code"], finding["evidence"]["line"]) == ("etcd_not_formed", 17)
    assert peak < 5_000_000


def test_any_other_source_is_skipped():
    assert run_check(CHECK, []).status == "skip"


@pytest.mark.parametrize(
    ("kubelet", "code"), [(JOINED, "no_containers"), ([*b.STARTED, *b.UNSIGNED], "certificates_not_signed")]
)
def test_a_host_without_containers_only_warns_once_the_bootstrap_has_finished(judge, kubelet, code):
    log = [*SINCE_4_4, *b.API_UP, *b.COMPLETE]
    files = b.bundle(log, b.master(0, JOINED), b.master(1, JOINED), b.master(2, kubelet, ()))
    assert codes(judge(files)) == [(code, "warn")]

import pytest

from tests.unit.harness import codes, run_host, write_files
from tests.unit.staged_host import OPENSHIFT3_MASTER, OPENSHIFT3_NODE, StagedHost, inventory, only_finding, status

MANIFEST, ETCD = "/etc/origin/node/pods/etcd.yaml", {"/etc/etcd/etcd.conf": "ETCD_NAME=m1\n"}


def manifest(tag):
    return {MANIFEST: f"spec:\n  containers:\n  - image: 'mirror.lab.test:5000/etcd:{tag}'\n"}


def master(folder, package="3.3.9", files=OPENSHIFT3_MASTER):
    return StagedHost(folder, files | ETCD).tools(rpm=f"echo etcd-{package}-1.el7.x86_64")


def before(host, **variables):
    return host.check("etcd_image", inventory=inventory(["etcd"], **variables), target_version="3.11")


@pytest.mark.parametrize(
    ("package", "files", "variables", "expected"),
    [
        ("3.3.9", {}, {}, "fail"),
        ("3.2.28", {}, {}, "pass"),
        ("3.3.9", {}, {"etcd_image": "mirror.lab.test/etcd:v3.3.11"}, "pass"),
        ("3.3.9", {}, {"osm_etcd_image": "mirror.lab.test/etcd:latest"}, "unknown"),
        ("3.3.9", {"/etc/systemd/system/etcd_container.service": "[Unit]\n"}, {}, "skip"),
        ("3.3.9", manifest("3.2.22"), {}, "pass"),
        ("3.2.22", manifest("v3.3.11"), {}, "fail"),
    ],
)
def test_the_etcd_that_runs_is_held_against_the_image_to_come(tmp_path, package, files, variables, expected):
    assert status(before(master(tmp_path, package, OPENSHIFT3_MASTER | files), **variables)) == expected


def test_an_etcd_beside_no_master_stays_a_package(tmp_path):
    assert status(before(master(tmp_path, files=OPENSHIFT3_NODE))) == "skip"


@pytest.mark.parametrize(
    ("files", "expected"),
    [({"/installed-rpms": "etcd-3.3.2-1.el7.x86_64  Mon\n"}, "will_go_back"), ({}, "not_carried")],
)
def test_an_sosreport_lists_its_packages(tmp_path, files, expected):
    root = write_files(tmp_path, OPENSHIFT3_MASTER | ETCD | files)
    result = run_host(root, ["etcd_image"], inventory=inventory(["etcd"]), phase="pre", target_version="3.10")
    assert only_finding(result)["code"] == expected


@pytest.mark.parametrize(
    ("tag", "package", "expected"),
    [("3.2.22", "3.3.9", [("went_back", "fail")]), ("3.3.11", "3.3.9", []), ("3.2.22", "3.2.22", [])],
    ids=["went back", "kept its minor", "taken back on purpose"],
)
def test_afterwards_the_image_is_held_against_the_baseline(tmp_path, tag, package, expected):
    host = master(tmp_path)
    recorded = {"observations": before(host)["observations"]["checks"]}
    host.write(manifest(tag)).tools(rpm=f"echo etcd-{package}-1.el7.x86_64")
    assert codes(host.check("etcd_image", inventory=inventory(["etcd"]), phase="post", recorded=recorded)) == expected
    assert status(host.check("etcd_image", inventory=inventory(["etcd"]), phase="post")) == "skip"

import os

import pytest

from tests.unit.staged_host import KUBEADM_MASTER, StagedHost, only_finding, status

MIB = 1 << 20
MANIFEST = "/etc/kubernetes/manifests/etcd.yaml"


@pytest.mark.parametrize(("size", "expected"), [("2.1e+08", "pass"), ("8.6e+08", "warn"), ("9.9e+08", "fail")])
def test_the_members_metrics_give_its_size_and_quota(tmp_path, size, expected):
    metrics = f"'etcd_mvcc_db_total_size_in_bytes {size}' 'etcd_server_quota_backend_bytes 1e+09'"
    files = {**KUBEADM_MASTER, MANIFEST: "    - --listen-metrics-urls=http://127.0.0.1:2381\n"}
    host = StagedHost(tmp_path, files).tools(curl=f"printf '%s\\n' {metrics}")
    assert status(host.check("etcd_space")) == expected


def test_without_metrics_the_file_counts_less_what_it_grows_ahead(tmp_path):
    settings = f"ETCD_DATA_DIR=/data\nETCD_QUOTA_BACKEND_BYTES={100 * MIB}\n"
    host = StagedHost(tmp_path, {**KUBEADM_MASTER, "/etc/etcd.env": settings, "/data/member/snap/db": "x\n"})
    os.truncate(host.root / "data/member/snap/db", 85 * MIB)
    assert status(host.check("etcd_space")) == "pass"
    os.truncate(host.root / "data/member/snap/db", 96 * MIB)
    assert "80% of its quota of 100 MiB" in only_finding(host.check("etcd_space"))["message"]


def test_a_master_without_etcd_is_skipped(tmp_path):
    assert status(StagedHost(tmp_path, KUBEADM_MASTER).check("etcd_space")) == "skip"


def test_a_quota_that_is_only_assumed_warns(tmp_path):
    host = StagedHost(
        tmp_path, {**KUBEADM_MASTER, "/etc/etcd.env": "ETCD_DATA_DIR=/data\n", "/data/member/snap/db": "x\n"}
    )
    os.truncate(host.root / "data/member/snap/db", 3000 * MIB)
    finding = only_finding(host.check("etcd_space"))
    assert (finding["status"], "etcd's default" in finding["message"]) == ("warn", True)


def test_the_probes_of_other_checks_are_no_endpoints_to_host_etcd(tmp_path):
    files = {**KUBEADM_MASTER, MANIFEST: "    - --listen-metrics-urls=http://127.0.0.1:2381\n"}
    host = StagedHost(tmp_path, files).tools(curl="echo", rpm="echo", du="echo")
    beside = host.check(None, only=["host_etcd", "etcd_space", "host_disk"], target_version="1.34")["findings"]
    alone = host.check("host_etcd", target_version="1.34")["findings"]
    assert [one["message"] for one in beside if one["check"] == "host_etcd"] == [one["message"] for one in alone]

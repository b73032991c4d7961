"""The molecule scenario `bootstrap`: a real DNS server and a real three-member etcd, healthy and with four faults."""

import json

from tests.lab import kubernetes_bin
from tests.lab.molecule import molecule_test


def test_each_fault_is_pinned_on_its_host_and_cause(tmp_path):
    kubernetes_bin()
    run = molecule_test("bootstrap", tmp_path)
    assert run.rc == 0

    healthy = run.report("bootstrap")
    assert (healthy["verdict"], healthy["findings"]) == ("pass", [])
    assert {row["status"] for row in healthy["checks"] if row["host"] == "dns"} == {"skip"}
    assert [row["examined"] for row in healthy["checks"] if row["id"] == "host_etcd" and row["host"] != "dns"] == [
        3
    ] * 3

    def found(case, code):
        findings = json.loads((tmp_path / case / "bootstrap.json").read_text())["findings"]
        return [finding for finding in findings if finding["code"] == code]

    def messages(case, code):
        return [finding["message"] for finding in found(case, code)]

    assert all(
        text.startswith("etcd-2.o4.lab.test does not resolve") for text in messages("missing_target", "unresolved")
    )
    assert "master-0 uses the nameserver 198.51.100.11" in messages("two_hosts", "odd_nameserver")[0]
    assert "minutes ahead of that of master-0 and master-1" in messages("two_hosts", "skewed")[0]
    cause = "host_etcd:member_down:master-1:https://etcd-1.o4.lab.test:2379"
    assert [finding["caused_by"] for finding in found("member_down", "unreachable")] == [cause] * 2

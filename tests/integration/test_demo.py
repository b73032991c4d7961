from tests.fixtures.manual import examples
from tests.lab import ROOT


def test_the_demo_stops_one_upgrade_in_time_and_shows_three_causes_in_the_other(ansible):
    output = ansible.folder / "upgrade-guard" / "demo"
    (output / "hosts/node-1/etc/origin/node/certificates").mkdir(parents=True)
    (output / "baseline.json").write_text("left by an earlier run")

    run = ansible.command(ROOT / "examples/demo/run")

    assert run.rc == 0
    assert run.output.splitlines()[-1] == str(output / "post_upgrade.html")
    assert "fake-secret" not in run.output + (output / "post_upgrade.html").read_text()
    for page in ("README.md", "docs/reports.md", "docs/fixes.md"):
        for excerpt in "[...]\n".join(examples(page, "console")).split("[...]\n"):
            assert excerpt in run.output, f"{page} shows what the demo no longer prints"
    stopped = run.report("demo/kubernetes/pre_upgrade")
    assert stopped["blocked"]
    assert {(f["code"], f["status"]) for f in stopped["findings"]} == {
        ("will_be_lost", "fail"),
        ("refused_gate", "fail"),
    }
    findings = {finding["id"]: finding for finding in run.report("demo/post_upgrade")["findings"]}

    def first_cause(finding):
        return first_cause(findings[finding["caused_by"]]) if finding["caused_by"] else finding["check"]

    causes = {f"{finding['check']}:{finding['code']}": first_cause(finding) for finding in findings.values()}
    assert {finding["status"] for finding in findings.values()} == {"fail"}
    assert causes["control_plane:crash_loop"] == causes["daemonset_images:not_observed"] == "sysconfig_credentials"
    assert causes["pod_health:crash_loop"] == causes["node_health:not_ready"] == "node_config"
    assert causes["daemonset_images:on_delete"] == "daemonset_images"
    assert "api_services:x509" in causes
    came_true = [(f["code"], told["id"].split(":")[1]) for f in findings.values() for told in f.get("foretold_by", ())]
    assert came_true == [("credentials_differ", "files_disagree")]

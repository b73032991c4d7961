"""Jobs as AWX runs them: ansible-runner, a new folder for each, and one job's artifacts as the next one's variables."""

import json
import shutil

import pytest
import yaml

from tests.lab import ROOT

DEMO = ROOT / "examples/demo"
JINJA, PRODUCT = "{{ 1234 * 5678 }}", "7006652"


@pytest.fixture
def job(ansible):
    def run(playbook, variables, inventory=None):
        """Returns the exit status, the artifacts and the JSON files that the job left, and removes its folder."""
        folder = ansible.folder / f"job-{playbook}-{variables.get('upgrade_guard_phase')}"
        shutil.copytree(ROOT / "examples/awx", folder / "project")
        files = {"env/extravars": {"upgrade_guard_only": "node_health", **variables}, "inventory/hosts.json": inventory}
        for name, content in files.items():
            (folder / name).parent.mkdir()
            (folder / name).write_text(json.dumps(content or {"all": {}}, default=str))
        done = ansible.command("ansible-runner", "run", folder, "--playbook", f"{playbook}.yml")
        events = [json.loads(path.read_text()) for path in folder.glob("artifacts/*/job_events/*.json")]
        (stats,) = [event for event in events if event["event"] == "playbook_on_stats"]
        reports = folder / "project/upgrade-guard"
        left = {str(path.relative_to(reports)): json.loads(path.read_text()) for path in reports.rglob("*.json")}
        shutil.rmtree(folder)
        return done.rc, stats["event_data"]["artifact_data"], left

    return run


@pytest.fixture
def sick(tmp_path):
    """A saved cluster whose node is down, with Jinja as the reason."""
    folder = shutil.copytree(DEMO / "cluster-after", tmp_path / "sick")
    nodes = folder / "nodes.yaml"
    nodes.write_text(nodes.read_text().replace("cni config uninitialized", JINJA))
    assert yaml.safe_load(nodes.read_text())
    return folder


def test_the_verdict_and_the_baseline_reach_the_next_job_even_from_a_failed_one(job, sick):
    rc, artifacts, before = job("pre_upgrade", {"upgrade_guard_source": sick})
    assert (rc, artifacts["upgrade_guard_verdict"]) == (2, "fail")
    assert artifacts["upgrade_guard_outcome"] == {"phase": "pre", "blocked": True, "counts": {"fail": 1}}
    assert JINJA in json.dumps(before["baseline.json"])
    assert "{{" not in json.dumps(artifacts)

    healed = sick / "nodes.yaml"
    healed.write_text(healed.read_text().replace('"False"', '"True"'))
    rc, artifacts, after = job("post_upgrade", {"upgrade_guard_source": sick, **artifacts})
    report = after["post_upgrade.json"]
    assert (rc, artifacts["upgrade_guard_verdict"], report["findings"]) == (0, "pass", [])
    assert JINJA in report["resolved"][0]["message"]
    assert PRODUCT not in json.dumps(after)
    assert after["baseline.json"] == before["baseline.json"]


def test_a_fleet_carries_each_baseline_and_keeps_those_that_a_job_leaves_out(job, sick):
    hosts = {"east": {"upgrade_guard_source": DEMO / "cluster-before"}, "a/b": {"upgrade_guard_source": sick}}
    rc, artifacts, _before = job("fleet", {"upgrade_guard_phase": "pre"}, {"all": {"hosts": hosts}})
    assert (rc, sorted(artifacts["upgrade_guard_outcome"]["clusters"].values())) == (2, ["fail", "pass"])

    hosts["new"] = hosts.pop("east")
    variables = {"upgrade_guard_phase": "post", "upgrade_guard_only_new": True, **artifacts}
    _rc, later, after = job("fleet", variables, {"all": {"hosts": hosts}})
    odd, new = after["fleet.json"]["clusters"]
    assert after[odd["report"].replace(".html", ".json")]["findings"][0]["change"] == "existing"
    assert "No baseline was carried" in new["first_finding"]["message"]
    assert later["upgrade_guard_carried_baselines"]["east"] == artifacts["upgrade_guard_carried_baselines"]["east"]
    assert PRODUCT not in json.dumps(after)


def test_a_post_check_without_the_carried_baseline_fails(job):
    rc, artifacts, after = job("post_upgrade", {"upgrade_guard_source": DEMO / "cluster-before"})
    assert (rc, artifacts["upgrade_guard_verdict"]) == (2, "error")
    assert "No baseline was carried" in after["post_upgrade.json"]["findings"][0]["message"]


def test_the_baseline_is_no_artifact_unless_asked_for(job):
    rc, artifacts, _ = job(
        "pre_upgrade", {"upgrade_guard_source": DEMO / "cluster-before", "upgrade_guard_carry_baseline": "no"}
    )
    assert (rc, sorted(artifacts)) == (0, ["upgrade_guard_outcome", "upgrade_guard_verdict"])


def test_a_wrong_option_replaces_an_earlier_jobs_verdict(job):
    variables = {"upgrade_guard_only_new": "perhaps", "upgrade_guard_verdict": "pass"}
    rc, artifacts, _ = job("pre_upgrade", {"upgrade_guard_source": DEMO / "cluster-before", **variables})
    assert (rc, artifacts["upgrade_guard_verdict"]) == (2, "error")

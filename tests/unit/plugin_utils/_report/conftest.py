import json
from datetime import timedelta

import jsonschema
import pytest

from plugins.module_utils._run.cluster import check_cluster
from plugins.plugin_utils._report import recall
from plugins.plugin_utils._report.assembly import assemble
from plugins.plugin_utils._report.joining import Joined
from tests.fixtures.small_cluster import save_cluster
from tests.lab import ROOT
from tests.unit.harness import NOW, run_host

SCHEMA = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/report.schema.json").read_text()))


class Gate:
    """What the roles do, without Ansible. Every report is held to the published schema."""

    def __init__(self, folder):
        self.folder, self.path, self.now = folder, folder / "baseline.json", NOW

    @property
    def baseline(self):
        return json.loads(self.path.read_text())

    @property
    def archived(self):
        return [json.loads(path.read_text()) for path in sorted(self.folder.glob("baseline-*.json"))]

    def cluster(self, phase, params=None, **state):
        params = {"phase": phase, "source": save_cluster(self.folder / "saved.json", **state), **(params or {})}
        recorded, problem = recall.recall(self.path, phase)
        return recall.with_problem(check_cluster(params, recorded), problem)

    def host(self, phase, root, name=None, checks=("sysconfig_credentials",), **params):
        name = name or root.name
        recorded, problem = recall.recall(self.path, phase, name)
        result = run_host(root, list(checks), name, recorded=recorded, phase=phase, **params)
        # The one check stands for all of them.
        result["plan"]["only"] = []
        return recall.with_problem(result, problem)

    def report(self, *results, inventory=(), **options):
        joined = Joined()
        for result in results:
            joined.add_result(result)
        self.now += timedelta(minutes=1)
        options = {"report_dir": str(self.folder), "baseline_mode": "update", **options}
        report = assemble(joined, options, self.now, inventory)
        SCHEMA.validate(report)
        return report

    def run(self, phase, target=None, params=None, options=None, **state):
        return self.report(
            self.cluster(phase, {"target_version": target, **(params or {})}, **state), **(options or {})
        )


@pytest.fixture
def gate(tmp_path):
    return Gate(tmp_path)

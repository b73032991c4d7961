import runpy
from dataclasses import replace
from types import SimpleNamespace

import pytest
import yaml

from plugins.module_utils._checks.registry import BY_ID
from plugins.module_utils._model.codes import Code
from plugins.module_utils._model.statuses import FAIL, WARN
from tests.lab import ROOT

generate_docs = SimpleNamespace(**runpy.run_path(str(ROOT / "scripts" / "generate_docs.py")))
OUTPUTS = generate_docs.outputs()


@pytest.mark.parametrize("path", OUTPUTS)
def test_generated_files_are_current(path):
    current = (ROOT / path).exists() and (ROOT / path).read_text(encoding="utf-8") == OUTPUTS[path]
    assert current, f"{path} is stale. Run: .venv/bin/python scripts/generate_docs.py"


def test_the_role_only_reads_and_shows_no_secret_or_unnamed_config_map():
    for rule in yaml.safe_load(OUTPUTS["examples/rbac/cluster-role.yml"])["rules"]:
        resources = rule.get("resources", [])
        assert rule["verbs"] in (["get"], ["list"])
        assert not {"secrets", "*"}.intersection(resources)
        assert "configmaps" not in resources or rule["resourceNames"]


def test_a_check_cannot_widen_the_role_to_every_config_map():
    greedy = replace(
        generate_docs.CHECKS[0], needs=[generate_docs.Kind("ConfigMap", "configmaps", ("v1",), True, dict)]
    )
    with pytest.raises(SystemExit, match="declares all configmaps"):
        generate_docs.outputs([greedy])


def test_the_catalogue_gives_a_code_its_severity_reason_and_fix():
    code = Code("stale", "A file of /etc/*.d is old.", severity=[WARN, FAIL], fix="Run `a | b` for <name>.")
    check = replace(BY_ID["node_health"], codes=[code])
    page = generate_docs.catalogue([check])["docs/checks/nodes.md"]
    assert r"| `stale` | `fail` or `warn` | A file of /etc/\*.d is old. | Run `a \| b` for \<name>. |" in page

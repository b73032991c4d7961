import json

import pytest
from jsonschema import Draft202012Validator

from plugins.module_utils._model.plan import ORIGINS, PLATFORMS
from plugins.module_utils._model.statuses import STATUSES
from tests.lab import ROOT
from tests.unit.plugin_utils._render.reports import finding, healthy, lost_credentials, report

SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text())
VALIDATOR = Draft202012Validator(SCHEMA)


def test_the_schema_is_valid_and_has_the_words_of_the_engine():
    Draft202012Validator.check_schema(SCHEMA)
    assert SCHEMA["$defs"]["status"]["enum"] == list(STATUSES)
    assert SCHEMA["$defs"]["platform"]["enum"] == [*PLATFORMS, None]
    assert SCHEMA["properties"]["target"]["properties"]["origin"]["enum"] == [*ORIGINS, None]


@pytest.mark.parametrize("of", [healthy(), lost_credentials(), report([finding(added=1)], cluster=None, added=1)])
def test_it_takes_reports_even_with_added_keys(of):
    assert list(VALIDATOR.iter_errors(of)) == []


@pytest.mark.parametrize(
    "of",
    [
        report(format_version=2),
        report(verdict="ok"),
        report(generated_at="yesterday"),
        report(cluster={"name": "a"}),
        report([finding(status="pass")]),
        report([finding(message="x" * 2001)]),
        report(rollouts=[{"subject": "a", "desired": "3", "updated": 1, "ready": 1}]),
        {key: value for key, value in healthy().items() if key != "blocked"},
    ],
)
def test_it_refuses_what_is_wrong_or_missing(of):
    assert not VALIDATOR.is_valid(of)

"""The scenarios assert their own findings in molecule/openshift3/verify.yml."""

import pytest

from tests.lab.molecule import molecule_test


@pytest.mark.parametrize(
    ("scenario", "verdict"), [("healthy", "pass"), ("lost-credentials", "fail"), ("no-node-config", "fail")]
)
def test_an_upgrade_from_39_to_310(scenario, verdict, tmp_path):
    run = molecule_test(f"openshift3-{scenario}", tmp_path)
    assert run.rc == 0
    assert run.report("post_upgrade")["verdict"] == verdict

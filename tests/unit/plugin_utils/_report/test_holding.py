import pytest


@pytest.mark.parametrize(
    ("down_before", "down", "is_held"), [([], ["m1"], True), ([], [], False), (["m1"], ["m1"], False)]
)
def test_the_next_node_waits_for_what_the_upgrade_broke(gate, down_before, down, is_held):
    gate.run("pre", "1.34", down=down_before)
    report = gate.run("post", "1.34", version="1.34.1", down=down, behind={"m3": "1.33.4"})
    (behind,) = (finding for finding in report["findings"] if finding["code"] == "left_behind")
    assert ["mend it first" in text for text in (behind["remedy"], behind["fix"]["risk"] or "")] == [is_held] * 2

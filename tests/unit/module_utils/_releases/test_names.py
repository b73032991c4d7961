import pytest

from plugins.module_utils._releases import feature_gates
from plugins.module_utils._releases.names import Names

NAMES = Names({30: "stays goes returns", 31: "new !returns", 32: "returns !goes"}, by_hand={24: "old", 33: "stays"})


def test_a_minor_has_each_name_since_it_last_came():
    assert [NAMES.at(minor) for minor in (29, 31, 40)] == [
        {},
        {"stays": 30, "goes": 30, "new": 31},
        {"stays": 30, "new": 31, "returns": 32},
    ]


def test_what_came_back_is_not_removed():
    assert NAMES.removed == {"old": 24, "goes": 32, "stays": 33}


def test_a_name_is_unknown_only_between_known_minors_and_if_none_has_it():
    assert [minor for minor in range(28, 35) if NAMES.is_unknown("other", minor)] == [30, 31]
    assert [name for name in ("old", "goes", "new") if NAMES.is_unknown(name, 30)] == []


@pytest.mark.parametrize("minor", range(35, feature_gates.KNOWN_THROUGH[1] + 1))
def test_a_releases_defaults_meet_its_needs(minor):
    """Otherwise its programs could not start, so the source was misread."""
    gates, on = feature_gates.GATES.at(minor), feature_gates.ON_BY_DEFAULT.at(minor)
    needs = [pair.split(":") for pair in feature_gates.NEEDS.at(minor)]
    assert len(needs) > 30
    assert {name for pair in needs for name in pair} <= gates.keys()
    assert [(gate, needed) for gate, needed in needs if gate in on and needed not in on] == []

import pytest

from plugins.module_utils._formats import quantities


@pytest.mark.parametrize(
    ("text", "thousandths"),
    [("0", 0), ("0.1", 100), ("250m", 250), ("129e6", 129 * 10**9), ("1.5Gi", 1500 * 2**30), ("7Ei", 7000 * 2**60)],
)
def test_a_quantity_is_exact(text, thousandths):
    assert quantities.parse_quantity(text) == thousandths


def test_less_than_a_thousandth_rounds_up():
    assert quantities.parse_quantity("100u") == 1


@pytest.mark.parametrize("text", ["", "None", "-1", "NaN", "Infinity", "1e999999999", "1e999999Ki", "9" * 5000, "Mi"])
def test_what_is_no_quantity(text):
    assert quantities.parse_quantity(text) is None


@pytest.mark.parametrize(
    ("resource", "text", "shown"),
    [("cpu", "2500m", "2.5 CPU"), ("memory", "1536Mi", "1.5 GiB of memory"), ("pods", "110", "110 pod slots")],
)
def test_wording(resource, text, shown):
    assert quantities.format_quantity(resource, quantities.parse_quantity(text)) == shown

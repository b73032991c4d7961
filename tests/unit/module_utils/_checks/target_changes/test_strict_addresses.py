import pytest

from plugins.module_utils._checks.target_changes.strict_addresses import plain_form, strict_addresses
from tests.unit.harness import MemorySource, codes, run_check


def deployment(address):
    pod = {"hostAliases": [{"ip": address, "hostnames": ["db"]}]}
    return {
        "kind": "Deployment",
        "metadata": {"namespace": "shop", "name": "web"},
        "spec": {"template": {"spec": pod}},
    }


def policy(cidr):
    spec = {"ingress": [{}, {"from": [{"podSelector": {}}, {"ipBlock": {"cidr": "10.0.0.0/8", "except": [cidr]}}]}]}
    return {"kind": "NetworkPolicy", "metadata": {"namespace": "shop", "name": "in"}, "spec": spec}


def check(item, version="1.35.2", target="1.36", **intent):
    return run_check(strict_addresses, MemorySource([item], version), "pre", target, **intent)


@pytest.mark.parametrize(
    ("given", "plain"),
    [
        ("010.000.000.005", "10.0.0.5"),
        ("10.1.2.3/24", "10.1.2.0/24"),
        ("10.0.0.0/08", "10.0.0.0/8"),
        ("::ffff:10.0.0.5", "10.0.0.5"),
        ("::ffff:10.0.0.0/104", "10.0.0.0/8"),
        ("2001:db8::1/64", "2001:db8::/64"),
    ],
)
def test_an_ambiguous_address_keeps_its_meaning(given, plain):
    assert plain_form(given) == plain


@pytest.mark.parametrize(
    "given",
    ["10.0.100.0", "0.0.0.0/0", "10.0.0.5/32", "2001:0DB8::0005", "2001:0db8::/32", "::/0", "db-01.example", ""],
)
def test_what_is_plain_or_no_address_stays(given):
    assert plain_form(given) == given


def test_the_templates_of_other_workloads_count_too():
    web = deployment("010.0.0.5")
    for item in (web | {"kind": "DeploymentConfig"}, web | {"kind": "CronJob", "spec": {"jobTemplate": web}}):
        assert codes(check(item)) == [("pods_refused", "fail")]


def test_a_template_whose_pods_will_be_refused_fails():
    assert codes(check(deployment("010.0.0.5"))) == [("pods_refused", "fail")]
    assumed = check(deployment("010.0.0.5"), target_origin="next_minor", diagnosing=True)
    assert codes(assumed) == [("pods_refused", "warn")]


def test_an_object_that_lives_on_only_warns():
    (finding,) = check(policy("10.1.2.3/24")).records()
    assert (finding["code"], finding["status"]) == ("ambiguous", "warn")
    assert finding["evidence"]["fields"] == ["/spec/ingress/1/from/1/ipBlock/except/0"]


def test_plain_addresses_and_other_upgrades_pass():
    assert [check(item).status for item in (deployment("10.0.0.5"), policy("10.1.2.0/24"))] == ["pass", "pass"]
    assert check(deployment("010.0.0.5"), "1.34.1", "1.35").status == "skip"

import pytest

from plugins.module_utils._checks.target_changes.network_deprecations import network_deprecations
from tests.unit.harness import MemorySource, codes, run_check


def proxy(mode, name="kube-proxy", key="config.conf"):
    text = f"apiVersion: kubeproxy.config.k8s.io/v1alpha1\nkind: KubeProxyConfiguration\nmode: {mode}\nipvs: {{}}\n"
    return {"kind": "ConfigMap", "metadata": {"namespace": "kube-system", "name": name}, "data": {key: text}}


def service(**spec):
    return {"kind": "Service", "metadata": {"namespace": "shop", "name": "web"}, "spec": spec}


def check(item, minor):
    return run_check(network_deprecations, MemorySource([item], f"1.{minor - 1}.2"), "pre", f"1.{minor}")


@pytest.mark.parametrize("item", [proxy("ipvs"), proxy("ipvs", "kube-proxy-config", "config")])
def test_ipvs_warns_at_the_upgrade_that_deprecates_it_and_is_a_note_after(item):
    assert check(item, 34).status == "skip"
    assert codes(check(item, 35)) == [("ipvs", "warn")]
    later = check(item, 36)
    assert (later.status, "ipvs" in later.advice[0]) == ("pass", True)


def test_external_ips_warn_at_the_upgrade_that_deprecates_them_and_are_a_note_after():
    item = service(externalIPs=["203.0.113.5"])
    assert (check(item, 35).status, check(item, 35).advice) == ("pass", [])
    assert codes(check(item, 36)) == [("external_ips", "warn")]
    later = check(item, 37)
    assert (later.status, "shop/web" in later.advice[0]) == ("pass", True)


@pytest.mark.parametrize("item", [proxy("iptables"), proxy('""'), service(type="LoadBalancer", externalIPs=[])])
@pytest.mark.parametrize("minor", [35, 36])
def test_other_modes_and_a_load_balancer_are_not_mentioned(item, minor):
    assert (check(item, minor).status, check(item, minor).advice) == ("pass", [])

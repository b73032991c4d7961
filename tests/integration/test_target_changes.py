"""What we foresee of later releases, against an API server that has their behaviour behind a feature gate."""

import json
import re

import pytest

from plugins.module_utils._checks.target_changes.strict_addresses import plain_form
from plugins.module_utils._releases.metrics import REMOVED_METRICS
from plugins.module_utils._run.cluster import check_cluster
from tests.lab.control_plane import ControlPlane

ADDRESSES = ["10.0.0.5", "010.0.0.5", "10.0.00.5", "::ffff:10.0.0.5", "2001:db8::5", "2001:0DB8::0005"]
RANGES = ["10.1.0.0/16", "10.1.2.3/16", "010.1.0.0/16", "10.0.0.0/08", "0.0.0.0/0", "2001:db8::1/64", "2001:0DB8::/32"]


@pytest.fixture(scope="module")
def strict():
    with ControlPlane(controllers=False, apiserver_flags=["--feature-gates=StrictIPCIDRValidation=true"]) as cluster:
        yield cluster


def deployment(address):
    labels = {"app": "web"}
    pod = {"containers": [{"name": "web", "image": "web"}], "hostAliases": [{"ip": address, "hostnames": ["db"]}]}
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec}


def policy(cidr):
    spec = {"podSelector": {}, "egress": [{"to": [{"ipBlock": {"cidr": cidr}}]}]}
    return {"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": {"name": "out"}, "spec": spec}


def accepts(cluster, item):
    try:
        cluster.shell(f"kubectl create --dry-run=server --filename - <<'END'\n{json.dumps(item)}\nEND")
    except RuntimeError:
        return False
    return True


@pytest.mark.parametrize(("build", "values"), [(deployment, ADDRESSES), (policy, RANGES)])
def test_we_object_to_just_what_the_api_server_refuses(strict, build, values):
    assert [value for value in values if not accepts(strict, build(value))] == [
        value for value in values if plain_form(value) != value
    ]
    assert all(accepts(strict, build(plain_form(value))) for value in values)


def test_the_printed_patches_clear_the_findings(control_plane):
    def findings():
        params = {"kubeconfig": str(control_plane.kubeconfig), "phase": "pre", "target_version": "1.36"}
        return check_cluster({**params, "only": ["strict_addresses"]}, environ={})["findings"]

    for item in (deployment("010.0.0.5"), policy("10.1.2.3/16")):
        control_plane.shell(f"kubectl create --filename - <<'END'\n{json.dumps(item)}\nEND")
    found = findings()
    assert [finding["code"] for finding in found] == ["pods_refused", "ambiguous"]
    for finding in found:
        control_plane.shell(finding["remedy"])
    assert findings() == []


def test_the_api_server_no_longer_serves_the_metrics_that_are_gone(strict):
    served = set(re.findall(r"^# HELP (\S+)", strict.kubectl("get", "--raw", "/metrics"), re.MULTILINE))
    minor = int(strict.version.partition(".")[2])
    assert {name for name in served & REMOVED_METRICS.keys() if REMOVED_METRICS[name].gone_in <= minor} == set()
    assert "apiserver_storage_objects" in served

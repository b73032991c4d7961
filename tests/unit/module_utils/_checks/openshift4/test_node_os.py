import gzip
from base64 import b64encode
from urllib.parse import quote

import pytest

from plugins.module_utils._checks.nodes.node_health import node_health
from plugins.module_utils._checks.nodes.version_skew.check import version_skew
from plugins.module_utils._checks.openshift4.kernel_modules import kernel_modules
from plugins.module_utils._checks.openshift4.machine_config.check import machine_config
from plugins.module_utils._checks.openshift4.node_os.check import node_os
from tests.fixtures import openshift as make
from tests.fixtures import openshift_readiness as ready
from tests.unit.harness import MemorySource, ago, codes, links, run_check

IMAGE = "registry.invalid/os@sha256:ab"
RHEL = {"node.openshift.io/os_id": "rhel"}


def check(*objects, phase="pre", at="4.18.3", target="4.19", function=node_os):
    source = MemorySource([make.clusterversion(at), make.pool("worker", 1), *objects], "1.31.4")
    return run_check(function, source, phase, target)


@pytest.mark.parametrize(
    ("at", "target", "expected"),
    [
        ("4.18.3", "4.19", [("rhel_removed", "fail")]),
        ("4.18.3", "4.20", [("rhel_removed", "fail")]),
        ("4.16.3", "4.18", [("rhel_workers", "warn")]),
        ("4.18.3", "4.18.9", []),
    ],
)
def test_rhel_workers(at, target, expected):
    worker = ready.labelled(make.node("w"), RHEL, osImage="Red Hat Enterprise Linux 8.10 (Ootpa)")
    outcome = check(worker, at=at, target=target)
    assert codes(outcome) == expected
    assert not any("INVENTORY" in finding.remedy for finding in outcome.findings)


def test_coreos_that_calls_itself_rhel_passes():
    worker = ready.labelled(make.node("w"), RHEL, osImage="Red Hat Enterprise Linux CoreOS 9.6 (Plow)")
    assert check(worker).status == "pass"


@pytest.mark.parametrize(
    ("config", "warns"),
    [
        (ready.machine_config("99-layer", IMAGE), True),
        (ready.machine_config("99-chrony"), False),
        (ready.machine_config("99-layer", IMAGE, role="unused"), False),
        (ready.machine_config("00", IMAGE, annotations={f"{ready.MCO}/generated-by-controller-version": "1"}), False),
    ],
)
def test_pinned_images(config, warns):
    assert codes(check(make.node("w"), config)) == [("image_pinned", "warn")] * warns


def test_afterwards_a_pinned_image_is_why_a_kubelet_is_behind():
    def after(kubelet, function=node_os):
        objects = ready.labelled(make.node("w"), {}, kubeletVersion=kubelet), ready.machine_config("99-layer", IMAGE)
        return check(*objects, phase="post", target="4.18.3", function=function)

    assert after("v1.31.4").status == "pass"
    assert links(after("v1.30.4"), after("v1.30.4", version_skew)) == {
        "version_skew:left_behind": "node_os:image_pinned"
    }


def test_only_the_newest_build_counts():
    failed = ready.os_build("first", "Failed")
    assert codes(check(failed)) == [("build_failed", "fail")]
    assert codes(check(failed, ready.os_build("second", created=ago(hours=1)))) == []


def test_a_failed_build_is_why_its_pool_does_not_move():
    objects = [make.clusterversion(), make.pool("worker", 1, updated=0), make.node("w", current="old")]
    objects.append(ready.os_build("first", "Failed"))
    found = links(run_check(node_os, objects), run_check(machine_config, objects))
    assert found == {"machine_config:pool_updating": "node_os:build_failed"}


def with_driver(*objects):
    loaded = {"kmm.node.kubernetes.io/drivers.gpu.ready": ""}
    node = ready.labelled(make.node("w"), loaded, kernelVersion="5.14.0-284.99.1.el9_2.x86_64")
    return check(node, *objects, function=kernel_modules)


@pytest.mark.parametrize(("verdict", "status"), [("Success", "pass"), ("Failure", "fail"), ("InProgress", "warn")])
def test_the_preflight_of_kernel_modules(verdict, status):
    assert codes(with_driver(ready.preflight(verdict))) == [("not_verified", status)] * (status != "pass")


def test_the_first_form_of_preflight_is_read():
    old = {**ready.preflight(), "spec": {}, "status": {"crStatuses": {"gpu": {"verificationStatus": "False"}}}}
    assert codes(with_driver(old)) == [("not_verified", "warn")]


def test_a_preflight_of_an_earlier_update_is_as_none():
    outcome = with_driver(ready.preflight("Failure", "5.14.0-284.11.1.el9_2.x86_64"))
    assert outcome.status == "skip"
    assert "drivers.gpu" in outcome.unchecked[0]


OKD = "4.19.0-okd-scos.3"
KEEPS_RUNC = "00-override-worker-generated-crio-default-container-runtime"


def sets_runtime(name, runtime="runc", file="01-ctrcfg-defaultRuntime", owner=None, packed=False):
    text = f'[crio.runtime]\n# default_runtime = "other"\n  default_runtime = "{runtime}"\n'
    contents = {"source": f"data:,{quote(text)}"}
    if packed:
        contents = {"source": f"data:;base64,{b64encode(gzip.compress(text.encode())).decode()}", "compression": "gzip"}
    config = ready.machine_config(name)
    config["spec"]["config"] = {"storage": {"files": [{"path": f"/etc/crio/crio.conf.d/{file}", "contents": contents}]}}
    config["metadata"]["ownerReferences"] = [{"kind": "ContainerRuntimeConfig", "name": owner}] if owner else []
    return config


@pytest.mark.parametrize(
    ("configs", "culprit"),
    [
        ([sets_runtime(KEEPS_RUNC)], KEEPS_RUNC),
        ([sets_runtime("50-own", packed=True)], "50-own"),
        ([sets_runtime(KEEPS_RUNC), sets_runtime("99-generated", "crun")], None),
        ([sets_runtime("10-own", file="90-own"), sets_runtime("99-generated", "crun")], "10-own"),
        ([sets_runtime("01-worker-container-runtime", file="00-default")], None),
    ],
)
def test_the_drop_in_that_counts_decides_the_runtime(configs, culprit):
    outcome = check(make.node("w"), *configs, at=OKD, target="4.20")
    assert [(one.code.name, one.status, one.subject.name) for one in outcome.findings] == (
        [("runc_pinned", "fail", culprit)] if culprit else []
    )


@pytest.mark.parametrize("source", ["https://files.invalid/crio.conf", "data:;base64,@", "", "file:///etc/hostname"])
def test_a_drop_in_that_is_no_data_is_not_fetched(source):
    config = sets_runtime("50-own")
    config["spec"]["config"]["storage"]["files"][0]["contents"]["source"] = source
    assert check(make.node("w"), config, at=OKD, target="4.20").status == "pass"


@pytest.mark.parametrize(("at", "target"), [("4.19.3", "4.20"), ("4.22.1", "5.0"), (OKD, "4.19")])
def test_runc_passes_on_a_system_that_has_it(at, target):
    assert check(make.node("w"), sets_runtime(KEEPS_RUNC), at=at, target=target).status == "pass"


def test_a_node_that_is_up_on_the_new_system_shows_that_it_has_runc():
    worker = ready.labelled(make.node("w"), {}, osImage="CentOS Stream CoreOS 10.0.20260614-0 (Coughlan)")
    assert check(worker, sets_runtime("50-own"), at="4.20.0-okd-scos.1", target="4.21").status == "pass"


def test_runc_is_unpinned_where_it_comes_from():
    def commands(config):
        fix = check(make.node("w"), config, at=OKD, target="4.20").findings[0].fix
        return " ".join(step.command for step in fix.steps)

    assert f'_runtime" && oc delete machineconfig {KEEPS_RUNC} ' in commands(sets_runtime(KEEPS_RUNC))
    assert commands(sets_runtime("99-generated", owner="old")).startswith("oc patch containerruntimeconfig old ")
    assert not commands(sets_runtime("50-own"))


def test_runc_is_why_an_updated_node_stays_down():
    down = make.node("w", current="old", desired="new", state="Working", ready=False)
    intent = {"phase": "post", "at": "4.20.0-okd-scos.1", "target": "4.20"}
    found = [check(down, sets_runtime(KEEPS_RUNC), function=function, **intent) for function in (node_os, node_health)]
    assert links(*found) == {"node_health:not_ready": "node_os:runc_pinned"}
    assert "console" in found[1].findings[0].remedy


def test_diagnose_only_warns_of_a_minor_that_nobody_asked_for():
    def diagnosed(at, target, *objects):
        objects = [make.clusterversion(at), make.pool("worker", 1), *objects]
        return codes(run_check(node_os, objects, "pre", target, target_origin="next_minor", diagnosing=True))

    assert diagnosed(OKD, "4.20", make.node("w"), sets_runtime("50-own")) == [("runc_pinned", "warn")]
    assert diagnosed("4.18.3", "4.19", ready.labelled(make.node("w"), RHEL)) == [("rhel_removed", "warn")]

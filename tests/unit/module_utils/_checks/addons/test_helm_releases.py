import base64
import gzip
import json
import textwrap

import pytest

from plugins.module_utils._checks.addons.helm_releases.check import helm_releases
from plugins.module_utils._checks.addons.helm_releases.revisions import IN_SECRETS, MAX_RELEASE_BYTES
from plugins.module_utils._model.errors import Unreadable
from tests.unit.harness import MemorySource, ago, codes, run_check
from tests.unit.module_utils._checks.readiness_builders import archive, node, openshift, thing

PASSWORD = "correct-horse"
READ = frozenset(["read_secrets"])


def template(api_version="batch/v1beta1", kind="CronJob"):
    return f"---\n# Source: shop/a.yaml\napiVersion: {api_version}\nkind: {kind}\nmetadata:\n  name: nightly\n"


OLD, NEW = template(), template("batch/v1")


def revision(manifest=OLD, number=1, status="deployed", takes=None, name="shop", namespace="shop", **metadata):
    manifest += f"---\napiVersion: v1\nkind: Secret\nstringData:\n  a: {PASSWORD}\n"
    release = {"manifest": manifest, "config": {"a": PASSWORD}, "chart": {"metadata": {"kubeVersion": takes}}}
    labels = {"owner": "helm", "name": name, "status": status, "version": str(number)}
    secret = thing("Secret", f"sh.helm.release.v1.{name}.v{number}", namespace, {"labels": labels, **metadata})
    return holding(secret, gzip.compress(json.dumps(release).encode()))


def holding(secret, payload):
    return secret | {"data": {"release": base64.b64encode(base64.b64encode(payload)).decode()}}


def before(*objects, now="1.24.9", target="1.25", **intent):
    return run_check(helm_releases, MemorySource(objects, now), "pre", target, enabled=READ, **intent)


def test_a_removed_api_fails_and_names_the_object_and_its_successor():
    (finding,) = before(revision()).findings
    assert (finding.code.name, finding.status, str(finding.subject)) == ("removed_api", "fail", "Release/shop/shop")
    assert "the CronJob nightly as batch/v1beta1" in finding.message
    assert "CronJob as batch/v1" in finding.remedy


def test_it_fails_for_an_assumed_target_and_passes_for_a_nearer_one():
    assert before(revision(), target_origin="next_minor").status == "fail"
    assert before(revision(), target="1.24.17").status == "pass"


def test_once_the_api_is_gone_only_the_stored_manifest_can_be_fixed():
    (finding,) = run_check(helm_releases, [revision()], enabled=READ).findings
    assert (finding.status, finding.remedy.splitlines()[-1]) == ("warn", "helm mapkubeapis shop -n shop")


def test_openshift_is_judged_by_its_kubernetes():
    assert before(revision(), openshift("4.11.9"), target="4.12").status == "fail"


@pytest.mark.parametrize(
    ("history", "status"),
    [
        ([(OLD, 1, "superseded"), (NEW, 2, "deployed")], "pass"),
        ([(NEW, 10, "deployed"), (OLD, 9, "deployed")], "pass"),
        ([(OLD, 1, "deployed"), (NEW, 2, "failed")], "fail"),
        ([(NEW, 1, "deployed"), (OLD, 2, "failed")], "pass"),
        ([(OLD, 1, "failed")], "fail"),
        ([(OLD, 1, "uninstalled")], "pass"),
    ],
)
def test_the_revision_that_helm_would_start_from_counts(history, status):
    assert before(*(revision(*one) for one in history)).status == status


@pytest.mark.parametrize(
    ("manifest", "status"),
    [
        (OLD.replace("\n", "\r\n"), "fail"),
        (OLD + "metadata:\n  name: twice\n", "fail"),
        ('{"apiVersion": "batch/v1beta1", "kind": "CronJob"}\n', "fail"),
        ("apiVersion: v1\nkind: List\nitems:\n- {apiVersion: batch/v1beta1, kind: CronJob}\n", "fail"),
        (f"apiVersion: v1\nkind: ConfigMap\ndata:\n  a: |\n{textwrap.indent(OLD, '    ')}", "pass"),
        ("---\n# apiVersion: batch/v1beta1\n", "pass"),
        (template("policy/v1beta1", "Eviction"), "pass"),
    ],
)
def test_manifests_as_charts_write_them(manifest, status):
    assert before(revision(manifest)).status == status


def test_a_release_in_a_config_map_counts():
    secret = revision()
    stored = secret | {"kind": "ConfigMap", "data": {"release": base64.b64decode(secret["data"]["release"]).decode()}}
    assert before(stored).status == "fail"
    assert run_check(helm_releases, archive([stored], absent=["Secret"])).status == "warn"


@pytest.mark.parametrize(("name", "status"), [("rke2-calico", "warn"), ("cilium", "fail")])
def test_a_distribution_upgrades_its_own_charts(name, status):
    assert before(revision(name=name, namespace="kube-system"), node("a", "v1.24.9+rke2r1")).status == status


@pytest.mark.parametrize(
    ("takes", "target", "warns"),
    [
        (">=1.19.0-0 <1.25.0-0", "1.25", True),
        ("<=1.25.0", "1.25.4", True),
        ("<=1.25.0", "1.25", False),
        (">=1.25.3", "1.25", False),
        (">= 1.19", "1.25.4", False),
        ("no range", "1.25", False),
    ],
)
def test_a_chart_that_excludes_the_target_warns(takes, target, warns):
    assert codes(before(revision(NEW, takes=takes), target=target)) == [("chart_excludes", "warn")] * warns


@pytest.mark.parametrize(("minutes", "found"), [(5, []), (600, [("stuck_pending", "warn")])])
def test_an_operation_that_never_ended(minutes, found):
    pending = revision(NEW, 2, "pending-upgrade", creationTimestamp=ago(minutes=minutes))
    assert codes(before(revision(NEW), pending)) == found


@pytest.mark.parametrize("was_deployed", [True, False])
def test_a_pending_release_goes_back_to_its_deployed_revision_and_is_never_uninstalled_by_a_paste(was_deployed):
    pending = revision(NEW, 4, "pending-upgrade", creationTimestamp=ago(hours=9))
    (finding,) = before(*[revision(NEW, 2)] * was_deployed, pending).findings
    (words,) = (step.command.split() for step in finding.fix.steps if step.command)
    assert (words[1], "2" in words) == (("rollback", True) if was_deployed else ("history", False))


def test_nothing_of_the_values_is_kept():
    assert PASSWORD not in repr(IN_SECRETS.parse(revision()))
    assert PASSWORD not in str(before(revision(), revision(f"{OLD}a: [{PASSWORD}\n", name="broken")).records())


@pytest.mark.parametrize("payload", [b"", b"[]", b"\x1f\x8bnot gzip", b"[" * 100_000], ids=len)
def test_a_damaged_release_is_unknown_and_costs_no_other(payload):
    found = codes(before(holding(revision(name="damaged"), payload), revision()))
    assert found == [("not_carried", "unknown"), ("removed_api", "fail")]


def test_a_release_is_not_unpacked_past_the_limit():
    padded = json.dumps({"manifest": OLD, "padding": " " * MAX_RELEASE_BYTES}).encode()
    assert "too large" in before(holding(revision(), gzip.compress(padded, 1))).findings[0].message


def test_secrets_are_not_asked_for_unless_that_is_on():
    outcome = run_check(helm_releases, MemorySource(faults={"Secret": Unreadable("They were read.")}))
    assert outcome.status == "skip"
    assert outcome.unchecked == [
        "Helm releases are not checked. Secrets were not read: set upgrade_guard_read_secrets."
    ]


def test_a_source_without_secrets_says_so():
    outcome = run_check(helm_releases, archive([], absent=["Secret"]))
    assert (outcome.status, "holds no Secrets" in outcome.unchecked[0]) == ("skip", True)


def test_a_target_past_the_table_is_unknown():
    assert before(revision(NEW), now="1.37.0", target="1.38").status == "unknown"

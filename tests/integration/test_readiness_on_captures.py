"""Every cluster check on must-gathers of healthy clusters, as they are and with their objects mangled."""

import contextlib
import json
import random
from dataclasses import replace

import pytest

from plugins.module_utils._checks import registry
from plugins.module_utils._evidence import needs
from plugins.module_utils._model.errors import NotCarried
from plugins.module_utils._run import cluster as run
from plugins.module_utils._sources.files.source import open_source
from tests.unit.fuzzing import rounds
from tests.unit.harness import MemorySource

CHECKS = [check for check in registry.CLUSTER_CHECKS if not check.layout]
NEEDS = list(dict.fromkeys(need for check in CHECKS for need in check.declared))

# A must-gather has no user namespaces, and one of 4.8 has only the APIServices that operators name.
UNKNOWN = {
    "pre": {"api_services", "disruption_budgets", "drain_capacity", "storage"},
    "post": {"api_services", "storage"},
}
# The namespaces that a must-gather holds have nothing for these, and the others were not saved.
NOTHING_TO_EXAMINE = {
    "aws": {"addon_versions", "helm_releases", "volume_drivers"},
    "vsphere": {"addon_versions", "helm_releases"},
}
# Skipping these would be no proof that they are quiet.
MUST_PASS = {"certificates", "cluster_operators", "machine_config", "version_skew", "volume_drivers", "webhooks"}

BROKEN_CLUSTERS = (
    "insights-sample.tar.gz",
    "oc-recommend/4.12.16-longest-not-recommended",
    "oc-status/4.14.1-degraded",
    "oc-status/4.16.0-ec2-control-plane-updated-pdb-prohibits-draining",
)
# These fill most of an object, and no check reads them.
BULK = {"args", "command", "env", "icon", "images", "install", "managedFields", "schema", "volumeMounts"}
ODD_VALUES = (None, "", "odd", "\u00b2", "9" * 5000, 0, -1, 7, 1.5, True, [], [None], ["odd"], [{}], {}, {"odd": [1]})
# Values of the right type, which lead a check to its findings.
FAULTY = {"True": "False", "False": "True", "Running": "Pending", "Done": "Degraded", "Completed": "Partial"}


@pytest.fixture(scope="module")
def opened(captures):
    """Each capture is unpacked and parsed once for the whole file."""
    sources = {}
    yield lambda name: sources.get(name) or sources.setdefault(name, open_source(str(captures / name)))
    for source in sources.values():
        source.close()


@pytest.fixture
def check(monkeypatch):
    def check(source, phase, **params):
        with monkeypatch.context() as patch:
            patch.setattr(run, "open_source", lambda path: source)
            patch.setattr(source, "close", lambda: None, raising=False)
            return run.check_cluster({"source": source.name, "phase": phase, **params})

    return check


@pytest.mark.parametrize(("asked", "phase"), [("pre", "pre"), ("post", "post"), ("auto", "pre")])
@pytest.mark.parametrize("name", ["aws", "vsphere"])
def test_a_healthy_must_gather_raises_no_alarm(opened, check, name, asked, phase):
    result = check(opened(f"must-gather-{name}.tar.xz"), asked)
    assert result["phase"] == phase
    assert [finding for finding in result["findings"] if finding["status"] != "unknown"] == []
    rows = {row["id"]: row for row in result["checks"]}
    unknown = {name for name, row in rows.items() if row["status"] not in ("pass", "skip")}
    assert unknown == UNKNOWN[phase] | NOTHING_TO_EXAMINE[name]
    assert {check for check in MUST_PASS if rows[check]["status"] != "pass"} <= NOTHING_TO_EXAMINE[name]
    assert [rows[name]["examined"] for name in ("etcd_health", "node_health")] == [3, 6]
    assert rows["pod_health"]["examined"] > 200


def lean(value):
    if isinstance(value, dict):
        return {key: lean(item) for key, item in value.items() if key not in BULK}
    return list(map(lean, value[:8])) if isinstance(value, list) else value


def objects_by_kind(source):
    found = {}
    for kind in (need for need in NEEDS if isinstance(need, needs.Kind)):
        with contextlib.suppress(NotCarried):
            if objects := source.objects(replace(kind, parse=lean)):
                found[kind.kind, kind.namespace, kind.name] = objects
    return found


def documents_of(source):
    found = {}
    for document in (need for need in NEEDS if isinstance(need, needs.Document) and need.files):
        with contextlib.suppress(NotCarried, ValueError):
            found[document.files[0]] = lean(json.loads(source.document(document)))
    return found


def mangled(value, rng, rate):
    """A copy in which some fields are absent, null, of another type, or show a fault."""
    if rng.random() < rate:
        return rng.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: mangled(item, rng, rate) for key, item in value.items() if rng.random() > rate / 2}
    if isinstance(value, list):
        return [mangled(item, rng, rate) for item in value]
    return FAULTY.get(value, value) if rng.random() < 0.2 else value


def small_cluster(kinds, rng):
    """A few objects of each kind, and pods of the namespaces that they are in."""
    pods = kinds["Pod", "", ""]
    chosen = [item for found in kinds.values() for item in rng.sample(found, min(len(found), 2))]
    homes = {item["metadata"].get("namespace") for item in chosen if item["kind"] in ("DaemonSet", "Deployment")}
    return chosen + [pod for pod in pods if pod["metadata"]["namespace"] in homes][:12]


def test_no_check_stops_on_null_absent_or_mistyped_fields(opened, check):
    healthy, *broken = map(opened, ("must-gather-aws.tar.xz", *BROKEN_CLUSTERS))
    kinds, documents = objects_by_kind(healthy), documents_of(broken[0]) | documents_of(healthy)
    variants = [kinds, *(kinds | objects_by_kind(source) for source in broken)]
    crashes, reported = set(), set()
    for seed in range(rounds(150)):
        rng = random.Random(seed)
        rate = rng.choice([0.005, 0.03, 0.1])
        objects = [(item["kind"], mangled(item, rng, rate)) for item in small_cluster(rng.choice(variants), rng)]
        source = MemorySource(
            [item | {"kind": kind} for kind, item in objects if isinstance(item, dict)],
            rng.choice(["1.21.1", "1.21.1", "3.11.0"]),
            {path: json.dumps(mangled(data, rng, rate)) for path, data in documents.items()},
            layout=rng.choice(["live", "must-gather", "saved"]),
        )
        intent = {"scope": rng.choice(["all", "control_plane"]), "target_version": rng.choice([None, "4.9", "4.12.51"])}
        result = check(source, rng.choice(["pre", "post", "auto"]), **intent)
        json.dumps(result)
        crashes |= {(seed, f["check"], f["message"]) for f in result["findings"] if f["code"] == "internal_error"}
        reported |= {f["check"] for f in result["findings"] if f["status"] in ("fail", "warn")}
    assert sorted(crashes) == []
    # Otherwise the mangling would only be reaching the checks' first lines.
    assert len(reported) >= 20

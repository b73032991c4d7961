"""The archive of the Insights Operator: one JSON file for each object, often without its kind."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from ..._evidence.needs import Kind
from ..._evidence.source import Coverage
from ..._formats.objects import Json, dig, entries
from ..._model.errors import Unreadable
from ..._model.plan import OPENSHIFT4
from .layout import Holding, Layout, one_group, plurals_of
from .store import Stored

_CONFIG, _OPERATOR = "config.openshift.io", "operator.openshift.io"
_MACHINE_CONFIG, _ADMISSION = "machineconfiguration.openshift.io", "admissionregistration.k8s.io"
_MACHINE, _REGISTRY = "machine.openshift.io", f"imageregistry.{_OPERATOR}"
# The operators' configurations, each in a folder that is named for its kind.
_OPERATOR_KINDS = """
    authentication cloudcredential clustercsidriver console csisnapshotcontroller dns etcd ingresscontroller
    kubeapiserver kubecontrollermanager kubescheduler kubestorageversionmigrator network openshiftapiserver
    openshiftcontrollermanager serviceca storage
"""


@dataclass(frozen=True)
class _Place:
    plural: str
    group: str
    # Below config/.
    files: str
    # The gatherer whose report tells whether all are there.
    gatherer: str = ""
    # Which of them the operator collects, if not all.
    only: str = ""
    has_unhealthy: bool = False


_PLACES = (
    _Place("clusterversions", _CONFIG, "version.json"),
    _Place("clusteroperators", _CONFIG, "clusteroperator/*.json"),
    _Place("apiservers", _CONFIG, "apiserver.json"),
    _Place("authentications", _CONFIG, "authentication.json"),
    _Place("featuregates", _CONFIG, "featuregate.json"),
    _Place("images", _CONFIG, "image.json"),
    _Place("infrastructures", _CONFIG, "infrastructure.json"),
    _Place("ingresses", _CONFIG, "ingress.json"),
    _Place("networks", _CONFIG, "network.json"),
    _Place("oauths", _CONFIG, "oauth.json"),
    _Place("proxies", _CONFIG, "proxy.json"),
    _Place("schedulers", _CONFIG, "schedulers/*.json"),
    *(
        _Place("dnses" if kind == "dns" else f"{kind}s", _OPERATOR, f"clusteroperator/{_OPERATOR}/{kind}/**/*.json")
        for kind in _OPERATOR_KINDS.split()
    ),
    _Place("configs", _REGISTRY, f"clusteroperator/{_REGISTRY}/config/*.json"),
    _Place("machines", _MACHINE, "machines/**/*.json", "machines"),
    _Place("machinehealthchecks", _MACHINE, "machinehealthchecks/**/*.json", "machine_healthchecks"),
    _Place("controlplanemachinesets", _MACHINE, "controlplanemachinesets/**/*.json"),
    # Those that a pool uses, which are all that matter.
    _Place("machineconfigs", _MACHINE_CONFIG, "machineconfigs/*.json"),
    _Place("cephclusters", "ceph.rook.io", "storage/*/cephclusters/*.json"),
    _Place("subscriptions", "operators.coreos.com", "subscriptions/*/*.json", only="Subscriptions without a status"),
    _Place(
        "securitycontextconstraints",
        "security.openshift.io",
        "securitycontextconstraint/*.json",
        only="a few of the default SCCs",
    ),
    _Place("nodes", "", "node/*.json", "nodes", has_unhealthy=True),
    _Place("machineconfigpools", _MACHINE_CONFIG, "machineconfigpools/*.json", "machine_config_pools"),
    _Place("mutatingwebhookconfigurations", _ADMISSION, "mutatingwebhook*/*.json", "mutating_webhook_configurations"),
    _Place(
        "validatingwebhookconfigurations", _ADMISSION, "validatingwebhook*/*.json", "validating_webhook_configurations"
    ),
    _Place("storageclasses", "storage.k8s.io", "storage/storageclasses/*.json", "storage_classes"),
    _Place("pods", "", "pod/*/*.json", only="unhealthy platform pods", has_unhealthy=True),
    _Place("poddisruptionbudgets", "policy", "pdbs/**/*.json", only="some disruption budgets"),
    _Place(
        "certificatesigningrequests",
        "certificates.k8s.io",
        "certificatesigningrequests/*.json",
        "certificate_signing_requests",
        only="certificate requests that are pending or faulty",
        has_unhealthy=True,
    ),
)


class Insights(Layout):
    name = "insights"
    title = "This Insights archive"

    def holding(self, kind: Kind[Any]) -> Holding:
        places = {
            place.group: place
            for place in _PLACES
            if place.plural in plurals_of(kind) and (not kind.groups or place.group in kind.groups)
        }
        if not places:
            raise self.lacks(kind)
        place = places[one_group(kind, places)]
        objects = [item for path in self._files(place.files) for item in self._objects(path, place)]
        expected = self._records_of(place.gatherer)
        if not objects and expected != 0 and place.plural != "pods":
            raise self.lacks(kind)
        if place.only:
            return Holding(
                objects, Coverage(f"{self.title} holds only {place.only}.", has_unhealthy=place.has_unhealthy)
            )
        if not place.gatherer or (expected is not None and len(objects) >= expected):
            return Holding(objects, Coverage())
        gap = f"{self.title} may not hold all the {place.plural}."
        return Holding(objects, Coverage(gap, has_unhealthy=place.has_unhealthy and expected is None))

    def captured_at(self) -> datetime | None:
        return self.newest_time_in(self._files("version.json", "node/*.json", "clusteroperator/*.json"))

    def platform(self) -> str | None:
        return OPENSHIFT4

    def log_tail(self, namespace: str, pod: str, container: str, previous: bool) -> str | None:
        folder = f"{self.roots[0]}config/pod/{namespace}/logs/{pod}/"
        name = f"{container}_{'previous' if previous else 'current'}.log"
        return self.tree.tail(folder, name)

    def _files(self, *patterns: str) -> list[str]:
        return [path for pattern in patterns for path in self.tree.files(f"config/{pattern}", self.roots[0])]

    def _objects(self, path: str, place: _Place) -> list[Stored]:
        others = [batch.other for batch in self.store.batches(path)]
        if others and dig(others[0], "ObjectMeta.name"):
            return [Stored.of(_certificate_request(others[0]))]
        if others and place.plural == "cephclusters":
            # The file holds the status alone.
            namespace, _folder, name = path.removesuffix(".json").split("/")[-3:]
            return [Stored.of({"metadata": {"namespace": namespace, "name": name}, "status": others[0]})]
        if others and (name := dig(others[0], "name", "")):
            scope = {"namespace": path.split("/")[-2]} if place.plural == "ingresscontrollers" else {}
            return [Stored.of({**others[0], "metadata": {**scope, "name": name}})]
        return [_with_version(stored, place) for stored in self.store.objects(path)]

    def _records_of(self, gatherer: str) -> int | None:
        """How many objects a gatherer says that it found. None if it failed, or nothing is said."""
        for path in self.tree.files("insights-operator/gathers.json", self.roots[0]) if gatherer else ():
            try:
                reports = [r for batch in self.store.batches(path) for r in entries(batch.other, "status_reports")]
            except Unreadable:
                return None
            for report in reports:
                if report.get("name") == f"clusterconfig/{gatherer}" and not report.get("errors"):
                    return dig(report, "records_count", 0)
        return None


def _with_version(stored: Stored, place: _Place) -> Stored:
    """Defaults differ by API version, and where an object does not state its own, its selfLink may."""
    if stored.api_version or not place.group:
        return stored
    link = re.match(r"/apis/([^/]+/[^/]+)/", dig(stored.unpack(), "metadata.selfLink", ""))
    return replace(stored, api_version=link[1]) if link else stored


def _certificate_request(summary: Json) -> Json:
    """The operator keeps a summary of each request, with neither its signer nor its text."""
    spec = {name.lower(): dig(summary, f"Spec.{name}") for name in ("Username", "Groups", "Usages")}
    status = {"conditions": entries(summary, "Status.Conditions")}
    issued = {"certificate": "issued"} if dig(summary, "Status.Cert") else {}
    return {"metadata": summary["ObjectMeta"], "spec": spec, "status": status | issued}

"""Run one check as the modules do: on objects in memory, on a source, or with real sh on a folder of files."""

import copy
import subprocess
from dataclasses import replace
from datetime import datetime, timedelta, timezone

from plugins.module_utils._evidence.focus import on_node
from plugins.module_utils._evidence.host import Inventory
from plugins.module_utils._evidence.identity import identify
from plugins.module_utils._evidence.narrowing import narrowing_takes
from plugins.module_utils._evidence.snapshot import Snapshot
from plugins.module_utils._evidence.source import Coverage
from plugins.module_utils._formats.objects import format_time
from plugins.module_utils._model.errors import NotCarried
from plugins.module_utils._model.plan import Run
from plugins.module_utils._model.results import in_order
from plugins.module_utils._model.statuses import DEFAULT_FAIL_ON
from plugins.module_utils._model.versions import parse_version
from plugins.module_utils._run.host import HostAccess, check_host
from plugins.module_utils._run.judge import judge
from plugins.module_utils._run.selection import options_for
from plugins.plugin_utils._report.causes import link_causes

NOW = datetime(2026, 3, 1, 12, tzinfo=timezone.utc)


def ago(**interval):
    return format_time(NOW - timedelta(**interval))


class MemorySource:
    """`faults` maps a kind's name to the error that reading it raises; `gaps`, to its Coverage."""

    name = "memory"

    def __init__(self, objects=(), version="1.33.4", documents=None, logs=None, faults=None, gaps=None, layout="live"):
        self.layout = layout
        self._objects, self._logs, self._faults, self._gaps = list(objects), logs or {}, faults or {}, gaps or {}
        served = {"/version": version}
        if version.startswith("3."):
            served = {"/version": f"1.{version.split('.')[1]}.0+a0ce1bc", "/version/openshift": version}
        self._documents = {path: f'{{"gitVersion": "v{text}"}}' for path, text in served.items()} | (documents or {})

    def now(self):
        return NOW

    def platform_hint(self):
        return None

    def objects(self, kind):
        if kind.kind in self._faults:
            raise self._faults[kind.kind]
        mine = [item for item in self._objects if item["kind"] == kind.kind and narrowing_takes(kind, item)]
        return [kind.parse({"apiVersion": next(iter(kind.api_versions), "v1"), **copy.deepcopy(item)}) for item in mine]

    def coverage(self, kind):
        return self._gaps.get(kind.kind, Coverage())

    def document(self, document):
        return self._text(document.path, *document.files)

    def route_document(self, host, path, extra_ca):
        return self._text(host + path)

    def log_tail(self, namespace, pod, container, previous):
        return self._logs.get(pod, "")

    def _text(self, *keys):
        answer = next((self._documents[key] for key in keys if key in self._documents), NotCarried("Not carried."))
        if isinstance(answer, Exception):
            raise answer
        return answer


def run_check(check, source, phase="post", target=None, options=None, **intent):
    """Return the Outcome. `source` is a Source, or a list of objects."""
    source = MemorySource(source) if isinstance(source, list) else source
    run = Run(phase, parse_version(target), "given" if target else None, options=options_for(check, options))
    snapshot = Snapshot(source, on_node(intent.get("node")), check.declared)
    return judge(check, snapshot, identify(snapshot), replace(run, **intent))


def codes(outcome):
    """Sorted (code, status) pairs, of an Outcome or of a module's result."""
    records = outcome["findings"] if isinstance(outcome, dict) else outcome.records()
    return sorted((record["code"], record["status"]) for record in records)


def write_files(root, files):
    """Lay out a host's files. None makes a folder."""
    for path, content in files.items():
        target = root / path.lstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            target.mkdir(exist_ok=True)
        else:
            target.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def run_host(root, only, name="host1", inventory=None, recorded=None, shell=("sh", "-c"), env=None, **params):
    """Return the result of `host_checks` for the files under `root`, collected by a real shell."""

    def execute(script, marker):
        return subprocess.run([*shell, script], capture_output=True, text=True, env=env, check=True).stdout

    access = HostAccess(name, execute, inventory or Inventory())
    return check_host(access, {"root": str(root), "only": only, **params}, recorded or {})


def linked(*results, machine_of=None):
    """The findings of Outcomes and modules' results, as the report links and orders them."""
    records = [record for one in results for record in (one["findings"] if isinstance(one, dict) else one.records())]
    judged = [{**record, "blocking": record["status"] in DEFAULT_FAIL_ON} for record in in_order(records)]
    return link_causes(judged, machine_of or {})


def links(*results, machine_of=None):
    """Each symptom among these results with its cause, both as check:code."""
    findings = linked(*results, machine_of=machine_of)
    name = {finding["id"]: f"{finding['check']}:{finding['code']}" for finding in findings}
    return {name[finding["id"]]: name[finding["caused_by"]] for finding in findings if finding["caused_by"]}

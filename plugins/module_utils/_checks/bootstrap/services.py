"""bootstrap/services/*.json, where each service of the bootstrap host records its steps."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..api import Cluster, Json, dig
from .journal import Line, documents, worst_line


@dataclass
class Service:
    succeeded: bool = False
    steps: set[str] = field(default_factory=set)
    # The steps whose last run failed, the latest last. A failure outside any step has no name.
    failures: dict[str, Line] = field(default_factory=dict)


def read_services(cluster: Cluster, root: str) -> tuple[dict[str, Service], list[str]]:
    """The services by name, and the files that are damaged."""
    services, damaged = {}, []
    for path in cluster.paths(f"{root}bootstrap/services/*.json"):
        if (found := documents(cluster, path)) is None:
            damaged.append(path)
        else:
            records = [
                record for each in found if isinstance(each, list) for record in each if isinstance(record, dict)
            ]
            services[path.rpartition("/")[2].removesuffix(".json")] = _replay(path, records)
    return services, damaged


def _replay(path: str, records: list[Json]) -> Service:
    service, step_just_failed = Service(), False
    for record in records:
        phase, step, result = (dig(record, key, "") for key in ("phase", "stage", "result"))
        service.steps.add(step)
        service.succeeded = result == "success" and phase in ("service end", "post-command end")
        if service.succeeded:
            service.failures.clear()
        elif result == "success":
            service.failures.pop(step, None)
            service.failures.pop("", None)
        # A step that fails its service is recorded twice, and only the first record names it.
        elif result == "failure" and (step or not step_just_failed):
            service.failures.pop(step, None)
            service.failures[step] = _error(path, dig(record, "errorMessage", ""))
        step_just_failed = result == "failure" and phase == "stage end"
    return service


def _error(path: str, message: str) -> Line:
    """The message is only the journal's last three lines, and podman's events may have pushed the error out."""
    lines = [Line(path, text=text) for text in message.splitlines() if text.strip() and " m=+" not in text]
    return worst_line(lines) or (lines[-1] if lines else Line(path))

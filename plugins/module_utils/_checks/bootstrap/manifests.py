"""The manifests that stop a bootstrap: unreadable, refused by the API, or refused by the machine config controller."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..api import Cluster, Json, dig, excerpt, listed, name_of
from ..common.signatures.bootstrap import START_AGAIN
from .bootstrap_host import BootstrapHost
from .codes import BROKEN_MANIFEST, INVALID_MACHINE_CONFIG
from .journal import Line, documents, last_error
from .stages import container_log
from .stop import Stop, on_host, read_journal

_FILE = re.compile(r"(?<![\w.-])[\w.-]{1,200}\.ya?ml\b|(?<=manifests/)[\w.-]{1,200}\.json\b")
_BAD_YAML = re.compile(r"yaml: |YAML to JSON")
# A missing kind or namespace is not among these: an operator may yet bring it.
_FOR_GOOD = re.compile(
    r"is invalid|cannot unmarshal|cannot be handled as|unable to (?:convert|decode) asset|strict decoding"
    r"|illegal base64|empty namespace may not be set|does not allow this method|resourceVersion should not be set"
)
_PLATFORMS_OWN = re.compile(r'openshift\.io/v|namespaces "openshift-')
_VERSIONS = re.compile(r"Supported spec versions: ([\d., ]+)")
_EXTENSIONS = re.compile(r"invalid extensions found: \[([^]]*)")


def manifest_behind(cluster: Cluster, step: str, errors: list[Line]) -> Stop | None:
    """The manifest over which a step of bootkube fails."""
    for line in errors:
        names = _FILE.findall(line.text)[:1]
        if not names and _BAD_YAML.search(line.text):
            names = [name for name, objects in _added_manifests(cluster) if objects is None]
        if names:
            where = f" in its step {step}" if step else ""
            return _broken(names, f"bootkube fails over it{where}, and starts over.", line)
    return None


def is_for_good(refusal: Line) -> bool:
    return bool(_FOR_GOOD.search(refusal.text))


def refused_manifest(bootstrap: BootstrapHost) -> Stop | None:
    journal = bootstrap.bootkube
    refused = {name: line for name, line in journal.uncreated.items() if is_for_good(line)}
    # Once the control plane is up, nothing else is waited for.
    if not refused and "pods_up" in journal.last and "handover" not in journal.last:
        refused = journal.uncreated
    if not refused:
        return None
    return _broken(list(refused), "The bootstrap waits until every manifest is created.", next(iter(refused.values())))


def awaited_manifests(bootstrap: BootstrapHost) -> list[str]:
    """Those that may only be waiting. The platform's own do so in every installation."""
    return [name for name, line in bootstrap.bootkube.uncreated.items() if not _PLATFORMS_OWN.search(line.text)]


def invalid_machine_config(cluster: Cluster, bootstrap: BootstrapHost) -> Stop | None:
    """The controller is the server's init container, so the server has no log until it has succeeded."""
    containers = f"{bootstrap.root}bootstrap/containers/"
    if bootstrap.ignition.passed is not None:
        return None
    line = last_error(cluster, f"{containers}machine-config-controller-*.log")
    if not line or not re.search(r"MCC\[BOOTSTRAP\]|^F[01]\d{3} |^panic: ", line.text):
        return None
    suspects = _FILE.findall(line.text)[:1] or _suspects(cluster, line.text)
    message = (
        "The machine config controller rejects a MachineConfig or another of its manifests, so the machine config "
        "server never starts and no host gets its ignition."
    )
    if suspects:
        message += f" Look at {excerpt(listed(suspects, 5))}."
    advice = f"Correct that manifest, or leave it out. {START_AGAIN}"
    look = on_host(container_log("machine-config-controller"))
    return Stop(INVALID_MACHINE_CONFIG, "ignition served", message, line, advice, look, details={"files": suspects})


def _broken(names: list[str], effect: str, line: Line) -> Stop:
    message = f"The manifest {excerpt(listed(names))} cannot be used. {effect}"
    advice = f"Correct it in the folder manifests or openshift, or leave it out until the cluster is up. {START_AGAIN}"
    look = read_journal("bootkube")
    return Stop(BROKEN_MANIFEST, "manifests applied", message, line, advice, look, details={"files": names})


def _suspects(cluster: Cluster, error: str) -> list[str]:
    """The controller seldom names the MachineConfig, so look among those that were added."""
    found = {
        name: item
        for name, objects in _added_manifests(cluster)
        for item in objects or ()
        if item.get("kind") == "MachineConfig"
    }
    return [name for name, item in found.items() if _fits(item, error)] or list(found)


def _fits(config: Json, error: str) -> bool:
    if versions := _VERSIONS.search(error):
        version = str(dig(config, "spec.config.ignition.version")).removesuffix(".0")
        return bool(dig(config, "spec.config")) and version not in re.findall(r"\d+\.\d+", versions[1])
    if extensions := _EXTENSIONS.search(error):
        return any(extension in extensions[1].split() for extension in dig(config, "spec.extensions", []))
    return bool(name_of(config)) and name_of(config) in error


def _added_manifests(cluster: Cluster) -> Iterator[tuple[str, list[Json] | None]]:
    """Each file's name and objects, or None if it cannot be parsed. The release's own are left out."""
    folders = ("manifests", "openshift")
    paths = [path for folder in folders for path in cluster.paths(f"rendered-assets/openshift/{folder}/*.y*ml")]
    for name, path in {path.rpartition("/")[2]: path for path in paths}.items():
        if not name.startswith(("0000_", "99_openshift-machineconfig_99-", "99_openshift-cluster-api_")):
            found = documents(cluster, path)
            yield name, None if found is None else [item for item in found if isinstance(item, dict)]

#!/usr/bin/env python
"""Write _releases/generated.py from a git checkout of kubernetes/kubernetes, for every release up to the one named.

    scripts/generate_release_tables.py ~/src/kubernetes 1.38

It reads the Go source at each release's newest tag, and builds nothing. It also prints the last release's rows for
_releases/api_removals.py, where you fill in the successors. See docs/releases.md for the rest.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

TABLE = Path(__file__).resolve().parent.parent / "plugins/module_utils/_releases/generated.py"
FIRST = 20
STAGING = "staging/src/k8s.io"

_GATE_FILES = (
    "pkg/features/*.go",
    f"{STAGING}/*/pkg/features/*.go",
    f"{STAGING}/client-go/features/known_features.go",
    f"{STAGING}/component-base/**/kube_features.go",
)
_PLUGIN_LIST = "pkg/kubeapiserver/options/plugins.go"

_EVERY_PROGRAM = (
    f"{STAGING}/component-base/cli/globalflag/*.go",
    f"{STAGING}/component-base/logs/*.go",
    f"{STAGING}/component-base/logs/api/v1/*.go",
    f"{STAGING}/component-base/version/verflag/*.go",
    f"{STAGING}/component-base/featuregate/feature_gate.go",
)
_EVERY_SERVER = (
    *_EVERY_PROGRAM,
    f"{STAGING}/apiserver/pkg/server/options/serving.go",
    f"{STAGING}/apiserver/pkg/util/version/*.go",
    f"{STAGING}/component-base/compatibility/*.go",
    f"{STAGING}/component-base/featuregate/*.go",
    f"{STAGING}/component-base/metrics/options.go",
)
_EVERY_CONTROLLER = (
    *_EVERY_SERVER,
    f"{STAGING}/apiserver/pkg/server/options/auth*.go",
    f"{STAGING}/component-base/config/options/*.go",
)
# Where each program's flags are defined, its own folder first. Too many files cost a miss; too few, a false alarm.
_FLAG_FILES = {
    "kube-apiserver": (
        "cmd/kube-apiserver/**/*.go",
        "pkg/controlplane/apiserver/options/*.go",
        "pkg/kubeapiserver/options/*.go",
        "plugin/pkg/admission/**/*.go",
        f"{STAGING}/apiserver/pkg/server/options/*.go",
        f":^{STAGING}/apiserver/pkg/server/options/authorization.go",
        f":^{STAGING}/apiserver/pkg/server/options/coreapi.go",
        f":^{STAGING}/apiserver/pkg/server/options/deprecated_insecure_serving.go",
        *_EVERY_SERVER,
    ),
    "kube-controller-manager": (
        "cmd/kube-controller-manager/**/*.go",
        f"{STAGING}/cloud-provider/options/*.go",
        f":^{STAGING}/cloud-provider/options/options.go",
        f":^{STAGING}/cloud-provider/options/webhook.go",
        f"{STAGING}/controller-manager/options/*.go",
        f"{STAGING}/controller-manager/pkg/leadermigration/options/*.go",
        *_EVERY_CONTROLLER,
    ),
    "kube-scheduler": ("cmd/kube-scheduler/**/*.go", *_EVERY_CONTROLLER),
    "kube-proxy": ("cmd/kube-proxy/**/*.go", *_EVERY_PROGRAM),
    "kubelet": ("cmd/kubelet/**/*.go", "pkg/kubelet/config/flags.go", *_EVERY_PROGRAM),
}
# The ways to define a flag. Its name is a string, a constant, or a format that takes the audit backend's name.
_NAME = r'(?:fmt\.Sprintf\()?("[\w%-]+"|[\w.]+)'
_FLAG_DEFINITIONS = (
    rf"\.\w*VarP?F?\(\s*(?:[^,(){{}}]|\((?:[^()]|\([^()]*\))*\)|{{[^{{}}]*}})+,\s*{_NAME}",
    rf"(?:fs|[fF]lags?(?:Set)?|\))\.(?:Bool|Duration|Float|Func|Int|String|Uint)\w*(?<!Var)(?<!VarP)\({_NAME},",
    rf"\b[rR]egister\w*\((?:global, local|\w*[fF]s), {_NAME}",
    rf"\.(?:MarkDeprecated|Lookup)\({_NAME}",
)
_AUDIT_BACKENDS = ("log", "webhook")
# Those that libraries from outside the repository add.
_LIBRARY_FLAGS = {"help", "v", "vmodule"}
_PROXYS_LIBRARY_FLAGS = {"boot-id-file", "machine-id-file"}


@dataclass(frozen=True)
class Release:
    checkout: str
    minor: int
    tag: str

    def read(self, *patterns: str) -> dict[str, str]:
        """The Go files that match, by path, without their comments."""
        paths = [pattern if pattern.startswith(":") else f":(glob){pattern}" for pattern in patterns]
        listing = git(self.checkout, "grep", "-z", "-v", r"^\s*//", self.tag, "--", *paths, ":^*_test.go")
        lines = defaultdict(list)
        for line in listing.split("\n")[:-1]:
            path, _, text = line.partition("\0")
            lines[path.removeprefix(f"{self.tag}:")].append(re.sub(r'\s//[^"]*$', "", text))
        return {path: "\n".join(text) for path, text in lines.items()}

    def text(self, *patterns: str) -> str:
        return "\n".join(self.read(*patterns).values())


def git(checkout: str, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", checkout, *arguments], capture_output=True, text=True, check=False)
    # Not by its status: grep also fails when no file matches.
    if done.returncode and done.stderr:
        sys.exit(f"git failed in {checkout}: {done.stderr.strip()}")
    return done.stdout


def find_release(checkout: str, minor: int) -> Release:
    tags = git(checkout, "-c", "versionsort.suffix=-", "tag", "--sort=version:refname", "--list", f"v1.{minor}.*")
    if not tags:
        sys.exit(f"{checkout} has no tag of 1.{minor}. Run git fetch --tags there.")
    return Release(checkout, minor, tags.split()[-1])


def constants(source: str) -> dict[str, str]:
    """Go's string constants. A gate's constant is not always spelt as the gate is."""
    return dict(re.findall(r'(?m)^(?:const|\t+) ?(\w+)(?: +[\w.]+)? += (?:[\w.]*Feature\()?"([\w-]+)"', source))


def gate_tables(release: Release) -> dict[str, set[str]]:
    source = release.text(*_GATE_FILES)
    names = constants(source)
    tables: dict[str, set[str]] = {"GATES": set(), "GATES_ON": set(), "GATES_LOCKED": set(), "GATE_NEEDS": set()}
    for constant, body in re.findall(r"(?m)^\t+(?:\w+\.)?(\w+): +\{((?:[^{}]|\{[^{}]*\})*)\},", source):
        if constant not in names:
            sys.exit(f"{release.tag}: the name of the feature gate {constant} was not found.")
        gate = names[constant]
        if "Default:" not in body:
            tables["GATE_NEEDS"] |= {f"{gate}:{names[needed]}" for needed in re.findall(r"(\w+)\)?\s*(?:,|$)", body)}
        elif stages := [stage for stage in re.findall(r"\{.*\}", body) or [body] if applies(stage, release.minor)]:
            default = re.findall(r"\bDefault: +(\w+)", stages[-1])[0]
            if default not in ("true", "false"):
                default = re.findall(rf"\b{default} += (true|false)", source)[0]
            tables["GATES"].add(gate)
            if default == "true":
                tables["GATES_ON"].add(gate)
            if re.search(r"LockToDefault: +true", stages[-1]):
                tables["GATES_LOCKED"].add(f"{gate}={default}")
    if not tables["GATES"]:
        sys.exit(f"{release.tag} has no feature gates in pkg/features. Is {release.checkout} kubernetes/kubernetes?")
    return tables


def applies(stage: str, minor: int) -> bool:
    """Whether a gate has reached that stage. By default a program stays compatible with the minor before its own."""
    versions = dict(re.findall(r'(\w+): version\.MustParse\("1\.(\d+)', stage))
    return int(versions.get("Version", 0)) <= minor and int(versions.get("MinCompatibilityVersion", 0)) < minor


def flags(release: Release, program: str) -> set[str]:
    if not release.read(_FLAG_FILES[program][0]):
        return set()
    source = release.text(*_FLAG_FILES[program])
    names = constants(source)
    found = _LIBRARY_FLAGS | (_PROXYS_LIBRARY_FLAGS if program == "kube-proxy" else set())
    for definition in _FLAG_DEFINITIONS:
        for word in re.findall(definition, source):
            name = word.strip('"') if word.startswith('"') else names.get(word.rpartition(".")[2])
            if name:
                found |= {name.replace("%s", backend).replace("_", "-") for backend in _AUDIT_BACKENDS}
    return found


def admission_plugins(release: Release) -> set[str]:
    packages = re.findall(r'"k8s\.io/(\S+/admission/\S+)"', release.text(_PLUGIN_LIST))
    folders = [re.sub(r"^(?!kubernetes/)", f"{STAGING}/", one).removeprefix("kubernetes/") for one in packages]
    source = release.text(*(f"{folder}/*.go" for folder in folders)) if folders else ""
    return set(re.findall(r'\bPluginName(?: string)? += "(\w+)"', source))


def api_folders(release: Release) -> dict[str, str]:
    """Each apiVersion of a named group, by its folder."""
    found = {}
    for path, source in release.read(f"{STAGING}/api/*/*/register.go").items():
        folder = path.rpartition("/")[0]
        if group := re.search(r'GroupName = "(.+)"', source):
            found[folder] = f"{group[1]}/{folder.rpartition('/')[2]}"
    return found


def removal_dates(release: Release) -> dict[str, dict[str, int]]:
    """By apiVersion and kind, the minor in which upstream means to stop serving it."""
    dates, apis = {}, api_folders(release)
    for path, source in release.read(f"{STAGING}/api/*/*/zz_generated.prerelease-lifecycle.go").items():
        if found := re.findall(r"\*(\w+)\) APILifecycleRemoved\(\).*\s+return 1, (\d+)", source):
            kinds = {kind: int(minor) for kind, minor in found if not kind.endswith("List")}
            dates[apis[path.rpartition("/")[0]]] = kinds
    return dates


def unserved_apis(previous: Release, release: Release) -> list[tuple[int, str, str, str]]:
    """Those whose date has come, and those that were deleted ahead of it."""
    now, minor, rows = removal_dates(release), release.minor, []
    for api, kinds in sorted(removal_dates(previous).items()):
        served = [kind for kind, date in kinds.items() if date >= minor]
        if gone := [kind for kind in served if now.get(api, {}).get(kind, minor) <= minor]:
            rows.append((minor, api, " ".join(gone), "SUCCESSOR"))
    return rows


def tables_of(release: Release) -> dict[str, set[str]]:
    """A table whose source the checkout lacks is left out."""
    tables = gate_tables(release)
    others = {"ADMISSION_PLUGINS": admission_plugins(release), "API_VERSIONS": set(api_folders(release).values())}
    others |= {f"{program.upper().replace('-', '_')}_FLAGS": flags(release, program) for program in _FLAG_FILES}
    if lacking := [table for table, names in others.items() if not names]:
        print(f"{release.tag} has no source for {', '.join(lacking)}.", file=sys.stderr)
    return tables | {table: names for table, names in others.items() if names}


def as_source(table: str, names_by_minor: dict[int, set[str]]) -> str:
    lines, before = [f"{table} = {{"], set[str]()
    for minor, names in names_by_minor.items():
        changes = " ".join([*sorted(names - before), *(f"!{name}" for name in sorted(before - names))])
        wrapped = textwrap.wrap(changes, 108, break_on_hyphens=False, break_long_words=False)
        lines.append(f'    {minor}: "' + ' "\n    "'.join(wrapped) + '",')
        before = names
    return "\n".join([*lines, "}\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout")
    parser.add_argument("release", choices=[f"1.{minor}" for minor in range(FIRST + 1, 100)], metavar="release")
    parser.add_argument("--table", type=Path, default=TABLE)
    arguments = parser.parse_args()
    last = int(arguments.release.split(".")[1])
    releases = [find_release(arguments.checkout, minor) for minor in range(FIRST, last + 1)]
    tables: dict[str, dict[int, set[str]]] = defaultdict(dict)
    for release in releases:
        for table, names in tables_of(release).items():
            tables[table][release.minor] = names
    heading = (
        '"""Written by scripts/generate_release_tables.py from the source of Kubernetes. Do not edit.\n\n'
        'A row has the names that a minor added and, after an exclamation mark, those that it dropped.\n"""\n'
    )
    arguments.table.write_text("\n".join([heading, *(as_source(table, tables[table]) for table in sorted(tables))]))
    for row in unserved_apis(*releases[-2:]):
        print(f"    {row},".replace("'", '"'))


if __name__ == "__main__":
    main()

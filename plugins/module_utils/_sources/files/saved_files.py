"""Tell what a saved file may hold, without parsing it."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from typing import Any

from ..._evidence.needs import Kind
from ..._model.errors import Unreadable
from ..._model.plan import OPENSHIFT3, OPENSHIFT4
from .tree import Tree, base_name

_DATA_SUFFIXES = (".yaml", ".yml", ".json")
_API_GROUP = re.compile(r"\.[a-z0-9.]+\.(?:io|com)\b")
_HEAD_BYTES = 16_384
_LOOKS_LIKE_DATA = re.compile(r"(?:^|[{,] *\")[ \t-]*\"?(?:apiVersion|kind|items|gitVersion)\"? *:", re.MULTILINE)
_ANY_KIND = re.compile(r"kind[\"']?\s*:\s*[\"']?([A-Za-z]\w*)")
# An object's own kind, as against its owner's: near the margin in YAML, and just ahead of the rest in JSON.
_OWN_KIND = re.compile(
    r"^(?:- |  )?kind: [\"']?(\w+)|\"kind\": *\"(\w+)\",\s*(?:\"apiV[^,]*,\s*)?\"(?:meta|items)", re.M
)
_LIST = re.compile(r'^(?:items:| {2,4}"items":|\{ ?"(?:kind|apiVersion)":.{0,300}"items":)', re.M)
# The ways in which programs start a line of their log. kubectl's own warnings and errors are not among them.
_LOG_LINE = re.compile(
    r"^(?:\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:|I\d{4} \d\d:|"
    r"[A-Z][a-z]{2} [ \d]\d \d\d:|(?:time|ts|level)=|\[?INFO\b)",
    re.M,
)
_GET = re.compile(r"^(?! ).{0,500}\b(?:oc|kubectl|k) (?:.{0,200} )?get .*", re.M)
_NAMESPACE = re.compile(
    r"(?: -n[ =]?| --namespace[ =]|No resources found in |selfLink\W+/.{0,200}/namespaces/)[\"']?([a-z0-9][a-z0-9-]*)"
)
_PLATFORM_SIGNS = {
    OPENSHIFT4: ("config.openshift.io/v1", "machineconfiguration.openshift.io/", "openshift-release-dev/ocp-"),
    OPENSHIFT3: (
        "openshift3/",
        "openshift-web-console",
        "openshift-ansible-service-broker",
        "node.openshift.io/md5sum",
    ),
}
_OPENSHIFT3_IMAGE = re.compile(r"/o(?:se|rigin)(?:-[\w-]+)?:v3\.")
# The words by which people name a file after what it holds, besides the kind and its plural.
_SHORT_NAMES = {
    "apiservice": "",
    "certificatesigningrequest": "csr",
    "clusteroperator": "co",
    "clusterserviceversion": "csv",
    "clusterversion": "cv",
    "configmap": "cm",
    "csinode": "",
    "customresourcedefinition": "crd",
    "daemonset": "ds",
    "deployment": "deploy",
    "deploymentconfig": "dc",
    "endpointslice": "",
    "event": "ev",
    "machineconfigpool": "mcp",
    "namespace": "ns",
    "node": "no",
    "persistentvolume": "pv",
    "persistentvolumeclaim": "pvc",
    "pod": "po",
    "poddisruptionbudget": "pdb",
    "podsecuritypolicy": "psp",
    "replicaset": "rs",
    "replicationcontroller": "rc",
    "secret": "",
    "securitycontextconstraints": "scc",
    "service": "svc",
    "serviceaccount": "sa",
    "statefulset": "sts",
    "storageclass": "sc",
    "subscription": "sub",
}


@dataclass(frozen=True)
class SavedFile:
    path: str
    # Every kind that its text names, in lower case; those of owners too.
    mentions: frozenset[str] = frozenset()
    platform: str | None = None
    has_version: bool = False
    # A log that holds a List counts if it parses, since a terminal's record looks the same.
    is_log: bool = False

    @property
    def named_as_data(self) -> bool:
        return self.path.lower().endswith(_DATA_SUFFIXES)

    @property
    def names_a_kind(self) -> bool:
        return not self._words().isdisjoint(_KNOWN_NAMES)

    def is_named_for(self, kind: Kind[Any]) -> bool:
        return not self._words().isdisjoint(_names_of(kind.kind.lower()))

    def may_have_held(self, tree: Tree, kind: Kind[Any]) -> bool | None:
        """For a file that does not parse. None if nothing tells what it held."""
        try:
            own = {(a or b).lower().removesuffix("list") for a, b in _OWN_KIND.findall(_lenient_text(tree, self.path))}
        except Unreadable:
            own = set()
        if kind.kind.lower() in own or self.is_named_for(kind):
            return True
        return False if own - {""} or self.names_a_kind else None

    def asked_in(self, tree: Tree, root: str, namespaces: set[str]) -> set[str] | None:
        """For an empty List: the namespaces that its command or its path names. None if nothing narrows it."""
        text = tree.head_text(self.path, _HEAD_BYTES)
        commands = _GET.findall(text)
        if commands and all({"-A", "--all-namespaces"} & set(command.split()) for command in commands):
            return None
        if (named := set(_NAMESPACE.findall(text))) or commands:
            return named
        words = "-".join(re.findall(r"[a-z0-9]+", os.path.splitext(self.path.removeprefix(root))[0]))
        fitting = [namespace for namespace in namespaces if f"-{namespace}-" in f"-{words}-"]
        return {max(fitting, key=len)} if fitting else None

    def _words(self) -> set[str]:
        """A kind may be spelt with dashes. The words of pod-disruption-budgets.yaml do not name pods."""
        name = _API_GROUP.sub("", base_name(self.path).lower())
        words = re.findall(r"[a-z]+", name)
        runs = {(start, end): "".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)}
        kinds = [span for span, run in runs.items() if run in _KNOWN_NAMES]
        return {
            run
            for (start, end), run in runs.items()
            if not any(first <= start and end <= last and last - first > end - start for first, last in kinds)
        }


def survey(tree: Tree, path: str) -> SavedFile | None:
    """None for a file that is plainly something else, such as a log or a picture."""
    file = SavedFile(path)
    try:
        head = tree.head_text(path, _HEAD_BYTES)
        if not file.named_as_data and not _LOOKS_LIKE_DATA.search(head):
            return None
        text = _lenient_text(tree, path)
    except Unreadable:
        return file if file.named_as_data or file.names_a_kind else None
    is_log = not file.named_as_data and (path.lower().endswith(".log") or len(_LOG_LINE.findall(head)) > 1)
    # An object that a log quotes is not the cluster's.
    if is_log and not (_LIST.search(text) or _GET.search(head)):
        return None
    mentions = frozenset(word.lower().removesuffix("list") for word in set(_ANY_KIND.findall(text)))
    return SavedFile(path, mentions, _platform_of(text), "gitVersion" in head, is_log)


def _lenient_text(tree: Tree, path: str) -> str:
    try:
        return tree.text(path)
    except Unreadable:
        return tree.head_text(path, 1 << 20)


def _platform_of(text: str) -> str | None:
    platform = next((name for name, signs in _PLATFORM_SIGNS.items() if any(sign in text for sign in signs)), None)
    return platform or (OPENSHIFT3 if _OPENSHIFT3_IMAGE.search(text) else None)


def _names_of(kind: str) -> set[str]:
    short = _SHORT_NAMES.get(kind) or kind
    return {kind, kind + "s", kind + "es", kind[:-1] + "ies", short, short + "s"}


_KNOWN_NAMES = {name for kind in _SHORT_NAMES for name in _names_of(kind)}

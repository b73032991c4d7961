"""Tell from a path what kind of source it is."""

from __future__ import annotations

import os
from collections.abc import Callable

from ..._model.errors import Unreadable
from .archive import Archive, is_archive
from .cluster_info import DumpFolder, DumpStream, is_dump_folder, is_dump_stream
from .contradictions import two_captures
from .insights import Insights
from .layout import BootstrapBundle, Layout
from .must_gather import CLUSTER_SCOPED, MustGather
from .saved import Saved
from .support_bundle import RESOURCES, SupportBundle, is_support_bundle
from .tree import Folder, OneFile, Tree, base_name, is_folder

# How many folders may lie above a layout's own.
_MAX_WRAPPING = 5
_LONGEST_PATH = 400
_WHAT_IS_READ = (
    "Give files saved with oc get -o yaml or -o json, a must-gather, the output of oc adm inspect or "
    "kubectl cluster-info dump, an Insights archive, a support bundle or an installer's log bundle."
)


def open_tree(path: str) -> Tree:
    if os.path.isdir(path):
        return Folder(path)
    try:
        os.stat(path)
        if not os.path.isfile(path):
            raise Unreadable(f"The source {path} is neither a file nor a folder.", _WHAT_IS_READ)
        with open(path, "rb") as stream:
            head = stream.read(512)
        if not head:
            raise Unreadable(f"The source {path} is empty.", _WHAT_IS_READ)
        return Archive(path, head) if is_archive(head) else OneFile(path)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise Unreadable(
            f"The source {_shown(path)} does not exist.", "Check the path, on the host that runs the task."
        ) from None
    except OSError as error:
        raise Unreadable(
            f"The source {_shown(path)} cannot be read: {error.strerror}.", "Check its permissions."
        ) from None


def _shown(path: str) -> str:
    """An address may hold a password, and long text may be a file's content."""
    return "that was given" if len(path) > _LONGEST_PATH or "://" in path or "\n" in path else path


def recognise(tree: Tree) -> Layout:
    if not tree.children(""):
        raise Unreadable(f"The source {tree.name} is empty.", _WHAT_IS_READ)
    if layout := _capture_in(tree):
        return layout
    root = ""
    while len(names := tree.children(root)) == 1 and names[0].endswith("/"):
        root += names[0]
    names = [name for name in names if not name.endswith(".log")] or names
    is_stream = len(names) == 1 and not is_folder(names[0]) and is_dump_stream(tree, root + names[0])
    files = DumpStream(tree, [root], root + names[0]) if is_stream else _saved(tree, root)
    if conflict := two_captures(files.lasting_batches()):
        first, second, reason = conflict
        raise _two_captures(tree, f"{first} and {second}" if first != second else f"the parts of {first}", reason)
    return files


def _saved(tree: Tree, root: str) -> Saved:
    saved = Saved(tree, root)
    if not saved.require_objects():
        packed = [name for name in tree.children(root) if name.endswith((".tar", ".gz", ".tgz", ".xz", ".zip"))]
        raise Unreadable(
            f"The source {tree.name} holds no API objects, and its layout is not recognised.",
            f"Give the archive {packed[0]} itself as source."
            if packed and not isinstance(tree, OneFile)
            else _WHAT_IS_READ,
        )
    return saved


def _capture_in(tree: Tree) -> Layout | None:
    """The one capture of a collector, however deep it lies. What lies within it is its own affair."""
    found: list[Layout] = []
    level = [""]
    for _depth in range(_MAX_WRAPPING):
        found += _layouts_among(tree, level)
        taken = tuple(_extent(tree, root) for layout in found for root in layout.roots)
        level = [path for folder in level for path in tree.glob("*/", folder) if not path.startswith(taken)]
    _require_one(tree, [layout.roots[0] for layout in found])
    return next(iter(found), None)


def _layouts_among(tree: Tree, folders: list[str]) -> list[Layout]:
    def having(*patterns: str) -> list[str]:
        return [folder for folder in folders if any(tree.glob(pattern, folder) for pattern in patterns)]

    single: list[tuple[Callable[[Tree, list[str]], Layout], list[str]]] = [
        (BootstrapBundle, having(*BootstrapBundle.signs)),
        (Insights, having("config/clusteroperator/", "insights-operator/gathers.json")),
        (SupportBundle, [root for root in having(RESOURCES) if is_support_bundle(tree, root)]),
        (DumpFolder, [root for root in having("nodes.json", "nodes.yaml") if is_dump_folder(tree, root)]),
    ]
    # An Insights archive has the folders of a must-gather too, so the first to claim a folder has it.
    layouts: dict[str, Layout] = {}
    for layout, roots in single:
        layouts |= {root: layout(tree, [root]) for root in roots if root not in layouts}
    gathered = having(CLUSTER_SCOPED, "namespaces/*/core/", "namespaces/*/apps/", "namespaces/*/*.*/")
    if not (roots := [root for root in gathered if root not in layouts]):
        return list(layouts.values())
    # Several images make several folders, side by side, and each run leaves a timestamp beside them.
    _require_one(tree, sorted({root.rstrip("/").rpartition("/")[0] for root in roots}))
    if _extent(tree, roots[0]) == roots[0]:
        operators = having(f"{CLUSTER_SCOPED}config.openshift.io/clusteroperators*")
        _require_one(tree, [root for root in operators if root in roots])
    return [*layouts.values(), MustGather(tree, roots)]


def _extent(tree: Tree, root: str) -> str:
    """The folder of the whole capture, which for one image of a must-gather is the one above."""
    above = root.removesuffix(base_name(root) + "/")
    return above if tree.files("timestamp", above) else root


def _require_one(tree: Tree, roots: list[str]) -> None:
    if len(roots) > 1:
        raise _two_captures(tree, f"{roots[0]} and {roots[1]}")


def _two_captures(tree: Tree, which: str, reason: str = "") -> Unreadable:
    message = f"The source {tree.name} holds more than one capture: {which}. {reason}"
    return Unreadable(message.strip(), "Give one of them as source.")

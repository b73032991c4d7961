"""The sorts of evidence that a cluster check can declare."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar, cast

from .._formats.objects import Json, dig

T = TypeVar("T")
V = TypeVar("V")
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def trimmed(item: Json) -> Json:
    """Drop the bookkeeping that few checks read. Another view of the same object still finds it."""
    metadata = dig(item, "metadata", {})
    annotations = dig(metadata, "annotations", {})
    if "managedFields" not in metadata and LAST_APPLIED not in annotations:
        return item
    kept = {key: value for key, value in metadata.items() if key != "managedFields"}
    if LAST_APPLIED in annotations:
        kept["annotations"] = {key: value for key, value in annotations.items() if key != LAST_APPLIED}
    return {**item, "metadata": kept}


@dataclass(frozen=True)
class Kind(Generic[T]):
    """A list of API objects, perhaps narrowed, as one parser sees them. One fetch feeds all views of a list."""

    kind: str
    # Empty for the kind of a custom check, which the source resolves.
    plural: str
    # Newest first. The first that the server has is used, and `parse` sees it as the object's apiVersion.
    api_versions: tuple[str, ...]
    namespaced: bool
    # Called on each object as it arrives, so that only what checks need stays in memory. Other views get it next.
    parse: Callable[[Json], T]
    namespace: str = ""
    name: str = ""
    label_selector: str = ""
    field_selector: str = ""
    # The setting without which a live cluster is not asked for it. That also keeps it out of the ClusterRole.
    enabled_by: str = ""
    # Whether a refused read stops the run. Otherwise the check is `unknown`, and names the permission.
    # Only what every released ClusterRole grants may be required, or a login that works today would stop working.
    required: bool = field(default=False, compare=False)
    # Whether a check that runs for one node gets the others' objects too.
    is_beyond_node: bool = field(default=False, compare=False)

    def beyond_node(self) -> Kind[T]:
        return replace(self, is_beyond_node=True)

    def where(self, **narrowing: str) -> Kind[T]:
        return replace(self, **narrowing)  # type: ignore[arg-type]

    def require(self) -> Kind[T]:
        return replace(self, required=True)

    def view(self, parse: Callable[[Json], V]) -> Kind[V]:
        return replace(cast("Kind[V]", self), parse=parse)

    @property
    def whole(self) -> Kind[T]:
        return self.where(namespace="", name="", label_selector="", field_selector="")

    @property
    def request(self) -> Kind[Json]:
        """What is asked of the server, whoever parses it."""
        return self.view(trimmed)

    @property
    def groups(self) -> tuple[str, ...]:
        """The API groups, of which the core group is the empty one."""
        return tuple(dict.fromkeys(version.rpartition("/")[0] for version in self.api_versions))

    @property
    def permission(self) -> str:
        resource = ".".join(filter(None, (self.plural, self.groups[0])))
        named = f" named {self.name}" if self.name else ""
        return f"list {resource}{named}{f' in {self.namespace}' if self.namespace else ''}"

    @property
    def title(self) -> str:
        return (self.plural or self.kind) + (f" in {self.namespace}" if self.namespace else "")


@dataclass(frozen=True)
class Document:
    """Evidence that is no list of objects: the text at a path of the API server, or a file of an archive."""

    title: str
    # None where a live cluster has no such path.
    path: str | None = None
    # Globs from the root of an archive. The first file that matches is read.
    files: tuple[str, ...] = ()
    # HTTP statuses besides 200 whose body is the answer, as /readyz answers with 500.
    answers: tuple[int, ...] = ()
    # HTTP statuses that mean that this server has no such document.
    absent: tuple[int, ...] = (404,)
    # As for a Kind.
    required: bool = False

    @property
    def permission(self) -> str:
        return f"get {(self.path or '').partition('?')[0]}"


@dataclass(frozen=True)
class Access:
    """Evidence with a method of its own, and the access that it takes."""

    title: str
    group: str
    resource: str
    resource_name: str = ""
    # Any other is for a dry run, which no generated role grants.
    verb: str = "get"
    # As for a Kind.
    enabled_by: str = ""


Need = Kind[Any] | Document | Access

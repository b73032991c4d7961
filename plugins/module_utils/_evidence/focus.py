"""Narrow what a live cluster is asked for to one node, or to one object and its pods."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeVar

from .._formats.objects import Json
from .._model.refs import Ref
from .kinds import NODES, PODS
from .needs import Kind

T = TypeVar("T")


@dataclass(frozen=True)
class Focus:
    subject: Ref
    # For a workload, the label selector of its pods.
    pod_selector: str = ""

    def narrow(self, kind: Kind[T]) -> Kind[T]:
        subject = self.subject
        if kind.is_beyond_node:
            if kind.plural == PODS.plural and kind == kind.whole and subject.kind == NODES.kind:
                raise LookupError("a gate may not list every pod")
            return kind
        if kind.namespaced and subject.namespace:
            if kind.namespace not in ("", subject.namespace):
                return kind
            kind = kind.where(namespace=subject.namespace)
        if kind.kind == subject.kind and kind.plural and not kind.name:
            return kind.where(name=subject.name)
        if kind.plural != PODS.plural:
            return kind
        on_node = f"spec.nodeName={subject.name}" if subject.kind == NODES.kind else ""
        return kind.where(
            field_selector=_both(kind.field_selector, on_node),
            label_selector=_both(kind.label_selector, self.pod_selector),
        )

    def pods_holding(self, kind: Kind[T]) -> Kind[Json] | None:
        """All of this node's pods, if `kind` has been narrowed to some of them."""
        term = f"spec.nodeName={self.subject.name}"
        is_within = kind.plural == PODS.plural and term in kind.field_selector.split(",")
        return PODS.where(field_selector=term).request if is_within and self.subject.kind == NODES.kind else None


def on_node(name: str | None) -> Focus | None:
    return Focus(Ref.node(name)) if name else None


def _both(*selectors: str) -> str:
    return ",".join(filter(None, selectors))

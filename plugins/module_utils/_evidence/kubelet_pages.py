"""What kubelets serve, through the API server's proxy. A node may be down, so all reads share one deadline."""

from __future__ import annotations

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, runtime_checkable

from .._model.errors import Unreadable

# No node is begun after this long.
SECONDS_IN_ALL = 20.0
PARALLEL_NODES = 8

# The text of each page, or why there is none.
Pages = list[str] | Unreadable


@runtime_checkable
class ProxiesKubelets(Protocol):
    def kubelet_page(self, node: str, page: str) -> str: ...


def read_pages(source: ProxiesKubelets, nodes: Sequence[str], pages: Sequence[str]) -> dict[str, Pages]:
    deadline = time.monotonic() + SECONDS_IN_ALL

    def read(node: str) -> Pages:
        if time.monotonic() >= deadline:
            return Unreadable("Other kubelets took all of the time that there is for them.")
        try:
            return [source.kubelet_page(node, page) for page in pages]
        except Unreadable as error:
            return error

    with ThreadPoolExecutor(PARALLEL_NODES) as pool:
        return dict(zip(nodes, pool.map(read, nodes), strict=True))

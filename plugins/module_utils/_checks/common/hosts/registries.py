"""What a registry told skopeo. Two checks ask for kubeadm's images, and only one may report each."""

from __future__ import annotations

import re

_NO_SUCH_IMAGE = re.compile(r"manifest unknown|name unknown|repo not found|(code|status:?) 404", re.IGNORECASE)


def says_no_such_image(text: str) -> bool:
    return _NO_SUCH_IMAGE.search(text) is not None

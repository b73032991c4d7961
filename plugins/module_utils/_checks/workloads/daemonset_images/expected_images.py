"""Compare a template with the image or tag that the operator expects."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ...._formats.images import PINNED, SAME, Image, compare_images, parse_image, same_name, tag_takes
from ...api import BadInput
from ...common.pods.workloads import Workload


@dataclass(frozen=True)
class Expectation:
    image: str
    tag: str
    mirrors: Mapping[str, str]

    def __post_init__(self) -> None:
        if self.image and parse_image(self.image) is None:
            raise BadInput(
                f"expected_image '{self.image[:200]}' is not an image reference.", "Write REGISTRY/NAME:TAG."
            )
        if self.tag and not re.fullmatch(r"\w[\w.-]*", self.tag):
            raise BadInput(f"expected_tag '{self.tag[:200]}' is not a tag.", "Write only the tag, such as v3.11.")

    def __bool__(self) -> bool:
        return bool(self.image or self.tag)

    def corrections(self, workload: Workload) -> dict[str, str] | None:
        """The image that each wrong container should have. None where a digest hides the tag."""
        images = {name: image for name, text in workload.images().items() if (image := parse_image(text))}
        expected = parse_image(self.image)
        if expected is None:
            return self._retagged(workload, images, [name for name in workload.images(init=False) if name in images])
        name_only = bool(self.tag) and self.image.rpartition("/")[2] == expected.basename
        wanted = f"{self.image}:{self.tag}" if name_only else self.image
        images = {name: image for name, image in images.items() if same_name(expected, image, self.mirrors)}
        if not images:
            return dict.fromkeys(list(workload.images())[:1], wanted)
        wrong = {name: wanted for name, image in images.items() if not name_only and not self._is_expected(image)}
        return wrong if wrong or not self.tag else self._retagged(workload, images, list(images))

    def _retagged(self, workload: Workload, images: Mapping[str, Image], main: list[str]) -> dict[str, str] | None:
        """Sidecars have versions of their own, so one of the `main` containers must match, and its kin with it."""
        tags = {name: workload.tag_of(name, str(image)) for name, image in images.items()}
        leader = next((name for name in main if tag_takes(self.tag, tags[name])), main[0] if main else None)
        if leader is None or not tags[leader]:
            return None
        kin = (
            name
            for name, image in images.items()
            if image.name == images[leader].name
            or (image.folder == images[leader].folder and _major(tags[name]) == _major(self.tag))
        )
        return {n: f"{images[n].name}:{self.tag}" for n in kin if tags[n] and not tag_takes(self.tag, tags[n])}

    def _is_expected(self, image: Image) -> bool:
        return compare_images(self.image, str(image), self.mirrors) in (SAME, PINNED)


def _major(tag: str) -> str:
    return tag.removeprefix("v").partition(".")[0]

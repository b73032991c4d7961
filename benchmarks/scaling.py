"""Ten times the input may cost at most twelve times the work."""

from __future__ import annotations

import re
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from plugins.module_utils._checks.common.signatures.signature import Signature
from plugins.module_utils._checks.common.signatures.table import SIGNATURES
from plugins.module_utils._checks.registry import CHECKS
from plugins.module_utils._model.codes import INTERNAL_ERROR
from plugins.module_utils._run.runner import Outcome

from .examples import TESTS, record_examples
from .measure import Bench, expect

FACTOR, MOST_GROWTH = 10, 12
FEW_COPIES, SHORT_LINE = 15, 800
# A ratio of CPU times that is too high is measured again, since other work on the machine can only add to a time.
ATTEMPTS = 8
_PLUGINS = str(Path(__file__).parent.parent / "plugins")
_FILLERS = ("a", "0f", "1.", " ", "a-", "a/", '"', "a: ")


def checks(bench: Bench) -> None:
    """Every check on 15 and on 150 copies of a healthy input, and of one for each of its codes."""
    measured, worst = [], 0.0
    for example in record_examples():
        # The first run also fills caches, and would make the growth look smaller.
        _, few, many = (_lines_run(example.sized(copies)) for copies in (1, FEW_COPIES, FEW_COPIES * FACTOR))
        title = f"{example.check} ({example.ending}, more {example.unit})"
        if not few or not many:
            print(f"  {'':<8}{title}: the copies are no valid input")
            continue
        measured.append(example.check)
        if many / few > MOST_GROWTH:
            bench.at_most(title, many / few, MOST_GROWTH)
        else:
            worst = max(worst, many / few)
    bench.at_most(f"The worst that is not named above, of {len(measured)} inputs", worst, MOST_GROWTH)
    expect("checks without an input", sorted(check.id for check in CHECKS if check.id not in measured), [])


def signatures(bench: Bench) -> None:
    """Every known line's patterns on 800 and on 8,000 characters of text that nearly matches."""
    lines = (TESTS / "common/signature_samples.txt").read_text().splitlines()
    samples = dict(line.split("\t", 1) for line in lines if "\t" in line)
    worst = 0.0
    for row in SIGNATURES:
        growth, text = max((_time_growth(*pair), pair[1:]) for pair in _near_misses(row, samples.get(row.name, "")))
        if growth > MOST_GROWTH:
            bench.at_most(f"{row.name} on {text[0][:30]!r} and many {text[1][:30]!r}", growth, MOST_GROWTH)
        else:
            worst = max(worst, growth)
    bench.at_most(f"The worst that is not named above, of {len(SIGNATURES)} signatures", worst, MOST_GROWTH)


def _lines_run(work: Callable[[], Outcome]) -> int:
    """The lines of our own Python that it executes, which no load on the machine changes. 0 if the check crashed."""
    count = 0

    def on_line(_frame: Any, _event: str, _argument: Any) -> Any:
        nonlocal count
        count += 1
        return on_line

    sys.settrace(lambda frame, _event, _argument: on_line if frame.f_code.co_filename.startswith(_PLUGINS) else None)
    try:
        outcome = work()
    finally:
        sys.settrace(None)
    return 0 if any(finding.code is INTERNAL_ERROR for finding in outcome.findings) else count


def _near_misses(row: Signature, sample: str) -> Iterator[tuple[re.Pattern[str], str, str]]:
    """Each pattern with the start of a line, and a piece to fill the rest with."""
    for pattern in map(re.compile, row.patterns):
        match = pattern.search(sample)
        half = match[0][: len(match[0]) // 2] if match else ""
        yield from ((pattern, start, filler) for start in dict.fromkeys(("", half)) for filler in _FILLERS)
        if half:
            yield pattern, "", half


def _time_growth(pattern: re.Pattern[str], start: str, filler: str) -> float:
    """A regular expression runs no line of Python, so this is by CPU time."""
    short = (start + filler * (SHORT_LINE // len(filler) + 1))[: len(start) + SHORT_LINE]
    long = (start + filler * (SHORT_LINE * FACTOR // len(filler) + 1))[: len(short) * FACTOR]

    def seconds(line: str, times: int) -> float:
        return min(timeit.repeat(lambda: pattern.search(line), timer=time.thread_time, number=times, repeat=3)) / times

    for _attempt in range(ATTEMPTS):
        if (growth := seconds(long, 1) / seconds(short, FACTOR)) <= MOST_GROWTH:
            break
    return growth

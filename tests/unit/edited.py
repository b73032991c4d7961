"""What a printed edit makes of a text, by the real sed."""

import itertools
import shlex
import subprocess


def edited(finding: dict, text: str) -> str:
    """By the first step that runs sed."""
    words = shlex.split(
        next(step["command"] for step in finding["fix"]["steps"] if "sed -E" in (step["command"] or ""))
    )
    scripts = [word for before, word in itertools.pairwise(words) if before == "-e"]
    command = ["sed", "-E", *(f"--expression={script}" for script in scripts)]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout

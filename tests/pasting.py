"""Whether a printed command is fit to paste: bash parses it, shellcheck accepts it, and it ends by itself."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

# Each pattern is searched for in every part of a command, up to the next && or ; or |.
RULES = {
    "waits without a time limit": (
        r"^(kubectl|oc) (?!.*--timeout).*\b(rollout status|drain|wait) ",
        r"^(kubectl|oc) (?!.*--(timeout|wait=false|force)).*\bdelete ",
        r"^(kubectl|oc) .*\b(get .* (-w|--watch)|logs .* (-f|--follow))\b",
        r"^(journalctl|tail) (.* )?(-f|--follow)\b",
        r"^(watch|until|while) ",
        r"^curl (?!.*(-m|--max-time) )",
        r"^ping (?!.*-c)",
    ),
    "opens an editor or a pager, which swallows the rest of a paste": (
        r"^(vi|vim|nano|less|more) ",
        r"^(kubectl|oc) edit ",
    ),
    "has a placeholder": (r" (INVENTORY|NAME|NAMESPACE|VERSION|NODE|POD|FILE|IMAGE)( |$)",),
}
PAGED = re.compile(r"(^|&& |; )(journalctl|systemctl (status|cat|show|list-\S+)) (?![^&;]*(--no-pager|\|))")
QUOTED = re.compile(r"'[^']*'")
# A variable of an earlier step, $ in single quotes, a variable for a later step, and `a && b || c`.
HARMLESS = "SC2154,SC2016,SC2034,SC2015"


def objections(commands):
    """A line for each fault of these (origin, command) pairs, with one example for each origin and fault."""
    origins = {command: origin for origin, command in sorted(commands)}
    found = {}
    for command, reason in (*_against_rules(origins), *_against_shells(list(origins))):
        found.setdefault((origins[command], reason), command)
    return [f"{origin} {reason}: {command}" for (origin, reason), command in sorted(found.items())]


def unset_variables(commands):
    """The variables that a fix's commands use and none of them sets. Those in capitals are the environment's."""
    text = "\n".join(commands)
    used = set(re.findall(r"(?<!\\)\$\{?([a-z_]\w*)", QUOTED.sub("''", text)))
    return sorted(name for name in used if not re.search(rf"\b{name}=|\b(for|read -r( \w+)*) {name}\b", text))


def _against_rules(commands):
    for command in commands:
        bare = QUOTED.sub("''", command)
        parts = [part.strip() for part in re.split(r"&&|;|\|+|\$\(", bare)]
        for reason, patterns in RULES.items():
            if any(re.search(pattern, part) for pattern in patterns for part in parts):
                yield command, reason
        if PAGED.search(bare):
            yield command, "opens a pager: give --no-pager"


def _against_shells(commands):
    if not commands:
        return
    with tempfile.TemporaryDirectory() as folder:
        for number, command in enumerate(commands):
            Path(folder, str(number)).write_text(f"{command}\n", errors="replace")
        names = [str(number) for number in range(len(commands))]
        parse = 'for name; do bash -n "$name" 2>/dev/null || echo "$name"; done'
        for name in _output(["bash", "-c", parse, "-", *names], folder).split():
            yield commands[int(name)], "is a syntax error in bash"
        lint = ["shellcheck", "--norc", "--shell=bash", "--format=json1", f"--exclude={HARMLESS}", *names]
        for comment in json.loads(_output(lint, folder))["comments"]:
            yield commands[int(comment["file"])], f"fails SC{comment['code']} ({comment['message']})"


def _output(command, folder):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False).stdout

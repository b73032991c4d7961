"""Commands that edit a file or a ConfigMap. Each is one line, which changes nothing unless the backup was made."""

from __future__ import annotations

import re
from posixpath import dirname

from .fixes import Fix, Place, shell, way_back
from .text import command

# No program reads this folder, and only root may, so that it can hold keys.
BACKUPS = "/root/upgrade-guard-backups"


def back_up(path: str) -> str:
    """Copies a file or a folder to its own path below BACKUPS. An earlier copy of a file is kept, with a number."""
    # Not cp --parents, which fails on a full path in coreutils 9.1.
    folder = f"{BACKUPS}{dirname(path)}"
    return f"{command('mkdir', '-p', folder)} && {command('cp', '-aL', '--backup=numbered', path, folder)}"


def put_back(path: str) -> str:
    return command("cp", "-aT", f"{BACKUPS}{path}", path)


def literal(text: str) -> str:
    """A pattern for `sed -E` that matches just this text."""
    return re.sub(r"([][\\/.*+?^$(){}|])", r"\\\1", text)


def replacement(text: str) -> str:
    """Text for the right side of sed's s/old/new/."""
    return re.sub(r"([\\/&])", r"\\\1", text)


def edit_file(path: str, *scripts: str, on: Place, machine: str = "", purpose: str = "") -> Fix:
    """`scripts` are for `sed -E`."""
    edit = f"{back_up(path)} && {command('sed', '-E', '-i', '--follow-symlinks', *_options(scripts), path)}"
    return shell(edit, on=on, machine=machine, purpose=purpose) + way_back(
        shell(put_back(path), on=on, machine=machine)
    )


def edit_manifest(path: str, *scripts: str, on: Place, machine: str = "", purpose: str = "") -> Fix:
    """Edits a copy outside the folder, since the kubelet would take sed's temporary file for a manifest too."""
    copy = f"{dirname(path)}.edited"
    steps = (back_up(path), command("cp", "-aL", path, copy), command("sed", "-E", "-i", *_options(scripts), copy))
    edit = shell(" && ".join((*steps, command("mv", copy, path))), on=on, machine=machine, purpose=purpose)
    return edit + way_back(shell(put_back(path), on=on, machine=machine))


def edit_config_map(cli: str, namespace: str, name: str, key: str, *scripts: str, purpose: str = "") -> Fix:
    """Edits one key with `sed -E`."""
    return rewrite_config_map(cli, namespace, name, key, command("sed", "-E", *_options(scripts)), purpose)


def rewrite_config_map(cli: str, namespace: str, name: str, key: str, edit: str, purpose: str = "") -> Fix:
    """`edit` reads the key's old text, and prints the new."""
    read = command(
        cli, "get", "configmap", "-n", namespace, name, "-o", "jsonpath={.data." + key.replace(".", r"\.") + "}"
    )

    def write(file: str) -> str:
        patch = command(cli, "create", "configmap", "-n", namespace, name, "--dry-run=client", "-o", "json")
        apply = command(cli, "patch", "configmap", "-n", namespace, name, "--type=merge")
        return f'{apply} -p "$({patch} --from-file {command(key)}="{file}")"'

    save, old = save_output(read, name)
    steps = (save, f'{edit} < "{old}" > "{old}.new"', write(f"{old}.new"))
    return shell(" && ".join(steps), purpose=purpose) + way_back(shell(write(old)))


def save_output(read: str, name: str) -> tuple[str, str]:
    """A command that saves what `read` prints to a new private file in the home folder, and the variable that names it.

    Both are named after the object, so that the way back of one fix still holds after another was pasted.
    """
    variable = "old_" + re.sub(r"\W", "_", name, flags=re.ASCII)
    return f'{variable}=$(mktemp ~/{command(name)}.XXXXXX) && {read} > "${variable}"', f"${variable}"


def eventually(condition: str, seconds: int = 300) -> str:
    """Tries a command until it succeeds, and fails if it has not in time."""
    return command("timeout", str(seconds), "sh", "-c", f"until {condition} 2>/dev/null; do sleep 2; done")


def _options(scripts: tuple[str, ...]) -> list[str]:
    return [word for script in scripts for word in ("-e", script)]

"""Run the playbook `hook` in the second Ansible."""

import json
import os
import re
import shutil
import subprocess
import tempfile

from ansible import constants

from .program import start
from .values import native, plain

_BRIDGE = os.path.dirname(os.path.dirname(os.path.realpath(native(__file__))))
# These would read as the upgrader's own.
_BANNERS = re.compile(r"^(PLAY RECAP \*[\s\S]*|(PLAY \[|TASK \[|NO MORE HOSTS).*\*\n|included: .*\n)", re.MULTILINE)


def run_child(command, inventory, show_progress):
    """Returns the exit status, and what is worth reading of the output. Standard error is shown as it comes."""
    folder = tempfile.mkdtemp(dir=native(constants.DEFAULT_LOCAL_TMP))
    try:
        arguments = ["upgrade_guard.cluster.hook", "--inventory", os.path.join(_BRIDGE, "inventory-from-stdin")]
        variables = {"ANSIBLE_CONFIG": os.path.join(_BRIDGE, "child.cfg"), "ANSIBLE_COLLECTIONS_PATH": _paths(folder)}
        with tempfile.TemporaryFile(dir=folder) as stdout:
            process = start(command + arguments, variables, stdout=stdout, stderr=subprocess.PIPE)
            _attend(process, inventory, show_progress)
            stdout.seek(0)
            return process.returncode, _BANNERS.sub("", native(stdout.read())).strip()
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _paths(folder):
    """The checks come from the same copy as the hook, wherever that is. The others may hold a connection plugin."""
    namespace = os.path.join(folder, "ansible_collections", "upgrade_guard")
    os.makedirs(namespace)
    os.symlink(os.path.dirname(os.path.dirname(_BRIDGE)), os.path.join(namespace, "cluster"))
    others = [os.environ.get("ANSIBLE_COLLECTIONS_PATH")] + plain(getattr(constants, "COLLECTIONS_PATHS", []))
    return os.pathsep.join(filter(None, [folder] + others))


def _attend(process, inventory, show_progress):
    try:
        _send(process.stdin, json.dumps(inventory).encode())
        for line in iter(process.stderr.readline, b""):
            if line.strip():
                show_progress(native(line).rstrip())
    except BaseException:
        process.terminate()
        raise
    finally:
        process.wait()


def _send(pipe, data):
    """The inventory holds passwords, so it goes through a pipe and is never a file."""
    try:
        with pipe:
            pipe.write(data)
    except EnvironmentError:
        pass  # The program has ended without reading it, and its lack of a report will be noticed.

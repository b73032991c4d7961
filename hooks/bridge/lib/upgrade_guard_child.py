"""Find a modern ansible-playbook, and run it apart from the upgrader's settings."""

from __future__ import absolute_import, unicode_literals

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile

from ansible import constants
from ansible.release import __version__
from upgrade_guard_inventory import Problem

OLDEST = [2, 16]
HOW = (
    "Install ansible-core 2.16 or later and the collection's requirements.txt in a virtual environment, and set "
    "upgrade_guard_ansible_playbook to its bin/ansible-playbook. The collection's docs/upgrade-playbooks.md shows how."
)
# Ansible's other variables, such as ANSIBLE_RUN_TAGS and the plugin paths, are meant for the upgrader.
KEPT = re.compile(r"ANSIBLE_(SSH_.*|LOCAL_TEMP|REMOTE_TE?MP|HOME|SUDO_.*|BECOME_(EXE|FLAGS))$")
CONFIG = b"""[defaults]
display_ok_hosts = false
display_skipped_hosts = false
deprecation_warnings = false
force_valid_group_names = ignore
nocolor = true
nocows = true
[inventory]
enable_plugins = yaml
unparsed_is_failed = true
"""
# These would read as the upgrader's own.
BANNER = re.compile(r"^(PLAY RECAP \*[\s\S]*|(PLAY \[|TASK \[|NO MORE HOSTS).*\*\n|included: .*\n)", re.MULTILINE)
PROGRESS = re.compile(r"Waiting \(\d+s of ")


class Child(object):
    def __init__(self, program, collection):
        """`program` is the operator's choice, if any. `collection` is the folder above hooks/."""
        self._collection = collection
        self._is_own = not program and _series(__version__) >= OLDEST
        if self._is_own:
            self._command = [sys.executable, "-m", "ansible", "playbook"]
        else:
            self._command = [os.path.expanduser("%s" % program) if program else self._search_path()]

    def run(self, host, inventory, show_progress):
        """Returns the exit status, and what is worth reading of the output."""
        # Only the owner can enter it. Ansible decrypts its vault files in the same place.
        folder = tempfile.mkdtemp(dir=constants.DEFAULT_LOCAL_TMP)
        try:
            arguments = ["upgrade_guard.cluster.hook", "--inventory", self._prepare(folder, inventory), "--limit", host]
            with tempfile.TemporaryFile(dir=folder) as stdout:
                process = self._start(self._command + arguments, stdout, subprocess.PIPE, folder)
                remarks = _follow(process, show_progress)
                stdout.seek(0)
                output = BANNER.sub("", stdout.read().decode("utf-8", "replace")).strip()
            return process.returncode, output if output and not process.returncode else (
                output + "\n" + remarks
            ).strip()
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def require_modern(self):
        """Asked only after a failure, since it costs a start of Ansible."""
        version = self._version(self._command)
        if version and version < OLDEST:
            found = "%s is Ansible %d.%d" % (self._command[0], version[0], version[1])
            raise Problem("%s, which cannot load the checks. %s" % (found, HOW))

    def _search_path(self):
        for folder in os.environ.get("PATH", "").split(os.pathsep):
            program = os.path.join(folder, "ansible-playbook")
            is_candidate = os.access(program, os.X_OK) and os.path.realpath(program) != os.path.realpath(sys.argv[0])
            if is_candidate and self._version([program]) >= OLDEST:
                return program
        raise Problem("Ansible %s cannot load the checks, and there is no newer one on PATH. %s" % (__version__, HOW))

    def _version(self, command):
        process = self._start(command + ["--version"], subprocess.PIPE, subprocess.STDOUT)
        found = re.search(
            r"^ansible\S* (?:\[core )?(\d+\.\d+)", process.communicate()[0].decode("utf-8", "replace"), re.M
        )
        return _series(found.group(1)) if found else []

    def _prepare(self, folder, inventory):
        # The checks come from the same copy as the hook, wherever that is installed.
        namespace = os.path.join(folder, "ansible_collections", "upgrade_guard")
        os.makedirs(namespace)
        os.symlink(self._collection, os.path.join(namespace, "cluster"))
        for name, content in (("ansible.cfg", CONFIG), ("inventory.json", json.dumps(inventory).encode())):
            with os.fdopen(os.open(os.path.join(folder, name), os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
                file.write(content)
        return os.path.join(folder, "inventory.json")

    def _start(self, command, stdout, stderr, folder=None):
        environment = self._environment(folder)
        try:
            with open(os.devnull) as stdin:
                return subprocess.Popen(
                    [word.encode("utf-8") if not isinstance(word, bytes) else word for word in command],
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    env=environment,
                    close_fds=True,
                )
        except OSError as error:
            raise Problem("%s cannot be run: %s. %s" % (command[0], error.strerror, HOW))

    def _environment(self, folder):
        foreign = ("ANSIBLE_", "_ANSIBLE_") if self._is_own else ("ANSIBLE_", "_ANSIBLE_", "PYTHONPATH", "PYTHONHOME")
        environment = {
            name: text for name, text in os.environ.items() if KEPT.match(name) or not name.startswith(foreign)
        }
        environment[str("LC_ALL")] = str(_utf8_locale())
        if folder:
            environment[str("ANSIBLE_CONFIG")] = os.path.join(folder, "ansible.cfg")
            # The others may hold the inventory's connection plugin.
            paths = [folder, os.environ.get("ANSIBLE_COLLECTIONS_PATH")] + getattr(constants, "COLLECTIONS_PATHS", [])
            environment[str("ANSIBLE_COLLECTIONS_PATH")] = os.pathsep.join(filter(None, paths))
        return environment


def _follow(process, show_progress):
    """Pass on the progress of a wait as it comes. Returns the rest of standard error."""
    remarks = []
    try:
        for line in iter(lambda: process.stderr.readline().decode("utf-8", "replace"), ""):
            if PROGRESS.search(line):
                show_progress(line.rstrip())
            else:
                remarks.append(line)
    except BaseException:
        process.terminate()
        raise
    finally:
        process.wait()
    return "".join(remarks)


def _utf8_locale():
    """A modern Ansible refuses any other, and RHEL 7 has no C.UTF-8."""
    try:
        names = subprocess.check_output(["locale", "-a"]).decode("ascii", "replace").split()
    except (OSError, subprocess.CalledProcessError):
        names = []
    usable = [name for name in names if name.lower().endswith(("utf8", "utf-8"))]
    return ([name for name in usable if name.startswith(("C.", "en_US."))] + usable + ["C.UTF-8"])[0]


def _series(version):
    return [int(part) for part in version.split(".")[:2]]

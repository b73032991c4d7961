"""Find a modern ansible-playbook, and start it apart from the upgrader's settings."""

import difflib
import importlib
import os
import re
import subprocess
import sys

from ansible.release import __version__

from .values import Problem, native, series

OLDEST = [2, 16]
VARIABLE = "upgrade_guard_ansible_playbook"
HOW = (
    "Install the collection's requirements.txt in a virtual environment of Python 3.10 or later, and set "
    "%s to that environment's bin/ansible-playbook. See the collection's docs/hooks.md." % VARIABLE
)
# Ansible's other variables, such as ANSIBLE_RUN_TAGS and the plugin paths, are meant for the upgrader.
_KEPT = re.compile(r"ANSIBLE_(SSH_.*|LOCAL_TEMP|HOME)$")
_UPGRADERS_OWN = [sys.executable, "-m", "ansible", "playbook"]


def runs_natively(settings):
    """Whether the upgrader's Ansible can load the checks, and finds the same copy of them as the hook is from."""
    if settings.get(VARIABLE) or series(__version__) < OLDEST:
        return False
    try:
        collection = importlib.import_module("ansible_collections.upgrade_guard.cluster")
    except ImportError:
        return False
    return os.path.realpath(__file__).startswith(
        os.path.realpath(os.path.join(collection.__path__[0], "hooks")) + os.sep
    )


def find_program(settings):
    """The command: the operator's choice, the upgrader's own Ansible, or the first modern one on PATH."""
    if settings.get(VARIABLE):
        return [os.path.expanduser(native(settings[VARIABLE]))]
    if series(__version__) >= OLDEST:
        return _UPGRADERS_OWN
    for folder in os.environ.get("PATH", "").split(os.pathsep):
        program = os.path.join(folder, "ansible-playbook")
        is_candidate = os.access(program, os.X_OK) and os.path.realpath(program) != os.path.realpath(sys.argv[0])
        if is_candidate and _version([program]) >= OLDEST:
            return [program]
    misspelt = "".join("Is %s misspelt? " % name for name in difflib.get_close_matches(VARIABLE, settings, 1, 0.85))
    raise Problem("Ansible %s cannot load the checks, and no newer one is on PATH. %s%s" % (__version__, misspelt, HOW))


def require_modern(command):
    """Asked only after a failure, since it costs a start of Ansible."""
    version = _version(command)
    if not version:
        raise Problem("%s is not a working ansible-playbook, so nothing was checked. %s" % (command[0], HOW))
    if version < OLDEST:
        raise Problem(
            "%s is Ansible %d.%d, which cannot load the checks. %s" % (command[0], version[0], version[1], HOW)
        )


def start(command, variables, **streams):
    """`variables` are added to the environment."""
    is_own = command[: len(_UPGRADERS_OWN)] == _UPGRADERS_OWN
    foreign = ("ANSIBLE_", "_ANSIBLE_") + (() if is_own else ("PYTHONPATH", "PYTHONHOME"))
    environment = {name: text for name, text in os.environ.items() if _KEPT.match(name) or not name.startswith(foreign)}
    environment.update(variables, LC_ALL=_utf8_locale(), PYTHONWARNINGS="ignore")
    try:
        return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, close_fds=True, **streams)
    except OSError as error:
        raise Problem("%s cannot be run: %s. %s" % (command[0], error.strerror, HOW))


def _version(command):
    output = start(command + ["--version"], {}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).communicate()[0]
    found = re.search(r"^ansible\S* (?:\[core )?(\d+\.\d+)", native(output), re.MULTILINE)
    return series(found.group(1)) if found else []


def _utf8_locale():
    """A modern Ansible refuses any other, and RHEL 7 has no C.UTF-8."""
    try:
        names = native(subprocess.check_output(["locale", "-a"])).split()
    except (OSError, subprocess.CalledProcessError):
        names = []
    usable = [name for name in names if name.lower().endswith(("utf8", "utf-8"))]
    return ([name for name in usable if name.startswith(("C.", "en_US."))] + usable + ["C.UTF-8"])[0]

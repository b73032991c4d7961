"""Imports flow one way, as docs/contributing.md lays out."""

import ast
import shutil
import subprocess
import sys
from importlib.util import resolve_name

import pytest

from tests.lab import ROOT

LAYERS = ["_model", "_formats", "_releases", "_evidence", "_sources", "_checks", "_run"]
SHIPPED = ROOT / "plugins/module_utils"
FILES = sorted(path.relative_to(SHIPPED) for path in SHIPPED.rglob("*.py"))


def imports(file):
    """The collection's modules that a file imports, each as the parts of its path below module_utils."""
    package = ".".join(("plugins", "module_utils", *file.parts[:-1]))
    for node in ast.walk(ast.parse((SHIPPED / file).read_text())):
        if isinstance(node, ast.ImportFrom) and node.level:
            _plugins, home, *parts = resolve_name("." * node.level + (node.module or ""), package).split(".")
            assert home == "module_utils", f"{file} imports from {home}, which is not shipped to a host"
            yield from ((*parts, name.name) for name in node.names)


def test_each_layer_imports_only_those_above_it():
    upward = [
        (str(file), ".".join(parts))
        for file in FILES
        for parts in imports(file)
        if LAYERS.index(parts[0]) > LAYERS.index(file.parts[0])
    ]
    assert upward == []


@pytest.mark.parametrize("topic", sorted({f.parts[1] for f in FILES if f.parts[0] == "_checks" and len(f.parts) > 2}))
def test_a_topic_of_checks_imports_no_other_topic_and_no_source(topic):
    foreign = [
        (str(file), ".".join(parts))
        for file in FILES
        if file.parts[:2] == ("_checks", topic)
        for parts in imports(file)
        if parts[0] == "_sources" or (parts[0] == "_checks" and parts[1] not in (topic, "common", "api"))
    ]
    assert foreign == []


def test_the_modules_load_from_their_python_files_alone(tmp_path):
    """Ansible sends no other file to a bastion."""
    shutil.copytree(SHIPPED, tmp_path / "shipped", ignore=shutil.ignore_patterns("*.sh"))
    done = subprocess.run([sys.executable, "-c", "import shipped._run.entry"], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")

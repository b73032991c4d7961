"""The printed edits of a file, run by real bash."""

import subprocess

import pytest

from plugins.module_utils._model import editing
from plugins.module_utils._model.editing import edit_file, literal, replacement
from plugins.module_utils._model.fixes import Place

AWKWARD = ["a.b*c", "[x]/(y)|{1}", r"back\slash & $(touch gone)", "it's ^+?"]


@pytest.fixture
def backups(tmp_path, monkeypatch):
    monkeypatch.setattr(editing, "BACKUPS", str(tmp_path / "backups"))
    return tmp_path / "backups"


def paste(steps):
    return subprocess.run(["bash", "-c", "\n".join(step.command for step in steps)], check=False).returncode


@pytest.mark.parametrize("new", AWKWARD)
@pytest.mark.parametrize("old", AWKWARD)
def test_text_is_replaced_as_text_and_the_way_back_undoes_it(tmp_path, backups, old, new):
    file = tmp_path / "a file"
    file.write_text(f"key: {old}\nother: aXbbc\n")
    fix = edit_file(str(file), f"s/{literal(old)}/{replacement(new)}/", on=Place.HOST)
    assert paste(fix.steps) == 0
    assert file.read_text() == f"key: {new}\nother: aXbbc\n"
    assert paste(fix.way_back) == 0
    assert file.read_text() == f"key: {old}\nother: aXbbc\n"


def test_a_second_paste_keeps_the_first_backup(tmp_path, backups):
    file = tmp_path / "config"
    file.write_text("old\n")
    fix = edit_file(str(file), "s/old/new/", on=Place.HOST)
    assert paste(fix.steps * 2) == 0
    assert sorted(copy.read_text() for copy in backups.rglob("config*")) == ["new\n", "old\n"]


def test_a_link_stays_a_link_and_what_it_points_to_is_kept(tmp_path, backups):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_text("old\n")
    link.symlink_to(target)
    fix = edit_file(str(link), "s/old/new/", on=Place.HOST)
    assert paste(fix.steps) == 0
    assert (link.is_symlink(), target.read_text()) == (True, "new\n")
    assert paste(fix.way_back) == 0
    assert (link.is_symlink(), target.read_text()) == (True, "old\n")


def test_nothing_changes_without_a_backup(tmp_path, backups):
    file = tmp_path / "config"
    file.write_text("old\n")
    backups.write_text("not a folder")
    assert paste(edit_file(str(file), "s/old/new/", on=Place.HOST).steps) != 0
    assert file.read_text() == "old\n"

"""What a program in the sandbox can reach. BusyBox stands for a program that tries."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from plugins.module_utils._model.errors import NotCarried
from plugins.plugin_utils._rehearsal import sandbox
from plugins.plugin_utils._rehearsal.sandbox import Sandbox, scratch_folder
from tests.lab import ROOT, require


@pytest.fixture(params=["as nobody where it can", "as the controller's user"])
def run(request, monkeypatch):
    require(shutil.which("busybox"), "busybox", "install busybox")
    if request.param == "as the controller's user":
        monkeypatch.setattr(sandbox, "_can_become_nobody", lambda: False)
    with scratch_folder() as scratch:
        program = Path(shutil.copy(shutil.which("busybox"), scratch))
        yield lambda *words, files=None, **more: Sandbox(scratch, files or {}).run(program, words, **more)


def test_a_listener_on_the_controllers_loopback_is_not_reached(run):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        words = ["nc", "-w", "1", "127.0.0.1", str(listener.getsockname()[1])]
        assert "unreachable" in run(*words).output
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
        # Outside, the same command does reach it.
        listener.settimeout(30)
        with subprocess.Popen(["busybox", *words], stdin=subprocess.DEVNULL):
            listener.accept()[0].close()


def test_it_sees_only_the_files_that_it_is_given(run, tmp_path):
    (tmp_path / "admin.conf").write_text("the controller's")
    assert "No such file" in run("cat", str(tmp_path / "admin.conf")).output
    assert run("ls", "/etc", files={"/etc/given": ""}).output == "given\n"


def test_nothing_is_written_outside(run, tmp_path):
    climbing = f"/../../../..{tmp_path}/given"
    assert run("cp", climbing, f"{tmp_path}/copy", files={climbing: "text"}).status == 0
    assert list(tmp_path.iterdir()) == []
    mounts = [line.split() for line in run("cat", "/proc/mounts").output.splitlines()]
    assert {mount[1] for mount in mounts if not mount[3].startswith("ro")} == {"/dev/null", "/dev/urandom"}


def test_it_has_no_privilege_and_none_of_the_environment(run, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", "/somewhere")
    assert "KUBECONFIG" not in run("env").output
    assert "CapEff:\t0000000000000000" in run("cat", "/proc/self/status").output


def test_one_that_hangs_is_stopped(run):
    assert run("sleep", "600", seconds=1).status is None


def test_the_scratch_folder_goes_even_if_the_controller_is_killed(tmp_path):
    program = "with scratch_folder() as folder: print(folder, flush=True); os.kill(os.getpid(), 9)"
    imports = "import os; from plugins.plugin_utils._rehearsal.sandbox import scratch_folder"
    # Its output ends once the process that removes the folder has ended too.
    done = subprocess.run(
        [sys.executable, "-c", f"{imports}\n{program}"],
        cwd=ROOT,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.stdout.startswith(str(tmp_path)), done.returncode) == (True, -9)
    assert list(tmp_path.iterdir()) == []


def test_without_the_tools_it_says_why(monkeypatch, tmp_path):
    monkeypatch.setattr(sandbox, "_PATH", str(tmp_path))
    with scratch_folder() as scratch, pytest.raises(NotCarried, match=r"cannot isolate.*timeout"):
        Sandbox(scratch, {}).require_isolation()

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from plugins.module_utils._evidence import probes, script
from plugins.module_utils._model import errors
from plugins.module_utils._run import host as host_run
from tests.lab import require
from tests.unit.harness import write_files
from tests.unit.staged_host import KUBEADM_NODE, SHELLS, StagedHost

HOSTILE = "a b'\"$(echo >pwned)`echo >pwned`\\;*"


@pytest.fixture(params=SHELLS)
def staged(request, tmp_path):
    return StagedHost(tmp_path, shell=request.param)


def collect(staged, *asked, root="/"):
    return host_run.collect(staged.access(), asked, str(root))


def test_files_arrive_byte_for_byte_even_when_asked_for_twice(staged):
    content = bytes(range(256)) * 40 + b"\r\n\n"
    staged.write({"/d/full": content, "/d/empty": "", "/d/sub": None})
    host = collect(staged, probes.read("/d/full"), probes.read_matching("/d", "*"), probes.read("/d/none"))
    assert [host.file(f"/d/{name}") for name in ("full", "empty", "sub", "none")] == [content, b"", None, None]
    assert host.children("/d") == ["/d/empty", "/d/full", "/d/sub"]


@pytest.mark.parametrize("path", ["/proc/version", "/proc/sys/kernel/ostype"])
def test_a_kernel_file_is_read_although_its_size_is_0(staged, path):
    assert Path(path).stat().st_size == 0
    staged.write({"/empty": ""})
    host = collect(staged, probes.read("/empty"), "R=; " + probes.read(path))
    assert (host.state(path), host.file(path)) == ("file", Path(path).read_bytes())
    assert host.state("/empty") == "empty"


def test_paths_roots_and_values_stay_text(staged):
    root = write_files(staged.root / HOSTILE, {f"/{HOSTILE}": "found"})
    block = probes.block('ug_start echo sh 9 "printf %s \\"\\$1\\"" "$V"', V=HOSTILE + "\nx")
    host = collect(staged, probes.read(f"/{HOSTILE}"), block, root=root)
    assert (host.text(f"/{HOSTILE}"), host.output("echo").text) == ("found", HOSTILE + "\nx")
    assert not list(staged.root.parent.rglob("pwned"))


def test_no_link_leads_out_of_the_root(staged):
    staged.write({"/real/passwd": "inside"}).link("/etc", "/hop").link("/hop", "../../../real").link("/loop", "/loop")
    host = collect(staged, probes.read("/etc/passwd"), probes.stat("/loop"), root=staged.root)
    assert (host.text("/etc/passwd"), host.state("/loop")) == ("inside", "absent")


def test_a_hung_probe_is_an_error_for_itself_alone(staged):
    host = collect(
        staged, probes.run("hung", "sleep", "sleep 600; :", 1), probes.run("fine", "sh", "echo x; exit 3", 30)
    )
    assert (host.output("fine").status, host.output("fine").text) == (3, "x\n")
    with pytest.raises(errors.Unreadable, match="'hung' gave no answer within its limit of 1 seconds") as raised:
        host.output("hung")
    assert raised.value.transient


def test_a_process_that_outlives_its_probe_does_not_hold_the_answer(tmp_path):
    staged = StagedHost(tmp_path)
    host = collect(staged, probes.run("left", "sh", f"{shutil.which('setsid')} sleep 600 & echo $!", 1))
    os.kill(int(host.output("left").text), 9)


@pytest.fixture
def short_limit(monkeypatch):
    monkeypatch.setattr(script, "SPARE_SECONDS", 4)
    monkeypatch.setattr(script, "COMMANDS_IN_TURN", 0)


@pytest.mark.usefixtures("short_limit")
def test_a_probe_that_never_ends_costs_no_other_its_answer(staged):
    staged.write({"/file": "text"})
    os.mkfifo(staged.root / "pipe")
    stuck = ['ug_say half - way; read -r line <"$R/pipe"', probes.block('trap "" TERM; cat "$R/pipe"')]
    host = collect(staged, *stuck, probes.read("/file"), probes.read("/pipe"))
    # Under BusyBox, timeout ends only the process that it started.
    os.close(os.open(staged.root / "pipe", os.O_RDWR))
    assert (host.text("/file"), host.state("/pipe"), host.said("half")) == ("text", "other", {})
    assert (host.answer.unanswered, set(host.said("clock"))) == (set(stuck), {"first", "last"})


@pytest.mark.usefixtures("short_limit")
def test_only_the_check_whose_probe_hangs_is_an_error_and_no_process_is_left(tmp_path):
    staged = StagedHost(tmp_path, KUBEADM_NODE | {"/proc": None})
    os.mkfifo(staged.root / "proc/meminfo")
    result = staged.check(["host_memory", "host_services"], root="/")
    assert {row["id"]: row["status"] for row in result["checks"]} == {
        "host_memory": "error",
        "host_services": "unknown",
    }
    assert "did not end within the host's time limit" in result["findings"][0]["message"]
    with pytest.raises(OSError, match="No such device"):
        os.open(staged.root / "proc/meminfo", os.O_WRONLY | os.O_NONBLOCK)


@pytest.mark.usefixtures("short_limit")
def test_a_process_that_the_limit_cannot_end_does_not_hold_the_connection(tmp_path):
    survivor = f"{shutil.which('setsid')} sleep 600 & ug_say survivor $! -; ug_say finished - -"
    os.kill(int(collect(StagedHost(tmp_path), survivor).said("survivor")["-"]), 9)


def test_a_word_from_a_file_with_crlf_is_the_word(staged):
    host = collect(staged.write({"/etc/hostname": "n1\r\n"}), root=staged.root)
    assert host.hostname == "n1"


def test_a_missing_tool_is_named_and_a_root_runs_nothing(staged):
    asked = probes.run("ask", "absent-tool", "absent-tool", 5)
    with pytest.raises(errors.NotCarried, match="no absent-tool command"):
        collect(staged, asked).output("ask")
    with pytest.raises(errors.NotCarried, match="needs a running host"):
        collect(staged, asked, root=staged.root).output("ask")


def test_without_base64_nothing_is_believed(tmp_path):
    with pytest.raises(errors.Unreadable, match="no base64 command"):
        collect(StagedHost(tmp_path).tools(base64=None))


def test_an_oversized_file_is_refused(tmp_path):
    staged = StagedHost(tmp_path, {"/big": b"x" * (script.MAX_FILE_BYTES + 1)})
    with pytest.raises(errors.Unreadable, match="larger than"):
        collect(staged, probes.read("/big")).file("/big")


def test_probes_side_by_side_do_not_mix_on_a_terminal(tmp_path):
    require(shutil.which("script"), "the script command", "install util-linux")
    asked = [probes.run(f"p{n}", "sh", f"yes {n} | head -c 60000", 60) for n in range(6)]
    (tmp_path / "s").write_text(script.build_script(asked, "/", "mark"))
    command = ["script", "-qec", f"bash {tmp_path}/s", "/dev/null"]
    output = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL).stdout.decode()
    answer = script.parse_answer("A banner\r\n" + output, "mark")
    assert answer.data == {("output", f"p{n}"): f"{n}\n".encode() * 30000 for n in range(6)}


@pytest.mark.parametrize(
    ("output", "problem"), [("m state file /a\n", "cut short"), ("m file a*c /a\nm end - -\n", "damaged")]
)
def test_a_broken_answer_is_an_error(output, problem):
    with pytest.raises(errors.Unreadable, match=problem):
        script.parse_answer(output, "m")


@pytest.mark.parametrize("check", ["host_certificates", "host_etcd", "kubelet_config"])
def test_what_is_closed_to_the_user_asks_for_become(check):
    def execute(text, marker):
        text = text.replace('R="" ', f"R={folder} ", 1)
        user = 65534 if os.getuid() == 0 else None
        return subprocess.run(["sh", "-c", text], capture_output=True, text=True, user=user, cwd="/").stdout

    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as folder:
        unit = "[Service]\nExecStart=/usr/bin/kubelet --config=/etc/kubernetes/config.yaml\n"
        root = write_files(Path(folder), {"/etc/kubernetes": None, "/etc/systemd/system/kubelet.service": unit})
        root.chmod(0o755)
        (root / "etc/kubernetes").chmod(0)
        result = host_run.check_host(host_run.HostAccess("h", execute), {"only": check}, {})
    assert (result["verdict"], result["observations"]["host"]["platform"]) == ("error", "kubernetes")
    assert "--become" in result["findings"][0]["remedy"]


def test_the_whole_script_fits_in_one_argument_however_often_it_is_quoted(tmp_path):
    staged = StagedHost(tmp_path)
    staged.check(None, target_version="3.11")
    quoted = staged.script
    for _ in ("our sh", "become", "the login shell", "ssh", "podman"):
        quoted = shlex.quote(quoted)
    assert len(quoted) < 65536

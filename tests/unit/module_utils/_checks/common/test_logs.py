import pytest

from plugins.module_utils._checks.common.logs.reading import quote_log
from plugins.module_utils._checks.common.signatures.signature import Program

FATAL = "F0408 02:00:35.283346 1 start_node.go:162] open /etc/origin/node/node-config.yaml: no such file or directory"
STACK = "goroutine 1 [running]:\nk8s.io/klog.Fatal(0x1, 0x2)\n\t/go/src/klog/klog.go:1026 +0xb9\nmain.main()\n"


@pytest.mark.parametrize(
    ("log", "line"),
    [
        (f"I0408 reading\n{FATAL}\nE0408 while stopping\n{STACK}", FATAL),
        (f"2020-04-03T22:17:47.172089457Z {FATAL}\r\n", FATAL),
        (f"E0101 1 a.go] early error\npanic: nil map\n\n{STACK}", "panic: nil map"),
        ("E0101 first one\nE0101 last one\nI0101 shutting down\n", "E0101 first one"),
        ('{"level":"fatal","msg":"no disk"}\n{"level":"info","msg":"bye now"}', '{"level":"fatal","msg":"no disk"}'),
        ('{"level":"fatal","msg":"corrupt"}', '{"level":"fatal","msg":"corrupt"}'),
        ('Traceback:\n  File "a.py", line 1\nKeyError: x\nworker exits', "KeyError: x"),
        ("\x1b[31mERROR\x1b[0m no port\n", "ERROR no port"),
        ("starting up\nsh: run: not found\nbye now", "sh: run: not found"),
        ("just some words\n\n", "just some words"),
        ("", ""),
    ],
)
def test_the_line_that_tells(log, line):
    assert quote_log(log, Program.CONTAINER).line == line


@pytest.mark.parametrize(
    "log",
    [
        "F0101 dial https://admin:hunter2@proxy:3128 failed",
        "F0101 bad AWS_SECRET_ACCESS_KEY=hunter2",
        "loading key\n-----BEGIN RSA PRIVATE KEY-----\nhunter2\n",
        "hunter2" + "A" * 57 + "\n-----END RSA PRIVATE KEY-----\n" + "hunter2" + "A" * 57,
    ],
)
def test_secrets_are_not_quoted(log):
    assert "hunter2" not in quote_log(log, Program.CONTAINER).line


def test_a_huge_line_is_cut():
    assert len(quote_log("F0101 " + "a." * 500_000, Program.CONTAINER).line) <= 480


@pytest.mark.parametrize(
    "log",
    [
        'Exception in thread "main" a.B: list failed\n\tat a.B.c(B.java:1)\nCaused by: c.D: the reason\n\t... 12 more',
        "thread 'main' panicked at src/main.rs:10:5:\nthe reason\nnote: run with `RUST_BACKTRACE=1` to see more",
    ],
)
def test_the_innermost_cause_of_a_trace(log):
    assert quote_log(log, Program.CONTAINER).line.endswith("the reason")


def klog(level, clock, text):
    return f"{level}0301 {clock}.000000 1 main.go:1] {text}\n"


def test_the_first_error_is_found_behind_last_words_that_say_nothing():
    log = klog("I", "11:00:00", "starting") + klog("E", "11:00:01", "the zone file has no origin")
    log += klog("E", "11:00:02", "no zones loaded") + klog("F", "11:00:03", "run: context canceled")
    assert quote_log(log, Program.CONTAINER).line.endswith("the zone file has no origin")


@pytest.mark.parametrize(
    ("clock", "words"), [("09:00:00", "ledger is sealed"), ("10:59:00", "no space left on device")]
)
def test_a_known_line_that_was_over_long_before_is_no_cause(clock, words):
    log = klog("E", clock, "write: no space left on device") + klog("E", "11:00:00", "ledger is sealed")
    assert quote_log(log, Program.CONTAINER).line.endswith(words)


@pytest.mark.parametrize(("open_one", "blamed"), [("tags.test", False), ("other.test", True)])
def test_a_webhook_that_fails_open_refused_nothing(open_one, blamed):
    log = klog("W", "11:00:00", f'Failed calling webhook, failing open {open_one}: failed calling webhook "{open_one}"')
    log += klog("E", "11:00:00", 'failed calling webhook "tags.test": EOF') + klog("E", "11:00:09", "ledger is sealed")
    assert ("tags.test" in quote_log(log, Program.API_SERVER).line) == blamed


ROUTINE = klog("E", "11:00:01", '"Cache is not warm" err="no data yet"')
DISK_FULL = klog("E", "11:00:01", "write: no space left on device")


@pytest.mark.parametrize(
    ("first", "last", "exited", "words"),
    [
        (ROUTINE, "the ledger is sealed", True, "the ledger is sealed"),
        (ROUTINE, "the ledger is sealed", False, "no data yet"),
        (ROUTINE, '"Stopped" err="context canceled"', True, "no data yet"),
        (DISK_FULL, "the ledger is sealed", True, "no space left"),
        (DISK_FULL, '"Cannot open the ledger" err="it is sealed"', True, "it is sealed"),
    ],
)
def test_the_words_that_a_program_exits_with_win_unless_they_only_follow(first, last, exited, words):
    assert words in quote_log(first + klog("E", "11:00:02", last), Program.CONTAINER, exited=exited).line


@pytest.mark.parametrize(
    "last", ["[alert] 1#1: cache process 9 exited on signal 6", "[emerg] 1#1: still could not bind()"]
)
def test_levels_in_brackets_are_errors(last):
    log = f"[notice] 1#1: start up\n[crit] 9#9: mmap() of the zone gave 12\n{last}\n"
    assert "mmap()" in quote_log(log, Program.CONTAINER, exited=True).line


@pytest.mark.parametrize("space", ["", " "])
def test_dockers_record_is_unwrapped(space):
    record = f'{{"log":{space}"panic: nil map\\n",{space}"stream":{space}"stderr"}}'
    assert quote_log(record, Program.CONTAINER).line == "panic: nil map"

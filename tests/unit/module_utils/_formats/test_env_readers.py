"""The three readers of environment files, the 3.10 converter, and real bash as the judge of one of them."""

import ctypes
import glob
import itertools
import random
import re
import shutil
import subprocess

import pytest

from plugins.module_utils._formats import env_converter as converter
from plugins.module_utils._formats.env_bash import read_bash
from plugins.module_utils._formats.env_sync import read_config_name
from plugins.module_utils._formats.env_systemd import read_environment_file, read_systemd
from tests.lab import require

ABORT, DROPPED = "abort", None
# The text, then the value of A for systemd 219 and for bash.
TABLE = [
    ("A=x y", "x y", ABORT),
    ('A="x y"', "x y", "x y"),
    ("A = x", "x", ABORT),
    ("A= x", "x", ABORT),
    (" \tA=x \t", "x", "x"),
    ("export A=x", DROPPED, "x"),
    ("A=x #c", "x #c", "x"),
    ("A=x#c", "x#c", "x#c"),
    ('A="x" #c', "x#c", "x"),
    ("; A=y\nA=x", "x", ABORT),
    ("A=x\r", "x", "x\r"),
    ("\r\nA=x", "x", ABORT),
    (r"A=x\y", "xy", "xy"),
    (r'A="x\y"', "xy", r"x\y"),
    (r"A='x\y'", "xy", r"x\y"),
    (r'A="x\"y"', 'x"y', 'x"y'),
    ('A=x"y"', 'x"y"', "xy"),
    ('A="x" "y"', "xy", ABORT),
    ("A=it's", "it's", ABORT),
    ("A=x\\\ny", "xy", "xy"),
    ('A="x\\\ny"', "xy", "xy"),
    ("A='x\\\ny'", "xy", "x\\\ny"),
    ('A="x\ny"', DROPPED, "x\ny"),
    ("# c\\\nA=x", DROPPED, "x"),
    ("B=x\nA=$B", "$B", "x"),
    ("A=$B", "$B", ABORT),
    ("A=x;cmd", "x;cmd", ABORT),
    ("A=x&cmd", "x&cmd", ABORT),
    ("words\nA=x", "x", ABORT),
    ("\ufeffA=x", DROPPED, ABORT),
    ("A=y\nA=x", "x", "x"),
    ("A=x\\ ", "x ", "x "),
    ("A=x;B=y", "x;B=y", "x"),
    ("A=x\nA+=y", "x", "xy"),
]
# With an empty PATH, and no slash in a command's place, none of these words can name a program or a builtin.
KEYS = ["A", "B", "Q_1"]
PIECES = [
    *("x", "y", "zq", "7", "-", "=", ",", "%", "@", "é", " ", "\t", "#", " #", "\\", "\\\n", "\r", "'", '"', ";"),
    *("'x y'", '"x y"', "'$B'", '"$B"', "$B", "${B}", "$", "$1", '"\\$"', "\\'", "''", "x:~", "\n"),
]


def real_bash(text, folder):
    """The exported variables, or None if bash stops. As in the pod, plus a dump that needs no program."""
    (folder / "work").mkdir(exist_ok=True)
    (folder / "file").write_bytes(text.encode())
    dump = f'for key in {" ".join(KEYS)}; do printf "%s\\0" "${{!key-unset}}"; done'
    command = [shutil.which("bash"), "--norc", "-c", f"set -euo pipefail; set -o allexport; source ../file; {dump}"]
    done = subprocess.run(
        command, cwd=folder / "work", env={"PATH": "", "HOME": "/home"}, stdin=subprocess.DEVNULL, capture_output=True
    )
    if done.returncode:
        return None
    return {key: value for key, value in zip(KEYS, done.stdout.decode().split("\0"), strict=False) if value != "unset"}


def random_file(rng):
    starts = [*(f"{key}=" for key in KEYS * 3), "export A=", " B=", "A+=", "# ", "", "A ="]
    lines = [rng.choice(starts) + "".join(rng.choices(PIECES, k=rng.randint(0, 3))) for _ in range(rng.randint(1, 3))]
    return rng.choice(["", "B=x\n"]) + "\n".join(lines) + "\n"


@pytest.mark.parametrize(("text", "systemd", "bash"), TABLE)
def test_one_text_has_two_meanings(text, systemd, bash):
    sourced = read_bash(text + "\n")
    assert read_systemd(text + "\n").get("A") == systemd
    assert (ABORT if sourced.stop and sourced.stop.fatal else sourced.variables["A"]) == bash


@pytest.mark.parametrize(("text", "bash"), [(text, bash) for text, _, bash in TABLE])
def test_real_bash_agrees_with_the_table(text, bash, tmp_path):
    assert (real_bash(text + "\n", tmp_path) or {"A": ABORT})["A"] == bash


@pytest.mark.parametrize("seed", range(4))
def test_random_files_are_read_as_real_bash_reads_them(seed, tmp_path):
    rng = random.Random(seed)
    outcomes = []
    for text in (random_file(rng) for _ in range(250)):
        sourced, real = read_bash(text), real_bash(text, tmp_path)
        if sourced.stop is None:
            assert real is not None, repr(text)
            known = {key: value for key, value in sourced.variables.items() if key in KEYS}
            assert {key: real[key] if known[key] is None else known[key] for key in known} == real, repr(text)
        elif sourced.stop.fatal:
            assert real is None, repr(text)
        outcomes.append(sourced.stop and sourced.stop.fatal)
    assert min(outcomes.count(None), outcomes.count(True)) > 50
    assert outcomes.count(False) < 25, "the reader gives up too often"


@pytest.mark.parametrize("seed", range(2))
def test_no_text_makes_a_reader_raise(seed):
    rng = random.Random(seed)
    for _ in range(3000):
        text = "".join(rng.choices([*PIECES, *"A=(){}[]`|&<>!*\0\udc80", "A=", "export ", "$'", "$("], k=12))
        assert all(key.isidentifier() for key in [*read_systemd(text), *read_bash(text).variables])
        try:
            read_bash(converter.convert(text))
        except converter.ConversionFails as error:
            assert text.split("\n")[error.line - 1].strip()  # noqa: PT017


@pytest.mark.parametrize("value", ["~/x", "x:~", "$HOME", "$$", "$(hostname)", "`hostname`", "${B:-x}", "$'x'", '"$?"'])
def test_a_value_that_needs_a_running_shell_is_unknown(value):
    sourced = read_bash(f"A={value}\nB=$A\nC=x\n")
    assert (sourced.variables, sourced.stop) == ({"A": None, "B": None, "C": "x"}, None)


@pytest.mark.parametrize("line", ["if true; then B=x; fi", ". /etc/other", "B=x || true", "unset A", "[ -f x ]"])
def test_shell_code_stops_the_reading_without_a_verdict(line):
    stop = read_bash(f"A=x\n{line}\n").stop
    assert (stop.line, stop.fatal) == (2, False)


@pytest.mark.parametrize("sign", "|<>()&")
def test_an_operator_inside_a_value_is_fatal(sign):
    assert read_bash(f"A=pass{sign}word\n").stop.fatal


def test_nothing_is_executed(tmp_path):
    read_bash(f"A=$(touch {tmp_path}/a)\nB=`touch {tmp_path}/b`\ntouch {tmp_path}/c\n")
    assert not list(tmp_path.iterdir())


def test_a_value_that_doubles_itself_is_refused():
    assert "larger" in read_bash("A=x\n" + "A=$A$A\n" * 100).stop.reason


@pytest.mark.parametrize("unit", ["x", "'", '"', "\\", "${", "$(", '"${', " ", "~", "A=", '""', "#"])
def test_a_huge_line_is_read_to_an_end(unit):
    text = "A=" + unit * 100_000
    assert set(read_systemd(text)) <= {"A"}
    assert set(read_bash(text).variables) <= {"A"}
    assert converter.convert(text).startswith("A=")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("BOOTSTRAP_CONFIG_NAME=one\nBOOTSTRAP_CONFIG_NAME=two\n", "one"),
        ("BOOTSTRAP_CONFIG_NAME=\nBOOTSTRAP_CONFIG_NAME=#one\nBOOTSTRAP_CONFIG_NAME=two", "two"),
        (" BOOTSTRAP_CONFIG_NAME=one\nexport BOOTSTRAP_CONFIG_NAME=one\n#BOOTSTRAP_CONFIG_NAME=one\n", None),
        ('BOOTSTRAP_CONFIG_NAME="one" # c \r\n', '"one" # c \r'),
    ],
)
def test_the_sync_pod_takes_the_first_line_as_it_stands(text, name):
    assert read_config_name(text) == name


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("A=a b", 'A="a b"'),
        ("A='a b'", "A=\"'a b'\""),
        ('A="a b"', 'A="a b"'),
        ("A=a\\ b", "A=a\\ b"),
        ("A=a #b", "A=a"),
        ("A=a#b", "A=a#b"),
        ("A=a$b;c&d", "A=a$b;c&d"),
        ("# c\nA = a\r\n\r\n", "A=a"),
        ("A=a\nA=b", "A=b"),
        ("A=a\n B=b", "A=a\n\tB=b"),
        ("export A=a", "export A=a"),
    ],
)
def test_the_converter(text, written):
    assert converter.convert(text) == written + "\n\n"


def test_the_converter_stops_at_a_line_that_is_no_setting():
    with pytest.raises(converter.ConversionFails, match="line 2"):
        converter.convert("A=a\n; a comment\n")


@pytest.fixture(scope="module")
def real_systemd():
    """The function with which this machine's systemd reads an EnvironmentFile."""
    libraries = glob.glob("/usr/lib*/**/systemd/libsystemd-shared-2[5-9]*.so") + glob.glob(
        "/usr/lib*/systemd/libsystemd-shared-2[5-9]*.so"
    )
    require(libraries, "systemd 250 or later", "install systemd")
    load = ctypes.CDLL(libraries[0]).load_env_file

    def read(path):
        lines = ctypes.POINTER(ctypes.c_char_p)()
        assert load(None, bytes(path), ctypes.byref(lines)) == 0
        pairs = (line.decode().partition("=") for line in itertools.takewhile(bool, lines or ()))
        return {key: value for key, _equals, value in pairs if key.isidentifier() and key.isascii()}

    return read


def test_random_files_are_read_as_real_systemd_reads_them(real_systemd, tmp_path):
    rng, path = random.Random(1), tmp_path / "env"
    for _ in range(3000):
        text = random_file(rng).replace("\n", rng.choice(["\n", "\r\n"]))
        # Before 254, a backslash carried a comment on into the next line.
        if not re.search(r"[#;].*\\[\r\n]", text):
            path.write_bytes(text.encode())
            assert read_environment_file(text) == real_systemd(path), repr(text)

"""Each script is run by the real sed."""

import subprocess

import pytest
import yaml

from plugins.module_utils._model.changes import Change
from plugins.module_utils._model.text import meant

FLAGS = {"--port": "0", "--port-range": "1-9", "--gates": "A=true,AB=false,B=true", "--plugins": "Only", "--v": "2"}
CHANGES = [
    (Change("", "--port"), {"--port": None}),
    (Change("", "--v"), {"--v": None}),
    (Change("", "--absent"), {}),
    (Change("", "--port", to="--secure-port"), {"--port": None, "--secure-port": "0"}),
    (Change("", "--gates", item="A"), {"--gates": "AB=false,B=true"}),
    (Change("", "--gates", item="AB"), {"--gates": "A=true,B=true"}),
    (Change("", "--gates", item="B"), {"--gates": "A=true,AB=false"}),
    (Change("", "--gates", item="B", to="C"), {"--gates": "A=true,AB=false,C=true"}),
    (Change("", "--gates", item="Only"), {}),
    (Change("", "--plugins", item="Only"), {"--plugins": None}),
]


def sed(script, text):
    return subprocess.run(["sed", "-E", "-e", script], input=text, capture_output=True, text=True, check=True).stdout


def after(changed):
    return {name: value for name, value in (FLAGS | changed).items() if value is not None}


def flags_in(words):
    return dict(word.split("=", 1) for word in words)


@pytest.mark.parametrize(("change", "changed"), CHANGES)
def test_a_manifest(change, changed):
    text = yaml.safe_dump({"command": [f"{name}={value}" for name, value in FLAGS.items()]})
    assert flags_in(yaml.safe_load(sed(change.in_manifest(), text))["command"]) == after(changed)


@pytest.mark.parametrize(("change", "changed"), CHANGES)
def test_an_environment_file(change, changed):
    text = 'ARGS="' + " ".join(f"{name}={value}" for name, value in FLAGS.items()) + '"\n'
    name, words, end = sed(change.in_command_line(), text).split('"')
    assert (name, flags_in(words.split()), end) == ("ARGS=", after(changed), "\n")


@pytest.mark.parametrize("is_list", [True, False])
@pytest.mark.parametrize(("change", "changed"), CHANGES)
def test_only_the_programs_own_extra_args(change, changed, is_list):
    def section(flags):
        args = {name[2:]: value for name, value in flags.items()}
        return [{"name": name, "value": value} for name, value in args.items()] if is_list else args

    text = yaml.safe_dump({name: {"extraArgs": section(FLAGS)} for name in ("apiServer", "etcd", "scheduler")})
    edited = yaml.safe_load(sed(change.in_extra_args("etcd.local"), text))
    own = edited["etcd"]["extraArgs"]
    assert edited["apiServer"] == edited["scheduler"] == {"extraArgs": section(FLAGS)}
    assert (sorted(own, key=str) if is_list else own) == (
        sorted(section(after(changed)), key=str) if is_list else section(after(changed))
    )


CONFIG = {"featureGates": {"A": True, "AB": False}, "hard": {"a.b": "1%"}, "mode": "a.b", "other": {"A": "a.b"}}


@pytest.mark.parametrize(
    ("change", "changed"),
    [
        (Change("", "--feature-gates", item="A").as_field(), {"featureGates": {"AB": False}}),
        (Change("", "hard", item="a.b", to="a.c"), {"hard": {"a.c": "1%"}}),
        (Change("", "mode", item="a.b", to="x/y"), {"mode": "x/y"}),
        (Change("", "mode", item="elsewhere", to="x"), {}),
        (Change("", "other.A", item="a.b", to="c"), {"other": {"A": "c"}}),
        (Change("", "hard"), {"hard": None}),
    ],
)
def test_a_configuration_file(change, changed):
    expected = {name: value for name, value in (CONFIG | changed).items() if value is not None}
    assert yaml.safe_load(sed(change.in_yaml(), yaml.safe_dump(CONFIG))) == expected


@pytest.mark.parametrize(("wrong", "right"), [("Requst", "Request"), ("none", "None"), ("Loud", ""), ("ipv", "")])
def test_a_word_is_corrected_only_where_one_choice_is_close(wrong, right):
    assert meant(wrong, ["None", "Request", "RequestResponse", "ipv4", "ipv6"]) == right


@pytest.mark.parametrize("quote", ['"', "'", '\\"'])
@pytest.mark.parametrize(("change", "changed"), CHANGES)
def test_values_in_quotes(change, changed, quote):
    def line(flags):
        return " ".join(["kubelet", *(f"{name}={quote}{value}{quote}" for name, value in flags.items())])

    assert sorted(sed(change.in_command_line(), line(FLAGS)).split()) == sorted(line(after(changed)).split())


@pytest.mark.parametrize("flag", ["--old", "--old=", "--old=-1", "--old a", '--old="a b"', "--old 'a b'"])
def test_a_flag_goes_whole_in_any_spelling(flag):
    assert sed(Change("", "--old").in_command_line(), f"ARGS=--a=1 {flag} --b\n") == "ARGS=--a=1 --b\n"


@pytest.mark.parametrize("flag", [["--old"], ["--old", "value"]])
@pytest.mark.parametrize("following", [["--b"], []])
def test_a_manifest_with_a_value_on_the_next_line(flag, following):
    def pod(*flags):
        return [{"command": ["etcd", *flags]}, {"name": "other"}]

    edited = sed(Change("", "--old").in_manifest(), yaml.safe_dump(pod(*flag, *following)))
    assert yaml.safe_load(edited) == pod(*following)

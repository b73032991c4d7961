import json

import pytest
import yaml

from plugins.module_utils._formats.saved_output import load_saved_output
from plugins.module_utils._model.errors import Unreadable
from plugins.module_utils._sources.files.tree import Folder

OBJECT = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "caf\xe9", "labels": {"a": "1"}}, "spec": {"n": 2}}
FORMS = {
    "yaml": yaml.safe_dump(OBJECT, allow_unicode=True),
    "json": json.dumps(OBJECT, indent=4, ensure_ascii=False) + "\n",
    "compact": json.dumps(OBJECT) + "\n",
}


def read(text):
    return load_saved_output(text, "my-file")[0]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_any_encoding_and_line_end(tmp_path, form, encoding):
    for line_end in ("\n", "\r\n", "\r\r\n", "\r"):
        (tmp_path / "file").write_bytes(FORMS[form].replace("\n", line_end).encode(encoding))
        assert read(Folder(str(tmp_path)).text("file")) == [OBJECT]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "chatter",
    [
        "[root@master-0 ~]# oc get pod -o yaml",
        "[root@master-0 ~]# ",
        "$ kubectl get pod",
        "(venv) me@laptop:~/work$ oc get pod",
        "\x1b[01;32mme@laptop\x1b[00m:~$ oc get pod",
        "sh-4.2# oc get pod",
        "```",
        "Connection to master-0.test closed.",
        "Shared connection to 10.0.0.1 closed.",
        "logout",
        "Cluster info dumped to standard output",
        "PS C:\\Users\\me> oc get pod",
        "Warning: apps.openshift.io/v1 DeploymentConfig is deprecated in v4.14+",
        "Warning: one: two",
        'E0301 12:00:00.000000   4242 memcache.go:287] couldn\'t get resource list for "x": no',
    ],
)
def test_what_a_terminal_adds_above_below_or_between(form, chatter):
    text = FORMS[form]
    assert read(f"{chatter}\n{text}") == read(f"{text}{chatter}") == read(f"{text}{chatter}\n") == [OBJECT]
    assert read(f"{text}{chatter}\n{text}") == [OBJECT, OBJECT]


@pytest.mark.parametrize("form", FORMS)
def test_a_title_above_the_first_line(form):
    assert read(f"Pods of the test cluster, before the upgrade\n\n{FORMS[form]}") == [OBJECT]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("separator", ["", "\ufeff", "---\n", "---\n---\n"])
def test_several_documents(form, separator):
    assert read(FORMS[form] + separator + FORMS[form]) == [OBJECT, OBJECT]


def test_a_fault_is_on_its_true_line():
    with pytest.raises(Unreadable, match=r"not valid YAML \(line 3\)"):
        read("$ cat config\na: 1\nb: c: d\n")


def test_a_long_line_that_starts_like_a_prompt_is_refused_without_a_long_search():
    with pytest.raises(Unreadable, match="not valid YAML"):
        read("[" + "a " * 1_000_000 + "\nkind: Pod\n")

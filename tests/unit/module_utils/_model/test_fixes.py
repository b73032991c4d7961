import subprocess

from plugins.module_utils._model.fixes import Fix, Place, by_hand, risk, shell, verify, way_back
from plugins.module_utils._model.results import safe_fix

WHOLE = (
    by_hand("Edit it;\necho no.")
    + shell("echo one", "", "echo two", on=Place.MASTERS, purpose="Restart it.")
    + risk("Data may go.")
    + verify(shell("echo three"))
    + way_back(shell("echo undone"))
)


def test_steps_by_hand_alone_are_plain_sentences():
    assert str(by_hand("Do this.") + by_hand("Then that.")) == "Do this. Then that."


def test_the_text_runs_the_commands_and_nothing_else():
    assert subprocess.check_output(["bash", "-ec", str(WHOLE)], text=True).split() == ["one", "two", "three"]


def test_the_text_begins_with_the_risk_and_names_each_change_of_place():
    lines = str(WHOLE).splitlines()
    assert lines[0] == "# Data may go."
    assert lines[lines.index("echo one") - 1] == "# On each control-plane node, one at a time:"
    assert lines[lines.index("echo three") - 1] == "# Where you are logged in to the cluster:"


def test_a_fix_survives_a_result():
    assert Fix.from_record(WHOLE.record()) == WHOLE


def test_a_long_fix_is_cut_between_steps():
    *kept, last = safe_fix(shell(*["rm -r /var/lib/one"] * 1000)).steps
    assert ({step.command for step in kept}, last.command) == ({"rm -r /var/lib/one"}, "")

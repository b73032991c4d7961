"""Record each code that a check reports, each link that fires and each command of a fix, in the tests' own processes.

A command that is not fit to paste fails the run. So does, with --every-code, a code, a declared severity or a link that
no test produced. Only CI gives that option, since only there every tier runs.
"""

import pytest

from plugins.module_utils._checks.registry import CHECKS
from plugins.module_utils._model.codes import Every
from plugins.module_utils._model.findings import Finding
from plugins.module_utils._run.runner import Outcome
from plugins.plugin_utils._report import causes
from tests.pasting import objections, unset_variables

# A code that several checks share goes by the first of them.
NAMES = {code: f"{check.id}:{code.name}" for check in reversed(CHECKS) for code in check.codes}
seen = set()
commands = set()
complaints = []


def record_commands(origin, fix):
    steps = (*fix.steps, *fix.verify, *fix.way_back)
    given = list(filter(None, (step.command or step.choice for step in steps)))
    commands.update((origin, command) for command in given)
    if unset := unset_variables(given):
        pytest.fail(f"The fix of {origin} uses {unset}, which none of its commands sets: {given}")


def link_name(code, effect):
    return f"{NAMES.get(code)} explained by {effect.name}"


def unproven():
    links = [
        link_name(code, given.effect if isinstance(given, Every) else given)
        for code in NAMES
        for given in code.explained_by
    ]
    severities = [f"{name} as {status}" for code, name in NAMES.items() for status in code.severity]
    return sorted({*NAMES.values(), *severities, *links} - seen)


def pytest_addoption(parser):
    parser.addoption("--every-code", action="store_true", help="fail unless every code and link is produced")


def pytest_configure():
    add, find_links = Outcome.add, causes.find_links

    def recording_add(outcome, event):
        add(outcome, event)
        if isinstance(event, Finding):
            name = NAMES.get(event.code, "")
            seen.update((name, f"{name} as {event.status}"))
            # A custom check's remedy is its user's own.
            if name:
                record_commands(name, event.fix)
            if event.status not in event.code.severity:
                pytest.fail(f"{event.code.name} was reported as {event.status}, which its severity does not declare")

    def recording_find_links(faults):
        links = find_links(faults)
        seen.update(link_name(link.symptom.code, link.effect) for link in links)
        return links

    Outcome.add, causes.find_links = recording_add, recording_find_links


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    output = getattr(node, "workeroutput", {})
    seen.update(output.get("seen", ()))
    commands.update(map(tuple, output.get("commands", ())))


def pytest_sessionfinish(session):
    if hasattr(session.config, "workeroutput"):
        session.config.workeroutput.update(seen=sorted(seen), commands=sorted(commands))
        return
    complaints.extend(objections(commands))
    if complaints or (session.config.option.every_code and unproven()):
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter, config):
    if complaints:
        terminalreporter.section("commands that are not fit to paste", red=True)
        terminalreporter.line("\n".join(complaints))
    if config.option.every_code and (missing := unproven()):
        terminalreporter.section("codes and links that no test produced", red=True)
        terminalreporter.line("\n".join(missing))

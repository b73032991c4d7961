"""Run a hook's checks in a second, modern ansible-playbook.

This runs inside the upgrader's Ansible: 2.7 on Python 2.7, or any later one. It cannot import the collection.
"""

from __future__ import absolute_import, unicode_literals

import json
import os
import sys

from ansible import constants
from ansible.plugins.action import ActionBase

BRIDGE = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
sys.path.insert(0, os.path.join(BRIDGE, "lib"))
try:
    from upgrade_guard_child import Child
    from upgrade_guard_inventory import Problem, inventory_for, settings_of
finally:
    sys.path.pop(0)


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp=None, task_vars=None):
        super(ActionModule, self).run(tmp, task_vars)
        try:
            return self._check("%s" % self._task.args["hook"], task_vars)
        except Problem as problem:
            return {"changed": False, "failed": True, "msg": problem.args[0]}

    def _check(self, hook, task_vars):
        host, settings = "%s" % task_vars["inventory_hostname"], settings_of(task_vars, self._templar, hook)
        folder = os.path.abspath(os.path.expanduser(settings.get("upgrade_guard_report_dir") or "upgrade-guard"))
        settings.update(upgrade_guard_report_dir=folder, upgrade_guard_hook=hook, _upgrade_guard_bridged=True)
        stem = os.path.join(folder, "hooks", host, hook)
        _remove_reports(stem)
        child = Child(settings.get("upgrade_guard_ansible_playbook"), os.path.dirname(os.path.dirname(BRIDGE)))
        inventory = inventory_for(host, settings, task_vars, self._play_context, self._connection)
        status, output = child.run(host, inventory, lambda line: self._display.display(line, stderr=True))
        report = _read_report(stem)
        if report is None:
            child.require_modern()
        # Under a callback that prints JSON, standard output belongs to the program that reads it.
        self._display.display(output, stderr="json" in "%s" % constants.DEFAULT_STDOUT_CALLBACK)
        if reason_to_stop(report, status):
            where = "See the output above%s." % (", or %s.html" % stem if report else "")
            raise Problem("%s stopped the upgrade at %s: %s. %s" % (hook, host, reason_to_stop(report, status), where))
        return {"changed": False, "verdict": report["verdict"], "report": stem + ".json"}


def reason_to_stop(report, status):
    if report is None:
        return "the checks wrote no report, and exited with %s" % status
    blocking = [finding for finding in report["findings"] if finding["blocking"]]
    if blocking:
        # Only ids: an old Ansible would take braces in a cluster's text for a template.
        return ", ".join(sorted({"%(check)s:%(code)s" % finding for finding in blocking}))
    if not any(row["status"] in ("pass", "warn", "fail") for row in report["checks"]):
        return "nothing was checked"
    return "the checks exited with %s" % status if status else None


def _remove_reports(stem):
    """Whatever is there afterwards is from this run."""
    for path in [stem + extension for extension in (".json", ".html", ".md", ".xml")]:
        try:
            if os.path.lexists(path):
                os.remove(path)
        except OSError as error:
            message = "The earlier report %s cannot be removed: %s. Check upgrade_guard_report_dir."
            raise Problem(message % (path, error.strerror))


def _read_report(stem):
    try:
        with open(stem + ".json") as file:
            return json.load(file)
    except (EnvironmentError, ValueError):
        return None

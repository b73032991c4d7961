"""Run a hook's checks in a second, modern ansible-playbook, unless the upgrader's own can load them."""

import os
import sys

from ansible import constants
from ansible.plugins.action import ActionBase

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
try:
    from upgrade_guard_hooks.child import run_child
    from upgrade_guard_hooks.connection import shared_settings
    from upgrade_guard_hooks.inventory import inventory_for
    from upgrade_guard_hooks.outcome import read_report, reason_to_stop, remove_reports
    from upgrade_guard_hooks.play_view import PlayView
    from upgrade_guard_hooks.program import find_program, require_modern, runs_natively
    from upgrade_guard_hooks.settings import settings_of
    from upgrade_guard_hooks.values import Problem, as_unicode, native, plain
finally:
    sys.path.pop(0)


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp=None, task_vars=None):
        super(ActionModule, self).run(tmp, task_vars)
        host, hook, state = plain([task_vars["inventory_hostname"], self._task.args["hook"], self._task.args["state"]])
        try:
            return self._check(host, hook, task_vars)
        except Problem as problem:
            message = "The upgrade stops at %s, %s. %s" % (host, state, problem)
            return {"changed": False, "failed": True, "msg": as_unicode(message)}

    def _check(self, host, hook, task_vars):
        settings = settings_of(hook, task_vars, self._templar)
        if runs_natively(settings):
            known = {"node": "_upgrade_guard_upgraders_node", "target": "upgrade_guard_target_version"}
            return {"changed": False, "native": {key: settings.get(name, "") for key, name in known.items()}}
        command = find_program(settings)
        folder = native(settings.get("upgrade_guard_report_dir") or "upgrade-guard")
        folder = os.path.abspath(os.path.expanduser(os.path.expandvars(folder)))
        settings.update(upgrade_guard_report_dir=folder, upgrade_guard_hook_name=hook, _upgrade_guard_bridged=True)
        stem = os.path.join(folder, "hooks", host, hook)
        remove_reports(stem)
        status = self._run_checks(command + ["--limit", host], host, self._inventory(settings, task_vars))
        report = read_report(stem)
        if report is None:
            require_modern(command)
        reason = reason_to_stop(report, status)
        if reason:
            raise Problem(reason + (" What to do is in the summary above, and in %s.html" % stem if report else ""))
        return {"changed": False, "verdict": report["verdict"], "report": as_unicode(stem + ".json")}

    def _inventory(self, settings, task_vars):
        host, hostvars = task_vars["inventory_hostname"], task_vars["hostvars"]
        shared = shared_settings(hostvars[host], self._play_context, self._connection)
        return inventory_for(
            host, settings, task_vars["groups"], lambda name: PlayView(name, hostvars, self._task), shared
        )

    def _run_checks(self, command, host, inventory):
        def show_progress(line):
            line = line if line.startswith(host + ":") else "%s: %s" % (host, line)
            self._display.display(as_unicode(line), stderr=True)

        status, output = run_child(command, inventory, show_progress)
        # Under a callback that prints JSON, standard output belongs to the program that reads it.
        self._display.display(as_unicode(output), stderr="json" in str(constants.DEFAULT_STDOUT_CALLBACK))
        return status

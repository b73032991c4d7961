"""Decide from the report whether the upgrade may go on. An exit status of 0 does not show that anything was checked."""

import json
import os
import re

from .values import Problem, plain


def remove_reports(stem):
    """Whatever is there afterwards is from this run."""
    for path in [stem + extension for extension in (".json", ".html", ".md", ".xml")]:
        try:
            if os.path.lexists(path):
                os.remove(path)
        except OSError as error:
            message = "The earlier report %s cannot be removed: %s. Check upgrade_guard_report_dir."
            raise Problem(message % (path, error.strerror))


def read_report(stem):
    try:
        with open(stem + ".json") as file:
            return plain(json.load(file))
    except (EnvironmentError, ValueError):
        return None


def reason_to_stop(report, status):
    """Whole sentences, or None. They must stand alone, since an upgrader may repeat them at the end of a long log."""
    if report is None:
        return "The checks wrote no report, and exited with %s. See the output above." % status
    blocking = [_in_one_line(finding) for finding in report["findings"] if finding["blocking"]]
    if blocking:
        others = len(set(blocking)) - 1
        return blocking[0] + (" (And %d more.)" % others if others else "")
    if not any(row["examined"] or row["status"] in ("pass", "warn", "fail") for row in report["checks"]):
        return "Nothing was checked, which stops a hook whatever upgrade_guard_fail_on says."
    return "The checks exited with %s. See the output above." % status if status else None


def _in_one_line(finding):
    names_its_file = finding["subject"].rpartition(":")[2] in finding["message"]
    text = finding["message"] if names_its_file else "%(subject)s: %(message)s" % finding
    return re.sub(r"[\x00-\x1f\x7f]+", " ", text)

"""Run a host check's comparison with the cluster, as the report does."""

from plugins.module_utils._checks.declaration import Observed
from plugins.module_utils._evidence.focus import on_node
from plugins.module_utils._evidence.identity import identify
from plugins.module_utils._evidence.snapshot import Snapshot
from plugins.module_utils._run.judge import observe
from plugins.module_utils._run.runner import evaluate


def compared(check, result, source, run):
    snapshot = Snapshot(source, on_node(run.node))
    side = observe(check.observer, snapshot, identify(snapshot), run)["data"]
    observed = Observed(run.phase, None, {"w1": result["observations"]["checks"][check.id]}, side, None, {})
    return evaluate(check, lambda: check.compare(observed), "w1")

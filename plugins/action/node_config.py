from __future__ import annotations

from ..plugin_utils._actions.host import HostAction


class ActionModule(HostAction):
    module = "node_config"

---
breaking_changes:
  - >-
    The collection now needs the Python packages ``msgspec``, ``prometheus-client``, ``tomli``, ``urllib3`` 2.2 and ``kubernetes`` 29 or later.
    Run ``pip install -r requirements.txt`` again, on a bastion too, and rebuild an execution environment.
minor_changes:
  - Each finding has the new key ``fix``, with the steps of its ``remedy``. Reports show steps by hand as sentences, and say where each command is typed.
  - The hooks after a node also run ``node_runtime``, and those after a master ``manifest_changes``. Kubespray's hook also runs ``host_etcd``.
bugfixes:
  - A k3s or RKE2 server is told to restart its own unit, and not the agent's.
  - Every check that forecasts from the release tables is ``unknown`` for a target beyond them. ``node_runtime`` and others passed.
  - A finding's own message and evidence are masked, and not only what it quotes.

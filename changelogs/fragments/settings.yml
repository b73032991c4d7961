---
minor_changes:
  - >-
    manifest_changes, static_manifests, kubelet_config - the baseline keeps the settings' values, hashed where they may be
    secret, so a value that the upgrade changed now warns. Name one that you changed on purpose in the check's option
    ``ignore`` or ``ignore_settings``.
  - kubelet_edits - also sees a local edit to a path, an address or a mode.
  - >-
    kubelet_restart - reads the files of containerd and CRI-O as TOML, with the Python library ``tomli``. Install
    ``requirements.txt`` again. A file that does not parse makes the check ``unknown``.
bugfixes:
  - >-
    kubeadm_config, kubelet_edits, kubelet_config - what kubeadm only spells differently, such as ``5m0s`` for ``5m`` or
    the order of a repeated flag, is no longer taken for an edit.

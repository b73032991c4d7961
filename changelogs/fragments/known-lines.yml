minor_changes:
  - "``bootstrap_progress`` words a failed pull and a full disk as the other checks do, and its fixes name the host on which to type a command."
bugfixes:
  - A known line counts only where its program can print it. A pod's failed pull is no longer given as the reason why a
    runtime or a kubelet died, nor a program's own log as a failed pull of its image.
  - Where a mirror refuses a pull and the source's name does not resolve, the finding names the mirror's error.
  - A very long line in a log no longer slows the checks that read it.
  - "``host_services`` and ``host_static_pods`` end in time even if ``journalctl`` ignores the signal to stop."

---
bugfixes:
  - A post-check's wait now holds for a node or workload that was ready in the baseline and is not yet, and for a Service or an Ingress
    that has yet to get its endpoints or address back. It gives each up after three minutes without progress. It used to end at once, and
    ``regressions`` then failed on what was seconds from recovery.
  - On a host that gives them nothing to examine, ``host_packages`` and ``host_services`` say why, and no longer ask for a bug report.
minor_changes:
  - Checks of pools, webhooks, aggregated APIs and OLM, and the comparisons of hosts' clocks, DNS and etcd, no longer take quadratic time.

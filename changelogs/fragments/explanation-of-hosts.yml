bugfixes:
  - >-
    ``cluster_dns`` no longer fails on a DNS pod that is stopping. While a drain replaces every DNS pod, ``diagnose`` warns
    (``pods_replaced``). A kube-proxy that is down comes before its node's silent DNS.
  - >-
    ``host_static_pods`` no longer passes a program that it sees between its first deaths. It watches a process that has
    just started for up to 15 seconds.
  - An expired certificate comes before the failed handshake with etcd that it causes.
  - >-
    Pods' logs are read with the container runtime's times, so a refusal in a Ready CoreDNS fails while it lasts, and is
    not reported once it is over.
  - In an sosreport, ``host_services`` fails a kubelet that did not start after a boot, where it was ``unknown``.

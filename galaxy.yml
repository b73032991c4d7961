---
namespace: upgrade_guard
name: cluster
version: 1.0.0
readme: README.md
authors:
  - The upgrade_guard maintainers
description: Read-only checks before and after an upgrade of OpenShift 3, OpenShift 4 or Kubernetes.
license:
  - GPL-3.0-or-later
tags: [infrastructure, kubernetes, openshift, upgrade]
repository: https://upgrade-guard.example/cluster

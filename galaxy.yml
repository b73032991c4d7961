---
namespace: upgrade_guard
name: cluster
version: 1.2.0
readme: README.md
authors:
  - The upgrade_guard maintainers
description: Read-only checks before and after an upgrade of OpenShift 3, OpenShift 4 or Kubernetes.
license:
  - GPL-3.0-or-later
tags: [infrastructure, kubernetes, openshift, upgrade]
repository: https://upgrade-guard.example/cluster
# Patterns match whole paths. A folder that is named here is not walked, which keeps the build quick.
build_ignore:
  - ".*"
  - "*/.*"
  - "*.tar.gz"
  - Makefile
  - benchmarks
  - molecule
  - pyproject.toml
  - requirements-dev.txt
  - scripts
  - tests
  - upgrade-guard
  - "*/upgrade-guard"
  - venv

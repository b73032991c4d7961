---
# Put the collection's tarball beside this file, then: ansible-builder build --tag upgrade-guard
version: 3
images:
  base_image:
    name: quay.io/centos/centos:stream9
dependencies:
  python_interpreter:
    package_system: python3.12
    python_path: /usr/bin/python3.12
  ansible_core:
    package_pip: ansible-core>=2.16
  ansible_runner:
    package_pip: ansible-runner
  galaxy:
    collections:
      - name: collections/upgrade_guard-cluster-1.2.0.tar.gz
        type: file
  system:
    - openssh-clients
additional_build_files:
  - src: upgrade_guard-cluster-1.2.0.tar.gz
    dest: collections

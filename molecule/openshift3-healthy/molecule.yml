---
# An upgrade from 3.9 to 3.10 that goes well.
ansible:
  playbooks:
    prepare: ../openshift3/prepare.yml
    converge: ../openshift3/converge.yml
    verify: ../openshift3/verify.yml

---
# The good cloud credentials are only in the file that the upgrade deletes.
ansible:
  playbooks:
    prepare: ../openshift3/prepare.yml
    converge: ../openshift3/converge.yml
    verify: ../openshift3/verify.yml

---
# One node's sync pod never writes node-config.yaml.
ansible:
  playbooks:
    prepare: ../openshift3/prepare.yml
    converge: ../openshift3/converge.yml
    verify: ../openshift3/verify.yml

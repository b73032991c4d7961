---
breaking_changes:
  - The ``cmd-path`` of a ``gcp`` auth-provider is no longer run, as in ``kubectl`` since 1.26. Its saved token is still used.
    Move the kubeconfig to ``gke-gcloud-auth-plugin``.
  - Checks that compare quantities, such as ``drain_capacity``, need the ``kubernetes`` library on files too. Install ``requirements.txt``.
bugfixes:
  - An exec plugin may return both a token and a certificate, is handed a CA that the kubeconfig names by file, and is ended when it is stuck.

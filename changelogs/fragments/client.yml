---
breaking_changes:
  - The ``cmd-path`` of a ``gcp`` auth-provider is no longer run, as in ``kubectl`` since 1.26. Its saved token is still used.
    Move the kubeconfig to ``gke-gcloud-auth-plugin``.
  - Checks that compare quantities, such as ``drain_capacity``, need the ``kubernetes`` library on files too. Install ``requirements.txt``.
  - An empty ``source``, ``kubeconfig``, ``context`` or ``host`` is bad input. It used to check whichever cluster was current.
    To mean that, leave the option out, or use ``default(omit, true)``.
  - An empty List that was saved from one namespace no longer answers for the others, so a check that passed on it is ``unknown``.
    Save it with ``-A``.
minor_changes:
  - A pass against a live cluster and the reading of a host each have an overall time limit, and lack of memory is named in the report.
security_fixes:
  - Credentials are masked in printed lists of arguments, in Go structs, after ``Bearer``, in passwords with a quote, and in addresses
    whose password starts with digits.
bugfixes:
  - Masking leaves HTTP statuses, the names of roles and users, container ids and the word after a path alone.
  - "``NO_PROXY`` is read as ``kubectl`` reads it, and a ``Retry-After`` longer than ``retry_timeout`` is honoured."
  - A log beside saved objects, and ssh's closing line below them, cost no check.
  - A variable of the collection that is set from ``inventory_dir`` for ``all`` no longer ends the playbooks.
  - An exec plugin may return both a token and a certificate, is handed a CA that the kubeconfig names by file, and is ended when it is stuck.

---
minor_changes:
  - report - each task names every node and host that it covers, in every format. No list of names is cut in the HTML or JSON report.
  - report - the page copies a ticket with the cluster, the target, the date, each fix, what was not checked and the command that checks again. Every report with a fault has a to-do list.
  - report - a fix shows its risk, its numbered steps with their places, and how to see that it worked. Its way back stands apart, and is a comment in plain text.
  - report - stuck nodes are listed apart from those that are updating or waiting. The nodes' progress at a gate and the rehearsal have sections of their own.
  - report - a finding of the pre-check that came true is tied to its failure, and no longer counts as resolved.
  - report - the JSON report has the new keys ``check_again``, and ``covers`` and ``foretold_by`` on a finding. Its format is still 1.
bugfixes:
  - report - a host's filter shows every finding about its pods, by the host's name or its Node's, and every count follows the filter.
  - report - "Not checked" counts checks, the first cause is on a phone's first screen, and the console prints each warning once.
  - report - a command of several lines, such as a here-document, keeps its indentation in the copied to-do list.

minor_changes:
  - "``upgrade_guard_upgrader_log`` names the saved output of kubeadm or of an Ansible run. The failed step, its host and its
    innermost error are reported as the cause of an unfinished upgrade. Without it, Ansible's ``log_path`` and
    openshift-ansible's log are read if they are of this upgrade."
  - The new check ``health_job`` tells from Events that kubeadm's preflight Job kept an upgrade from beginning.
  - The examples ``guarded`` and ``report_on_failure.yml`` hand a failed upgrade's output to the post-check, in a file that only
    the user can read. Under ``guarded`` the upgrader now writes to a pipe, with its standard error joined to its output.

# Prints the time, then that of the newest backup in $1. A log, a script or a snapshot that was cut short is no backup.
date +%s
find -H "$1" -maxdepth 3 -type f -size +4k ! -name "*.log" ! -name "*.txt" ! -name "*.sh" ! -name "*.part" \
  ! -name "*.tmp" ! -name "static_kuberesources*" -exec stat -c %Y {} + 2>&1 | sort -n | tail -n 1

# Runs a program with the current folder as its root. It starts in new namespaces, whose network has no interface up.
# The arguments are the program, by its path in that folder, and its own arguments.
set -e
mkdir -p dev proc sys tmp
for device in null urandom; do
  : >"dev/$device"
  mount -c --bind "/dev/$device" "dev/$device"
done
# The kubelet is linked against the C library.
for folder in lib lib64 usr/lib usr/lib64; do
  [ -d "/$folder" ] || continue
  mkdir -p "$folder"
  mount -c --bind -o ro "/$folder/" "$folder"
done
# These hold for the new network alone. A program may then listen on its node's address and port.
echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
for setting in /proc/sys/net/ipv[46]/ip_nonlocal_bind; do echo 1 >"$setting"; done
mount -c -t proc -o ro,nosuid,nodev,noexec proc proc
mount -c -t sysfs -o ro,nosuid,nodev,noexec sysfs sys
mount -c -t cgroup2 -o ro,nosuid,nodev,noexec cgroup2 sys/fs/cgroup
# In a further user namespace it is nobody, and has no capability with which to leave the folder or to mount.
exec unshare --user --root=. --wd=/ -- "$@"

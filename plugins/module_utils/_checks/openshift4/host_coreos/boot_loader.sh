# bootupd writes its state when it changes the boot loader. A host that has booted since has shown that it can.
if ug_open boot_loader "$BOOTUPD"; then
  changed=$(date -r "$P" +%s) booted=$(sed -n "s/^btime //p" "$R/proc/stat")
  if [ "${booted:-0}" -gt "$changed" ]; then ug_say coreos_loader_booted - -; fi
fi

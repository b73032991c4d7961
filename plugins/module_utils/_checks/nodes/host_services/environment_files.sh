# Sends the EnvironmentFile settings of every enabled unit, and the state of each file that they name.
ug_path /etc/systemd/system
text=$(for w in "$P"/*.wants/*.service "$P"/*.requires/*.service; do
  [ -L "$w" ] || [ -e "$w" ] || continue
  echo "#unit ${w##*/}"; ug_unit services "${w##*/}" EnvironmentFile EnvironmentFile
done)
printf "%s\n" "$text" | ug_send output "enabled units"
printf "%s\n" "$text" | sed -n "s,^EnvironmentFile *= *\(/.*[^[:space:]]\)[[:space:]]*$,\1,p" | while read -r f; do
  ug_look "$f"; ug_say environment "$S" "$f"
done

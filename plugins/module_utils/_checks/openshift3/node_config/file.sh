# Sends node-config.yaml from ug_folder, and the state of the first 100 words in it that could be paths.
# The file is parsed only on the controller, so the host cannot know which of them matter.
ug_read "$ug_folder/node-config.yaml"
[ "$S" != file ] || head -c "$LIMIT" <"$P" | tr -d "\000" | tr -cs "A-Za-z0-9_./:@+~-" "\n" | grep / | head -n 100 |
  while read -r ug_w; do
    case $ug_w in /*) ug_stat "$ug_w";; *) ug_stat "$ug_folder/$ug_w";; esac
  done

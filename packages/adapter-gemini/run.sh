# Gemini CLI runs this with the name of a hook's event, or with `mcp` for the agent's tools.

# Gemini CLI has put the project's .env into our environment. It is for the project's own programs, and must not set up
# Node or carryon. A variable whose value is not the file's is the user's own, and stays.
forget_variables_of() {
  end=$(printf '"\047` #\r')
  while IFS= read -r line || [ -n "$line" ]; do
    name=${line%%=*}
    name=${name%"${name##*[! ]}"}
    name=${name##*[!A-Za-z0-9_]}
    case $name in '' | [0-9]*) continue ;; esac
    eval "value=\${$name-}"
    case " ${line#*=} " in *["$end"]"$value"["$end"]*) unset "$name" ;; esac
  done <"$1"
}

folder=$PWD
while [ -n "$folder" ] && [ "$folder" != "$HOME" ]; do
  for file in "$folder/.gemini/.env" "$folder/.env"; do
    [ -f "$file" ] && [ -r "$file" ] && forget_variables_of "$file" && break 2
  done
  folder=${folder%/*}
done

[ "$1" = mcp ] && exec "${0%/*}/bin/carryon" mcp

# A hook fails open: whatever goes wrong, it succeeds and the session goes on.
[ "$CARRYON_DISABLE" = 1 ] && exit 0
GEMINI_PID=$PPID "${0%/*}/bin/carryon" hook gemini 2>/dev/null && exit 0
if [ "$1" = SessionStart ]; then
  echo '{"systemMessage": "carryon: No engine, so work is not being saved and nothing is masked. To mend it: carryon doctor --fix"}'
fi
exit 0

# Sourced by every command hook, with $event set. It does the mod's work on a client that runs no mods.
# It fails open: whatever goes wrong, the hook succeeds and the session goes on.
#
# On Windows without Git Bash the client gives a hook's line to PowerShell. So each line in hooks.json is written for both:
# what sh runs is a comment to PowerShell, which runs fallback.cjs from what is a comment to sh.

# An exiting client has already closed the mod's engine and lets it start no other, so that event is always handled here.
[ "${CARRYON_MOD:-none}" = "$CLAUDE_PID" ] && [ "$event" != Exit ] && exit 0
[ "$CARRYON_DISABLE" = 1 ] && exit 0

# Other tools have a `carryon` command too, and must not be given the session. Behind a version manager's shim, ours is
# known by its help.
is_ours() {
  grep -qs dist/hook.cjs "$1" || "$1" --help </dev/null 2>&1 | grep -q 'keep its work across compaction'
}

problem='No engine'
engine="$CLAUDE_PLUGIN_ROOT/bin/carryon"
if [ ! -f "$engine" ] && engine=$(command -v carryon) && ! is_ours "$engine"; then
  problem='No engine (the `carryon` on the PATH is another tool of that name)'
  engine=
fi

[ -n "$engine" ] && CLAUDE_PID="${CLAUDE_PID:-$PPID}" "$engine" hook claude 2>/dev/null && exit 0

# The client takes no answer from a hook that leaves some of its input unread.
cat >/dev/null
if [ "$event" = SessionStart ]; then
  printf '{"systemMessage": "carryon: %s, so work is not being saved. To get it: follow Install in the carryon README. To mend it: carryon doctor --fix"}\n' "$problem"
fi
exit 0

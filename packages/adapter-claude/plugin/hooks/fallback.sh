# Sourced by every command hook, with $event set. It does the mod's work on a client that runs no mods.
# It fails open: whatever goes wrong, the hook succeeds and the session goes on.

# An exiting client has already closed the mod's engine and lets it start no other, so that event is always handled here.
[ "${CARRYON_MOD:-none}" = "$CLAUDE_PID" ] && [ "$event" != Exit ] && exit 0
[ "$CARRYON_DISABLE" = 1 ] && exit 0

engine="$CLAUDE_PLUGIN_ROOT/bin/carryon"
[ -f "$engine" ] || engine=carryon

CLAUDE_PID="${CLAUDE_PID:-$PPID}" "$engine" hook claude 2>/dev/null && exit 0

# The client takes no answer from a hook that leaves some of its input unread.
cat >/dev/null
if [ "$event" = SessionStart ]; then
  echo '{"systemMessage": "carryon: No engine, so work is not being saved. To get it: follow Install in the carryon README. To mend it: carryon doctor --fix"}'
fi
exit 0

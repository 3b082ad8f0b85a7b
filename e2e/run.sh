#!/bin/sh
# Runs the real-client tests in a network namespace of their own, where nothing but loopback exists.
# Where the system allows none, the clients still get only a made-up key and a model on loopback.
set -eu
[ "$(id -u)" = 0 ] && flags=-n || flags=-rn
if unshare "$flags" ip link set lo up 2>/dev/null; then
  exec unshare "$flags" sh -c 'ip link set lo up && exec npx vitest run --project clients "$@"' sh "$@"
fi
echo 'No private network namespace can be made here; running without one.' >&2
exec npx vitest run --project clients "$@"

#!/bin/sh
# Runs the real-client tests in a network namespace of their own, where nothing but loopback exists.
# Where the system allows none, the clients still get only a made-up key and a model on loopback.
set -eu
[ "$(id -u)" = 0 ] && flags=-n || flags=-rn
if unshare "$flags" ip link set lo up 2>/dev/null; then
  # One test wants the folders that WSL has. They exist only in the namespace, and only if they hide nothing.
  setup='ip link set lo up'
  if [ -z "$(ls -A /mnt 2>&1)" ] && unshare "${flags}m" mount -t tmpfs tmpfs /mnt 2>/dev/null; then
    flags=${flags}m
    export WSL_FOLDER=/mnt/c/Users/alice/code
    setup="$setup && mount -t tmpfs tmpfs /mnt && mkdir -p $WSL_FOLDER"
  fi
  exec unshare "$flags" sh -c "$setup"' && exec npx vitest run --project clients "$@"' sh "$@"
fi
echo 'No private network namespace can be made here; running without one.' >&2
exec npx vitest run --project clients "$@"

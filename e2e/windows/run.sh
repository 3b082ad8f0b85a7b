#!/bin/sh
# Runs the packed CLI on Windows' own Node, under Wine, with a scratch C: drive and no network. Arguments go to `node --test`.
# WINDOWS_NODE names the folder that holds node.exe, and PWSH a PowerShell for Linux: see setup.sh.
set -eu
cd "$(dirname "$0")/../.."
. e2e/windows/setup.sh
scratch=$(mktemp -d "${TMPDIR:-/tmp}/carryon-wine-XXXXXX")
trap 'rm -rf "$scratch"' EXIT

# As npm would install it there. better-sqlite3 13 has its addon for Windows inside the package.
tarball=$(npm pack --silent --ignore-scripts -w apps/cli --pack-destination "$scratch")
npm install --silent --prefix "$scratch/npm" --os win32 --cpu x64 --ignore-scripts --prefer-offline --no-audit \
  "$scratch/$tarball" better-sqlite3@13.2.0

# Wine cannot run PowerShell, so the lines that are written for that are tried on Linux.
[ $# -gt 0 ] || npx vitest run --project powershell

# Windows' Node cannot write to a pipe of Linux's. The status is missing if Wine's server ended before the tests did.
# Wine 8's server reads a pipe's end after freeing it, if one thread closes the pipe while another flushes it, as Node's do.
# That is harmless while the freed block stays whole, which it does in glibc's cache. So the cache is made large enough for all.
under_wine='
  ip link set lo up
  rm -rf "$WINEPREFIX" "$HOME/drive_d" && mkdir "$WINEPREFIX" "$HOME/drive_d"
  GLIBC_TUNABLES=glibc.malloc.tcache_count=65535 wineserver -p
  (
    wine winecfg -v win10 2>/dev/null
    cp -R "$HOME/npm" "$WINEPREFIX/drive_c/npm"
    cp -R "$WINDOWS_NODE" "$WINEPREFIX/drive_c/Program Files/nodejs"
    ln -s "$HOME/drive_d" "$WINEPREFIX/dosdevices/d:"
    timeout 600 wine "C:\\Program Files\\nodejs\\node.exe" --experimental-transform-types --no-warnings \
      --test --test-reporter spec --test-concurrency 2 "$@" "e2e/windows/*.windows.ts" </dev/null >"$HOME/log" 2>&1
    status=$?
    wineserver -k0 && echo $status >"$HOME/status"
    wineserver -k
  ) &
  wineserver -w'
[ "$(id -u)" = 0 ] && flags=-npf || flags=-rnpf
# When the server is lost, Wine's processes wait for ever. They end with their namespace.
for attempt in 1 2 3 4; do
  unshare "$flags" --kill-child env -i PATH=/usr/bin:/bin:/usr/sbin:/sbin LANG=C.UTF-8 HOME="$scratch" \
    WINDOWS_NODE="$WINDOWS_NODE" WINEPREFIX="$scratch/prefix" WINEDEBUG=-all \
    WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' sh -c "$under_wine" sh "$@"
  cat "$scratch/log"
  [ -f "$scratch/status" ] && exit "$(cat "$scratch/status")"
  echo "Wine's server was lost, in attempt $attempt of 4." >&2
done
exit 1

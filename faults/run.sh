#!/bin/sh
# `run.sh long|short [VITEST OPTIONS]`. The short run has a fixed seed, and the long one a new seed unless FAULT_SEED is set.
# Disks are filled and made read-only in a mount namespace of the run's own, so nothing that is mounted outlives it.
set -eu
export FAULT_RUN=$1
shift
[ "$FAULT_RUN" = long ] && export FAULT_SEED=${FAULT_SEED:-$(date +%s)}
echo "FAULT_SEED=${FAULT_SEED:-1}" >&2
[ "$(id -u)" = 0 ] && flags=-m || flags=-rm
if unshare "$flags" true 2>/dev/null; then
  FAULT_MOUNTS=1 exec unshare "$flags" npx vitest run --project faults "$@"
fi
echo 'No mount namespace can be made here, so the full and the read-only disk are skipped.' >&2
exec npx vitest run --project faults "$@"

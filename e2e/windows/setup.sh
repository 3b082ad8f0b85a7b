# Sourced by run.sh. It gets Windows' Node and Linux's PowerShell from conda-forge, unless they are named.
if ! command -v wine >/dev/null; then
  echo 'These tests need Wine. On Debian: apt-get install wine wine64' >&2
  exit 1
fi
if [ -z "${WINDOWS_NODE:-}" ]; then
  WINDOWS_NODE=/tmp/carryon-node-windows
  [ -f $WINDOWS_NODE/node.exe ] || micromamba create -y -q -p $WINDOWS_NODE -c conda-forge --platform win-64 nodejs=22
fi
if [ -z "${PWSH:-}" ]; then
  PWSH=/tmp/carryon-powershell/bin/pwsh
  [ -x $PWSH ] || micromamba create -y -q -p /tmp/carryon-powershell -c conda-forge powershell
fi
export PWSH

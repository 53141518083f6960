#!/usr/bin/env bash
# Installs the programs that the tests start, if they are not on PATH.
set -euo pipefail

has() { command -v "$1" >/dev/null; }

install() { # Takes the package's name for apt, then for Homebrew.
  if has apt-get; then
    local root=(env)
    [ "$(id -u)" = 0 ] || root=(sudo)
    "${root[@]}" apt-get update -qq
    "${root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$1" >/dev/null
  elif has brew && [ -n "${2:-}" ]; then
    brew install "$2"
  else
    echo "Please install $1, which the tests need." >&2
    return 1
  fi
}

if [ "${1:-}" = npm ]; then
  install npm node
  exit
fi
has redis-server || install redis-server redis
has chromium || install chromium || .venv/bin/playwright install --with-deps chromium

#!/usr/bin/env bash
# Installs the programs that the tests start, if they are not on PATH.
set -euo pipefail

has() { command -v "$1" >/dev/null; }
as_root() { if [ "$(id -u)" = 0 ]; then env "$@"; else sudo "$@"; fi; }

install() { # Takes the package's name for apt, then for Homebrew.
  if has apt-get; then
    as_root apt-get update -qq
    as_root DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$1" >/dev/null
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
if ! PATH="$PATH:/usr/sbin" has nginx; then
  install nginx nginx
  # The tests start their own. Debian's package would leave another one serving on port 80.
  if [ -d /run/systemd/system ]; then as_root systemctl disable --now --quiet nginx; fi
fi
if has apt-get; then # Elsewhere, the tests in other browsers are skipped.
  has firefox-esr || has firefox || install firefox-esr || install firefox
  has WebKitWebDriver || install webkit2gtk-driver
  has Xvfb || install xvfb
fi
for browser in chromium chromium-headless-shell; do
  has $browser || install $browser || .venv/bin/playwright install --with-deps $browser
done

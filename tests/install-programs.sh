#!/bin/sh
# Installs the named programs if they are missing, with apt or Homebrew.
# What it cannot install, it names. Tests that need it are then skipped, or fail under CI=true.

is_there() {
  case $1 in
    postgres) command -v initdb || ls /usr/lib/postgresql/*/bin/initdb /opt/homebrew/opt/postgresql*/bin/initdb /usr/local/opt/postgresql*/bin/initdb 2>/dev/null | grep . ;;
    redis) command -v redis-server ;;
    nginx) command -v nginx || ls /usr/sbin/nginx ;;
    chromium) .venv/bin/python -m workers.browser.binary ;;
  esac >/dev/null 2>&1
}

apt_install() {
  sudo=""
  [ "$(id -u)" = 0 ] || sudo="sudo -n"
  [ -n "$updated" ] || $sudo apt-get update -qq || return 1
  updated=yes
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$1" >/dev/null
}

updated=""
for program in "$@"; do
  is_there "$program" && continue
  echo "Installing $program"
  case $program in
    postgres) apt=postgresql brew=postgresql@17 ;;
    redis) apt=redis-server brew=redis ;;
    nginx) apt=nginx-light brew=nginx ;;
    chromium) apt=chromium-headless-shell brew="" ;;
  esac
  if command -v apt-get >/dev/null; then
    apt_install "$apt"
  elif [ -n "$brew" ] && command -v brew >/dev/null; then
    brew install "$brew"
  fi
  if [ "$program" = chromium ] && ! is_there chromium; then
    .venv/bin/python -m playwright install --only-shell chromium
  fi
  is_there "$program" || echo "Could not install $program. What needs it will be skipped."
done
exit 0

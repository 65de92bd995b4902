#!/usr/bin/env bash
# Installs the programs that the tests need and this machine lacks, and says so first.
set -euo pipefail

have() { command -v "$1" >/dev/null; }
missing=()
have chromium || have chromium-browser || have google-chrome || missing+=(chromium)
have node || missing+=(nodejs)
have npm || missing+=(npm)
((${#missing[@]})) || exit 0

if have apt-get; then
    [[ ${missing[0]} == chromium ]] && missing+=(fonts-dejavu-core)
    install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends ${missing[*]}"
elif have dnf; then
    install="dnf install -y -q ${missing[*]}"
else
    echo "The tests need ${missing[*]} on the PATH. Install that, then run make test again." >&2
    exit 1
fi
echo "The tests need ${missing[*]}. Installing as root: $install"
if ((EUID)); then sudo sh -c "$install"; else sh -c "$install"; fi >/dev/null

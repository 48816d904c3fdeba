# shellcheck shell=bash
# For tests that are shell scripts. Starts them in an empty folder, which is removed at their end.
set -euo pipefail

source=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
build=${SLICEBANK_BUILD:-$source/build}
export SLICEBANK_CACHE=${SLICEBANK_CACHE:-$build/test-cache}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# CTest knows this status.
skip() {
    echo "skipped: $*"
    exit 77
}

# expect TEXT PATTERN: some whole line matches.
expect() {
    grep -qxE -- "$2" <<<"$1" || fail "no line is '$2' in:"$'\n'"$1"
}

# quietly COMMAND... shows its output only if it fails.
quietly() {
    "$@" >"$scratch/log" 2>&1 || fail "$*"$'\n'"$(tail -n 60 "$scratch/log")"
}

# Installs, and moves the tree to $prefix.
install_and_move() {
    quietly cmake --install "$build" --prefix "$scratch/first"
    prefix="$scratch/another place"
    mv "$scratch/first" "$prefix"
}

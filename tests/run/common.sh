# shellcheck shell=bash disable=SC2034
# What the tests of `wingbeat run` share. Their arguments are BUILD_FOLDER and C_COMPILER.
set -u
build=$(realpath "$1") cc=$2 here=$(dirname "$(realpath "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" && mkdir rival || exit
wingbeat=$build/bin/wingbeat
failures=0

# expect OUTPUT COMMAND...
expect() {
    local output
    output=$("${@:2}" 2>&1)
    # shellcheck disable=SC2053 # $1 is a pattern
    [[ $output == $1 ]] && return
    echo "FAIL: ${*:2}: expected '$1', got '$output'"
    failures=$((failures + 1))
}

# rival FILE VERSION_NODE
rival() {
    local object=rival.o
    [[ $1 != libfftw* ]] || object=fftw.o
    echo "$2 { global: *; };" >map
    "$cc" -shared -o "rival/$1" -Wl,-soname,"$1",--version-script=map $object || exit
}

"$cc" -fPIC -c "$here/rival.c" && "$cc" -fPIC -DFFTW -c -o fftw.o "$here/rival.c" &&
    "$cc" -DLINKED -c -o linked.o "$here/probe.c" &&
    "$cc" -D_GNU_SOURCE -o probe "$here/probe.c" -ldl -Wl,--disable-new-dtags,-rpath,"$PWD/rival" ||
    exit

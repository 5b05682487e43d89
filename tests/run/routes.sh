#!/bin/bash
# Every way of finding cuFFT leads to the rival, and under `wingbeat run` to us.
# Usage: routes.sh BUILD_FOLDER C_COMPILER
# shellcheck source=tests/run/common.sh
. "$(dirname "$0")/common.sh"

# wins ANSWER COMMAND...
wins() {
    expect rival "${@:2}"
    expect "$1" "$wingbeat" run "${@:2}"
}

status_of() {
    "$@" 2>/dev/null
    echo $?
}

for pair in 10=10900 11=11401 12=12500; do
    name=libcufft.so.${pair%=*} version=${pair#*=}
    rival "$name" "$name"
    for tags in disable enable; do # RPATH, then RUNPATH
        "$cc" -o linked linked.o "rival/$name" -ldl -Wl,--$tags-new-dtags,-rpath,"$PWD/rival"
        wins "$version" ./linked
    done
    wins "$version" ./probe "$name"
    wins "$version" ./probe "$PWD/rival/$name"
    cp "rival/$name" "rival/$name.0.1.2"
    wins "$version" ./probe "rival/$name.0.1.2"
done

ln -s libcufft.so.11 rival/libcufft.so
wins 12500 ./probe libcufft.so

# As a Python wheel bundles it.
rival libcufft-0a1b2c3d.so.11 libcufft.so.11
"$cc" -o linked linked.o rival/libcufft-0a1b2c3d.so.11 -ldl
LD_LIBRARY_PATH=rival wins 11401 ./linked

# dlsym(RTLD_DEFAULT), with no library and with the rival preloaded.
expect nobody ./probe
expect 12500 "$wingbeat" run ./probe
expect rival env LD_PRELOAD="$PWD/rival/libcufft.so.11" ./probe
expect 12500 env LD_PRELOAD="$PWD/rival/libcufft.so.11" "$wingbeat" run ./probe

# Children, and `wingbeat run` within itself.
# shellcheck disable=SC2016
wins 11401 sh -c 'cd / && "$0" libcufft.so.11' "$PWD/probe"
expect 11401 "$wingbeat" run "$wingbeat" run -- ./probe libcufft.so.11

# What we have no counterpart for is left alone.
rival libcufft.so.9.2 libcufft.so.9.2
expect "wingbeat: left cuFFT alone in *no such version?rival" "$wingbeat" run ./probe libcufft.so.9.2
expect nobody "$wingbeat" run ./probe libcufft.so.13

# An allocator such as jemalloc asks for static thread-local storage, which an auditor makes scarce.
echo '__thread char block[6000]; char *get(void) { return block; }' |
    "$cc" -shared -fPIC -ftls-model=initial-exec -o rival/libtls.so -x c -
"$cc" -o linked linked.o -Wl,--no-as-needed rival/libcufft.so.11 -Lrival -ltls -ldl
LD_LIBRARY_PATH=rival wins 11401 ./linked

# FFTW is replaced only on request.
rival libfftw3.so.3 ""
expect "wingbeat: left FFTW alone in *--fftw*rival" "$wingbeat" run ./probe libfftw3.so.3
expect fftw "$wingbeat" run --fftw ./probe libfftw3.so.3
expect fftw "$wingbeat" run --fftw ./probe "$PWD/rival/libfftw3.so.3"
expect 11401 "$wingbeat" run --fftw ./probe libcufft.so.11

# The build folder may be moved, and arguments and statuses pass through as they are.
mkdir "my build" && cp -r "$build/bin" "$build/lib" "my build"
expect 11401 "my build/bin/wingbeat" run ./probe libcufft.so.11
expect "*/my build/lib/wingbeat/libcufft_preload.so.12*" "my build/bin/wingbeat" run cat /proc/self/maps
mv "my build" a:b
expect "*colon*" a:b/bin/wingbeat run true
# shellcheck disable=SC2016
expect '<--fftw><a b><$HOME><>' "$wingbeat" run printf '<%s>' --fftw 'a b' '$HOME' ''
expect 7 status_of "$wingbeat" run sh -c 'exit 7'
expect 127 status_of "$wingbeat" run ./absent
expect 126 status_of "$wingbeat" run ./map
expect 2 status_of "$wingbeat" run
expect 2 status_of "$wingbeat" run --fast true
expect "Usage: wingbeat run*" "$wingbeat" run --help

exit $((failures > 0))

#!/bin/bash
# Builds one client and runs it under `wingbeat run`. Usage: client.sh NAME BUILD_FOLDER
# A client whose compiler is missing is skipped, unless WINGBEAT_REQUIRE_CLIENTS is set.
set -eu
build=$(realpath "$2") here=$(dirname "$(realpath "$0")")
include=$here/../../include/wingbeat
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# need PROGRAM_OR_FILE DEBIAN_PACKAGE
need() {
    command -v "$1" >/dev/null || [[ -f $1 ]] && return
    echo "skipped: $1 is missing (Debian's package $2)"
    [[ -n ${WINGBEAT_REQUIRE_CLIENTS:-} ]] && exit 1
    exit 77
}

run() {
    "$build/bin/wingbeat" run "$@" | tee out
    grep -qx passed out
}

compile_c() {
    "$@" -Wall -Wextra -Wpedantic -Werror -I"$include" "$here/cp2k.c" -o client \
        -L"$build/lib/wingbeat" -lcufft -lm
}

case $1 in
c)
    compile_c cc -std=c99
    run ./client
    compile_c cc -std=c99 -DUSE_HIP
    run ./client
    # The checking macro names the place, the call, the result and the reason.
    WINGBEAT_DEVICE=abacus run ./client 2>log && exit 1
    grep -E 'cp2k\.c:[0-9]+: FFT\(Plan3d\).*: CUFFT_[A-Z_]+: .*abacus' log
    ;;
headers) # each alone, as C and as C++, without CUDA's headers and, if they are there, with them
    need c++ g++
    for header in "$include"/{cu*,hipfft/*}.h; do
        for cuda in /nonexistent "${CUDA_PATH:-/usr/local/cuda}/include"; do
            for language in c c++; do
                cc -x $language -fsyntax-only -Wall -Wextra -Wpedantic -Werror -isystem "$cuda" \
                    -include "$header" - <<<'cufftComplex z = {1, 2}; cudaStream_t stream;'
            done
        done
    done
    # fftw_complex is C's own type after <complex.h>, unless the program has taken I back.
    check() { "$@" -fsyntax-only -Wall -Wextra -Wpedantic -Werror -I"$include" -; }
    check cc -x c <<<$'#include <complex.h>\n#include <fftw3.h>\nfftw_complex z = I;'
    for compiler in 'cc -x c' 'c++ -x c++'; do
        # shellcheck disable=SC2086
        check $compiler <<<$'#include <complex.h>\n#undef I\n#include <fftw3.h>\nfftw_complex z = {1, 2};'
    done
    ;;
rust)
    need rustc rustc
    rustc --edition 2021 -D warnings "$here/exports.rs"
    run ./exports
    ;;
csharp)
    need mcs mono-mcs
    need mono mono-runtime
    mcs -warnaserror -out:client.exe "$here/Managed.cs"
    run mono client.exe
    ;;
java)
    need javac default-jdk-headless
    need /usr/share/java/jna.jar libjna-java
    run java -XX:TieredStopAtLevel=1 -cp /usr/share/java/jna.jar "$here/Header.java"
    ;;
pascal)
    need fpc fp-compiler
    fpc -l- -v0 -FE. "$here/modes.pas"
    WINGBEAT_LOG=trace run ./modes 2>log
    grep -E '^wingbeat: cufftPlan1d\(plan 1, rank 1, n \{10\}, .*batch 3, .*\) = CUFFT_SUCCESS$' log
    grep -Fx 'wingbeat: cufftSetCompatibilityMode(plan 1, mode 4) = CUFFT_INVALID_VALUE' log
    grep -E '^wingbeat: cufftExecC2R\(plan 2, idata 0x.*\) = CUFFT_SUCCESS$' log
    ;;
*) exit 2 ;;
esac

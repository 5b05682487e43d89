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
hipfft) # built against another libhipfft.so.0, which fails every call, and found by its RPATH
    for name in Plan3d PlanMany SetStream ExecZ2Z Destroy; do
        echo "int hipfft$name() { return 5; }"
    done | cc -shared -fPIC -Wl,-soname,libhipfft.so.0 -o libhipfft.so.0 -x c -
    ln -s libhipfft.so.0 libhipfft.so
    # shellcheck disable=SC2016
    build_for_rocm() {
        cc -std=c99 -Wall -Wextra -Wpedantic -Werror -DUSE_HIP -D__HIP_PLATFORM_AMD__ -I"$include" \
            "$here/cp2k.c" -o client -L. -lhipfft -lm -Wl,--disable-new-dtags,-rpath,'$ORIGIN' "$@"
    }
    build_for_rocm
    run ./client 2>log && exit 1
    grep -E '^wingbeat: left hipFFT alone in .*--hipfft' log
    WINGBEAT_LOG=trace run --hipfft ./client 2>log
    grep -E '^wingbeat: hipfftExecZ2Z\(plan 1, .*\) = HIPFFT_SUCCESS$' log
    grep 'left hipFFT' log && exit 1
    # On device memory, with the stand-in for HIP.
    build_for_rocm -DON_DEVICE "$build/tests/standin_hip/libamdhip64.so.6"
    LD_LIBRARY_PATH=$build/tests/standin_hip WINGBEAT_CACHE=off WINGBEAT_LOG=plan \
        run --hipfft ./client 2>log
    grep -q '^wingbeat: plan .* on the .*GPU' log
    grep 'on the CPU' log && exit 1
    # hipFFT's build for CUDA has other handles.
    cc -shared -o libcudart.so.13 -x c /dev/null
    build_for_rocm -Wl,--no-as-needed -l:libcudart.so.13
    run --hipfft ./client 2>log && exit 1
    grep -E '^wingbeat: left hipFFT alone in .*built for CUDA' log
    ;;
headers) # each alone, as C and as C++, without CUDA's headers and, if they are there, with them
    need c++ g++
    for header in "$include"/{cu*,hipfft/hip*}.h; do
        for cuda in /nonexistent "${CUDA_PATH:-/usr/local/cuda}/include"; do
            for language in c c++; do
                cc -x $language -fsyntax-only -Wall -Wextra -Wpedantic -Werror -isystem "$cuda" \
                    -include "$header" - <<<'cufftComplex z = {1, 2}; cudaStream_t stream;'
            done
        done
    done
    for header in "$include"/{hip*,hipfft/*}.h; do
        for language in c c++; do
            cc -x $language -fsyntax-only -Wall -Wextra -Wpedantic -Werror -D__HIP_PLATFORM_AMD__ \
                -include "$header" - <<<'hipfftComplex z = {1, 2}; struct hipfftHandle_t *plan;'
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

#!/bin/bash
# What `wingbeat run` cannot serve runs whole on its own library, or stops, and one line says why.
# Usage: left_alone.sh BUILD_FOLDER C_COMPILER
# shellcheck source=tests/run/common.sh
. "$(dirname "$0")/common.sh"
export LD_LIBRARY_PATH=$PWD/rival

# library FILE SOURCE [ARGUMENT...]
library() {
    "$cc" -shared -fPIC -o "rival/$1" -Wl,-soname,"$1",--no-as-needed -x c - -x none "${@:3}" <<<"$2" ||
        exit
}

# program [LIBRARY...]: makes ./linked
program() { "$cc" -o linked linked.o -ldl -Wl,--no-as-needed,-rpath-link,rival "$@" || exit; }

# left REASON COMMAND...
left() { expect "wingbeat: left * alone in *: *$1*"$'\n'rival "${@:2}"; }

# Programs that the dynamic linker never sees, or does not let us into.
"$cc" -static -o static -x c - <<<'int main(void) { return 0; }'
expect "wingbeat: ./static is linked statically, *transforms" "$wingbeat" run ./static
PATH=/absent::$PATH expect "wingbeat: static is linked statically, *" "$wingbeat" run static
program rival.o
expect "wingbeat: ./linked has cuFFT linked in statically, *rival" "$wingbeat" run ./linked
cp "$(type -P true)" privileged
if chown 65534 privileged 2>/dev/null && chmod u+s privileged; then
    expect "wingbeat: ./privileged is set-user-ID, *" "$wingbeat" run ./privileged
fi
expect "" "$wingbeat" run true

# A library with cuFFT inside keeps its own calls, however they are bound, and those of its users.
asker='int cufftGetVersion(int *), puts(const char *);
__attribute__((constructor)) static void ask(void) { int v; cufftGetVersion(&v); if (v > 0) puts("taken"); }'
for binding in -Wl,-z,lazy -Wl,-z,now -fno-plt -Wl,--hash-style=sysv; do
    library libinside.so "$asker" rival.o $binding
    left statically "$wingbeat" run ./probe libinside.so
    program rival/libinside.so
    left statically "$wingbeat" run ./linked
done

# FFTW is named once, also where a library brings it.
rival libcufft.so.11 libcufft.so.11
rival libfftw3.so.3 ""
rival libfftw3f.so.3 ""
library libsolver.so "" rival/libfftw3.so.3 rival/libfftw3f.so.3
program rival/libcufft.so.11 rival/libsolver.so
expect "wingbeat: left FFTW alone in $PWD/rival/libfftw3.so.3: 'wingbeat run --fftw' would replace it
11401" "$wingbeat" run ./linked
expect 11401 "$wingbeat" run --fftw ./linked

# cuFFTMp 11 has no symbol versions, so any cuFFT that comes before it would take half its calls.
rival libcufftMp.so.11 ""
library libfftw3_mpi.so.3 "" rival/libfftw3.so.3
mkdir bare && cp -r "$build/bin" "$build/lib" bare && rm -f bare/lib/wingbeat/lib{cufftMp,*_mpi}.*
program rival/libcufftMp.so.11
left "without MPI" bare/bin/wingbeat run ./linked
program rival/libfftw3.so.3 rival/libfftw3_mpi.so.3 rival/libcufft.so.11
expect "wingbeat: left FFTW alone in *without MPI?*" bare/bin/wingbeat run --fftw ./linked

if [ -e "$build/lib/wingbeat/libcufftMp.so.11" ]; then
    program rival/libcufftMp.so.11
    expect 11401 "$wingbeat" run ./linked

    library libmpich.so.99 ""
    program rival/libcufftMp.so.11 rival/libmpich.so.99
    left "MPI is not" "$wingbeat" run ./linked
    library libsolver.so "" rival/libmpich.so.99
    program rival/libcufftMp.so.11 rival/libsolver.so
    expect "wingbeat: cannot serve cuFFTMp, because *MPI is not*built with" "$wingbeat" run ./linked

    library libnvshmem_host.so.3 'void nvshmem_malloc(void) {}'
    program rival/libcufftMp.so.11 rival/libnvshmem_host.so.3
    expect 11401 "$wingbeat" run ./linked
    "$cc" -c -o user.o -x c - <<<'void nvshmem_malloc(void); void use(void) { nvshmem_malloc(); }'
    program user.o rival/libcufftMp.so.11 rival/libnvshmem_host.so.3
    left NVSHMEM "$wingbeat" run ./linked
fi

# The auditor answers with the loader's version, whichever it was built for.
"$cc" -o version -x c - -x none "$build"/lib/wingbeat/redirect.so \
    <<<'unsigned la_version(unsigned); int main(void) { return la_version(77) != 77; }'
expect "" sh -c './version || echo older'

exit $((failures > 0))

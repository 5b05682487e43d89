#!/bin/sh
# usage: bench/cpu.sh [threads] [cores] [peers] [other]
# The figures of docs/performance-cpu.md, as TSV in $FIGURES and in short on standard output.
#
#   threads   the speed of 2, 4, ... threads as a multiple of one's, up to the number of cores
#   cores     beside FFTW, both with a thread for each core, or with $THREADS
#   peers     beside FFTW, and MKL if it is found: JOBS lists at once, each on one thread
#   other     our time as a multiple of that of the build in $OTHER, for the cases in $CASES
set -eu
cd "$(dirname "$0")/.."
build=${BUILD:-build} out=${FIGURES:-${BUILD:-build}/figures}
[ $# -gt 0 ] || set -- threads peers
mkdir -p "$out"

# bench NAME ARGUMENT...
bench() {
    name=$1
    shift
    "$build/bin/wingbeat" bench --device cpu --tsv "$@" >"$out/$name.tsv" 2>"$out/$name.txt" ||
        echo "$name: a case failed"
}

threads() {
    set --
    count=1
    while [ $count -le "$(nproc)" ]; do
        bench "threads-$count" --no-peer --threads $count bench/cpu-threads.tsv
        set -- "$@" "$out/threads-$count.tsv"
        count=$((2 * count))
    done
    awk -F '\t' 'FNR == 1 { next }
        NR == FNR { one[FNR] = $3; row[last = FNR] = sprintf("%-26s %9.1f us", $2, $3); next }
        { row[FNR] = row[FNR] sprintf(" %6.2f", one[FNR] / $3) }
        END { for (i = 2; i <= last; i++) print row[i] }' "$@"
}

# FFTW may plan for 2 s a case, so the list is short.
cores() {
    printf '%s\n' 'c2c f64 65536 1' 'c2c f64 1048576 1' 'r2c f64 1048576 1' 'c2c f32 1024 4096' \
        'c2c f32 256x256 1' 'r2c f32 1080x1920 1' 'c2c f32 64x64x64 1' 'c2c f64 100x100x100 1' |
        "$build/bin/wingbeat" bench --device cpu --threads "${THREADS:-0}" - | tee "$out/cores.txt"
}

list() {
    case $1 in
    forward) bench "$1" bench/cpu.tsv ;;
    inverse) sed s/r2c/c2r/ bench/cpu.tsv | bench "$1" --inverse - ;;
    avx2) WINGBEAT_CPU_ISA=avx2 bench "$1" bench/cpu.tsv ;;
    cosine) bench "$1" bench/cpu-cosine.tsv ;;
    random-*) bench "$1" --random 30 --seed "${1#*-}" ;;
    esac
}

peers() {
    seed=${SEED:-$(date +%j)}
    set -- forward inverse avx2 "random-${seed}1" "random-${seed}2" cosine
    started=0
    for each; do
        list "$each" &
        [ $(((started += 1) % ${JOBS:-1})) != 0 ] || wait
    done
    wait
    for each; do
        echo "== $each"
        cat "$out/$each.txt"
    done
}

other() {
    own=$build
    set --
    for turn in $(seq "${TURNS:-3}"); do
        for which in other own; do
            [ $which = own ] && build=$own || build=${OTHER:?must name a build folder}
            bench "$which-$turn" --no-peer --rounds 3 "${CASES:-bench/cpu.tsv}"
            set -- "$@" side=$which "$out/$which-$turn.tsv"
        done
    done
    awk -F '\t' 'FNR == 1 { next }
        { name[last = FNR] = $2; if (!((side, FNR) in least) || $3 < least[side, FNR]) least[side, FNR] = $3 }
        END {
            for (i = 2; i <= last; i++) {
                printf "%-26s %5.2f\n", name[i], ratio = least["own", i] / least["other", i]
                sum += log(ratio)
            }
            printf "%-26s %5.2f\n", "geometric mean", exp(sum / (last - 1))
        }' "$@"
}

grep -m 1 'model name' /proc/cpuinfo || true
for part; do
    case $part in
    threads | cores | peers | other) $part ;;
    *) sed -n '2,8s/^# \{0,1\}//p' "$0" >&2 && exit 2 ;;
    esac
done

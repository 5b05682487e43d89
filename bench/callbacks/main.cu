/* Checks and times callbacks on a real GPU. It uses cuFFT's interface alone, so the same program
 * runs on NVIDIA's library and on ours. With LEGACY defined the callbacks are function pointers.
 *
 *     callbacks check [START]  against plain transforms of data that the host has weighted
 *     callbacks time [START]   with no callback, a load callback, and both, on 256 MiB of input
 *
 * START picks the cases whose names start with it.
 */
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cufftXt.h>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#ifdef LEGACY
#include "functions.cu"
#else
#include "functions.cuh"
#include "image.h"
#endif

#define CHECK(call)                                                                                \
    do {                                                                                           \
        if (const int result = (call))                                                             \
            throw std::runtime_error(#call " = " + std::to_string(result));                        \
    } while (0)

namespace {

enum Sides { NONE = 0, LOAD = 1, STORE = 2, BOTH = 3 };
enum Layout { PACKED, IN_PLACE, STRIDED };

struct Case {
    const char *name;
    cufftType type;
    std::vector<int> n;
    int batch;
    bool timed = false;
    Layout layout = PACKED;
    Sides sides = BOTH;

    bool doubles() const { return type >= CUFFT_Z2Z; }
    bool real(bool output) const { return (type & 0x3f) == (output ? CUFFT_C2R : CUFFT_R2C); }
    size_t parts(bool output) const { return real(output) ? 1 : 2; }
    int row(bool output) const { return real(!output) ? n.back() / 2 + 1 : n.back(); }
    size_t rows() const { return static_cast<size_t>(batch) * (n.size() > 1 ? n[0] : 1); }
    size_t elements(bool output) const { return rows() * row(output); }
    /* Real numbers, gaps and padding included. */
    size_t numbers(bool output) const {
        return layout == IN_PLACE ? 2 * elements(true)
                                  : elements(output) * parts(output) * (layout == STRIDED ? 3 : 1);
    }
};

const Case cases[] = {
    {"one pass: c2c f32 1024", CUFFT_C2C, {1024}, 37, true},
    {"one pass: c2c f64 1000", CUFFT_Z2Z, {1000}, 9, true},
    {"two passes: c2c f32 262144", CUFFT_C2C, {1 << 18}, 21, true},
    {"two axes: c2c f32 256x256", CUFFT_C2C, {256, 256}, 5, true},
    {"prime: c2c f32 127", CUFFT_C2C, {127}, 33, true},
    {"real: r2c f32 4096", CUFFT_R2C, {4096}, 7, true},
    {"real: c2r f32 4096", CUFFT_C2R, {4096}, 7, true},
    {"prime: c2c f32 1009", CUFFT_C2C, {1009}, 5},
    {"prime: c2c f64 65537", CUFFT_Z2Z, {65537}, 2},
    {"real, odd: r2c f64 999", CUFFT_D2Z, {999}, 5},
    {"real, prime: c2r f64 1009", CUFFT_Z2D, {1009}, 5},
    {"real, two passes: r2c f32 262144", CUFFT_R2C, {1 << 18}, 3},
    {"real, two axes: c2r f32 200x300", CUFFT_C2R, {200, 300}, 3},
    {"in place: c2c f32 262144", CUFFT_C2C, {1 << 18}, 21, false, IN_PLACE},
    {"in place: r2c f32 60x50", CUFFT_R2C, {60, 50}, 3, false, IN_PLACE},
    {"strided: c2c f32 100", CUFFT_C2C, {100}, 7, false, STRIDED},
    {"load only: r2c f32 512", CUFFT_R2C, {512}, 7, false, PACKED, LOAD},
    {"store only: c2c f32 65536", CUFFT_C2C, {65536}, 3, false, PACKED, STORE},
};

template <typename T> struct Buffer {
    T *data;
    size_t count;
    explicit Buffer(size_t zeros) : count(zeros) {
        CHECK(cudaMalloc(&data, count * sizeof(T)));
        CHECK(cudaMemset(data, 0, count * sizeof(T)));
    }
    explicit Buffer(const std::vector<T> &host) : Buffer(host.size()) {
        CHECK(cudaMemcpy(data, host.data(), count * sizeof(T), cudaMemcpyDefault));
    }
    Buffer(const Buffer &) = delete;
    ~Buffer() { cudaFree(data); }
    std::vector<T> fetch() const {
        std::vector<T> host(count);
        CHECK(cudaMemcpy(host.data(), data, count * sizeof(T), cudaMemcpyDefault));
        return host;
    }
};

struct Plan {
    cufftHandle handle;
    const Case &of;
    /* NVIDIA's library may read what it was given for a callback as late as when it plans. */
    std::string names[2];
    void *info[2];

    Plan(const Case &c, Sides sides, bool checking, Info *infos) : of(c) {
        CHECK(cufftCreate(&handle));
#ifdef LEGACY
        make();
#endif
        for (const bool output : {false, true})
            if (sides & (output ? STORE : LOAD))
                set(output, checking, infos + output);
#ifndef LEGACY
        make();
#endif
        for (const bool output : {false, true})
            if (checking && sides & (output ? STORE : LOAD))
                CHECK(cufftXtSetCallbackSharedSize(handle, type(output), SHARED_BYTES));
    }
    ~Plan() { cufftDestroy(handle); }

    cufftXtCallbackType type(bool output) const {
        return static_cast<cufftXtCallbackType>(4 * output + 2 * of.real(output) + of.doubles());
    }
    void make() const {
        std::vector<int> n = of.n;
        int *embed = of.layout == STRIDED ? n.data() : nullptr;
        size_t work;
        CHECK(cufftMakePlanMany(handle, n.size(), n.data(), embed, 3, 3 * n[0], embed, 3, 3 * n[0],
                                of.type, of.batch, &work));
    }
    void set(bool output, bool checking, Info *given) {
        const cufftXtCallbackType kind = type(output);
        info[output] = given;
#ifdef LEGACY
        void *table[2][8];
        CHECK(cudaMemcpyFromSymbol(table, addresses, sizeof table));
        CHECK(cufftXtSetCallback(handle, &table[checking][kind], kind, &info[output]));
#else
        const char *const words[] = {"Complex", "DoubleComplex", "Real", "DoubleReal"};
        names[output] = std::string(checking ? "check" : "timed") + (output ? "Store" : "Load") +
                        words[kind % 4];
        CHECK(cufftXtSetJITCallback(handle, names[output].c_str(), output ? stores : loads,
                                    output ? sizeof stores : sizeof loads, kind, &info[output]));
#endif
    }
    void run(void *in, void *out) const {
        CHECK(cufftXtExec(handle, in, out, of.real(true) ? CUFFT_INVERSE : CUFFT_FORWARD));
    }
    template <typename T> std::vector<T> of_host(const std::vector<T> &input) const {
        const Buffer<T> in(input), out(of.numbers(true));
        const Buffer<T> &result = of.layout == IN_PLACE ? in : out;
        run(in.data, result.data);
        return result.fetch();
    }
};

template <typename T>
std::vector<T> weighted(std::vector<T> x, const Case &c, bool output, Info info) {
    for (size_t i = 0; i < x.size() && c.sides & (output ? STORE : LOAD); i++)
        x[i] *= weight(info, i / c.parts(output));
    return x;
}

template <typename T> bool check(const Case &c) {
    const Buffer<unsigned> loads(c.numbers(false)), stores(c.numbers(true));
    const std::vector<Info> infos = {{0.5F, loads.data}, {2.0F, stores.data}};
    const Buffer<Info> device_infos(infos);
    const Plan plain(c, NONE, false, nullptr), plan(c, c.sides, true, device_infos.data);
    std::mt19937 generator(1);
    std::vector<T> x(c.numbers(false));
    const unsigned runs = 2;
    double squared_error = 0, squared_norm = 0;
    for (unsigned run = 0; run < runs; run++) {
        for (T &number : x)
            number = std::uniform_real_distribution<T>(-1, 1)(generator);
        const auto expected =
            weighted(plain.of_host(weighted(x, c, false, infos[0])), c, true, infos[1]);
        const auto found = plan.of_host(x);
        for (size_t i = 0; i < found.size(); i++) {
            squared_error += std::pow(found[i] - expected[i], 2);
            squared_norm += std::pow(expected[i], 2);
        }
    }
    const auto once_each = [&](bool output) {
        const auto calls = (output ? stores : loads).fetch();
        const size_t elements = c.sides & (output ? STORE : LOAD) ? c.elements(output) : 0;
        const auto count = [&](unsigned n) -> size_t {
            return std::count(calls.begin(), calls.end(), n);
        };
        return count(runs) == elements && count(0) == calls.size() - elements;
    };
    const double error = std::sqrt(squared_error / squared_norm);
    const bool loaded = once_each(false), stored = once_each(true);
    const bool passed = error < 16 * std::numeric_limits<T>::epsilon() && loaded && stored;
    printf("%-4s %-34s error %.1e%s%s\n", passed ? "ok" : "FAIL", c.name, error,
           loaded ? "" : ", loads not once each", stored ? "" : ", stores not once each");
    return passed;
}

/* The median of nine runs, in microseconds. Each is queued while the one before still runs. */
float microseconds(const Plan &plan, void *in, void *out) {
    cudaEvent_t marks[10];
    for (cudaEvent_t &mark : marks) {
        CHECK(cudaEventCreate(&mark));
        plan.run(in, out);
        CHECK(cudaEventRecord(mark));
    }
    CHECK(cudaDeviceSynchronize());
    float times[9];
    for (int i = 0; i < 9; i++)
        CHECK(cudaEventElapsedTime(&times[i], marks[i], marks[i + 1]));
    for (cudaEvent_t mark : marks)
        cudaEventDestroy(mark);
    std::sort(times, times + 9);
    return 1000 * times[4];
}

template <typename T> bool time(Case c) {
    c.batch = 1;
    c.batch = (256 << 20) / (c.numbers(false) * sizeof(T));
    const Buffer<T> in(c.numbers(false)), out(c.numbers(true));
    const Buffer<Info> infos({{0.5F, nullptr}, {2.0F, nullptr}});
    bool passed = true;
    std::string line;
    for (const auto &[sides, words] :
         {std::pair(NONE, "no callback"), {LOAD, "load"}, {BOTH, "both"}})
        try {
            const float us = microseconds(Plan(c, sides, false, infos.data), in.data, out.data);
            line += std::string("  ") + words + " " + std::to_string(std::lround(us)) + " us";
        } catch (const std::exception &error) {
            line += std::string("  ") + words + " FAIL: " + error.what();
            passed = false;
        }
    printf("%-28s%s\n", c.name, line.c_str());
    return passed;
}

} // namespace

int main(int argc, char **argv) {
    const bool timing = argc > 1 && std::string(argv[1]) == "time";
    int failures = 0;
    for (const Case &c : cases) {
        if ((timing && !c.timed) || (argc > 2 && std::string(c.name).find(argv[2]) != 0))
            continue;
        try {
            failures += !(timing ? (c.doubles() ? time<double>(c) : time<float>(c))
                                 : (c.doubles() ? check<double>(c) : check<float>(c)));
        } catch (const std::exception &error) {
            printf("FAIL %-34s %s\n", c.name, error.what());
            failures++;
        }
        fflush(stdout);
    }
    return failures > 0;
}

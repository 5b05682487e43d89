/* What the tests of cuFFT's interface share. They run on the default device, whichever that is. */
#ifndef TESTS_CUFFT_HARNESS_H
#define TESTS_CUFFT_HARNESS_H

#include "support/testing.h"
#include "support/verify.h"

#include <cufftXt.h>
#include <cufft_result.h>

#define assert_result(call, result)                                                                \
    assert_string_equal(wingbeat_cufft_result_name(call), wingbeat_cufft_result_name(result))
#define assert_success(call)                                                                       \
    assert_string_equal((call) == CUFFT_SUCCESS ? "" : wingbeat_cufft_last_error(), "")

/* Whether this program holds a front end that reports even a small work area. */
#ifdef MOST_HIDDEN_BYTES
enum { REPORTED = true };
#else
enum { REPORTED = false };
#endif

bool on_gpu(void);

/* A function of the driver that the library has opened, or null. standin/standin.h has its type. */
void *driver_symbol(const char *name);
#define DRIVER(name) ((__typeof__(&(name)))driver_symbol(#name))

/* Whether WINGBEAT_DEVICE names a device that is there. If not, the tests are skipped. */
bool device_is_there(void);

cufftHandle new_handle(void);

/* Opens our library of that name, which lies beside the one that the test is linked with. */
void *open_release(const char *soname);

/* Zeroed memory on the default device. */
void *device_zeros(size_t bytes);
void device_free(void *pointer);

/* A trial, from the text that support/trial.h describes. */
trial trial_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* How many elements a side holds. */
long elements_of(const trial *t, int side);

/* By precision, and by whether it is real. */
extern const cudaDataType xt_types[][2];

/* Plans the trial's kind, precision, shape and batch, with no embeds, through XtMakePlanMany. */
cufftResult plan_packed(cufftHandle handle, const trial *t, size_t *work_size);

/* Runs the accuracy harness on a planned handle, and prints why if it fails. Unless `work_size` is
 * 0, the handle is given a dirty, misaligned area of that size. */
bool handle_passes(cufftHandle handle, trial t, size_t work_size);

#endif

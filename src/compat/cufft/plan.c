/* The calls that plan a transform or ask how much work area it would need.
 *
 * Four verbs (Plan, MakePlan, Estimate, GetSize) each take several forms of arguments. Every call
 * gathers its arguments into one struct and hands them to its verb. */
#include "native.h"

static cufftResult read_call(const wb_cufft_arguments *given, const size_t *work_size,
                             wb_cufft_transform *transform) {
    return work_size ? wb_cufft_read_transform(given, transform) : wb_cufft_null("workSize");
}

static cufftResult plan_one_device(wb_cufft_handle *handle, size_t *work_size) {
    TRY(wb_cufft_plan_main(handle));
    *work_size = handle->work_size;
    return CUFFT_SUCCESS;
}

static cufftResult make_plan(cufftHandle id, const wb_cufft_arguments *given, size_t *work_size) {
    wb_cufft_handle *handle;
    TRY(wb_cufft_find_unplanned(id, &handle));
    cufftResult result = read_call(given, work_size, &handle->transform);
    if (handle->spread)
        result = handle->spread->plan(handle, result, work_size);
    else if (result == CUFFT_SUCCESS)
        result = plan_one_device(handle, work_size);
    handle->planned = result == CUFFT_SUCCESS;
    return result;
}

static cufftResult create_and_plan(cufftHandle *id, const wb_cufft_arguments *given,
                                   size_t *work_size) {
    TRY(wb_cufft_create(id));
    const cufftResult result = make_plan(*id, given, work_size);
    if (result != CUFFT_SUCCESS) {
        wb_cufft_destroy(*id);
        *id = 0;
    }
    return result;
}

static cufftResult measure(const wb_cufft_handle *handle, const wb_cufft_arguments *given,
                           size_t *work_size) {
    wb_cufft_transform transform;
    const cufftResult checked = read_call(given, work_size, &transform);
    if (handle->spread)
        return handle->spread->measure(handle, &transform, checked, work_size);
    return checked == CUFFT_SUCCESS ? wb_cufft_measure(handle, &transform, work_size) : checked;
}

static cufftResult traced(const char *function, cufftResult result, cufftHandle id,
                          const wb_cufft_arguments *given, const size_t *work_size) {
    if (!wingbeat_log_enabled(WINGBEAT_LOG_TRACE))
        return result;
    char text[896];
    wb_cufft_print_arguments(given, text, sizeof text);
    return wb_cufft_trace(function, result, "plan %d, %s, workSize %zu", id, text,
                          result == CUFFT_SUCCESS ? *work_size : 0);
}

/* ---- The verbs ------------------------------------------------------------------------------- */

static cufftResult plan_verb(const char *function, cufftHandle *id, wb_cufft_arguments given) {
    size_t work_size = 0;
    const cufftResult result = create_and_plan(id, &given, &work_size);
    return traced(function, result, id ? *id : 0, &given, &work_size);
}

static cufftResult make_plan_verb(const char *function, cufftHandle id, wb_cufft_arguments given,
                                  size_t *work_size) {
    return traced(function, make_plan(id, &given, work_size), id, &given, work_size);
}

static cufftResult estimate_verb(const char *function, wb_cufft_arguments given,
                                 size_t *work_size) {
    const wb_cufft_handle defaults = {0};
    return traced(function, measure(&defaults, &given, work_size), 0, &given, work_size);
}

static cufftResult get_size_verb(const char *function, cufftHandle id, wb_cufft_arguments given,
                                 size_t *work_size) {
    wb_cufft_handle *handle;
    cufftResult result = wb_cufft_find(id, &handle);
    if (result == CUFFT_SUCCESS)
        result = measure(handle, &given, work_size);
    return traced(function, result, id, &given, work_size);
}

/* ---- The forms, made of the calling function's parameters ------------------------------------ */

#define PACKED(count, ...)                                                                         \
    (wb_cufft_arguments) {                                                                         \
        .rank = sizeof(int[]){__VA_ARGS__} / sizeof(int), .n = (int[]){__VA_ARGS__},               \
        .batch = (count), .type = type                                                             \
    }

#define MANY(...)                                                                                  \
    (wb_cufft_arguments) {                                                                         \
        .rank = rank, .n = n, .in = {inembed, istride, idist}, .out = {onembed, ostride, odist},   \
        .batch = batch, .wide = sizeof *n > sizeof(int), __VA_ARGS__                               \
    }

#define XT_MANY                                                                                    \
    MANY(.xt = true, .input_type = inputtype, .output_type = outputtype,                           \
         .execution_type = executiontype)

cufftResult CUFFTAPI cufftPlan1d(cufftHandle *plan, int nx, cufftType type, int batch) {
    return plan_verb(__func__, plan, PACKED(batch, nx));
}

cufftResult CUFFTAPI cufftPlan2d(cufftHandle *plan, int nx, int ny, cufftType type) {
    return plan_verb(__func__, plan, PACKED(1, nx, ny));
}

cufftResult CUFFTAPI cufftPlan3d(cufftHandle *plan, int nx, int ny, int nz, cufftType type) {
    return plan_verb(__func__, plan, PACKED(1, nx, ny, nz));
}

cufftResult CUFFTAPI cufftPlanMany(cufftHandle *plan, int rank, int *n, int *inembed, int istride,
                                   int idist, int *onembed, int ostride, int odist, cufftType type,
                                   int batch) {
    return plan_verb(__func__, plan, MANY(.type = type));
}

cufftResult CUFFTAPI cufftMakePlan1d(cufftHandle plan, int nx, cufftType type, int batch,
                                     size_t *workSize) {
    return make_plan_verb(__func__, plan, PACKED(batch, nx), workSize);
}

cufftResult CUFFTAPI cufftMakePlan2d(cufftHandle plan, int nx, int ny, cufftType type,
                                     size_t *workSize) {
    return make_plan_verb(__func__, plan, PACKED(1, nx, ny), workSize);
}

cufftResult CUFFTAPI cufftMakePlan3d(cufftHandle plan, int nx, int ny, int nz, cufftType type,
                                     size_t *workSize) {
    return make_plan_verb(__func__, plan, PACKED(1, nx, ny, nz), workSize);
}

cufftResult CUFFTAPI cufftMakePlanMany(cufftHandle plan, int rank, int *n, int *inembed,
                                       int istride, int idist, int *onembed, int ostride, int odist,
                                       cufftType type, int batch, size_t *workSize) {
    return make_plan_verb(__func__, plan, MANY(.type = type), workSize);
}

cufftResult CUFFTAPI cufftMakePlanMany64(cufftHandle plan, int rank, long long *n,
                                         long long *inembed, long long istride, long long idist,
                                         long long *onembed, long long ostride, long long odist,
                                         cufftType type, long long batch, size_t *workSize) {
    return make_plan_verb(__func__, plan, MANY(.type = type), workSize);
}

cufftResult CUFFTAPI cufftEstimate1d(int nx, cufftType type, int batch, size_t *workSize) {
    return estimate_verb(__func__, PACKED(batch, nx), workSize);
}

cufftResult CUFFTAPI cufftEstimate2d(int nx, int ny, cufftType type, size_t *workSize) {
    return estimate_verb(__func__, PACKED(1, nx, ny), workSize);
}

cufftResult CUFFTAPI cufftEstimate3d(int nx, int ny, int nz, cufftType type, size_t *workSize) {
    return estimate_verb(__func__, PACKED(1, nx, ny, nz), workSize);
}

cufftResult CUFFTAPI cufftEstimateMany(int rank, int *n, int *inembed, int istride, int idist,
                                       int *onembed, int ostride, int odist, cufftType type,
                                       int batch, size_t *workSize) {
    return estimate_verb(__func__, MANY(.type = type), workSize);
}

cufftResult CUFFTAPI cufftGetSize1d(cufftHandle plan, int nx, cufftType type, int batch,
                                    size_t *workSize) {
    return get_size_verb(__func__, plan, PACKED(batch, nx), workSize);
}

cufftResult CUFFTAPI cufftGetSize2d(cufftHandle plan, int nx, int ny, cufftType type,
                                    size_t *workSize) {
    return get_size_verb(__func__, plan, PACKED(1, nx, ny), workSize);
}

cufftResult CUFFTAPI cufftGetSize3d(cufftHandle plan, int nx, int ny, int nz, cufftType type,
                                    size_t *workSize) {
    return get_size_verb(__func__, plan, PACKED(1, nx, ny, nz), workSize);
}

cufftResult CUFFTAPI cufftGetSizeMany(cufftHandle plan, int rank, int *n, int *inembed, int istride,
                                      int idist, int *onembed, int ostride, int odist,
                                      cufftType type, int batch, size_t *workSize) {
    return get_size_verb(__func__, plan, MANY(.type = type), workSize);
}

cufftResult CUFFTAPI cufftGetSizeMany64(cufftHandle plan, int rank, long long *n,
                                        long long *inembed, long long istride, long long idist,
                                        long long *onembed, long long ostride, long long odist,
                                        cufftType type, long long batch, size_t *workSize) {
    return get_size_verb(__func__, plan, MANY(.type = type), workSize);
}

cufftResult CUFFTAPI cufftXtMakePlanMany(cufftHandle plan, int rank, long long *n,
                                         long long *inembed, long long istride, long long idist,
                                         cudaDataType inputtype, long long *onembed,
                                         long long ostride, long long odist,
                                         cudaDataType outputtype, long long batch, size_t *workSize,
                                         cudaDataType executiontype) {
    return make_plan_verb(__func__, plan, XT_MANY, workSize);
}

cufftResult CUFFTAPI cufftXtGetSizeMany(cufftHandle plan, int rank, long long *n,
                                        long long *inembed, long long istride, long long idist,
                                        cudaDataType inputtype, long long *onembed,
                                        long long ostride, long long odist, cudaDataType outputtype,
                                        long long batch, size_t *workSize,
                                        cudaDataType executiontype) {
    return get_size_verb(__func__, plan, XT_MANY, workSize);
}

/* OpenBLAS is opened when a program needs it, and not linked: loading it starts threads, which a host that only samples
 * should not get. It must be a threaded build, held to one thread, since Debian's serial build has no locks. */
#include "cpu/blas.h"

#include <cblas.h>
#include <dlfcn.h>
#include <limits.h>
#include <string.h>

typedef struct blas {
    void *handle;
    typeof(cblas_sgemm) *sgemm;
} blas;

#define FIND(handle, name) (__extension__(typeof(name) *) dlsym(handle, #name))

void *nn_kernel_blas_open(const kernel_host *host, const char **why)
{
    *why = "training on this processor needs a threaded build of OpenBLAS (on Debian: libopenblas0-pthread)";
    void *handle = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!handle)
        return nullptr;
    blas *library = nullptr;
    if (FIND(handle, openblas_get_parallel)() != OPENBLAS_SEQUENTIAL) {
        *why = "out of memory";
        library = host->allocate(host->self, sizeof *library);
    }
    if (!library) {
        dlclose(handle);
        return nullptr;
    }
    FIND(handle, openblas_set_num_threads)(1);
    *library = (blas){handle, FIND(handle, cblas_sgemm)};
    return library;
}

void nn_kernel_blas_close(const kernel_host *host, void *library)
{
    dlclose(((blas *)library)->handle);
    host->release(host->self, library);
}

bool nn_kernel_blas_takes(const kernel_product *p)
{
    return kernel_is_matrix_product(p) && p->groups == 1 && larger(p->batch, larger(p->in_c, p->out_c)) <= INT_MAX;
}

/* result: (rows, columns) = left: (rows, depth) × right: (depth, columns), in slices of rows. */
typedef struct job {
    const kernel_product *p;
    void *const *operands;
    const blas *library;
    int64_t rows, columns, depth, slices;
} job;

static void multiply_slice(void *data, int64_t slice, int)
{
    const job *j = data;
    const kernel_product *p = j->p;
    const int64_t first = j->rows * slice / j->slices;
    const int64_t rows = j->rows * (slice + 1) / j->slices - first;
    float *result = (float *)j->operands[0] + first * j->columns;
    for (int64_t r = 0; p->addend != KERNEL_ADD_NOTHING && j->operands[3] != j->operands[0] && r < rows; r++) {
        const int64_t from = p->addend == KERNEL_ADD_TENSOR ? (first + r) * j->columns : 0;
        memcpy(result + r * j->columns, (float *)j->operands[3] + from, (size_t)j->columns * sizeof(float));
    }
    const bool turn_left = p->role == KERNEL_MAKE_W;
    const bool turn_right = p->role == KERNEL_MAKE_X;
    const float *left = (float *)j->operands[1] + (turn_left ? first : first * j->depth);
    j->library->sgemm(CblasRowMajor, turn_left ? CblasTrans : CblasNoTrans, turn_right ? CblasTrans : CblasNoTrans,
                      (int)rows, (int)j->columns, (int)j->depth, 1, left, (int)(turn_left ? j->rows : j->depth),
                      j->operands[2], (int)p->out_c, p->addend == KERNEL_ADD_NOTHING ? 0 : 1, result, (int)j->columns);
}

void nn_kernel_blas_multiply(const kernel_product *p, void *const operands[], const kernel_call *call)
{
    constexpr int64_t least_rows = 16; /* Each slice packs all of the right factor again. */
    job j = {.p = p, .operands = operands, .library = call->library};
    j.rows = p->role == KERNEL_MAKE_W ? p->in_c : p->batch;
    j.columns = p->role == KERNEL_MAKE_X ? p->in_c : p->out_c;
    j.depth = p->role == KERNEL_MAKE_Y ? p->in_c : p->role == KERNEL_MAKE_X ? p->out_c : p->batch;
    j.slices = smaller(call->host->threads, pieces(j.rows, least_rows));
    call->host->parallel(call->host->self, j.slices, multiply_slice, &j);
}

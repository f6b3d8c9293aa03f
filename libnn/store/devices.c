/* Finds a device's back end. That of CUDA is opened only when it is asked for, since loading NVIDIA's libraries takes
 * long and much memory. It then stays loaded. */
#include "store/store.h"

#include <dlfcn.h>
#include <stdlib.h>

static nn_status no_gpu(nn_context *context, const char *cause)
{
    return nn_fail(context, NN_ERROR_SYSTEM, "there is no usable GPU: %s", cause);
}

static nn_status open_cuda(nn_context *context, const kernel_backend **backend)
{
    constexpr int mode = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE;
    const char *path = secure_getenv("NN_CUDA_LIBRARY");
    if (!path || !*path) {
        void *driver = dlopen("libcuda.so.1", mode);
        if (!driver)
            return no_gpu(context, "NVIDIA's driver is not installed");
        dlclose(driver);
        path = "libnn-cuda.so";
    }
    void *library = dlopen(path, mode);
    if (!library)
        return nn_fail(context, NN_ERROR_SYSTEM,
                       "there is no usable GPU: the CUDA back end needs a build with nvcc, cuBLAS and cuDNN (%s)",
                       dlerror());
    typedef const kernel_backend *entry(int interface);
    entry *table_of = __extension__(entry *) dlsym(library, "nn_cuda_backend");
    *backend = table_of ? table_of(KERNEL_INTERFACE) : nullptr;
    dlclose(library);
    if (!*backend)
        return no_gpu(context, "the CUDA back end is from another version of libnn");
    (*backend)->device->check();
    const char *cause = (*backend)->device->take_failure();
    return cause ? no_gpu(context, cause) : NN_OK;
}

nn_status nn_find_backend(nn_context *context, nn_device device, const kernel_backend **backend)
{
    const char *name = nullptr;
    switch (device) {
    case NN_REFERENCE: *backend = &nn_kernel_backend_f32; return NN_OK;
    case NN_REFERENCE_F64: *backend = &nn_kernel_backend_f64; return NN_OK;
    case NN_CPU: name = getenv("NN_ISA"); break;
    case NN_CPU_PORTABLE: name = "portable"; break;
    case NN_CPU_AVX2: name = "avx2"; break;
    case NN_CPU_AVX512: name = "avx512"; break;
    case NN_CUDA: return open_cuda(context, backend);
    default: return nn_fail(context, NN_ERROR_ARGUMENT, "unknown device");
    }
    *backend = nn_kernel_cpu_backend(name && *name ? name : nullptr);
    if (*backend)
        return NN_OK;
    return nn_fail(context, NN_ERROR_ARGUMENT,
                   "this processor cannot run the instruction set \"%s\" (NN_ISA takes portable, avx2 or avx512)",
                   name);
}

nn_status nn_device_status(const nn_store *store)
{
    const char *cause = store->backend->device ? store->backend->device->take_failure() : nullptr;
    return cause ? nn_fail(store->context, NN_ERROR_SYSTEM, "%s", cause) : NN_OK;
}

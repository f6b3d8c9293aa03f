#include "store/store.h"
#include "store/names.h"
#include "store/shape.h"

#include <stdlib.h>
#include <string.h>

static constexpr size_t chunk = 512; /* Values converted or drawn at a time, on the stack. */

static void *host_allocate(void *context, size_t bytes)
{
    return nn_alloc(context, 1, bytes);
}

static void host_release(void *context, void *block)
{
    nn_free(context, block);
}

static void host_parallel(void *context, int64_t count, kernel_task *task, void *data)
{
    nn_parallel(context, count, task, data);
}

nn_status nn_store_create(nn_context *context, nn_device device, uint64_t seed, nn_store **store)
{
    *store = nullptr;
    const kernel_backend *backend = nullptr;
    NN_TRY(nn_find_backend(context, device, &backend));
    *store = nn_alloc(context, 1, sizeof **store);
    if (!*store)
        return NN_ERROR_MEMORY;
    **store = (nn_store){
        .context = context,
        .backend = backend,
        .host = {context, host_allocate, host_release, host_parallel, backend->device ? 1 : nn_thread_count(context)},
        .seed = seed};
    return NN_OK;
}

static void destroy_tensor(nn_store *store, nn_tensor *tensor)
{
    store->backend->memory->release(&store->host, tensor->address);
    nn_free(store->context, tensor->name);
    nn_free(store->context, tensor);
}

void nn_store_destroy(nn_store *store)
{
    if (!store)
        return;
    for (size_t i = 0; i < store->count; i++)
        destroy_tensor(store, store->tensors[i]);
    nn_free(store->context, store->tensors);
    nn_free(store->context, store);
}

const char *nn_store_device_name(const nn_store *store)
{
    return store->backend->name;
}

bool nn_store_has_bf16(const nn_store *store)
{
    const char *forced = getenv("NN_BF16");
    if (forced && *forced)
        return strcmp(forced, "0") != 0;
    return store->backend->has_bf16 && store->backend->has_bf16();
}

void nn_store_seal(nn_store *store)
{
    store->sealed = true;
}

size_t nn_store_count(const nn_store *store)
{
    return store->count;
}

const char *nn_store_name(const nn_store *store, size_t index)
{
    return index < store->count ? store->tensors[index]->name : nullptr;
}

nn_shape nn_store_shape(const nn_store *store, size_t index)
{
    return index < store->count ? store->tensors[index]->shape : NN_SCALAR;
}

/* Between floats and doubles, whichever way the sizes say. */
static void convert(void *to, size_t to_size, const void *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (to_size == sizeof(float))
            ((float *)to)[i] = (float)((const double *)from)[i];
        else
            ((double *)to)[i] = ((const float *)from)[i];
}

typedef union staging {
    float floats[chunk];
    double doubles[chunk];
} staging;

void nn_upload(const nn_store *store, void *address, const void *values, size_t host_size, size_t count)
{
    const size_t real_size = store->backend->real_size;
    if (real_size == host_size) {
        store->backend->memory->upload(address, values, count * real_size);
        return;
    }
    for (size_t done = 0; done < count; done += chunk) {
        const size_t part = count - done < chunk ? count - done : chunk;
        staging converted;
        convert(&converted, real_size, (const char *)values + done * host_size, part);
        store->backend->memory->upload((char *)address + done * real_size, &converted, part * real_size);
    }
}

void nn_download(const nn_store *store, void *values, size_t host_size, const void *address, size_t count)
{
    const size_t real_size = store->backend->real_size;
    if (real_size == host_size) {
        store->backend->memory->download(values, address, count * real_size);
        return;
    }
    for (size_t done = 0; done < count; done += chunk) {
        const size_t part = count - done < chunk ? count - done : chunk;
        staging fetched;
        store->backend->memory->download(&fetched, (const char *)address + done * real_size, part * real_size);
        convert((char *)values + done * host_size, host_size, &fetched, part);
    }
}

static nn_tensor *find(const nn_store *store, const char *name)
{
    for (size_t i = 0; i < store->count; i++)
        if (strcmp(store->tensors[i]->name, name) == 0)
            return store->tensors[i];
    return nullptr;
}

/* Uniform in [-1, 1), from the top 53 bits. */
static double signed_unit(uint64_t bits)
{
    return (double)(bits >> 11U) * 0x1p-52 - 1;
}

/* The values are f32s on every back end, so that all start alike. */
static void initialise(const nn_store *store, const nn_tensor *tensor, double centre, double spread)
{
    const uint64_t key = nn_random_bits(store->seed, nn_hash(nn_hash_start, tensor->name, strlen(tensor->name)));
    const size_t count = (size_t)nn_shape_size(tensor->shape);
    for (size_t done = 0; done < count; done += chunk) {
        const size_t part = count - done < chunk ? count - done : chunk;
        float values[chunk];
        for (size_t i = 0; i < part; i++)
            values[i] = (float)(centre + spread * signed_unit(nn_random_bits(key, done + i)));
        nn_upload(store, (char *)tensor->address + done * store->backend->real_size, values, sizeof(float), part);
    }
}

static nn_status add(nn_store *store, const char *name, nn_shape shape, const nn_tensor **added)
{
    nn_context *context = store->context;
    NN_TRY(nn_reserve(context, &store->tensors, &store->capacity, store->count + 1, sizeof *store->tensors));
    nn_tensor *tensor = nn_alloc(context, 1, sizeof *tensor);
    if (!tensor)
        return NN_ERROR_MEMORY;
    const size_t bytes = (size_t)nn_shape_size(shape) * store->backend->real_size;
    *tensor = (nn_tensor){nn_copy_text(context, name), shape, store->backend->memory->allocate(&store->host, bytes),
                          &tensor->changes, 1};
    if (!tensor->name || !tensor->address) {
        destroy_tensor(store, tensor);
        NN_TRY(nn_device_status(store));
        return NN_ERROR_MEMORY;
    }
    *added = store->tensors[store->count++] = tensor;
    return NN_OK;
}

nn_status nn_store_require(nn_store *store, const char *name, nn_shape shape, double centre, double spread,
                           const nn_tensor **tensor)
{
    const nn_status misfit = store->sealed ? NN_ERROR_DATA : NN_ERROR_ARGUMENT;
    if (!nn_shape_is_valid(shape, 1))
        return nn_fail(store->context, misfit, "tensor \"%s\" cannot have the shape %s", name,
                       nn_shape_show(shape).text);
    *tensor = find(store, name);
    if (*tensor && !nn_shape_equal((*tensor)->shape, shape))
        return nn_fail(store->context, misfit, "tensor \"%s\" is %s, not %s", name,
                       nn_shape_show((*tensor)->shape).text, nn_shape_show(shape).text);
    if (*tensor)
        return NN_OK;
    if (store->sealed)
        return nn_fail(store->context, misfit, "tensor \"%s\" is missing", name);
    NN_TRY(add(store, name, shape, tensor));
    if (centre != 0 || spread != 0)
        initialise(store, *tensor, centre, spread);
    return nn_device_status(store);
}

nn_status nn_store_set(nn_store *store, const char *name, nn_shape shape, const float *values)
{
    const nn_tensor *tensor = nullptr;
    const nn_status status = nn_store_require(store, name, shape, 0, 0, &tensor);
    if (status == NN_OK && tensor) {
        nn_upload(store, tensor->address, values, sizeof *values, (size_t)nn_shape_size(shape));
        ++*tensor->version;
    }
    return status == NN_OK ? nn_device_status(store) : status;
}

nn_status nn_store_get(const nn_store *store, const char *name, float *values, size_t count)
{
    const nn_tensor *tensor = find(store, name);
    if (!tensor)
        return nn_fail(store->context, NN_ERROR_ARGUMENT, "tensor \"%s\" is missing", name);
    if (count != (size_t)nn_shape_size(tensor->shape))
        return nn_fail(store->context, NN_ERROR_ARGUMENT, "tensor \"%s\" is %s, not %zu values", name,
                       nn_shape_show(tensor->shape).text, count);
    nn_download(store, values, sizeof *values, tensor->address, count);
    return nn_device_status(store);
}

nn_status nn_store_export(const nn_store *store, const char *scope, nn_archive *archive)
{
    for (size_t i = 0; i < store->count; i++) {
        const nn_tensor *tensor = store->tensors[i];
        if (!nn_is_under(tensor->name, scope))
            continue;
        const size_t count = (size_t)nn_shape_size(tensor->shape);
        float *values = nn_alloc(store->context, count, sizeof *values);
        if (!values)
            return NN_ERROR_MEMORY;
        nn_download(store, values, sizeof *values, tensor->address, count);
        const nn_status status = nn_archive_add(archive, (nn_entry){tensor->name, NN_F32, tensor->shape, values});
        nn_free(store->context, values);
        NN_TRY(nn_device_status(store));
        NN_TRY(status);
    }
    return NN_OK;
}

nn_status nn_store_import(nn_store *store, const char *scope, const nn_archive *archive)
{
    for (size_t i = 0; i < nn_archive_count(archive); i++) {
        const nn_entry entry = nn_archive_entry(archive, i);
        if (entry.type == NN_F32 && nn_is_under(entry.name, scope))
            NN_TRY(nn_store_set(store, entry.name, entry.shape, entry.data));
    }
    return NN_OK;
}

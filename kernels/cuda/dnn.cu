/* Large convolutions through cuDNN's graph API: a graph of one operation, and the first of its heuristic's engines that
 * repeats exactly and is precise enough. Pictures are NHWC as they are, but cuDNN wants w as (OC, KH, KW, IC). */
#include "cuda/product.cuh"

#include <cudnn.h>

#include <algorithm>
#include <array>
#include <map>

namespace nn::cuda
{
namespace
{

struct unsupported : failure {
    using failure::failure;
};

void check(cudnnStatus_t status)
{
    if (status == CUDNN_STATUS_SUCCESS)
        return;
    char details[256] = {};
    cudnnGetLastErrorString(details, sizeof details);
    const std::string text = std::string("cuDNN failed: ") + cudnnGetErrorString(status) + " " + details;
    if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED)
        throw unsupported(text);
    throw failure(text);
}

using raw_descriptor = cudnnBackendDescriptor_t;

struct plan {
    raw_descriptor descriptor; /* Null if no engine will do. */
    int64_t workspace_bytes;
};

} // namespace

struct dnn_state {
    owned<cudnnHandle_t, cudnnDestroy> handle;
    /* A descriptor may refer to those that it was made from, so all last as long as the graph of launches. */
    std::vector<owned<raw_descriptor, cudnnBackendDestroyDescriptor>> descriptors;
    std::map<std::array<int64_t, 11>, plan> plans;

    ~dnn_state()
    {
        while (!descriptors.empty())
            descriptors.pop_back();
    }
};

namespace
{

class descriptor
{
  public:
    descriptor(dnn_state &state, cudnnBackendDescriptorType_t type)
    {
        state.descriptors.emplace_back();
        check(cudnnBackendCreateDescriptor(type, &raw));
        state.descriptors.back().reset(raw);
    }

    template <typename T>
    descriptor &set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, std::initializer_list<T> values)
    {
        check(cudnnBackendSetAttribute(raw, name, type, static_cast<int64_t>(values.size()),
                                       static_cast<const void *>(values.begin())));
        return *this;
    }

    descriptor &set(cudnnBackendAttributeName_t name, std::initializer_list<int64_t> values)
    {
        return set(name, CUDNN_TYPE_INT64, values);
    }

    descriptor &link(cudnnBackendAttributeName_t name, raw_descriptor other)
    {
        return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, {other});
    }

    raw_descriptor finalize()
    {
        check(cudnnBackendFinalize(raw));
        return raw;
    }

    raw_descriptor raw = nullptr;
};

/* Gives how many values there were. */
int64_t get(raw_descriptor from, cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, int64_t most,
            void *values)
{
    int64_t count = 0;
    check(cudnnBackendGetAttribute(from, name, type, most, &count, values));
    return std::min(count, most);
}

/* A tensor's id is the role that makes it, plus 1. cuDNN lists axes as (N, C, H, W), whatever their order in memory. */
raw_descriptor tensor(dnn_state &state, const kernel_product &s, kernel_role role, std::array<int64_t, 4> nhwc)
{
    const auto [n, h, w, c] = nhwc;
    return descriptor(state, CUDNN_BACKEND_TENSOR_DESCRIPTOR)
        .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE,
             {s.precision == KERNEL_BF16 ? CUDNN_DATA_BFLOAT16 : CUDNN_DATA_FLOAT})
        .set(CUDNN_ATTR_TENSOR_DIMENSIONS, {n, c, h, w})
        .set(CUDNN_ATTR_TENSOR_STRIDES, {h * w * c, 1, w * c, c})
        .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, {int64_t{role} + 1})
        .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, {16})
        .finalize();
}

/* The three operations differ only in these names. */
struct operation_names {
    cudnnBackendDescriptorType_t type;
    cudnnBackendAttributeName_t x, w, y, convolution, alpha, beta;
};

#define NAMES(type, stem, x, w, y)                                                                                     \
    {CUDNN_BACKEND_OPERATION_CONVOLUTION_##type##_DESCRIPTOR, CUDNN_ATTR_OPERATION_CONVOLUTION_##stem##_##x,           \
     CUDNN_ATTR_OPERATION_CONVOLUTION_##stem##_##w,           CUDNN_ATTR_OPERATION_CONVOLUTION_##stem##_##y,           \
     CUDNN_ATTR_OPERATION_CONVOLUTION_##stem##_CONV_DESC,     CUDNN_ATTR_OPERATION_CONVOLUTION_##stem##_ALPHA,         \
     CUDNN_ATTR_OPERATION_CONVOLUTION_##stem##_BETA}

constexpr operation_names names_by_role[] = {NAMES(FORWARD, FORWARD, X, W, Y),
                                             NAMES(BACKWARD_DATA, BWD_DATA, DX, W, DY),
                                             NAMES(BACKWARD_FILTER, BWD_FILTER, X, DW, DY)};

raw_descriptor graph_of(dnn_state &state, const kernel_product &s)
{
    const raw_descriptor convolution =
        descriptor(state, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
            .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, {CUDNN_DATA_FLOAT})
            .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, {CUDNN_CROSS_CORRELATION})
            .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, {2})
            .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, {s.padding, s.padding})
            .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, {s.padding, s.padding})
            .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, {1, 1})
            .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, {s.stride, s.stride})
            .finalize();
    const raw_descriptor x = tensor(state, s, KERNEL_MAKE_X, {s.batch, s.in_h, s.in_w, s.in_c});
    const raw_descriptor w = tensor(state, s, KERNEL_MAKE_W, {s.out_c, s.kernel_h, s.kernel_w, s.in_c});
    const raw_descriptor y = tensor(state, s, KERNEL_MAKE_Y, {s.batch, s.out_h, s.out_w, s.out_c});
    const operation_names &names = names_by_role[s.role];
    const raw_descriptor operation = descriptor(state, names.type)
                                         .link(names.x, x)
                                         .link(names.w, w)
                                         .link(names.y, y)
                                         .link(names.convolution, convolution)
                                         .set(names.alpha, CUDNN_TYPE_FLOAT, {1.F})
                                         .set(names.beta, CUDNN_TYPE_FLOAT, {0.F})
                                         .finalize();
    return descriptor(state, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
        .link(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation)
        .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, {state.handle.get()})
        .finalize();
}

/* On f32 tensors, tensor cores mean TF32. */
bool will_do(dnn_state &state, raw_descriptor configuration, kernel_precision precision)
{
    descriptor engine(state, CUDNN_BACKEND_ENGINE_DESCRIPTOR);
    get(configuration, CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, static_cast<void *>(&engine.raw));
    cudnnBackendNumericalNote_t notes[CUDNN_NUMERICAL_NOTE_TYPE_COUNT];
    const int64_t count = get(engine.raw, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                              CUDNN_NUMERICAL_NOTE_TYPE_COUNT, notes);
    return std::none_of(notes, notes + count, [precision](cudnnBackendNumericalNote_t note) {
        return note == CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC || note == CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS ||
               note == CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION ||
               (note == CUDNN_NUMERICAL_NOTE_TENSOR_CORE && precision == KERNEL_F32);
    });
}

/* The engines that a heuristic lists, best first. */
std::vector<raw_descriptor> engines_for(dnn_state &state, const kernel_product &s, cudnnBackendHeurMode_t mode)
try {
    const raw_descriptor graph = graph_of(state, s);
    const raw_descriptor heuristic = descriptor(state, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
                                         .link(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
                                         .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, {mode})
                                         .finalize();
    int64_t count = 0;
    check(cudnnBackendGetAttribute(heuristic, CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, &count,
                                   nullptr));
    std::vector<raw_descriptor> configurations(static_cast<size_t>(count));
    for (raw_descriptor &empty : configurations)
        empty = descriptor(state, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR).raw;
    if (count > 0)
        count = get(heuristic, CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, count,
                    static_cast<void *>(configurations.data()));
    configurations.resize(static_cast<size_t>(count));
    return configurations;
} catch (const unsupported &) {
    return {};
}

plan make_plan(dnn_state &state, const kernel_product &s, cudnnBackendHeurMode_t mode)
{
    constexpr int64_t most_workspace_bytes = 1 << 30;
    for (const raw_descriptor configuration : engines_for(state, s, mode)) {
        if (!will_do(state, configuration, s.precision))
            continue;
        plan made = {descriptor(state, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)
                         .link(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configuration)
                         .set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, {state.handle.get()})
                         .raw,
                     0};
        /* Only this tells whether the engine supports the problem on this GPU. */
        if (cudnnBackendFinalize(made.descriptor) != CUDNN_STATUS_SUCCESS)
            continue;
        get(made.descriptor, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, 1, &made.workspace_bytes);
        if (made.workspace_bytes <= most_workspace_bytes)
            return made;
    }
    return {};
}

plan plan_for(queue &q, const kernel_product &s)
{
    if (!q.dnn) {
        q.dnn = std::make_shared<dnn_state>();
        cudnnHandle_t handle = nullptr;
        check(cudnnCreate(&handle));
        q.dnn->handle.reset(handle);
        check(cudnnSetStream(handle, q.stream));
    }
    const auto [entry, is_new] = q.dnn->plans.try_emplace(
        {s.role, s.precision, s.batch, s.in_h, s.in_w, s.in_c, s.out_c, s.kernel_h, s.kernel_w, s.stride, s.padding});
    for (const cudnnBackendHeurMode_t mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK})
        if (is_new && !entry->second.descriptor)
            entry->second = make_plan(*q.dnn, s, mode);
    return entry->second;
}

} // namespace

bool add_dnn_convolution(queue &q, const product &p)
{
    const kernel_product &s = p.shape;
    const plan chosen = plan_for(q, s);
    if (!chosen.descriptor)
        return false;
    const bool bf16 = s.precision == KERNEL_BF16;
    const count_t filters = counted(s.out_c);
    /* Whether cuDNN can write the result itself, with no conversion, transposition or ending to follow. */
    const bool direct = !bf16 && s.role != KERNEL_MAKE_W && p.end.is_plain();
    void *tensors[3] = {};
    for (const kernel_role role : {KERNEL_MAKE_Y, KERNEL_MAKE_X, KERNEL_MAKE_W}) {
        const parcel given = {p.tensors[role], p.sizes[role], 1,
                              divisor(role == KERNEL_MAKE_W ? p.sizes[role] / filters : 1)};
        if (role == s.role)
            tensors[role] = direct ? p.end.result : q.scratch<float>(given.size);
        else
            tensors[role] =
                bf16 || role == KERNEL_MAKE_W ? add_copy(q, given, bf16) : const_cast<float *>(p.tensors[role]);
    }
    void *workspace = q.scratch<char>(static_cast<size_t>(chosen.workspace_bytes));
    if (!q.is_sizing) {
        const raw_descriptor pack =
            descriptor(*q.dnn, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
                .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, {tensors[0], tensors[1], tensors[2]})
                .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, {1, 2, 3})
                .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, {workspace})
                .finalize();
        q.launches.emplace_back([handle = q.dnn->handle.get(), chosen, pack] {
            check(cudnnBackendExecute(handle, chosen.descriptor, pack));
        });
    }
    if (!direct)
        add_ending(q, {tensors[s.role], p.sizes[s.role], 1, divisor(s.role == KERNEL_MAKE_W ? filters : 1), bf16},
                   p.end);
    return true;
}

} // namespace nn::cuda

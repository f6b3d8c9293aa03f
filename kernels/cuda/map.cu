/* Runs a map's register program, with each thread on its own elements. This one kernel is every fused chain: an LSTM
 * cell forwards or backwards, a norm, the gradient penalty, an update of Adam. Its reductions follow in reduce.cu. */
#include "cuda/reduce.cuh"

#include <cuda_pipeline_primitives.h>

#include <algorithm>
#include <span>

/* A block's copy of the program, and then its threads' registers: these are named at run time, so they cannot be the
 * processor's own. */
extern __shared__ float4 block_memory[];

namespace nn::cuda
{
namespace
{

struct alignas(float4) instruction {
    float *memory; /* Read by a load, and otherwise written unless it is null. */
    float constant;
    uint8_t formula, to, a, b;       /* The last three are registers. */
    count_t stride[KERNEL_MAX_RANK]; /* Last axis first. */
    bool loads;
    bool in_fours; /* Whether a thread's four elements lie side by side, and are aligned. */
};

/* The loads come first. */
struct map_job {
    const instruction *code;
    count_t load_count, instruction_count, rank, elements;
    divisor size[KERNEL_MAX_RANK]; /* Last axis first. */
};

/* A thread's neighbouring elements. Taking several shares the cost of decoding, and makes for wide loads. */
template <int each> struct alignas(each * sizeof(float)) bundle {
    float at[each];
};

__device__ float *address_of(const instruction &op, const count_t index[])
{
    count_t offset = 0;
#pragma unroll
    for (int axis = 0; axis < KERNEL_MAX_RANK; axis++)
        offset += index[axis] * op.stride[axis];
    return op.memory + offset;
}

template <int each> __device__ void start_load(const instruction &op, const float *from, bundle<each> &to)
{
    if (each == 1 || op.in_fours) {
        __pipeline_memcpy_async(&to, from, sizeof to);
    } else {
#pragma unroll
        for (count_t e = 0; e < each; e++)
            __pipeline_memcpy_async(&to.at[e], from + size_t{e} * op.stride[0], sizeof(float));
    }
}

template <int each> __device__ void store(const instruction &op, float *to, const bundle<each> &value)
{
    if (each == 1 || op.in_fours) {
        *reinterpret_cast<bundle<each> *>(to) = value;
    } else {
#pragma unroll
        for (count_t e = 0; e < each; e++)
            to[size_t{e} * op.stride[0]] = value.at[e];
    }
}

template <int each> __device__ bundle<each> compute(const instruction &op, bundle<each> a, bundle<each> b)
{
    bundle<each> result = {};
    switch (op.formula) {
#define X(name, expression)                                                                                            \
    case KERNEL_##name:                                                                                                \
        _Pragma("unroll") for (int e = 0; e < each; e++) result.at[e] =                                                \
            formula(KERNEL_##name, a.at[e], b.at[e], op.constant);                                                     \
        break;
        KERNEL_FORMULAS(X)
#undef X
    default: break;
    }
    return result;
}

/* All of a thread's loads are in flight together, so it waits for memory once. No thread reads another's registers. */
template <int each> __global__ void __launch_bounds__(block_size) run_map(map_job job)
{
    const count_t code_size = job.instruction_count * (sizeof(instruction) / sizeof(float4));
    for (count_t i = threadIdx.x; i < code_size; i += blockDim.x)
        block_memory[i] = reinterpret_cast<const float4 *>(job.code)[i];
    const auto *code = reinterpret_cast<const instruction *>(block_memory);
    bundle<each> *registers = reinterpret_cast<bundle<each> *>(block_memory + code_size) + threadIdx.x;
    count_t index[KERNEL_MAX_RANK] = {};
    count_t rest = global_thread() * each;
#pragma unroll
    for (count_t axis = 0; axis < KERNEL_MAX_RANK; axis++)
        if (axis < job.rank) {
            index[axis] = rest % job.size[axis];
            rest = rest / job.size[axis];
        }
    __syncthreads();
    if (global_thread() * each >= job.elements)
        return;

    for (count_t n = 0; n < job.load_count; n++)
        start_load(code[n], address_of(code[n], index), registers[count_t{code[n].to * blockDim.x}]);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    for (count_t n = job.load_count; n < job.instruction_count; n++) {
        const instruction op = code[n];
        const bundle<each> value =
            compute(op, registers[count_t{op.a * blockDim.x}], registers[count_t{op.b * blockDim.x}]);
        registers[count_t{op.to * blockDim.x}] = value;
        if (op.memory)
            store(op, address_of(op, index), value);
    }
}

/* Turns the numbers of instructions into registers, each of which is free after its last reader. Gives how many. */
size_t assign_registers(std::vector<instruction> &code)
{
    std::vector<size_t> last_read(code.size());
    for (size_t n = 0; n < code.size(); n++)
        last_read[n] = last_read[code[n].a] = last_read[code[n].b] = n;
    std::vector<size_t> busy_until;
    for (size_t n = 0; n < code.size(); n++) {
        const auto free = std::ranges::find_if(busy_until, [n](size_t until) { return until <= n; });
        code[n].to = static_cast<uint8_t>(free - busy_until.begin());
        (free == busy_until.end() ? busy_until.emplace_back() : *free) = last_read[n];
        code[n].a = code[code[n].a].to;
        code[n].b = code[code[n].b].to;
    }
    return busy_until.size();
}

/* Puts the loads first, and drops what no store depends on. */
std::vector<instruction> arranged(const std::vector<instruction> &all)
{
    std::vector<bool> needed(all.size());
    for (size_t n = all.size(); n-- > 0;)
        if (needed[n] || (all[n].memory && !all[n].loads))
            needed[n] = needed[all[n].a] = needed[all[n].b] = true;
    std::vector<instruction> code;
    std::vector<uint8_t> places(all.size());
    for (const bool loads : {true, false})
        for (size_t n = 0; n < all.size(); n++) {
            if (!needed[n] || all[n].loads != loads)
                continue;
            places[n] = static_cast<uint8_t>(code.size());
            code.push_back(all[n]);
            code.back().a = places[all[n].a];
            code.back().b = places[all[n].b];
        }
    return code;
}

bool lies_in_fours(const instruction &op)
{
    return reinterpret_cast<uintptr_t>(op.memory) % sizeof(float4) == 0 && op.stride[0] == 1 &&
           std::all_of(op.stride + 1, std::end(op.stride), [](count_t stride) { return stride % 4 == 0; });
}

void launch_program(queue &q, map_job job, std::vector<instruction> code)
{
    constexpr size_t most_bytes = 48 << 10;       /* Of shared memory, without asking for more. */
    constexpr count_t least_for_fours = 64 << 10; /* With fewer elements, there are threads to spare. */
    const size_t code_bytes = code.size() * sizeof(instruction);
    const size_t single_bytes = assign_registers(code) * sizeof(float);
    const bool in_fours = job.elements >= least_for_fours && job.size[0].value % 4 == 0 &&
                          code_bytes + 4 * single_bytes * 2 * warp_size <= most_bytes;
    const count_t each = in_fours ? 4 : 1;
    count_t threads = in_fours ? block_size : block_size / 2;
    while (code_bytes + each * single_bytes * threads > most_bytes)
        threads /= 2;
    for (instruction &op : code)
        op.in_fours = lies_in_fours(op);
    job.code = q.table(code);
    job.load_count = static_cast<count_t>(std::ranges::count(code, true, &instruction::loads));
    job.instruction_count = static_cast<count_t>(code.size());
    q.launch(in_fours ? run_map<4> : run_map<1>, dim3(pieces(job.elements, each * threads)), threads, job,
             code_bytes + each * single_bytes * threads);
}

instruction translate(const kernel_map &map, const kernel_instruction &op, void *const operands[])
{
    instruction made = {};
    made.memory = op.operand < 0 ? nullptr : static_cast<float *>(operands[op.operand]);
    int64_t reach = 0;
    for (int axis = 0; axis < map.rank; axis++) {
        made.stride[map.rank - 1 - axis] = static_cast<count_t>(op.stride[axis]);
        reach += op.stride[axis] * (map.size[axis] - 1);
    }
    counted(reach); /* Throws unless every offset fits. */
    made.constant = static_cast<float>(op.constant);
    made.formula = static_cast<uint8_t>(op.formula);
    made.a = static_cast<uint8_t>(op.a);
    made.b = static_cast<uint8_t>(op.b);
    made.loads = op.action == KERNEL_LOAD;
    return made;
}

/* As a weight is, by the map that updates it. */
bool is_overwritten(const std::vector<instruction> &code, const instruction &load)
{
    return std::ranges::any_of(code, [&](const instruction &op) { return !op.loads && op.memory == load.memory; });
}

/* A reduction reads its input from memory after the map has run. If that would not be there, it goes into scratch. */
reduction_request take_reduction(queue &q, const map_job &job, std::vector<instruction> &all, instruction &op)
{
    reduction_request request = {};
    request.to = op.memory;
    std::ranges::copy(op.stride, request.to_stride);
    op.memory = nullptr;
    op.formula = KERNEL_COPY;
    instruction &source = all[op.a].loads && is_overwritten(all, all[op.a]) ? op : all[op.a];
    if (!source.memory) {
        source.memory = q.scratch<float>(job.elements);
        for (count_t axis = 0, stride = 1; axis < job.rank; stride *= job.size[axis++].value)
            source.stride[axis] = stride;
    }
    request.from = source.memory;
    std::ranges::copy(source.stride, request.from_stride);
    return request;
}

} // namespace

void add_map(queue &q, const kernel_map &map, void *const operands[])
{
    map_job job = {};
    job.rank = static_cast<count_t>(map.rank);
    int64_t elements = 1;
    for (int axis = 0; axis < map.rank; axis++) {
        job.size[map.rank - 1 - axis] = divisor(map.size[axis]);
        elements *= map.size[axis];
    }
    job.elements = counted(elements);

    std::vector<instruction> all;
    for (const kernel_instruction &op : std::span(map.instructions, static_cast<size_t>(map.instruction_count)))
        all.push_back(translate(map, op, operands));
    std::vector<reduction_request> reductions;
    for (size_t n = 0; n < all.size(); n++)
        if (map.instructions[n].reduced_size > 0) {
            reductions.push_back(take_reduction(q, job, all, all[n]));
            reductions.back().action = map.instructions[n].action;
        }
    if (const std::vector<instruction> code = arranged(all); !code.empty())
        launch_program(q, job, code);
    add_reductions(q, map, reductions);
}

} // namespace nn::cuda

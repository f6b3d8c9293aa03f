/* tsg-bench: times libnn on the speed workloads, and prints a JSON line or a row of a table for each. */
#include "measure.h"
#include "peers.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static constexpr int exit_usage = 2;
static constexpr int most_peers = 16;

static constexpr char usage[] =
    "usage: tsg-bench [WORKLOAD...] [OPTION...]\n"
    "\n"
    "Prints the median time of one step of each workload. The default is the first five:\n"
    "grid-paper, grid-narrow, grid-sample, mlp-gan, symmetric-lstm;\n"
    "odd-channels, small-kernels, batch-1, batch-1024, fcn-encoder.\n"
    "\n"
    "  --all                 all ten\n"
    "  --precision f32|bf16  default: both. Without instructions for it, bf16 is only imitated.\n"
    "  --threads N           default: one for each processor\n"
    "  --device cpu|cuda     default: cpu. On a GPU, f32 products use TF32.\n"
    "  --seconds S           how long to time each workload (default 1.5)\n"
    "  --table               a table with the share of the measured peak, not JSON lines\n"
    "  --peer FILE           the table, with the ratio to the times in these JSON lines; may be repeated\n"
    "  --profile             also write each step's time by op to standard error\n"
    "\n"
    "NN_ISA=portable, avx2 or avx512 forces an instruction set.\n";

typedef struct options {
    int threads;
    nn_device device;
    double seconds;
    const char *precision; /* Null for both. */
    const char *peers[most_peers];
    int peer_count;
    bool all, table, profile, help;
    char *const *names;
    int name_count;
} options;

static bool refuse(const char *what, const char *value)
{
    fprintf(stderr, "tsg-bench: %s: %s\n", what, value);
    return false;
}

static bool parse_option(int letter, options *chosen)
{
    char *end = nullptr;
    switch (letter) {
    case 't': {
        const long threads = strtol(optarg, &end, 10);
        chosen->threads = (int)threads;
        return (*end == '\0' && threads >= 1 && threads <= 1024) || refuse("--threads must be 1 to 1024", optarg);
    }
    case 's':
        chosen->seconds = strtod(optarg, &end);
        return (end != optarg && *end == '\0' && chosen->seconds >= 0) || refuse("--seconds must be 0 or more", optarg);
    case 'f':
        chosen->precision = optarg;
        return strcmp(optarg, "f32") == 0 || strcmp(optarg, "bf16") == 0 ||
               refuse("--precision is f32 or bf16", optarg);
    case 'e':
        if (chosen->peer_count == most_peers)
            return refuse("too many peers", optarg);
        chosen->peers[chosen->peer_count++] = optarg;
        chosen->table = true;
        return true;
    case 'd':
        chosen->device = strcmp(optarg, "cuda") == 0 ? NN_CUDA : NN_CPU;
        return chosen->device == NN_CUDA || strcmp(optarg, "cpu") == 0 || refuse("--device is cpu or cuda", optarg);
    case 'a': chosen->all = true; return true;
    case 'b': chosen->table = true; return true;
    case 'p': chosen->profile = true; return true;
    case 'h': chosen->help = true; return true;
    default: return false;
    }
}

static const workload *workload_at(int index)
{
    return index < workload_count ? &workloads[index] : &other_shapes[index - workload_count];
}

static const workload *find_workload(const char *name)
{
    for (int i = 0; i < 2 * workload_count; i++)
        if (strcmp(workload_at(i)->name, name) == 0)
            return workload_at(i);
    return nullptr;
}

static bool parse(int argc, char *argv[], options *chosen)
{
    static const struct option known[] = {
        {"threads", required_argument, nullptr, 't'}, {"seconds", required_argument, nullptr, 's'},
        {"device", required_argument, nullptr, 'd'},  {"precision", required_argument, nullptr, 'f'},
        {"peer", required_argument, nullptr, 'e'},    {"profile", no_argument, nullptr, 'p'},
        {"all", no_argument, nullptr, 'a'},           {"table", no_argument, nullptr, 'b'},
        {"help", no_argument, nullptr, 'h'},          {}};
    for (int letter = 0; (letter = getopt_long(argc, argv, "h", known, nullptr)) != -1;)
        if (!parse_option(letter, chosen))
            return false;
    chosen->names = argv + optind;
    chosen->name_count = argc - optind;
    for (int i = optind; i < argc; i++)
        if (!find_workload(argv[i]))
            return refuse("unknown workload", argv[i]);
    return true;
}

static nn_status introduce(nn_context *context, bool table, bool *has_bf16)
{
    nn_store *store = nullptr;
    NN_TRY(nn_store_create(context, nn_context_device(context), 0, &store));
    *has_bf16 = nn_store_has_bf16(store);
    if (table)
        printf("%s, %d threads, %s instructions for bf16\n\n%-15s %-9s %9s %8s %6s %6s %9s %6s\n",
               nn_store_device_name(store), nn_thread_count(context), *has_bf16 ? "with" : "without", "workload",
               "precision", "ms", "GFLOP/s", "peak", "share", "peer's ms", "ratio");
    nn_store_destroy(store);
    return NN_OK;
}

static void print_row(const char *name, const char *precision, result found, const json_t *peers)
{
    printf("%-15s %-9s %9.2f %8.0f", name, precision, found.ms, found.gflops);
    if (found.peak_gflops > 0)
        printf(" %6.0f %4.0f %%", found.peak_gflops, 100 * found.gflops / found.peak_gflops);
    else
        printf(" %6s %6s", "-", "-");
    const double theirs_ms = peer_ms(peers, name, precision);
    if (theirs_ms > 0)
        printf(" %9.2f %6.2f", theirs_ms, theirs_ms / found.ms);
    putchar('\n');
}

static nn_status time_workload(nn_context *context, const options *chosen, const workload *work, bool bf16,
                               bool has_bf16, const json_t *peers)
{
    const char *precision = bf16 ? "bf16" : "f32";
    if (chosen->precision && strcmp(chosen->precision, precision) != 0)
        return NN_OK;
    result found;
    NN_TRY(measure(context, work, (method){bf16, chosen->seconds, chosen->profile ? stderr : nullptr}, &found));
    if (chosen->table)
        print_row(work->name, precision, found, peers);
    else
        printf("{\"workload\": \"%s\", \"precision\": \"%s\", \"ms\": %.3f%s}\n", work->name, precision, found.ms,
               bf16 && !has_bf16 ? ", \"native\": false" : "");
    return fflush(stdout) == 0 ? NN_OK : nn_fail(context, NN_ERROR_SYSTEM, "cannot write the results");
}

static nn_status run(nn_context *context, const options *chosen, json_t *peers)
{
    for (int i = 0; i < chosen->peer_count; i++)
        NN_TRY(read_peer(context, chosen->peers[i], peers));
    NN_TRY(nn_context_set_device(context, chosen->device));
    bool has_bf16 = false;
    NN_TRY(introduce(context, chosen->table, &has_bf16));
    const int count = chosen->name_count > 0 ? chosen->name_count : (chosen->all ? 2 : 1) * workload_count;
    for (int i = 0; i < count; i++) {
        const workload *work = chosen->name_count > 0 ? find_workload(chosen->names[i]) : workload_at(i);
        NN_TRY(time_workload(context, chosen, work, false, has_bf16, peers));
        NN_TRY(time_workload(context, chosen, work, true, has_bf16, peers));
    }
    return NN_OK;
}

int main(int argc, char *argv[])
{
    options chosen = {.seconds = 1.5};
    const bool understood = parse(argc, argv, &chosen);
    if (!understood || chosen.help) {
        fputs(usage, understood ? stdout : stderr);
        return understood ? EXIT_SUCCESS : exit_usage;
    }
    nn_context *context = nullptr;
    json_t *peers = json_array();
    nn_status status = nn_context_create(&(nn_context_options){.threads = chosen.threads}, &context);
    if (status == NN_OK)
        status = run(context, &chosen, peers);
    if (status != NN_OK)
        fprintf(stderr, "tsg-bench: %s\n", context ? nn_error(context) : "cannot start the threads");
    json_decref(peers);
    nn_context_destroy(context);
    return status == NN_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

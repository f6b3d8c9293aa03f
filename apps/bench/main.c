/* tsg-bench: times libnn on the speed workloads, and prints one JSON line for each. */
#include "measure.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static constexpr int exit_usage = 2;

static constexpr char usage[] =
    "usage: tsg-bench [WORKLOAD...] [--threads N] [--device cpu] [--seconds S] [--profile]\n"
    "\n"
    "Prints the median time of one step of each workload (default: all):\n"
    "grid-paper, grid-narrow, grid-sample, mlp-gan, symmetric-lstm.\n"
    "\n"
    "  --threads N   default: one for each processor\n"
    "  --seconds S   how long to time each workload (default 1.5)\n"
    "  --profile     also write each step's time by op to standard error\n"
    "\n"
    "NN_ISA=portable, avx2 or avx512 forces an instruction set.\n";

typedef struct options {
    int threads;
    double seconds;
    bool profile, help;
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
    case 'd': return strcmp(optarg, "cpu") == 0 || refuse("the only device is cpu", optarg);
    case 'p': chosen->profile = true; return true;
    case 'h': chosen->help = true; return true;
    default: return false;
    }
}

static const workload *find_workload(const char *name)
{
    for (int i = 0; i < workload_count; i++)
        if (strcmp(workloads[i].name, name) == 0)
            return &workloads[i];
    return nullptr;
}

static bool parse(int argc, char *argv[], options *chosen)
{
    static const struct option known[] = {
        {"threads", required_argument, nullptr, 't'}, {"seconds", required_argument, nullptr, 's'},
        {"device", required_argument, nullptr, 'd'},  {"profile", no_argument, nullptr, 'p'},
        {"help", no_argument, nullptr, 'h'},          {}};
    for (int letter = 0; (letter = getopt_long(argc, argv, "h", known, nullptr)) != -1;)
        if (!parse_option(letter, chosen))
            return false;
    for (int i = optind; i < argc; i++)
        if (!find_workload(argv[i]))
            return refuse("unknown workload", argv[i]);
    return true;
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
    nn_status status = nn_context_create(&(nn_context_options){.threads = chosen.threads}, &context);
    const int named = argc - optind;
    for (int i = 0; status == NN_OK && i < (named > 0 ? named : workload_count); i++) {
        const workload *work = named > 0 ? find_workload(argv[optind + i]) : &workloads[i];
        double ms = 0;
        status = measure(context, work, chosen.seconds, chosen.profile ? stderr : nullptr, &ms);
        if (status == NN_OK)
            printf("{\"workload\": \"%s\", \"precision\": \"f32\", \"ms\": %.2f}\n", work->name, ms);
        if (fflush(stdout) != 0)
            status = nn_fail(context, NN_ERROR_SYSTEM, "cannot write the results");
    }
    if (status != NN_OK)
        fprintf(stderr, "tsg-bench: %s\n", context ? nn_error(context) : "cannot start the threads");
    nn_context_destroy(context);
    return status == NN_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

#include "commands.h"
#include "options.h"

#include <errno.h>
#include <string.h>

static const struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"train", "learn a model from trips and a map", train_command},
    {"sample", "make new trips from a model", sample_command},
    {"eval", "score synthetic trips: are they faithful, useful and private?", eval_command},
    {"inspect", "describe trips, a map or a model; convert or draw trips", inspect_command},
};

static constexpr size_t command_count = sizeof commands / sizeof *commands;

static void print_overview(FILE *stream)
{
    fputs("tsg learns from GPS trips and a map, and makes new trips.\n\nUsage: tsg COMMAND [OPTION...]\n\n", stream);
    for (size_t i = 0; i < command_count; i++)
        fprintf(stream, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\nExample:\n"
          "  tsg train trips.csv --map city.osm.pbf --holdout held-out.csv -o city.tsg\n"
          "  tsg sample city.tsg -n 100000 -o synthetic.csv\n"
          "  tsg eval synthetic.csv --real held-out.csv --train trips.csv --report report.html\n\n"
          "'tsg COMMAND --help' lists a command's options, and 'tsg --version' gives the version.\n"
          "Exit codes: 0 done, 1 failed, 2 wrong usage.\n",
          stream);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return exit_usage;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0) {
        print_overview(stdout);
        return exit_done;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("tsg %s\n", nn_version());
        return exit_done;
    }
    for (size_t i = 0; i < command_count; i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    return usage_error(nullptr, "\"%s\" is not a command", argv[1]);
}

int main(int argc, char **argv)
{
    (void)setvbuf(stderr, nullptr, _IOLBF, 0);
    const int exit_code = dispatch(argc, argv);
    if (exit_code == exit_done && (fflush(stdout) != 0 || ferror(stdout))) {
        if (errno != EPIPE) /* A reader such as head has seen enough. */
            perror("tsg: cannot write standard output");
        return exit_failed;
    }
    return exit_code;
}

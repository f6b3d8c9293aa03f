#include "options.h"

#include <getopt.h>
#include <stdarg.h>
#include <string.h>

static constexpr int max_options = 40;
/* getopt_long() returns this plus an option's place in the table, which no letter can be mistaken for. */
static constexpr int first_long_code = 256;
static constexpr int help_column = 28;

typedef struct option_table {
    option_spec items[max_options];
    int count;
    int first_input, first_common;
} option_table;

int usage_error(const char *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("tsg: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\nTry 'tsg %s%s--help'.\n", command ? command : "", command ? " " : "");
    return exit_usage;
}

static void append(option_table *table, const option_spec *options)
{
    for (; options->name && table->count < max_options; options++)
        table->items[table->count++] = *options;
}

static void append_input_options(option_table *table, tsg_read_options *reading, tsg_mode *mode)
{
    const option_spec options[] = {
        {"columns", 0, "ROLES", parse_text, (void *)&reading->columns,
         "the columns in order (vehicle,time,lon,lat) or by\nname (lon=X,lat=Y); the roles are vehicle, trip,\ndate, "
         "time, lon, lat, polyline, occupied, missing"},
        {"date-order", 0, "ORDER", parse_date_order, &reading->date_order, "dmy, mdy or ymd, for dates like 03/04/13"},
        {"timezone", 0, "ZONE", parse_text, (void *)&reading->timezone,
         "such as Europe/Lisbon or +02:00: for times without\nan offset, and for the daily patterns (UTC)"},
        {"input-step", 0, "SECONDS", parse_positive, &reading->input_step_s, "between the points of a polyline (15)"},
        {"gap", 0, "SECONDS", parse_positive, &reading->gap_s, "a longer time without a fix ends a trip (300)"},
        {"stay", 0, "SECONDS", parse_positive, &reading->stay_s,
         "standing for longer ends a trip, in a log without\ntrip ids or occupancy (300)"},
        {"vehicle-per-file", 0, nullptr, nullptr, &reading->vehicle_per_file, "each file's name is a vehicle id"},
        {"mode", 0, "MODE", parse_mode, mode,
         "car, bus, bike or foot: which ways of the map are\nroads, and which are one-way (car)"},
        {}};
    append(table, options);
}

static void print_option(const option_spec *option)
{
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    column += printf("--%s %s", option->name, option->value_name ? option->value_name : "");
    for (const char *line = option->help; *line; column = 0) {
        const int size = (int)strcspn(line, "\n");
        printf("%*s%.*s\n", column < help_column ? help_column - column : 1, "", size, line);
        line += size + (line[size] == '\n');
    }
}

static void print_help(const command_spec *command, const option_table *table)
{
    printf("Usage: tsg %s %s\n\n%s\n\nOptions (with their defaults):\n", command->name, command->usage,
           command->description);
    for (int i = 0; i < table->count; i++) {
        if (i == table->first_common)
            puts("\nIn every command:");
        else if (i == table->first_input)
            puts("\nReading trips (an ordinary file needs none of these):");
        print_option(&table->items[i]);
    }
    printf("\nExamples:\n%s\n", command->examples);
}

static const option_spec *find_option(const option_table *table, int code)
{
    if (code >= first_long_code)
        return &table->items[code - first_long_code];
    for (int i = 0; i < table->count; i++)
        if (code != 0 && table->items[i].letter == code)
            return &table->items[i];
    return nullptr;
}

/* `code` is what getopt_long() returned, and `word` the argument that it read last. */
static int apply_option(const char *command, const option_table *table, int code, const char *word)
{
    const bool refused = code == ':' || code == '?';
    const option_spec *option = find_option(table, refused ? optopt : code);
    if (!option)
        return optopt ? usage_error(command, "unknown option -%c", optopt)
                      : usage_error(command, "unknown option %s", word);
    if (refused)
        return usage_error(command, "--%s %s", option->name, option->parse ? "needs a value" : "takes no value");
    if (!option->parse) {
        *(bool *)option->target = true;
        return exit_done;
    }
    const char *expected = option->parse(optarg, option->target);
    if (!expected)
        return exit_done;
    return code < first_long_code ? usage_error(command, "-%c must be %s, not \"%s\"", code, expected, optarg)
                                  : usage_error(command, "--%s must be %s, not \"%s\"", option->name, expected, optarg);
}

static int apply_options(const char *command, const option_table *table, int argc, char **argv)
{
    struct option long_options[max_options + 1] = {};
    char letters[2 * max_options + 2] = ":";
    char *letter = letters + 1;
    for (int i = 0; i < table->count; i++) {
        const option_spec *option = &table->items[i];
        long_options[i] = (struct option){option->name, option->parse ? required_argument : no_argument, nullptr,
                                          first_long_code + i};
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && option->parse)
            *letter++ = ':';
    }
    for (;;) {
        // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread runs yet.
        const int code = getopt_long(argc, argv, letters, long_options, nullptr);
        if (code == -1)
            return exit_done;
        if (apply_option(command, table, code, argv[optind - 1]) != exit_done)
            return exit_usage;
    }
}

bool parse_command_line(const command_spec *command, int argc, char **argv, command_line *line, int *exit_code)
{
    *line = (command_line){.command = command->name, .ranks = launched_ranks()};
    bool help = false;
    const option_spec common[] = {
        {"threads", 0, "N", parse_small, &line->threads, "threads to use (one for each processor)"},
        {"quiet", 'q', nullptr, nullptr, &line->quiet, "print no progress or summary, only errors"},
        {"help", 'h', nullptr, nullptr, &help, "print this text"},
        {}};
    option_table table = {};
    append(&table, command->options);
    table.first_input = table.count;
    if (command->reading)
        append_input_options(&table, command->reading, command->mode);
    table.first_common = table.count;
    append(&table, common);

    *exit_code = apply_options(command->name, &table, argc, argv);
    if (*exit_code == exit_done && help)
        print_help(command, &table);
    line->files = (const char *const *)argv + optind;
    line->file_count = (size_t)(argc - optind);
    if (*exit_code == exit_done && !help && line->file_count == 0)
        *exit_code = usage_error(command->name, "name %s", command->files);
    if (*exit_code == exit_done && line->ranks.size > 1 && !command->divides)
        *exit_code = usage_error(command->name, "only train and sample run on several ranks");
    if (*exit_code == exit_done && line->ranks.rank >= line->ranks.size)
        *exit_code = usage_error(
            command->name, "this is rank %d of a job of unknown size; start it with mpirun or srun", line->ranks.rank);
    return *exit_code == exit_done && !help;
}

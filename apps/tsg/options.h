/* A command's options as a table, from which both the parser and --help are made. */
#pragma once

#include "ranks.h"
#include "tsg.h"

enum { exit_done = 0, exit_failed = 1, exit_usage = 2 };

typedef struct text_list {
    const char **items; /* Has room for every argument. */
    int count;
} text_list;

typedef struct optional_box {
    tsg_box box;
    bool given;
} optional_box;

typedef struct optional_number {
    double value;
    bool given;
} optional_number;

typedef struct optional_place {
    tsg_place place;
    bool given;
} optional_place;

typedef struct shard {
    int index, count; /* A count of 0: none was given. */
} shard;

/* Reads `text` into `target`. Returns null, or what it expected. */
typedef const char *value_parser(const char *text, void *target);

value_parser parse_text;       /* const char * */
value_parser parse_text_list;  /* text_list */
value_parser parse_seed;       /* uint64_t */
value_parser parse_count;      /* int64_t, from 1 */
value_parser parse_small;      /* int, from 1 */
value_parser parse_positive;   /* double */
value_parser parse_factor;     /* optional_number, from 0 */
value_parser parse_days;       /* int, from 1 */
value_parser parse_shard;      /* shard */
value_parser parse_place;      /* optional_place */
value_parser parse_box;        /* optional_box */
value_parser parse_date_order; /* tsg_date_order */
value_parser parse_mode;       /* tsg_mode */
value_parser parse_device;     /* const char * */

typedef struct option_spec {
    const char *name; /* Null ends a table. */
    char letter;
    const char *value_name; /* Null for a flag, whose target is a bool. */
    value_parser *parse;
    void *target;
    const char *help;
} option_spec;

typedef struct command_spec {
    const char *name, *usage, *description, *examples;
    const char *files; /* What the user must name at least one of. */
    const option_spec *options;
    tsg_read_options *reading; /* If these are set, the command takes the input options. */
    tsg_mode *mode;
    bool divides; /* Among the ranks of mpirun. */
} command_spec;

/* What every command takes. */
typedef struct command_line {
    const char *command;
    const char *const *files;
    size_t file_count;
    int threads;
    bool quiet;
    ranks ranks;
} command_line;

/* Returns true to go on. Otherwise it has printed the help or a complaint, and has set `*exit_code`. */
bool parse_command_line(const command_spec *command, int argc, char **argv, command_line *line, int *exit_code);

/* Prints the complaint and where to find help, and returns exit_usage. `command` may be null. */
[[gnu::format(printf, 2, 3)]] int usage_error(const char *command, const char *format, ...);

/* No pipe or device. It need not exist. */
bool is_plain_file(const char *path);

static inline const tsg_box *box_if_given(const optional_box *option)
{
    return option->given ? &option->box : nullptr;
}

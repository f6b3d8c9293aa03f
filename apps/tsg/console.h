/* A command's run: its context, the progress and messages on standard error, Ctrl-C, and the exit code. */
#pragma once

#include "options.h"

typedef struct console {
    nn_context *context;
    FILE *log; /* If it is set, each report of losses goes there too, as CSV. */
    bool quiet, on_terminal;
    bool is_follower; /* Any rank but the first, which does all the talking. */
    bool line_open;   /* A terminal shows a line of progress, which the next one replaces. */
    bool stage_shown;
    char stage[80];
    int64_t first_done, latest_done;
    double started_s, stage_started_s, shown_s;
} console;

/* Calls `work`, prints its error if it fails, and returns the exit code. NN_ERROR_ARGUMENT is wrong usage. */
int run_command(const command_line *line, nn_status (*work)(console *screen, void *job), void *job);

/* Sets the context's, for a `device` from parse_device(). With "auto", it says which it took. */
[[nodiscard]] nn_status choose_device(nn_context *context, const char *device);

/* Removes the line of progress, before other text goes to the terminal. */
void clear_progress(console *screen);

/* Prints one line, unless the user asked for quiet. For finished work: unlike nn_say(), it cannot be cancelled. */
[[gnu::format(printf, 2, 3)]] void announce(console *screen, const char *format, ...);

/* Prints a text that came from a file, without its control characters. */
void print_plain(FILE *stream, const char *text);

typedef struct short_text {
    char text[32];
} short_text;

short_text duration_text(double seconds);
short_text time_so_far(const console *screen);

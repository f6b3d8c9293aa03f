#include "console.h"

#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static constexpr double terminal_interval_s = 0.2;
/* A file gets an early line to show the time left, and then few enough to keep a long run's log short. */
static constexpr double first_file_delay_s = 3;
static constexpr double file_interval_s = 20;

static constexpr time_t patience_s = 2;

static _Atomic int stop_signal;
static _Atomic time_t stop_asked_s;

static void die_of(int signal_number)
{
    (void)signal(signal_number, SIG_DFL);
    (void)raise(signal_number);
}

/* The work stops at its next report of progress. If that takes long, another signal ends the program at once. */
static void ask_to_stop(int signal_number)
{
    if (stop_signal == 0)
        stop_asked_s = time(nullptr);
    else if (time(nullptr) - stop_asked_s > patience_s)
        die_of(signal_number);
    stop_signal = signal_number;
}

/* Without SA_RESTART, a read that waits on a pipe gives up too. */
static void catch_signals(void)
{
    const struct sigaction catching = {.sa_handler = ask_to_stop};
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction inherited;
        sigaction(signals[i], nullptr, &inherited);
        if (signals[i] != SIGHUP || inherited.sa_handler != SIG_IGN) /* As under nohup. */
            sigaction(signals[i], &catching, nullptr);
    }
    /* Writes then fail with an error, and what was written is removed. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
}

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

short_text duration_text(double seconds)
{
    short_text result;
    const long whole = lround(fmin(seconds, 1e9));
    if (whole < 60)
        (void)snprintf(result.text, sizeof result.text, "%.*f s", whole < 10, seconds);
    else if (whole < 3600)
        (void)snprintf(result.text, sizeof result.text, "%ld min %02ld s", whole / 60, whole % 60);
    else
        (void)snprintf(result.text, sizeof result.text, "%ld h %02ld min", whole / 3600, whole / 60 % 60);
    return result;
}

short_text time_so_far(const console *screen)
{
    return duration_text(now_s() - screen->started_s);
}

void print_plain(FILE *stream, const char *text)
{
    for (; *text; text++)
        fputc(((unsigned char)*text < ' ' && *text != '\n') || *text == '\x7f' ? ' ' : *text, stream);
}

void clear_progress(console *screen)
{
    if (!screen->line_open)
        return;
    fputs("\r\033[K", stderr);
    (void)fflush(stderr);
    screen->line_open = false;
}

void announce(console *screen, const char *format, ...)
{
    if (screen->quiet)
        return;
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    clear_progress(screen);
    print_plain(stderr, text);
    fputc('\n', stderr);
}

static int terminal_width(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

static void describe_progress(FILE *line, const console *screen, const nn_progress *progress, double spent_s)
{
    fprintf(line, "%s:", progress->stage);
    if (progress->total <= 0)
        fprintf(line, " %s so far", duration_text(spent_s).text);
    else if (progress->done >= progress->total)
        fprintf(line, " done in %s", duration_text(spent_s).text);
    else
        fprintf(line, " %.0f %%", floor(100 * (double)progress->done / (double)progress->total));
    if (progress->done < progress->total && progress->done > screen->first_done) {
        const double s_per_step = spent_s / (double)(progress->done - screen->first_done);
        fprintf(line, ", %s left", duration_text(s_per_step * (double)(progress->total - progress->done)).text);
    }
    for (int i = 0; i < progress->measure_count; i++)
        fprintf(line, "%s %s %.4g", i == 0 ? ";" : ",", progress->measures[i].name, progress->measures[i].value);
}

static void show_progress(console *screen, const nn_progress *progress)
{
    const double time_s = now_s();
    if (strncmp(progress->stage, screen->stage, sizeof screen->stage - 1) != 0 ||
        progress->done < screen->latest_done) {
        (void)snprintf(screen->stage, sizeof screen->stage, "%s", progress->stage);
        screen->stage_started_s = screen->shown_s = time_s;
        screen->first_done = progress->done;
        screen->stage_shown = false;
    }
    screen->latest_done = progress->done;
    /* A network's last losses stay on the screen. */
    const bool last = progress->measure_count > 0 && progress->done == progress->total;
    const double file_wait_s = screen->stage_shown ? file_interval_s : first_file_delay_s;
    if (!last && time_s - screen->shown_s < (screen->on_terminal ? terminal_interval_s : file_wait_s))
        return;
    char text[400] = {};
    FILE *line = fmemopen(text, sizeof text - 1, "w");
    if (!line)
        return;
    describe_progress(line, screen, progress, time_s - screen->stage_started_s);
    (void)fclose(line);
    clear_progress(screen);
    screen->line_open = screen->on_terminal && !last;
    if (screen->line_open)
        fprintf(stderr, "%.*s", terminal_width() - 1, text);
    else
        fprintf(stderr, "%s\n", text);
    (void)fflush(stderr);
    screen->shown_s = time_s;
    screen->stage_shown = true;
}

static bool on_progress(void *user, const nn_progress *progress)
{
    console *screen = user;
    if (screen->is_follower)
        return stop_signal == 0 || nn_context_team(screen->context).size > 1; /* The first saves, and ends them all. */
    for (int i = 0; screen->log && i < progress->measure_count; i++)
        fprintf(screen->log, "%s,%lld,%.3f,%s,%.9g\n", progress->stage, (long long)progress->done,
                now_s() - screen->started_s, progress->measures[i].name, progress->measures[i].value);
    if (progress->message && screen->quiet && strstr(progress->message, "Warning:") == progress->message) {
        print_plain(stderr, progress->message);
        fputc('\n', stderr);
    } else if (progress->message)
        announce(screen, "%s", progress->message);
    else if (!screen->quiet)
        show_progress(screen, progress);
    return stop_signal == 0;
}

nn_status choose_device(nn_context *context, const char *device)
{
    if (strcmp(device, "cpu") == 0)
        return NN_OK;
    if (strcmp(device, "cuda") == 0) {
        const nn_status status = nn_context_set_device(context, NN_CUDA);
        return status == NN_OK ? NN_OK : nn_fail(context, status, "%s; use --device cpu", nn_error(context));
    }
    if (nn_context_set_device(context, NN_CUDA) == NN_OK && nn_vet_device(context, NN_CUDA) == NN_OK)
        return nn_say(context, "Device: cuda.");
    char cause[1024];
    (void)snprintf(cause, sizeof cause, "%s", nn_error(context));
    NN_TRY(nn_context_set_device(context, NN_CPU));
    return nn_say(context, "Device: cpu, as %s.", cause);
}

static int report_failure(const console *screen, const char *command, nn_status status)
{
    if (status == NN_ERROR_ARGUMENT)
        return usage_error(command, "%s", nn_error(screen->context));
    fputs("tsg: ", stderr);
    print_plain(stderr, stop_signal ? "cancelled; no output was changed" : nn_error(screen->context));
    fputc('\n', stderr);
    return exit_failed;
}

int run_command(const command_line *line, nn_status (*work)(console *screen, void *job), void *job)
{
    catch_signals();
    const char *terminal = getenv("TERM"); // NOLINT(concurrency-mt-unsafe): no other thread runs yet.
    console screen = {.quiet = line->quiet || line->ranks.rank > 0,
                      .is_follower = line->ranks.rank > 0,
                      .on_terminal = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0),
                      .started_s = now_s()};
    const bool has_ranks = line->ranks.size > 1;
    if (has_ranks)
        take_own_gpu(line->ranks);
    const int threads = has_ranks && line->threads == 0 ? threads_for_rank(line->ranks) : line->threads;
    const nn_context_options options = {.threads = threads, .progress = on_progress, .user = &screen};
    if (nn_context_create(&options, &screen.context) != NN_OK) {
        fputs("tsg: cannot start the threads; try fewer with --threads\n", stderr);
        return exit_failed;
    }
    const nn_status status = work(&screen, job);
    clear_progress(&screen);
    /* All ranks meet most faults at once. Then the first tells of it, and ends the others before they do. */
    if (status != NN_OK && screen.is_follower)
        sleep(patience_s);
    if (status != NN_OK && screen.is_follower && stop_signal)
        die_of(stop_signal);
    const int exit_code = status == NN_OK ? exit_done : report_failure(&screen, line->command, status);
    nn_context_destroy(screen.context);
    leave_ranks(exit_code);
    /* A shell stops its script only if the program died of the signal. */
    if (status != NN_OK && stop_signal)
        die_of(stop_signal);
    return exit_code;
}

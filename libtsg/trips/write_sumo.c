/* SUMO's trips: both ends and the departure. SUMO ignores trips that are out of order, so they are sorted. To keep
 * the memory constant, sorted runs go to a temporary file and are merged at the end. */
#include "io/timestamp.h"
#include "trips/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static constexpr size_t run_size = 1 << 16;

typedef struct demand {
    int64_t departure_ms;
    uint64_t number;
    tsg_stored_fix from, to;
} demand;

/* What is left of a run. */
typedef struct run {
    demand first;
    uint64_t next, end; /* In the file, after the first. */
} run;

typedef struct tsg_sumo_trips {
    FILE *file;
    run *runs;
    size_t run_count, run_capacity, waiting;
    demand batch[run_size];
} sumo_trips;

void tsg_sumo_trips_destroy(nn_context *context, sumo_trips *trips)
{
    if (!trips)
        return;
    if (trips->file)
        (void)fclose(trips->file);
    nn_free(context, trips->runs);
    nn_free(context, trips);
}

static int by_departure(const void *left, const void *right)
{
    const demand *a = left;
    const demand *b = right;
    if (a->departure_ms != b->departure_ms)
        return a->departure_ms > b->departure_ms ? 1 : -1;
    return (a->number > b->number) - (a->number < b->number);
}

static nn_status cannot_sort(nn_context *context)
{
    return nn_fail(context, NN_ERROR_SYSTEM, "cannot sort the trips in a temporary file: %s", strerrordesc_np(errno));
}

static nn_status end_run(nn_context *context, sumo_trips *t)
{
    NN_TRY(nn_reserve(context, &t->runs, &t->run_capacity, t->run_count + 1, sizeof *t->runs));
    qsort(t->batch, t->waiting, sizeof *t->batch, by_departure);
    if (!t->file)
        t->file = tmpfile();
    if (!t->file || fwrite(t->batch, sizeof *t->batch, t->waiting, t->file) != t->waiting || fflush(t->file) != 0)
        return cannot_sort(context);
    const uint64_t start = t->run_count * run_size;
    t->runs[t->run_count++] = (run){t->batch[0], start + 1, start + t->waiting};
    t->waiting = 0;
    return NN_OK;
}

static nn_status add_demand(tsg_writer *writer, const tsg_stored_trip *trip)
{
    if (!writer->sumo)
        writer->sumo = nn_alloc(writer->context, 1, sizeof *writer->sumo);
    sumo_trips *t = writer->sumo;
    if (!t)
        return NN_ERROR_MEMORY;
    NN_TRY(t->waiting == run_size ? end_run(writer->context, t) : NN_OK);
    t->batch[t->waiting++] =
        (demand){trip->departure_ms, writer->trip_count, trip->fixes[0], trip->fixes[trip->fix_count - 1]};
    return NN_OK;
}

static nn_status put_demand(tsg_writer *writer, const demand *trip, int64_t zero_ms)
{
    const uint64_t depart_ms = (uint64_t)(trip->departure_ms - zero_ms);
    char *text = nullptr;
    NN_TRY(tsg_writer_room(writer, &text));
    text = tsg_put_integer(stpcpy(text, "<trip id=\""), trip->number);
    text = tsg_put_integer(stpcpy(text, "\" depart=\""), depart_ms / 1000);
    text = tsg_put_digits(stpcpy(text, "."), depart_ms % 1000, 3);
    text = tsg_put_place(stpcpy(text, "\" fromLonLat=\""), trip->from);
    text = tsg_put_place(stpcpy(text, "\" toLonLat=\""), trip->to);
    tsg_writer_keep(writer, stpcpy(text, "\"/>\n"));
    return NN_OK;
}

static run *earliest_run(const sumo_trips *t)
{
    run *best = t->runs;
    for (run *r = best + 1; r < t->runs + t->run_count; r++)
        best = by_departure(&r->first, &best->first) < 0 ? r : best;
    return best;
}

static nn_status merge(tsg_writer *writer)
{
    sumo_trips *t = writer->sumo;
    if (!t || t->waiting == 0)
        return NN_OK;
    NN_TRY(end_run(writer->context, t));
    const int64_t first_ms = earliest_run(t)->first.departure_ms;
    const int64_t zero_ms = first_ms - (first_ms % tsg_ms_per_day + tsg_ms_per_day) % tsg_ms_per_day;
    char *text = nullptr;
    NN_TRY(tsg_writer_room(writer, &text));
    tsg_writer_keep(writer, stpcpy(tsg_format_timestamp(stpcpy(text, "<!-- Time 0 is "), zero_ms), " -->\n"));
    while (t->run_count > 0) {
        run *r = earliest_run(t);
        NN_TRY(put_demand(writer, &r->first, zero_ms));
        demand next;
        if (r->next == r->end)
            *r = t->runs[--t->run_count];
        else if (pread(fileno(t->file), &next, sizeof next, (off_t)(r->next++ * sizeof next)) == sizeof next)
            r->first = next;
        else
            return cannot_sort(writer->context);
    }
    return NN_OK;
}

const tsg_trip_format tsg_sumo_format = {".xml", "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<routes>\n",
                                         "</routes>\n", add_demand, merge};

/* The courses' runs go into a set, and the others, which are usually far more, are streamed past it. */
#include "eval/repeats.h"

#include "eval/marks.h"
#include "eval/rounds.h"

#include <stdatomic.h>
#include <stdlib.h>

static constexpr char stage[] = "looking for repeated fixes";
static constexpr int run_size = 5;
static constexpr int64_t least_step_e7 = 300; /* About 3 m. */
static constexpr int chunk_size = 64;

typedef struct finder {
    tsg_marks marks;
    atomic_bool *met; /* For each slot. */
    tsg_courses courses, others;
    bool *repeats;
} finder;

static uint64_t hash_of(tsg_stored_fix fix)
{
    constexpr int64_t offset_e7 = 2'147'483'655; /* Makes them positive, and its 5 rounds them to the nearest. */
    const uint64_t lon_e6 = (uint64_t)(fix.lon_e7 + offset_e7) / 10;
    const uint64_t lat_e6 = (uint64_t)(fix.lat_e7 + offset_e7) / 10;
    const uint64_t mixed = (lon_e6 << 32U | lat_e6) * 0x9e3779b97f4a7c15U;
    return (mixed ^ mixed >> 29U) * 0xbf58476d1ce4e5b9U;
}

static bool moves(tsg_stored_fix from, tsg_stored_fix to)
{
    return llabs((int64_t)to.lon_e7 - from.lon_e7) + llabs((int64_t)to.lat_e7 - from.lat_e7) >= least_step_e7;
}

/* Gives the marks of up to `chunk_size` runs that end from fix `*next` on. A sum is the same in both directions. */
static int next_marks(const tsg_stored_trip *trip, int *next, uint64_t marks[static chunk_size])
{
    const tsg_stored_fix *fixes = trip->fixes;
    int count = 0;
    uint64_t hashes[run_size] = {};
    const int first = *next < run_size ? 0 : *next - run_size + 1;
    for (int i = first, length = 0; i < trip->fix_count && count < chunk_size; i++) {
        *next = i + 1;
        length = i > first && moves(fixes[i - 1], fixes[i]) ? length + 1 : 1;
        hashes[i % run_size] = hash_of(fixes[i]);
        const uint64_t sum = hashes[0] + hashes[1] + hashes[2] + hashes[3] + hashes[4];
        if (length >= run_size)
            marks[count++] = sum ^ sum >> 32U;
    }
    return count;
}

/* The same, and starts to fetch their slots. */
static int fetch_marks(const finder *f, const tsg_course *course, int *next, uint64_t marks[static chunk_size])
{
    const int count = next_marks(course->source, next, marks);
    for (int i = 0; i < count; i++)
        __builtin_prefetch((const void *)&f->marks.slots[marks[i] >> 1U & f->marks.mask]);
    return count;
}

static void leave_marks(void *data, int64_t index, int)
{
    const finder *f = data;
    uint64_t marks[chunk_size];
    for (int next = 0, count = 0; (count = fetch_marks(f, &f->courses.at[index], &next, marks)) > 0;)
        for (int i = 0; i < count; i++)
            tsg_marks_add(&f->marks, marks[i]);
}

static void meet(void *data, int64_t index, int)
{
    const finder *f = data;
    uint64_t marks[chunk_size];
    for (int next = 0, count = 0; (count = fetch_marks(f, &f->others.at[index], &next, marks)) > 0;)
        for (int i = 0; i < count; i++)
            if (tsg_marks_have(&f->marks, marks[i]))
                f->met[tsg_marks_slot(&f->marks, marks[i])] = true;
}

static void collect(void *data, int64_t index, int)
{
    const finder *f = data;
    uint64_t marks[chunk_size];
    for (int next = 0, count = 0; (count = fetch_marks(f, &f->courses.at[index], &next, marks)) > 0;)
        for (int i = 0; i < count; i++)
            if (f->met[tsg_marks_slot(&f->marks, marks[i])])
                f->repeats[index] = true;
}

static nn_status find_repeats(tsg_arena *scratch, finder *f)
{
    size_t fix_count = 0;
    for (size_t c = 0; c < f->courses.count; c++)
        fix_count += (size_t)f->courses.at[c].source->fix_count;
    NN_TRY(tsg_marks_open(scratch, fix_count, &f->marks));
    TSG_TAKE_LARGE(scratch, f->met, f->marks.mask + 1);
    NN_TRY(tsg_for_each_course(scratch->context, stage, f->courses, leave_marks, f));
    NN_TRY(tsg_for_each_course(scratch->context, stage, f->others, meet, f));
    return tsg_for_each_course(scratch->context, stage, f->courses, collect, f);
}

nn_status tsg_find_repeats(nn_context *context, tsg_courses courses, tsg_courses others, bool repeats[])
{
    tsg_arena scratch = {.context = context};
    const nn_status status =
        find_repeats(&scratch, &(finder){.courses = courses, .others = others, .repeats = repeats});
    tsg_arena_free(&scratch);
    return status;
}

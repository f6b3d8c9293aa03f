#include "train/checkpoint.h"

#include "io/input.h"
#include "parallel/team.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static constexpr double usual_interval_s = 30;
static constexpr int most_stages = 8;
static constexpr size_t largest_file = (size_t)16 << 30;
static const char format_name[] = "tsg checkpoint";

/* A stage's state: an encoded archive, which also holds the steps that it has done. */
typedef struct snapshot {
    char stage[32];
    void *bytes;
    size_t size;
} snapshot;

struct tsg_checkpoint {
    nn_context *context;
    const char *path;
    char fingerprint[sizeof "0123456789abcdef"];
    double interval_s, written_s;
    bool is_anothers; /* The file at the path is an earlier training's, and not yet replaced. */
    snapshot snapshots[most_stages];
};

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* The stage's snapshot, or else the first empty one. */
static int place_of(const tsg_checkpoint *c, const char *stage)
{
    int i = 0;
    while (i + 1 < most_stages && c->snapshots[i].bytes && strcmp(c->snapshots[i].stage, stage) != 0)
        i++;
    return i;
}

/* Takes `bytes` over. */
static void keep(tsg_checkpoint *c, const char *stage, void *bytes, size_t size)
{
    snapshot *s = &c->snapshots[place_of(c, stage)];
    nn_free(c->context, s->bytes);
    *s = (snapshot){.bytes = bytes, .size = size};
    (void)snprintf(s->stage, sizeof s->stage, "%s", stage);
}

static bool has_note(const nn_archive *file, const char *key, const char *text)
{
    const char *found = nn_archive_note(file, key);
    return found && (!text || strcmp(found, text) == 0);
}

static nn_status adopt(tsg_checkpoint *c, const nn_archive *file)
{
    if (!has_note(file, "format", format_name) || !has_note(file, "checksum", nullptr))
        return nn_fail(c->context, NN_ERROR_DATA, "it is no checkpoint of tsg's");
    if (c->is_anothers)
        return nn_say(c->context,
                      "Warning: %s holds an unfinished training, which will be lost within %.0f s. To go on from it, "
                      "stop now and add --resume.",
                      c->path, c->interval_s);
    if (!has_note(file, "fingerprint", c->fingerprint))
        return nn_fail(c->context, NN_ERROR_DATA,
                       "it was made from other trips, another map or other settings. Give the same as before, or start "
                       "afresh without --resume");
    for (size_t i = 0; i < nn_archive_count(file); i++) {
        const nn_entry entry = nn_archive_entry(file, i);
        const size_t size = (size_t)nn_shape_size(entry.shape);
        void *bytes = nn_resize(c->context, nullptr, size + 1, 1);
        if (!bytes)
            return NN_ERROR_MEMORY;
        keep(c, entry.name, memcpy(bytes, entry.data, size), size);
    }
    return nn_say(c->context, "Going on from %s.", c->path);
}

static nn_status explain(const tsg_checkpoint *c, nn_status status)
{
    if (status != NN_ERROR_DATA && status != NN_ERROR_ARGUMENT)
        return status;
    return nn_fail(c->context, NN_ERROR_DATA, "cannot use %s as the checkpoint: %s", c->path, nn_error(c->context));
}

static bool keeps_the_file(const tsg_checkpoint *c)
{
    return nn_context_team(c->context).rank == 0;
}

/* Its size and its bytes, or nothing if there is no file. */
static nn_status pack_file(const tsg_checkpoint *c, tsg_parcel *parcel)
{
    if (!keeps_the_file(c) || access(c->path, F_OK) != 0)
        return NN_OK;
    char *bytes = nullptr;
    size_t size = 0;
    nn_status status = tsg_read_file(c->context, c->path, largest_file, &bytes, &size);
    if (status == NN_OK)
        status = tsg_parcel_add(parcel, &size, sizeof size);
    if (status == NN_OK)
        status = tsg_parcel_add(parcel, bytes, size);
    nn_free(c->context, bytes);
    return status;
}

static nn_status read_file(tsg_checkpoint *c, bool resumes, tsg_parcel *parcel)
{
    NN_TRY(pack_file(c, parcel));
    NN_TRY(tsg_parcel_exchange(parcel));
    if (parcel->size == 0)
        return resumes ? nn_say(c->context, "There is no %s, so the training starts afresh.", c->path) : NN_OK;
    c->is_anothers = !resumes;
    const size_t size = *(const size_t *)tsg_parcel_take(parcel, sizeof size);
    nn_archive *file = nullptr;
    NN_TRY(nn_archive_decode(c->context, tsg_parcel_take(parcel, size), size, &file));
    const nn_status status = adopt(c, file);
    nn_archive_destroy(file);
    return status;
}

nn_status tsg_checkpoint_open(nn_context *context, const tsg_train_options *options, uint64_t fingerprint,
                              tsg_checkpoint **checkpoint)
{
    *checkpoint = nullptr;
    if (!options->checkpoint)
        return NN_OK;
    tsg_checkpoint *c = *checkpoint = nn_alloc(context, 1, sizeof *c);
    if (!c)
        return NN_ERROR_MEMORY;
    *c = (tsg_checkpoint){context, options->checkpoint,
                          .interval_s = options->checkpoint_s > 0 ? options->checkpoint_s : usual_interval_s,
                          .written_s = now_s()};
    (void)snprintf(c->fingerprint, sizeof c->fingerprint, "%016" PRIx64, fingerprint);
    tsg_parcel parcel = {.context = context};
    const nn_status status = read_file(c, options->resume, &parcel);
    nn_free(context, parcel.bytes);
    return explain(c, status);
}

void tsg_checkpoint_close(tsg_checkpoint *checkpoint)
{
    if (!checkpoint)
        return;
    for (int i = 0; i < most_stages; i++)
        nn_free(checkpoint->context, checkpoint->snapshots[i].bytes);
    nn_free(checkpoint->context, checkpoint);
}

static nn_status load_state(nn_context *context, const tsg_stage *stage, const nn_archive *state, int64_t *done)
{
    nn_entry entry;
    NN_TRY(nn_archive_find(state, "done", NN_I64, &entry));
    *done = entry.shape.rank == 0 ? *(const int64_t *)entry.data : -1;
    if (*done < 0 || *done > stage->steps)
        return nn_fail(context, NN_ERROR_DATA, "its count of steps is damaged");
    return stage->load(stage->data, state);
}

nn_status tsg_checkpoint_resume(const tsg_checkpoint *checkpoint, const tsg_stage *stage, int64_t *done)
{
    *done = 0;
    const snapshot *s = checkpoint ? &checkpoint->snapshots[place_of(checkpoint, stage->name)] : nullptr;
    if (!s || !s->bytes)
        return NN_OK;
    nn_archive *state = nullptr;
    nn_status status = nn_archive_decode(checkpoint->context, s->bytes, s->size, &state);
    if (status == NN_OK)
        status = load_state(checkpoint->context, stage, state, done);
    nn_archive_destroy(state);
    return explain(checkpoint, status);
}

static nn_status take_snapshot(tsg_checkpoint *c, const tsg_stage *stage, int64_t done, nn_archive *state)
{
    void *bytes = nullptr;
    size_t size = 0;
    NN_TRY(nn_archive_add(state, (nn_entry){"done", NN_I64, NN_SCALAR, &done}));
    NN_TRY(stage->save(stage->data, state));
    NN_TRY(nn_archive_encode(state, &bytes, &size));
    keep(c, stage->name, bytes, size);
    return NN_OK;
}

static nn_status write_file(tsg_checkpoint *c, nn_archive *file)
{
    for (const snapshot *s = c->snapshots; s < c->snapshots + most_stages && s->bytes; s++)
        NN_TRY(nn_archive_add(file, (nn_entry){s->stage, NN_U8, NN_SHAPE((int64_t)s->size), s->bytes}));
    NN_TRY(nn_archive_set_note(file, "format", format_name));
    NN_TRY(nn_archive_set_note(file, "fingerprint", c->fingerprint));
    void *bytes = nullptr;
    size_t size = 0;
    NN_TRY(nn_archive_encode(file, &bytes, &size));
    tsg_output *output = nullptr;
    nn_status status = tsg_output_open(c->context, c->path, TSG_ACCESS_OWNER_ONLY, &output);
    if (status == NN_OK)
        status = tsg_output_write(output, bytes, size);
    if (status == NN_OK)
        status = tsg_output_commit(output);
    tsg_output_destroy(output);
    nn_free(c->context, bytes);
    c->written_s = now_s();
    c->is_anothers = false;
    return status;
}

nn_status tsg_checkpoint_pass(tsg_checkpoint *checkpoint, const tsg_stage *stage, int64_t done, nn_status reported)
{
    tsg_checkpoint *c = checkpoint;
    if (!c || !keeps_the_file(c) || (reported != NN_OK && (reported != NN_CANCELLED || c->is_anothers)))
        return reported;
    const bool is_due = reported == NN_CANCELLED || now_s() - c->written_s >= c->interval_s;
    if (!is_due && done < stage->steps)
        return NN_OK;
    nn_archive *state = nullptr;
    nn_archive *file = nullptr;
    nn_status status = nn_archive_create(c->context, &state);
    if (status == NN_OK)
        status = take_snapshot(c, stage, done, state);
    nn_archive_destroy(state);
    if (status == NN_OK && is_due)
        status = nn_archive_create(c->context, &file);
    if (status == NN_OK && is_due)
        status = write_file(c, file);
    nn_archive_destroy(file);
    return status == NN_OK ? reported : status;
}

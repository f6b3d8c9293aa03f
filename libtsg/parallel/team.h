/* Dividing work among the ranks of the context's team, and putting the results together. Alone, a rank has it all. */
#pragma once

#include "nn.h"

typedef struct tsg_share {
    int first, count;
} tsg_share;

/* This rank's part of some items. The ranks' parts follow each other. */
static inline tsg_share tsg_share_of(const nn_context *context, int count)
{
    const nn_team team = nn_context_team(context);
    const int first = (int)((int64_t)count * team.rank / team.size);
    return (tsg_share){first, (int)((int64_t)count * (team.rank + 1) / team.size) - first};
}

/* Its rows of a batch. The ranks' gradients weigh the same, so the batch is rounded up until all have as many. */
static inline tsg_share tsg_rows_of(const nn_context *context, int batch)
{
    const nn_team team = nn_context_team(context);
    const int count = (batch + team.size - 1) / team.size;
    return (tsg_share){team.rank * count, count};
}

/* Items of any size, one after another. Set `context`, zero the rest, and free `bytes` with nn_free(). */
typedef struct tsg_parcel {
    nn_context *context;
    char *bytes;
    size_t size, capacity;
    size_t taken;
} tsg_parcel;

[[nodiscard]] nn_status tsg_parcel_add(tsg_parcel *parcel, const void *item, size_t size);
/* Every rank calls it. The parcel then holds the items of all, in the order of the ranks, and no spare room. */
[[nodiscard]] nn_status tsg_parcel_exchange(tsg_parcel *parcel);
/* The next item, aligned for any of our types. */
void *tsg_parcel_take(tsg_parcel *parcel, size_t size);

/* Fails on every rank unless all give the same hash. Ranks with other inputs would wait for each other for ever. */
[[nodiscard]] nn_status tsg_check_agreement(nn_context *context, uint64_t hash, const char *of_what);

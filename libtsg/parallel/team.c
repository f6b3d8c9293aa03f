#include "parallel/team.h"

#include <string.h>

static size_t padded(size_t size)
{
    return (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
}

nn_status tsg_parcel_add(tsg_parcel *parcel, const void *item, size_t size)
{
    if (size == 0)
        return NN_OK;
    NN_TRY(nn_reserve(parcel->context, &parcel->bytes, &parcel->capacity, parcel->size + padded(size), 1));
    memset(mempcpy(parcel->bytes + parcel->size, item, size), 0, padded(size) - size);
    parcel->size += padded(size);
    return NN_OK;
}

void *tsg_parcel_take(tsg_parcel *parcel, size_t size)
{
    parcel->taken += padded(size);
    return parcel->bytes + parcel->taken - padded(size);
}

/* `starts` and `slots` each have one for every rank, and one more. */
static nn_status exchange(tsg_parcel *parcel, nn_team team, size_t starts[], size_t slots[])
{
    for (int rank = 0; rank <= team.size; rank++)
        slots[rank] = (size_t)rank * sizeof *starts;
    starts[team.rank + 1] = parcel->size;
    NN_TRY(nn_team_gather(parcel->context, starts + 1, slots));
    for (int rank = 0; rank < team.size; rank++)
        starts[rank + 1] += starts[rank];

    char *all = nn_resize(parcel->context, parcel->bytes, starts[team.size], 1);
    if (!all)
        return NN_ERROR_MEMORY;
    memmove(all + starts[team.rank], all, parcel->size);
    *parcel = (tsg_parcel){parcel->context, all, starts[team.size], .capacity = starts[team.size]};
    return nn_team_gather(parcel->context, all, starts);
}

nn_status tsg_parcel_exchange(tsg_parcel *parcel)
{
    const nn_team team = nn_context_team(parcel->context);
    size_t *room = nn_alloc(parcel->context, 2 * ((size_t)team.size + 1), sizeof *room);
    const nn_status status = room ? exchange(parcel, team, room, room + team.size + 1) : NN_ERROR_MEMORY;
    nn_free(parcel->context, room);
    return status;
}

nn_status tsg_check_agreement(nn_context *context, uint64_t hash, const char *of_what)
{
    tsg_parcel parcel = {.context = context};
    nn_status status = tsg_parcel_add(&parcel, &hash, sizeof hash);
    if (status == NN_OK)
        status = tsg_parcel_exchange(&parcel);
    while (status == NN_OK && parcel.taken < parcel.size)
        if (*(const uint64_t *)tsg_parcel_take(&parcel, sizeof hash) != hash)
            status = nn_fail(context, NN_ERROR_DATA, "the ranks do not see the same %s", of_what);
    nn_free(context, parcel.bytes);
    return status;
}

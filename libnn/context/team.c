#include "context/context.h"

nn_status nn_context_set_team(nn_context *context, nn_team team)
{
    if (team.rank < 0 || team.rank >= team.size || (team.size > 1 && (!team.sum || !team.gather)))
        return nn_fail(context, NN_ERROR_ARGUMENT, "a team needs a rank below its size, and both exchanges");
    context->team = team;
    return NN_OK;
}

nn_team nn_context_team(const nn_context *context)
{
    return context->team;
}

static nn_status lost_touch(nn_context *context)
{
    return nn_fail(context, NN_ERROR_SYSTEM, "rank %d has lost touch with the others", context->team.rank);
}

nn_status nn_team_sum(nn_context *context, float *values, size_t count)
{
    const nn_team *team = &context->team;
    return team->size == 1 || team->sum(team->user, values, count) ? NN_OK : lost_touch(context);
}

nn_status nn_team_gather(nn_context *context, void *bytes, const size_t starts[])
{
    const nn_team *team = &context->team;
    return team->size == 1 || team->gather(team->user, bytes, starts) ? NN_OK : lost_touch(context);
}

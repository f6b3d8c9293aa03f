#include "roads/route.h"

nn_status tsg_trail_add(nn_context *context, tsg_trail *trail, size_t start, tsg_pass pass)
{
    tsg_pass *last = trail->count > start ? &trail->passes[trail->count - 1] : nullptr;
    if (last && last->edge == pass.edge && fabsf(last->to_m - pass.from_m) < 0.01F) {
        last->to_m = tsg_max(pass.to_m, last->from_m);
        return NN_OK;
    }
    TSG_RESERVE(context, trail->passes, trail->capacity, trail->count + 1);
    trail->passes[trail->count++] = pass;
    return NN_OK;
}

float tsg_route_length_m(tsg_route route)
{
    float length_m = 0;
    for (int i = 0; i < route.count; i++)
        length_m += route.passes[i].to_m - route.passes[i].from_m;
    return length_m;
}

/* Hands out a batch's trips one at a time, as fixes with times and degrees. */
#include "grid/track.h"
#include "pipeline/batch.h"
#include "train/random.h"

#include <math.h>

static constexpr double shortest_step_s = 0.1;
static constexpr double longest_step_s = 3600;

struct tsg_sampler {
    tsg_batch batch;
    double step_s;
    uint64_t next_trip;
    tsg_fix *fixes;
    size_t fix_capacity;
    double matrix_dwell_s, left_out_s;
};

nn_status tsg_sampler_create(const tsg_model *model, const tsg_sample_options *options, tsg_sampler **sampler)
{
    *sampler = nullptr;
    const tsg_sample_options chosen = options ? *options : (tsg_sample_options){};
    const double step_s = chosen.step_s == 0 ? model->info.step_s : chosen.step_s;
    if (!(step_s >= shortest_step_s && step_s <= longest_step_s))
        return nn_fail(model->context, NN_ERROR_ARGUMENT, "the step must be from 0.1 to 3600 seconds");
    tsg_sampler *made = nn_alloc(model->context, 1, sizeof *made);
    if (!made)
        return NN_ERROR_MEMORY;
    made->step_s = step_s;
    const nn_status status = tsg_batch_open(model, chosen.seed, &made->batch);
    if (status == NN_OK)
        *sampler = made;
    else
        tsg_sampler_destroy(made);
    return status;
}

void tsg_sampler_destroy(tsg_sampler *sampler)
{
    if (!sampler)
        return;
    nn_context *context = sampler->batch.model->context;
    tsg_batch_close(&sampler->batch);
    nn_free(context, sampler->fixes);
    nn_free(context, sampler);
}

/* The paper's trips have no time of day, so any whole second of the training period is as likely as any other. */
static double draw_departure_s(const tsg_model_info *info, uint64_t seed, uint64_t trip)
{
    tsg_random random = {.key = tsg_random_key(seed, "departure"), .drawn = trip};
    return info->period_start_s + floor(tsg_random_unit(&random) * (info->period_end_s - info->period_start_s));
}

/* The place `elapsed_s` into a trace: on the line between two points, and at the last one from then on. */
static tsg_point place_at(const tsg_point points[], size_t count, double elapsed_s)
{
    const double steps = elapsed_s / tsg_track_step_s;
    const size_t before = (size_t)steps;
    if (before + 1 >= count)
        return points[count - 1];
    const float share = (float)(steps - (double)before);
    const tsg_point a = points[before];
    const tsg_point b = points[before + 1];
    return (tsg_point){a.x_m + share * (b.x_m - a.x_m), a.y_m + share * (b.y_m - a.y_m)};
}

nn_status tsg_sampler_next(tsg_sampler *sampler, tsg_trip *trip)
{
    tsg_batch *batch = &sampler->batch;
    const tsg_model *model = batch->model;
    const size_t slot = sampler->next_trip % tsg_batch_trips;
    if (slot == 0)
        NN_TRY(tsg_batch_make(batch, sampler->next_trip));

    const tsg_point *points = &batch->traces.points[batch->traces.starts[slot]];
    const size_t point_count = batch->traces.starts[slot + 1] - batch->traces.starts[slot];
    const double duration_s = (double)(point_count - 1) * tsg_track_step_s;
    const size_t fix_count = 1 + (size_t)fmax(1, round(duration_s / sampler->step_s));
    NN_TRY(nn_reserve(model->context, (void *)&sampler->fixes, &sampler->fix_capacity, fix_count, sizeof(tsg_fix)));

    const double departure_s = draw_departure_s(&model->info, batch->seed, sampler->next_trip++);
    for (size_t i = 0; i < fix_count; i++) {
        const double elapsed_s = (double)i * sampler->step_s;
        tsg_fix *fix = &sampler->fixes[i];
        fix->time_s = departure_s + elapsed_s;
        tsg_frame_unproject(&model->grid.frame, place_at(points, point_count, elapsed_s), &fix->lon, &fix->lat);
    }
    sampler->matrix_dwell_s += batch->walks[slot].matrix_dwell_s;
    sampler->left_out_s += batch->walks[slot].left_out_s;
    *trip = (tsg_trip){.fixes = sampler->fixes, .fix_count = fix_count};
    return NN_OK;
}

double tsg_sampler_dwell_left_out(const tsg_sampler *sampler)
{
    return sampler->matrix_dwell_s > 0 ? sampler->left_out_s / sampler->matrix_dwell_s : 0;
}

/* Hands out a method's trips one at a time, as fixes with times and degrees. */
#include "pipeline/model.h"
#include "pipeline/period.h"
#include "train/random.h"

static constexpr double shortest_step_s = 0.1;
static constexpr double longest_step_s = 3600;
/* Beyond this, trips no longer show which road they are on. */
static constexpr double most_noise = 100;

struct tsg_sampler {
    const tsg_model *model;
    const tsg_method *method;
    void *maker;
    size_t capacity;
    uint64_t seed, next_trip;
    tsg_fix *fixes;
    size_t fix_capacity;
};

static nn_status start(tsg_sampler *sampler, const tsg_sample_options *options)
{
    const tsg_model *model = sampler->model;
    const tsg_driver_options driving = {options->seed, options->step_s, options->noise ? *options->noise : 1};
    if (driving.step_s != 0 && !(driving.step_s >= shortest_step_s && driving.step_s <= longest_step_s))
        return nn_fail(model->context, NN_ERROR_ARGUMENT, "the step must be from 0.1 to 3600 seconds");
    if (!(driving.noise >= 0 && driving.noise <= most_noise))
        return nn_fail(model->context, NN_ERROR_ARGUMENT, "the noise must be from 0 to %.0f", most_noise);
    if (driving.noise != 1 && !sampler->method->needs_roads)
        return nn_fail(model->context, NN_ERROR_ARGUMENT,
                       "a model of the preset %s has no GPS noise to scale; train one with --preset default",
                       model->info.preset);
    return sampler->method->start(model, driving, &sampler->maker, &sampler->capacity);
}

nn_status tsg_sampler_create(const tsg_model *model, const tsg_sample_options *options, tsg_sampler **sampler)
{
    *sampler = nullptr;
    const tsg_sample_options chosen = options ? *options : (tsg_sample_options){};
    tsg_sampler *made = nn_alloc(model->context, 1, sizeof *made);
    if (!made)
        return NN_ERROR_MEMORY;
    *made = (tsg_sampler){.model = model, .method = model->settings.preset->method, .seed = chosen.seed};
    const nn_status status = start(made, &chosen);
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
    nn_context *context = sampler->model->context;
    if (sampler->maker)
        sampler->method->stop(context, sampler->maker);
    nn_free(context, sampler->fixes);
    nn_free(context, sampler);
}

nn_status tsg_sampler_next(tsg_sampler *sampler, tsg_trip *trip)
{
    const tsg_model *model = sampler->model;
    const size_t slot = sampler->next_trip % sampler->capacity;
    if (slot == 0)
        NN_TRY(sampler->method->make(sampler->maker, sampler->next_trip, nullptr, sampler->capacity));
    tsg_driven_trip made;
    NN_TRY(sampler->method->take(sampler->maker, slot, &made));
    NN_TRY(nn_reserve(model->context, (void *)&sampler->fixes, &sampler->fix_capacity, made.count, sizeof(tsg_fix)));

    tsg_random random = {.key = tsg_random_key(sampler->seed, "departure"), .drawn = sampler->next_trip++};
    const double departure_s = tsg_departure_in_period(&model->info, made.week_time_s, tsg_random_unit(&random));
    for (size_t i = 0; i < made.count; i++) {
        tsg_fix *fix = &sampler->fixes[i];
        fix->time_s = departure_s + made.points[i].elapsed_s;
        tsg_frame_unproject(&model->frame, made.points[i].point, &fix->lon, &fix->lat);
    }
    *trip = (tsg_trip){.fixes = sampler->fixes, .fix_count = made.count};
    return NN_OK;
}

double tsg_sampler_dwell_left_out(const tsg_sampler *sampler)
{
    return sampler->method->dwell_left_out ? sampler->method->dwell_left_out(sampler->maker) : 0;
}

/* A trip of the default preset, step by step. */
#include "drive/parts.h"
#include "explain/explain.h"
#include "explain/sketch.h"

#include <stdcountof.h>

typedef struct story {
    const tsg_roads *roads;
    const tsg_plan *plan;
    const tsg_errand *errand;
    const tsg_driven_trip *trip;
    tsg_profile profile; /* The route, with a milestone every 10 m. */
} story;

static void draw_roads(tsg_sketch *sketch, const tsg_roads *roads)
{
    for (int i = 0; i + 1 < roads->point_count; i++)
        if (roads->line_of_point[i] == roads->line_of_point[i + 1])
            tsg_sketch_line(sketch, roads->points[i], roads->points[i + 1],
                            (tsg_pen){tsg_grey, 1 + (float)roads->lines[roads->line_of_point[i]].road_class / 3});
}

static void draw_plan(tsg_sketch *sketch, const void *data)
{
    const story *s = data;
    draw_roads(sketch, s->roads);
    tsg_sketch_chain(sketch, s->plan->points, tsg_plan_legs + 1, (tsg_pen){tsg_orange, 10});
    for (int k = 0; k <= tsg_plan_legs; k++)
        tsg_sketch_note(sketch, s->plan->points[k], "%d", k + 1);
}

static void draw_link(tsg_sketch *sketch, const void *data)
{
    const story *s = data;
    draw_plan(sketch, s);
    for (const tsg_milestone *m = s->profile.milestones; m + 1 < s->profile.milestones + s->profile.count; m++)
        tsg_sketch_line(sketch, m[0].point, m[1].point, (tsg_pen){tsg_blue, 4});
}

static void draw_profile(tsg_sketch *sketch, const void *data)
{
    constexpr float fast_m_per_s = 50 / 3.6F;
    const story *s = data;
    draw_roads(sketch, s->roads);
    for (const tsg_milestone *m = s->profile.milestones; m + 1 < s->profile.milestones + s->profile.count; m++) {
        uint8_t mixed[] = {tsg_red.red, tsg_red.green, tsg_red.blue};
        tsg_blend(mixed, tsg_blue, tsg_min(tsg_profile_step_m / (m[1].time_s - m[0].time_s) / fast_m_per_s, 1));
        const float width_pixels = 4 + 5 * sqrtf(tsg_clamp(m[1].standing_s - m[0].standing_s, 0, 16));
        tsg_sketch_line(sketch, m[0].point, m[1].point, (tsg_pen){{mixed[0], mixed[1], mixed[2]}, width_pixels});
    }
}

static void draw_sequence(tsg_sketch *sketch, const void *data)
{
    const story *s = data;
    const tsg_errand *errand = s->errand;
    const float length_m = tsg_max(s->profile.length_m, 1);
    const float span_s = tsg_max((float)errand->fixes[errand->count - 1].elapsed_s, tsg_time_at(&s->profile, length_m));
    tsg_sketch_line(sketch, (tsg_point){}, (tsg_point){1, 0}, (tsg_pen){tsg_ink, 1});
    tsg_sketch_line(sketch, (tsg_point){}, (tsg_point){0, 1}, (tsg_pen){tsg_ink, 1});
    tsg_sketch_note(sketch, (tsg_point){0.95F, -0.05F}, "%.0f s", span_s);
    tsg_sketch_note(sketch, (tsg_point){-0.05F, 1}, "%.0f m", length_m);
    constexpr int pieces = 400;
    tsg_point before = {};
    for (int i = 1; i <= pieces; i++) {
        const float share = (float)i / pieces;
        const tsg_point usual = {tsg_time_at(&s->profile, share * length_m) / span_s, share};
        tsg_sketch_line(sketch, before, usual, (tsg_pen){tsg_grey, 4});
        before = usual;
    }
    before = (tsg_point){};
    for (const tsg_timed_fix *fix = errand->fixes; fix < errand->fixes + errand->count; fix++) {
        const tsg_point placed = {(float)fix->elapsed_s / span_s, fix->placed.at_m / length_m};
        tsg_sketch_chain(sketch, (tsg_point[]){before, placed}, 2, (tsg_pen){tsg_blue, 7});
        before = placed;
    }
}

static void draw_trip(tsg_sketch *sketch, const void *data)
{
    const story *s = data;
    draw_roads(sketch, s->roads);
    const tsg_timed_point *points = s->trip->points;
    const tsg_timed_point *last = &points[s->trip->count - 1];
    for (const tsg_timed_point *p = points; p < last; p++)
        tsg_sketch_chain(sketch, (tsg_point[]){p[0].point, p[1].point}, 2, (tsg_pen){tsg_blue, 7});
    tsg_sketch_note(sketch, points->point, "0 s");
    tsg_sketch_note(sketch, last->point, "%.0f s", last->elapsed_s);
}

static const tsg_plate plates[] = {
    {"plan", "Stage 1: the plan", "The WGAN-GP makes nine waypoints and a departure. It knows of no roads.",
     .draw = draw_plan},
    {"link", "The link: a route", "The ends move to where trips do end. The router passes near the waypoints.",
     .draw = draw_link},
    {"roads", "What the LSTM reads of the roads",
     "The learned speed, from 0 (red) to 50 km/h (blue). Wide where vehicles stand.", .draw = draw_profile},
    {"lstm", "Stage 2: the LSTM's sequence",
     "Distance over time, drawn one fix after another. Grey is an average trip.", draw_sequence, .is_chart = true},
    {"trip", "The trip", "Its fixes, with their GPS noise.", .draw = draw_trip},
};

nn_status tsg_explain_driving(const tsg_sampler *sampler, size_t slot, const char *folder)
{
    const tsg_driver *driver = sampler->maker;
    const tsg_shift *shift = &driver->shifts[slot / tsg_shift_trips];
    story s = {.roads = &driver->drive->roads,
               .plan = &shift->plans[slot % tsg_shift_trips],
               .errand = &shift->errands[slot % tsg_shift_trips],
               .trip = &driver->trips[slot]};
    nn_context *context = sampler->model->context;
    nn_status status = tsg_profile_make(context, s.roads, driver->drive->usage, s.errand->route, &s.profile);
    if (status == NN_OK) {
        tsg_bounds bounds = tsg_no_bounds;
        for (int k = 0; k <= tsg_plan_legs; k++)
            tsg_bounds_include(&bounds, s.plan->points[k]);
        for (size_t i = 0; i < s.profile.count; i++)
            tsg_bounds_include(&bounds, s.profile.milestones[i].point);
        status = tsg_draw_plates(sampler->model, folder, plates, countof(plates), bounds, &s);
    }
    nn_free(context, s.profile.milestones);
    return status;
}

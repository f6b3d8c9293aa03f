/* An update has two batches. B real paths teach the generator through the L2 term. For D more, the link draws new
 * entries and exits, and the discriminator compares them with what the generator makes between those. */
#include "stage2/adversaries.h"

#include "stage2/discriminator.h"
#include "stage2/generator.h"
#include "train/loop.h"
#include "train/losses.h"

#include <math.h>

typedef struct trainer {
    const tsg_stage2_lesson *lesson;
    const tsg_examples *examples;
    const tsg_raster *roads;
    tsg_share rows, contest_rows; /* Of the two batches. */
    float *conditions;            /* These two serve both batches in turn. */
    tsg_cell_point *paths;
    float *cells; /* (D, tsg_cell_pixels, tsg_cell_pixels) */
} trainer;

/* ---- The losses ---- */

/* An LSTM's gradient comes in bursts, which a clip keeps out of Adam's moments. */
static constexpr nn_adam_options generator_adam = {.beta1 = 0.9, .beta2 = 0.99, .clip_norm = 1};
static constexpr nn_adam_options discriminator_adam = {.beta1 = 0.5, .beta2 = 0.99};

/* (T, 1): 1 + first_weight at an LSTM's first point, and half as much extra at each further one. */
static nn_value point_weights(nn_graph *g, const tsg_stage2_settings *s)
{
    nn_value steps_in = nn_range(g, s->points);
    if (s->symmetric)
        steps_in = nn_minimum(g, steps_in, nn_shift(g, nn_neg(g, steps_in), s->points - 1));
    const nn_value halving = nn_exp(g, nn_scale(g, nn_shift(g, steps_in, -1), -M_LN2));
    return nn_reshape(g, nn_shift(g, nn_scale(g, halving, s->first_weight), 1), NN_SHAPE(s->points, 1));
}

/* E ‖x - G(z, C)‖₂. It is not squared: of two roads, the square would prefer the houses between them. */
static nn_value l2_loss(nn_graph *g, const tsg_stage2_settings *s, int batch)
{
    const tsg_condition condition = tsg_condition_input(g, "conditions", s, batch);
    const nn_value real = nn_input(g, "paths", NN_SHAPE(batch, s->points, 2));
    const nn_value fake = tsg_stage2_generate(g, s, &condition, s->teacher_forcing ? real : (nn_value){}, TSG_BLENDED);
    return nn_mean(g, nn_sample_norm(g, nn_mul(g, point_weights(g, s), nn_sub(g, real, fake))));
}

typedef struct contest {
    nn_value generator;     /* E log(1 - D(C, G(z, C))) */
    nn_value discriminator; /* -L_D (equation 7) */
} contest;

static contest contest_losses(nn_graph *g, const tsg_stage2_settings *s, int batch)
{
    const tsg_condition linked = tsg_condition_input(g, "linked", s, batch);
    const nn_value cells = nn_input(g, "cells", NN_SHAPE(batch, tsg_cell_pixels, tsg_cell_pixels, 1));
    const nn_value real = tsg_stage2_discriminate(g, s, cells, nn_input(g, "real", NN_SHAPE(batch, s->points, 2)));
    const nn_value fake =
        tsg_stage2_discriminate(g, s, cells, tsg_stage2_generate(g, s, &linked, (nn_value){}, TSG_BLENDED));
    return (contest){tsg_adversarial_loss(g, fake), tsg_discriminator_loss(g, real, fake)};
}

/* Both networks take their step at once, from the same generated paths. `rate` is the schedule's factor. */
static void build_update(nn_graph *g, nn_value rate, const void *data)
{
    const trainer *t = data;
    const tsg_stage2_settings *s = t->lesson->settings;
    const nn_value l2 = l2_loss(g, s, t->rows.count);
    nn_output(g, "l2", l2);

    /* L_G = w_D E log(1 - D(C, G(z, C))) + λ E ‖x - G(z, C)‖₂ (equation 6) */
    nn_value loss = nn_scale(g, l2, s->lambda);
    if (s->adversarial_weight > 0) {
        const contest c = contest_losses(g, s, t->contest_rows.count);
        loss = nn_add(g, nn_scale(g, c.generator, s->adversarial_weight), loss);
        nn_output(g, "adversarial", c.generator);
        nn_output(g, "discriminator", c.discriminator);
        nn_adam(g, c.discriminator, TSG_STAGE2_DISCRIMINATOR, nn_scale(g, rate, s->discriminator_rate),
                discriminator_adam);
    }
    nn_adam(g, loss, TSG_STAGE2_GENERATOR, nn_scale(g, rate, s->generator_rate), generator_adam);
}

/* ---- The batches ---- */

static constexpr size_t cell_area = (size_t)tsg_cell_pixels * tsg_cell_pixels;
/* Examples keep no times. The link is told that they were driven at a town's 25 km/h. */
static constexpr float usual_speed_m_per_s = 25 / 3.6F;

/* The cell on the other side of the border that `end` lies on, or `cell` itself. */
static tsg_cell cell_beyond(const tsg_grid *grid, tsg_cell cell, tsg_cell_point end)
{
    constexpr float border = 0.999F; /* 1, but for the rounding of an example's points. */
    const tsg_cell next = fabsf(end.x) > border   ? (tsg_cell){cell.column + (end.x > 0 ? 1 : -1), cell.row}
                          : fabsf(end.y) > border ? (tsg_cell){cell.column, cell.row + (end.y > 0 ? 1 : -1)}
                                                  : cell;
    return next.column >= 0 && next.column < grid->side && next.row >= 0 && next.row < grid->side ? next : cell;
}

/* Replaces the ends of a real path with those that the link would draw between the same cells. */
static tsg_crossing relink(const trainer *t, tsg_crossing real)
{
    const tsg_grid *grid = t->lesson->grid;
    const tsg_point ends[] = {tsg_from_cell(grid, real.cell, real.entry), tsg_from_cell(grid, real.cell, real.exit)};
    const tsg_visit visits[] = {{cell_beyond(grid, real.cell, real.entry), INFINITY},
                                {real.cell, tsg_path_length_m(ends, 2) / usual_speed_m_per_s},
                                {cell_beyond(grid, real.cell, real.exit), INFINITY}};
    tsg_point gates[4];
    tsg_draw_gates(grid, t->roads, t->lesson->borders, tsg_random_key(real.key, "gates"),
                   &(tsg_itinerary){visits, gates, 3});
    return (tsg_crossing){real.cell, tsg_to_cell(grid, real.cell, gates[1]), tsg_to_cell(grid, real.cell, gates[2]),
                          real.key};
}

static void copy_cell(const trainer *t, tsg_cell cell, float *restrict levels)
{
    const float gain = tsg_road_gain(t->lesson->settings);
    for (int y = 0; y < tsg_cell_pixels; y++) {
        const int first = (cell.row * tsg_cell_pixels + y) * t->roads->width + cell.column * tsg_cell_pixels;
        const uint8_t *restrict bytes = &t->roads->pixels[first];
        for (int x = 0; x < tsg_cell_pixels; x++)
            levels[y * tsg_cell_pixels + x] = gain * bytes[x];
    }
}

/* Writes a random real path to `row` of the paths, and gives its ends. */
static tsg_crossing draw_real(const trainer *t, uint64_t key, tsg_share rows, size_t row)
{
    tsg_random random = {.key = nn_random_bits(key, (size_t)rows.first + row)};
    tsg_cell_point *path = &t->paths[row * (size_t)t->examples->points];
    const tsg_cell cell = tsg_examples_draw(t->examples, &random, path);
    return (tsg_crossing){cell, path[0], path[t->examples->points - 1], tsg_random_key(random.key, "noise")};
}

static nn_status feed_batches(nn_workspace *workspace, uint64_t key, void *data)
{
    const trainer *t = data;
    const tsg_stage2_settings *s = t->lesson->settings;
    const size_t size = tsg_condition_size(s);
    const size_t path_size = 2 * (size_t)s->points;
    size_t rows = (size_t)t->rows.count;
    for (size_t row = 0; row < rows; row++)
        tsg_condition_fill(s, t->roads, draw_real(t, key, t->rows, row), &t->conditions[row * size]);
    NN_TRY(nn_write(workspace, "conditions", t->conditions, rows * size));
    NN_TRY(nn_write(workspace, "paths", (const float *)t->paths, rows * path_size));
    if (s->adversarial_weight == 0)
        return NN_OK;

    rows = (size_t)t->contest_rows.count;
    for (size_t row = 0; row < rows; row++) {
        const tsg_crossing real = draw_real(t, tsg_random_key(key, "contest"), t->contest_rows, row);
        tsg_condition_fill(s, t->roads, relink(t, real), &t->conditions[row * size]);
        copy_cell(t, real.cell, &t->cells[row * cell_area]);
    }
    NN_TRY(nn_write(workspace, "linked", t->conditions, rows * size));
    NN_TRY(nn_write(workspace, "real", (const float *)t->paths, rows * path_size));
    return nn_write(workspace, "cells", t->cells, rows * cell_area);
}

nn_status tsg_train_adversaries(nn_context *context, nn_store *store, const tsg_stage2_lesson *lesson,
                                const tsg_examples *examples, const tsg_raster *roads)
{
    const tsg_stage2_settings *s = lesson->settings;
    const size_t rows = (size_t)(s->batch > s->discriminator_batch ? s->batch : s->discriminator_batch);
    trainer t = {.lesson = lesson,
                 .examples = examples,
                 .roads = roads,
                 .rows = tsg_rows_of(context, s->batch),
                 .contest_rows = tsg_rows_of(context, s->discriminator_batch),
                 .conditions = nn_alloc(context, rows * tsg_condition_size(s), sizeof(float)),
                 .paths = nn_alloc(context, rows * (size_t)s->points, sizeof(tsg_cell_point)),
                 .cells = nn_alloc(context, (size_t)s->discriminator_batch * cell_area, sizeof(float))};
    const tsg_training training = {
        .stage = "stage 2",
        .store = store,
        .seed = lesson->seed,
        .checkpoint = lesson->checkpoint,
        .steps = tsg_scaled_steps(s->steps, lesson->effort),
        .schedule = {.decay_share = 0.5},
        .updates = {{.build = build_update,
                     .feed = feed_batches,
                     .repeats = 1,
                     .rate = 1,
                     .measures = {"l2", s->adversarial_weight > 0 ? "adversarial" : nullptr, "discriminator"}}},
        .data = &t,
    };
    const nn_status status =
        t.conditions && t.paths && t.cells ? tsg_run_training(context, &training) : NN_ERROR_MEMORY;
    nn_free(context, t.conditions);
    nn_free(context, t.paths);
    nn_free(context, t.cells);
    return status;
}

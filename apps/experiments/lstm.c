/* The plain LSTM: it reads a trip so far, samples the next point, and is fed its own output. It knows no map.
 *
 * A move is two classes, east and north, and a class of the first ends the trip. Each trip starts where and when a real
 * one did. */
#include "baseline.h"

#include <math.h>

static constexpr int batch = 96;
static constexpr int window = 16; /* Gradients reach back this many steps. */
static constexpr int width = 96;
static constexpr int octaves = 6;
static constexpr int feature_count = 6 + 4 * octaves;
static constexpr int move_classes = 63;
static constexpr int end_class = move_classes;
static constexpr float top_speed_m_per_s = 35;
static constexpr float usual_speed_m_per_s = 8;
static constexpr double passes = 1.5;
static constexpr double first_rate = 4e-3;

/* Classes are even in the square root of the speed, up to the top speed each way. */
static float class_of(const experiment *x, float move_m)
{
    const float root = copysignf(sqrtf(fabsf(move_m) / (float)x->step_s / top_speed_m_per_s), move_m);
    return fminf(fmaxf(floorf((root + 1) / 2 * move_classes), 0), move_classes - 1);
}

static float move_of(experiment *x, int class)
{
    const float root = ((float)class + draw_share(x)) / move_classes * 2 - 1;
    return root * fabsf(root) * (float)x->step_s * top_speed_m_per_s;
}

/* Of point `step` of a trip. The first says whether the trip goes on from a step before. */
static void describe(const experiment *x, const point *at, size_t step, float f[static feature_count])
{
    const point size = point_of(x, (tsg_place){x->box.east, x->box.north});
    const float shares[] = {at->x_m / size.x_m, at->y_m / size.y_m};
    *f++ = step > 0;
    *f++ = log1pf((float)step) / 2 - 1;
    *f++ = step > 0 ? (at[0].x_m - at[-1].x_m) / (float)x->step_s / usual_speed_m_per_s : 0;
    *f++ = step > 0 ? (at[0].y_m - at[-1].y_m) / (float)x->step_s / usual_speed_m_per_s : 0;
    for (int axis = 0; axis < 2; axis++) {
        *f++ = 4 * shares[axis] - 2;
        for (int octave = 0; octave < octaves; octave++) {
            *f++ = sinf(ldexpf(2 * (float)M_PI * shares[axis], octave));
            *f++ = cosf(ldexpf(2 * (float)M_PI * shares[axis], octave));
        }
    }
}

/* ---- The network. Rows are (steps, batch), and its state lasts from run to run. ---- */

/* The LSTM's outputs: (steps × batch, width). Its state is cleared where a new trip starts. */
static nn_value remember(nn_graph *g, int steps)
{
    const nn_value features = nn_input(g, "features", NN_SHAPE((int64_t)steps * batch, feature_count));
    const nn_value seen = nn_relu(g, nn_dense(g, "input", features, width));
    const nn_lstm_state carried = {nn_state(g, "h", NN_SHAPE(batch, width), 0),
                                   nn_state(g, "c", NN_SHAPE(batch, width), 0)};
    nn_lstm_state state = carried;
    nn_value outputs[window];
    for (int64_t t = 0; t < steps; t++) {
        const nn_value goes_on = nn_slice(g, nn_slice(g, features, 0, t * batch, batch), 1, 0, 1);
        state = (nn_lstm_state){nn_mul(g, state.h, goes_on), nn_mul(g, state.c, goes_on)};
        state = nn_lstm_cell(g, "lstm", nn_slice(g, seen, 0, t * batch, batch), state);
        outputs[t] = state.h;
    }
    nn_assign(g, carried.h, state.h);
    nn_assign(g, carried.c, state.c);
    return nn_concat(g, outputs, steps, 0);
}

static nn_value east_logits(nn_graph *g, nn_value memory)
{
    return nn_dense(g, "east", memory, move_classes + 1);
}

static nn_value north_logits(nn_graph *g, nn_value memory, nn_value east)
{
    const nn_value both = nn_concat(g, (nn_value[]){memory, nn_one_hot(g, east, move_classes)}, 2, 1);
    return nn_dense(g, "north", nn_relu(g, nn_dense(g, "hidden", both, width)), move_classes);
}

static void build_update(nn_graph *g)
{
    const nn_value memory = remember(g, window);
    const nn_value east = nn_input(g, "east", NN_SHAPE((int64_t)window * batch));
    const nn_value north = nn_input(g, "north", NN_SHAPE((int64_t)window * batch));
    const nn_value loss = nn_add(g, nn_cross_entropy(g, east_logits(g, memory), east),
                                 nn_cross_entropy(g, north_logits(g, memory, east), north));
    nn_adam(g, loss, "", nn_input(g, "rate", NN_SCALAR),
            (nn_adam_options){.beta1 = 0.9, .beta2 = 0.99, .clip_norm = 1});
}

/* logits: (batch, classes). Counts the classes whose odds, with all before them, stay below a random share of the
 * total. */
static nn_value draw_class(nn_graph *g, nn_value logits)
{
    const int64_t count = nn_dim(g, logits, 1);
    const nn_value classes = nn_range(g, count);
    const nn_value up_to = nn_greater(g, nn_shift(g, classes, 0.5), nn_reshape(g, classes, NN_SHAPE(count, 1)));
    const nn_value totals = nn_matmul(g, nn_softmax(g, logits), up_to);
    const nn_value drawn = nn_sum_axis(g, nn_greater(g, nn_uniform(g, NN_SHAPE(batch, 1)), totals), 1);
    return nn_reshape(g, nn_clamp(g, drawn, 0, (double)count - 1), NN_SHAPE(batch));
}

static void build_step(nn_graph *g)
{
    const nn_value memory = remember(g, 1);
    const nn_value east = draw_class(g, east_logits(g, memory));
    nn_output(g, "east", east);
    nn_output(g, "north", draw_class(g, north_logits(g, memory, east)));
}

typedef struct lane {
    const track *source;
    size_t step;
    point points[most_points]; /* When sampling. */
} lane;

typedef struct learner {
    experiment *x;
    nn_store *store;
    nn_program *program;
    nn_workspace *workspace;
    lane lanes[batch];
    float features[window][batch][feature_count], east[window][batch], north[window][batch];
} learner;

static void close_network(learner *l)
{
    nn_workspace_destroy(l->workspace);
    nn_program_destroy(l->program);
    l->workspace = nullptr;
    l->program = nullptr;
}

static nn_status open_network(learner *l, void (*build)(nn_graph *g))
{
    nn_graph *g = nullptr;
    close_network(l);
    NN_TRY(nn_graph_create(l->store, &g));
    build(g);
    const nn_status status = nn_compile(g, nullptr, &l->program);
    nn_graph_destroy(g);
    NN_TRY(status);
    for (lane *own = l->lanes; own < l->lanes + batch; own++)
        own->source = nullptr;
    return nn_workspace_create(l->program, &l->workspace);
}

static void read_step(learner *l, int t, int row)
{
    lane *own = &l->lanes[row];
    if (!own->source || ++own->step == own->source->count) {
        own->source = draw_track(l->x);
        own->step = 0;
    }
    const point *at = &l->x->points[own->source->first + own->step];
    const bool ends = own->step + 1 == own->source->count;
    describe(l->x, at, own->step, l->features[t][row]);
    l->east[t][row] = ends ? end_class : class_of(l->x, at[1].x_m - at[0].x_m);
    l->north[t][row] = ends ? -1 : class_of(l->x, at[1].y_m - at[0].y_m);
}

static nn_status train(learner *l)
{
    const int steps = (int)fmin(passes * (double)l->x->point_count / (window * batch) + 100, 8000);
    NN_TRY(open_network(l, build_update));
    for (int step = 0; step < steps; step++) {
        for (int i = 0; i < window * batch; i++)
            read_step(l, i / batch, i % batch);
        const double rate = first_rate * fmin(1, 1.5 * (steps - step) / steps);
        NN_TRY(nn_write(l->workspace, "features", (const float *)l->features, sizeof l->features / sizeof(float)));
        NN_TRY(nn_write(l->workspace, "east", (const float *)l->east, sizeof l->east / sizeof(float)));
        NN_TRY(nn_write(l->workspace, "north", (const float *)l->north, sizeof l->north / sizeof(float)));
        NN_TRY(nn_write_f64(l->workspace, "rate", &rate, 1));
        NN_TRY(nn_run(l->workspace, (nn_draw){}));
    }
    return NN_OK;
}

/* Moves a lane on, or writes its trip and frees it. */
static nn_status take_step(learner *l, int row, size_t *done)
{
    lane *own = &l->lanes[row];
    const point at = own->points[own->step];
    const bool ends = l->east[0][row] == end_class;
    if ((ends && own->step > 0) || own->step + 1 == most_points) {
        const double departure_s = own->source->departure_s;
        own->source = nullptr;
        ++*done;
        return write_track(l->x, own->points, own->step + 1, departure_s);
    }
    if (!ends) {
        const float east_m = move_of(l->x, (int)l->east[0][row]);
        const point next = {at.x_m + east_m, at.y_m + move_of(l->x, (int)l->north[0][row])};
        own->points[++own->step] = point_of(l->x, place_of(l->x, next));
    }
    return NN_OK;
}

/* Every trip that is begun is finished, or long ones would be too rare. */
static nn_status sample(learner *l)
{
    experiment *x = l->x;
    NN_TRY(open_network(l, build_step));
    for (size_t begun = 0, done = 0, run = 0; done < x->wanted; run++) {
        for (lane *own = l->lanes; own < l->lanes + batch; own++) {
            if (!own->source && begun++ < x->wanted) {
                own->source = draw_track(x);
                own->step = 0;
                own->points[0] = x->points[own->source->first];
            }
            describe(x, &own->points[own->step], own->step, l->features[0][own - l->lanes]);
        }
        NN_TRY(nn_write(l->workspace, "features", (const float *)l->features, sizeof l->features[0] / sizeof(float)));
        NN_TRY(nn_run(l->workspace, (nn_draw){.step = run}));
        NN_TRY(nn_read(l->workspace, "east", l->east[0], batch));
        NN_TRY(nn_read(l->workspace, "north", l->north[0], batch));
        for (int row = 0; row < batch; row++)
            if (l->lanes[row].source)
                NN_TRY(take_step(l, row, &done));
    }
    return NN_OK;
}

nn_status run_lstm(experiment *x)
{
    learner *l = nn_alloc(x->context, 1, sizeof *l);
    if (!l)
        return NN_ERROR_MEMORY;
    l->x = x;
    nn_status status = nn_store_create(x->context, NN_CPU, 0, &l->store);
    if (status == NN_OK)
        status = train(l);
    if (status == NN_OK)
        status = sample(l);
    close_network(l);
    nn_store_destroy(l->store);
    nn_free(x->context, l);
    return status;
}

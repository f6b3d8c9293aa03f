/* Each LSTM works in its own frame, turned so that its goal lies straight ahead at the start. It sees a point as the
 * way that it has yet to go from there: (ahead, aside). H is the hidden size, which is the setting `width`. */
#include "stage2/generator.h"

/* An output of 1 moves a point by this much, where a cell is 2 wide: about one step of a path. */
static constexpr double output_scale = 0.15;
/* Makes the way to go, which is about half a cell on average, an input of size 2. */
static constexpr double input_scale = 2;

typedef struct lstm {
    const char *name;
    nn_lstm_state state;
    nn_value to_go[tsg_max_path_points]; /* (B, 2) for each of its points. */
} lstm;

#define JOIN(g, axis, ...)                                                                                             \
    nn_concat(g, (nn_value[]){__VA_ARGS__}, sizeof((nn_value[]){__VA_ARGS__}) / sizeof(nn_value), axis)

/* (B, N) to (B, 1, N), to broadcast over a path. */
static nn_value over_path(nn_graph *g, nn_value x)
{
    return nn_reshape(g, x, NN_SHAPE(nn_dim(g, x, 0), 1, -1));
}

/* F ⊕ E(p_enter ⊕ p_exit), where z enters with the ends. F is centred, or its mean would swamp the first updates.
 * Gives (B, view_along × view_across + embedding). */
static nn_value describe(nn_graph *g, const tsg_stage2_settings *s, const tsg_condition *c)
{
    const nn_value ends = JOIN(g, 1, c->entry, c->exit, c->along, c->length, c->noise);
    const nn_value embedded = nn_relu(g, nn_dense(g, "embedding", ends, s->embedding));
    return JOIN(g, 1, nn_sub(g, c->view, nn_mean_axis(g, c->view, 1)), embedded);
}

/* Equations 2 and 3. Gives h and c: (B, H). */
static nn_lstm_state first_state(nn_graph *g, const tsg_stage2_settings *s, const char *name, nn_value description)
{
    nn_enter(g, name);
    const nn_value h = nn_tanh(g, nn_dense(g, "init_h", description, s->width));
    const nn_value c = nn_dense(g, "init_c", description, s->width);
    nn_leave(g);
    return (nn_lstm_state){h, c};
}

/* Equations 4 and 5: point t + 1 from point t, which is `to_go` from the goal, and from the `other` LSTM's state.
 * The output is the offset from an even step straight towards the goal. */
static void step(nn_graph *g, const tsg_stage2_settings *s, lstm *own, nn_lstm_state other, int t, nn_value to_go)
{
    const int steps_left = s->points - 1 - t;
    const nn_value clock = nn_constant(g, 1 - 2.0 * steps_left / s->points); /* From about -1 to 1 along the path. */
    nn_value input =
        JOIN(g, 1, nn_scale(g, to_go, input_scale), nn_broadcast(g, clock, NN_SHAPE(nn_dim(g, to_go, 0), 1)));
    if (s->symmetric)
        input = JOIN(g, 1, input, other.h, nn_tanh(g, other.c));
    nn_enter(g, own->name);
    own->state = nn_lstm_cell(g, "cell", input, own->state);
    const nn_value offset = nn_scale(g, nn_dense(g, "point", own->state.h, 2), output_scale);
    nn_leave(g);
    own->to_go[t + 1] = nn_sub(g, nn_scale(g, to_go, 1 - 1.0 / steps_left), offset);
}

/* Paths (B, T, 2) from the cell's frame into the chord's, which starts at the entry; and back. */
static nn_value to_chord(nn_graph *g, const tsg_condition *c, nn_value paths)
{
    const nn_value moved = nn_sub(g, paths, over_path(g, c->entry));
    return JOIN(g, 2, nn_sum_axis(g, nn_mul(g, moved, over_path(g, c->along)), 2),
                nn_sum_axis(g, nn_mul(g, moved, over_path(g, c->across)), 2));
}

static nn_value from_chord(nn_graph *g, const tsg_condition *c, nn_value paths)
{
    const nn_value ahead = nn_mul(g, nn_slice(g, paths, 2, 0, 1), over_path(g, c->along));
    const nn_value aside = nn_mul(g, nn_slice(g, paths, 2, 1, 1), over_path(g, c->across));
    return nn_add(g, over_path(g, c->entry), nn_add(g, ahead, aside));
}

/* (B, T, 2) to (B, 2). */
static nn_value point_of(nn_graph *g, nn_value paths, int t)
{
    return nn_flatten(g, nn_slice(g, paths, 1, t, 1));
}

/* points: (B, 2) each, in the chord's frame. */
static nn_value path_through(nn_graph *g, const tsg_condition *c, const nn_value points[], int count)
{
    return from_chord(g, c, nn_reshape(g, nn_concat(g, points, count, 1), NN_SHAPE(-1, count, 2)));
}

nn_value tsg_stage2_generate(nn_graph *g, const tsg_stage2_settings *settings, const tsg_condition *condition,
                             nn_value teacher, tsg_sequence wanted)
{
    const int last = settings->points - 1;
    /* In the chord's frame the entry is (0, 0) and the exit (length, 0). */
    const nn_value zero = nn_scale(g, condition->length, 0);
    const nn_value entry = JOIN(g, 1, zero, zero);
    const nn_value exit = JOIN(g, 1, condition->length, zero);
    const nn_value real = teacher.id ? to_chord(g, condition, teacher) : teacher;

    nn_enter(g, TSG_STAGE2_GENERATOR);
    const nn_value description = describe(g, settings, condition);
    lstm forward = {"forward", first_state(g, settings, "forward", description), {exit}};
    lstm reverse = {"reverse", {}, {exit}};
    if (settings->symmetric)
        reverse.state = first_state(g, settings, "reverse", description);

    /* In the chord's frame a forward point is `exit - to_go`, and a reverse point is `to_go` itself. Each LSTM reads
     * the other's state from before the step. */
    for (int t = 0; t + 1 < last; t++) {
        const nn_lstm_state forward_before = forward.state;
        step(g, settings, &forward, reverse.state, t,
             real.id ? nn_sub(g, exit, point_of(g, real, t)) : forward.to_go[t]);
        if (settings->symmetric)
            step(g, settings, &reverse, forward_before, t, real.id ? point_of(g, real, last - t) : reverse.to_go[t]);
    }
    nn_leave(g);

    /* The forward sequence's weight falls from 1 at the entry to 0 at the exit (Figure 4). */
    nn_value points[tsg_max_path_points] = {entry};
    points[last] = exit;
    for (int t = 1; t < last; t++) {
        points[t] = nn_sub(g, exit, forward.to_go[t]);
        if (settings->symmetric && wanted != TSG_FORWARD_ONLY)
            points[t] = nn_lerp(g, points[t], reverse.to_go[last - t],
                                nn_constant(g, wanted == TSG_REVERSE_ONLY ? 1 : (double)t / last));
    }
    return path_through(g, condition, points, settings->points);
}

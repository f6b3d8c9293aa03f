#include "grid/track.h"

#include <math.h>

/* Above the two minutes of the sparsest loggers. Over longer gaps a curve says nothing of the roads taken. */
static constexpr float longest_gap_s = 150;
/* 200 km/h. A faster step is a fault of the receiver. */
static constexpr float top_speed_m_per_s = 200 / 3.6F;

/* ---- Cubic interpolation ---- */

/* From one fix to the next. */
typedef struct leg {
    tsg_point from, to;
    double start_s, end_s;
    tsg_point velocity; /* In metres a second. */
    float speed_m_per_s;
    bool sound; /* False for a gap, a jump, or a leg past the trip's end. */
} leg;

static leg leg_of(const tsg_frame *frame, const tsg_stored_trip *trip, int index)
{
    if (index + 1 >= trip->fix_count)
        return (leg){};
    const tsg_stored_fix *fix = &trip->fixes[index];
    leg l = {.from = tsg_fix_point(frame, fix[0]),
             .to = tsg_fix_point(frame, fix[1]),
             .start_s = fix[0].elapsed_ms / 1e3,
             .end_s = fix[1].elapsed_ms / 1e3};
    const float span_s = (float)(l.end_s - l.start_s);
    l.velocity = (tsg_point){(l.to.x_m - l.from.x_m) / span_s, (l.to.y_m - l.from.y_m) / span_s};
    l.speed_m_per_s = sqrtf(l.velocity.x_m * l.velocity.x_m + l.velocity.y_m * l.velocity.y_m);
    l.sound = span_s <= longest_gap_s && l.speed_m_per_s <= top_speed_m_per_s;
    return l;
}

/* The velocity at the fix between two legs. Each is weighted by the other's speed, which on a straight road is the
 * harmonic mean of monotone splines: the curve neither overshoots a stop nor wanders during one. */
static tsg_point velocity_between(const leg *own, const leg *other)
{
    if (!other->sound || own->speed_m_per_s == 0)
        return own->velocity;
    const float share = other->speed_m_per_s / (own->speed_m_per_s + other->speed_m_per_s);
    return (tsg_point){share * own->velocity.x_m + (1 - share) * other->velocity.x_m,
                       share * own->velocity.y_m + (1 - share) * other->velocity.y_m};
}

/* The cubic from `a` to `b` with the slopes `slope_a` and `slope_b`, at t in [0, 1]. */
static float hermite(float a, float slope_a, float b, float slope_b, float t)
{
    const float rise = b - a;
    return a + t * (slope_a + t * (3 * rise - 2 * slope_a - slope_b + t * (slope_a + slope_b - 2 * rise)));
}

static float within(float value, float low, float high)
{
    return value < low ? low : value > high ? high : value;
}

/* Adds the points that fall on legs[1], between its neighbours. `clock_s` is the time of the next point. */
static nn_status interpolate_leg(nn_context *context, const tsg_frame *frame, const leg legs[3], double *clock_s,
                                 tsg_track *track)
{
    const leg *l = &legs[1];
    const float span_s = (float)(l->end_s - l->start_s);
    const tsg_point leaving = velocity_between(l, &legs[0]);
    const tsg_point arriving = velocity_between(l, &legs[2]);
    const size_t most = (size_t)track->point_count + (size_t)(span_s / tsg_track_step_s) + 2;
    NN_TRY(nn_reserve(context, (void *)&track->points, &track->point_capacity, most, sizeof *track->points));
    while (*clock_s <= l->end_s) {
        const float t = (float)(*clock_s - l->start_s) / span_s;
        const float x_m = hermite(l->from.x_m, leaving.x_m * span_s, l->to.x_m, arriving.x_m * span_s, t);
        const float y_m = hermite(l->from.y_m, leaving.y_m * span_s, l->to.y_m, arriving.y_m * span_s, t);
        track->points[track->point_count++] =
            (tsg_point){within(x_m, 0, (float)frame->width_m), within(y_m, 0, (float)frame->height_m)};
        *clock_s += tsg_track_step_s;
    }
    return NN_OK;
}

/* ---- Cutting at the cell borders ---- */

/* Where a line passes from one cell into the next. */
typedef struct border_point {
    tsg_cell into;
    tsg_point at;
    float share; /* Of the way from one point to the next. */
} border_point;

/* The share of the way from `a` to `b` at which one axis leaves cell `index` for `goal`. Over 1 if it need not. */
static float share_to_border(float a, float b, int index, int goal, float cell_m)
{
    if (index == goal)
        return 2;
    const float border_m = (float)(goal > index ? index + 1 : index) * cell_m;
    return within((border_m - a) / (b - a), 0, 1);
}

/* The next border on the line from `a` to `b`, which has reached `cell` and ends in `goal`. */
static border_point next_border(const tsg_grid *grid, tsg_point a, tsg_point b, tsg_cell cell, tsg_cell goal)
{
    const float across = share_to_border(a.x_m, b.x_m, cell.column, goal.column, grid->cell_width_m);
    const float up = share_to_border(a.y_m, b.y_m, cell.row, goal.row, grid->cell_height_m);
    if (across <= up)
        cell.column += goal.column > cell.column ? 1 : -1;
    else
        cell.row += goal.row > cell.row ? 1 : -1;
    const float share = fminf(across, up);
    return (border_point){cell, {a.x_m + share * (b.x_m - a.x_m), a.y_m + share * (b.y_m - a.y_m)}, share};
}

/* Ends a passage at `exit`, `share` of a step after point `last`, and adds it to the track. */
static nn_status add_passage(nn_context *context, tsg_passage passage, tsg_point exit, int last, float share,
                             tsg_track *track)
{
    passage.exit = exit;
    passage.count = last + 1 - passage.first;
    passage.visit.dwell_s = fmaxf(0, passage.lead_s + ((float)(last - passage.first) + share) * tsg_track_step_s);
    NN_TRY(nn_reserve(context, (void *)&track->passages, &track->passage_capacity, (size_t)track->passage_count + 1,
                      sizeof passage));
    track->passages[track->passage_count++] = passage;
    return NN_OK;
}

/* Cuts the unbroken piece from point `first` to the track's last point. */
static nn_status cut_piece(nn_context *context, const tsg_grid *grid, int first, tsg_track *track)
{
    const tsg_point *points = track->points;
    const int last = track->point_count - 1;
    if (last <= first) {
        track->point_count = first;
        return NN_OK;
    }
    tsg_passage open = {.visit.cell = tsg_grid_cell(grid, points[first]), .entry = points[first], .first = first};
    for (int i = first; i < last; i++) {
        const tsg_cell goal = tsg_grid_cell(grid, points[i + 1]);
        while (tsg_cell_index(grid, open.visit.cell) != tsg_cell_index(grid, goal)) {
            const border_point c = next_border(grid, points[i], points[i + 1], open.visit.cell, goal);
            open.leaves = true;
            NN_TRY(add_passage(context, open, c.at, i, c.share, track));
            open = (tsg_passage){.visit.cell = c.into,
                                 .entry = c.at,
                                 .enters = true,
                                 .first = i + 1,
                                 .lead_s = (1 - c.share) * tsg_track_step_s};
        }
    }
    return add_passage(context, open, points[last], last, 0, track);
}

nn_status tsg_track_make(nn_context *context, const tsg_grid *grid, const tsg_stored_trip *trip, tsg_track *track)
{
    track->point_count = track->passage_count = 0;
    leg legs[3] = {{}, {}, leg_of(&grid->frame, trip, 0)}; /* The one before, this one, and the one after. */
    int piece_start = 0;
    double clock_s = 0;
    for (int i = 0; i + 1 < trip->fix_count; i++) {
        legs[0] = legs[1];
        legs[1] = legs[2];
        legs[2] = leg_of(&grid->frame, trip, i + 1);
        if (!legs[1].sound)
            continue;
        if (!legs[0].sound) {
            piece_start = track->point_count;
            clock_s = legs[1].start_s;
        }
        NN_TRY(interpolate_leg(context, &grid->frame, legs, &clock_s, track));
        if (!legs[2].sound)
            NN_TRY(cut_piece(context, grid, piece_start, track));
    }
    return NN_OK;
}

void tsg_track_free(nn_context *context, tsg_track *track)
{
    nn_free(context, track->points);
    nn_free(context, track->passages);
    *track = (tsg_track){};
}

#include "link/borders.h"

#include "train/random.h"

#include <math.h>

#define FIELD(name) TSG_FIELD(tsg_border_settings, name)

/* clang-format off */
static const tsg_setting border_settings[] = {
    /* Name, field, lowest, highest, {paper, paper-full}, meaning. */
    {"link.road_power", FIELD(road_power), 0, 12, {5, 5},
     "An entry or exit is drawn in proportion to this power of the road feature; 0 ignores the roads"},
    {"link.reach_km_h", FIELD(reach_km_h), 1, 100'000, {45, 45},
     "An exit becomes unlikely where the dwell time would need a higher speed than this in a straight line"},
};
/* clang-format on */

const tsg_setting_table tsg_border_table = {border_settings, sizeof border_settings / sizeof *border_settings};

/* Within reach in no time at all, so that a trip that only clips a corner can still find a road near it. */
static constexpr float free_reach_pixels = 8;

/* Where a gate may lie, in the road feature's pixels: a whole cell, or a border, which has no width or no height. */
typedef struct area {
    float west, south, east, north;
} area;

/* A gate should be within `reach_m` of `target`. */
typedef struct tether {
    area target;
    float reach_m;
} tether;

typedef struct chooser {
    const tsg_raster *roads;
    float pixel_width_m, pixel_height_m;
    float reach_m_per_s;
    float road_weights[UINT8_MAX + 1];
    tsg_random random;
} chooser;

static constexpr tether untethered = {.reach_m = INFINITY};

/* The border between two neighbours, or the whole of a cell that is given twice. */
static area shared_area(tsg_cell a, tsg_cell b)
{
    return (area){fmaxf((float)a.column, (float)b.column) * tsg_cell_pixels,
                  fmaxf((float)a.row, (float)b.row) * tsg_cell_pixels,
                  (fminf((float)a.column, (float)b.column) + 1) * tsg_cell_pixels,
                  (fminf((float)a.row, (float)b.row) + 1) * tsg_cell_pixels};
}

static area gate_area(const tsg_itinerary *itinerary, int gate)
{
    const int before = gate > 0 ? gate - 1 : 0;
    const int after = gate < itinerary->visit_count ? gate : gate - 1;
    return shared_area(itinerary->visits[before].cell, itinerary->visits[after].cell);
}

static tether tether_to(const chooser *c, area target, tsg_visit visit)
{
    const float free_reach_m = free_reach_pixels * fmaxf(c->pixel_width_m, c->pixel_height_m);
    return (tether){target, free_reach_m + c->reach_m_per_s * visit.dwell_s};
}

/* The squared distances from a tether's target, in reaches, of an area's columns and of its rows. */
typedef struct strain {
    float columns[tsg_cell_pixels], rows[tsg_cell_pixels];
} strain;

static void square_gaps(float first, float low, float high, float reaches_per_pixel, float squares[])
{
    for (int i = 0; i < tsg_cell_pixels; i++) {
        const float place = first + (float)i;
        const float gap = (place < low ? low - place : place > high ? place - high : 0) * reaches_per_pixel;
        squares[i] = gap * gap;
    }
}

/* (x, y) is the middle of the area's first pixel. */
static strain strain_of(const chooser *c, tether t, float x, float y)
{
    strain result;
    square_gaps(x, t.target.west, t.target.east, c->pixel_width_m / t.reach_m, result.columns);
    square_gaps(y, t.target.south, t.target.north, c->pixel_height_m / t.reach_m, result.rows);
    return result;
}

/* 1 + (distance / reach)^8: nearly 1 within reach, and rising fast beyond it. */
static float tension(const strain *s, int column, int row)
{
    const float squared = s->columns[column] + s->rows[row];
    return 1 + squared * squared * (squared * squared);
}

/* Draws a pixel of `a` in proportion to its road weight over the tensions of both tethers, and then a place in it,
 * which it gives as an area of no size. */
static area draw_in(chooser *c, area a, tether behind, tether ahead)
{
    const bool wide = a.east > a.west;
    const bool tall = a.north > a.south;
    const int columns = wide ? tsg_cell_pixels : 1;
    const int rows = tall ? tsg_cell_pixels : 1;
    const float first_x = wide ? a.west + 0.5F : a.west;
    const float first_y = tall ? a.south + 0.5F : a.south;
    const strain from_behind = strain_of(c, behind, first_x, first_y);
    const strain from_ahead = strain_of(c, ahead, first_x, first_y);
    /* A border's level is the mean of the pixels on its two sides. */
    const ptrdiff_t other_side = !wide ? -1 : !tall ? -c->roads->width : 0;

    double sums[tsg_cell_pixels * tsg_cell_pixels];
    double sum = 0;
    for (int row = 0; row < rows; row++) {
        const uint8_t *levels = &c->roads->pixels[((int)a.south + row) * c->roads->width + (int)a.west];
        for (int column = 0; column < columns; column++) {
            const float weight = c->road_weights[(levels[column] + levels[column + other_side]) / 2];
            sum += weight / (tension(&from_behind, column, row) * tension(&from_ahead, column, row));
            sums[row * columns + column] = sum;
        }
    }
    const double drawn = sum * tsg_random_unit(&c->random);
    int pixel = 0;
    while (pixel + 1 < rows * columns && sums[pixel] <= drawn)
        pixel++;
    const int row = pixel / columns;
    const float x = a.west + (float)(pixel % columns) + (float)tsg_random_unit(&c->random) * wide;
    const float y = a.south + (float)row + (float)tsg_random_unit(&c->random) * tall;
    return (area){x, y, x, y};
}

static tsg_point point_of(const chooser *c, area place)
{
    return (tsg_point){place.west * c->pixel_width_m, place.south * c->pixel_height_m};
}

void tsg_draw_gates(const tsg_grid *grid, const tsg_raster *roads, const tsg_border_settings *settings, uint64_t key,
                    const tsg_itinerary *itinerary)
{
    const int count = itinerary->visit_count;
    if (count == 0)
        return;
    chooser c = {.roads = roads,
                 .pixel_width_m = grid->cell_width_m / tsg_cell_pixels,
                 .pixel_height_m = grid->cell_height_m / tsg_cell_pixels,
                 .reach_m_per_s = (float)(settings->reach_km_h / 3.6),
                 .random = {.key = key}};
    /* No weight is 0, so a border without any road is crossed anywhere. */
    for (int level = 0; level <= UINT8_MAX; level++)
        c.road_weights[level] = powf((float)level + 1, (float)settings->road_power);

    /* Each exit is within reach of the entry before it and of the next border. The start then follows from the first
     * exit: drawn first, it could lie where no road out of its cell is within reach. */
    tether behind = untethered;
    area first_exit = {};
    for (int i = 1; i <= count; i++) {
        const tsg_visit *next = &itinerary->visits[i];
        const tether ahead = i < count ? tether_to(&c, gate_area(itinerary, i + 1), *next) : untethered;
        const area exit = draw_in(&c, gate_area(itinerary, i), behind, ahead);
        itinerary->gates[i] = point_of(&c, exit);
        if (i == 1)
            first_exit = exit;
        if (i < count)
            behind = tether_to(&c, exit, *next);
    }
    const tether ahead = tether_to(&c, first_exit, itinerary->visits[0]);
    itinerary->gates[0] = point_of(&c, draw_in(&c, gate_area(itinerary, 0), untethered, ahead));
}

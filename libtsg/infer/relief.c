#include "infer/relief.h"

#include "map/bands.h"
#include "stage2/traffic.h"
#include "trips/store.h"

static constexpr float finest_pixel_m = 4;
static constexpr int most_pixels_a_side = 4096;
/* A Gaussian of 1.2 pixels, about the error of a fix. */
static constexpr float blur[] = {0.015F, 0.083F, 0.235F, 0.334F, 0.235F, 0.083F, 0.015F};
static constexpr int blur_reach = 3;
/* Added to the passes everywhere, so that one stray trip raises no ridge. */
static constexpr float floor_passes = 1.5F;

/* Each thread adds to its own band, so a pixel sums the trips in their order. */
typedef struct overlay {
    const tsg_relief *relief;
    float *passes;
    tsg_bands bands;
    tsg_trip_block block; /* In hand. */
} overlay;

/* Between two fixes a trip may have turned a corner. So their line counts less, the further the road may lie from it.
 */
static void add_line(const overlay *o, tsg_point a, tsg_point b, int first_pixel, int end_pixel)
{
    const tsg_lattice *pixels = &o->relief->pixels;
    constexpr float bend = 0.15F; /* How far the road strays from the middle of a line, as a share of its length. */
    const float length = tsg_distance(a, b) / pixels->side_m;
    const int count = (int)length + 1;
    for (int i = 0; i < count; i++) {
        const float share = ((float)i + 0.5F) / (float)count;
        const float doubt = bend * length * 4 * share * (1 - share);
        const int pixel = tsg_lattice_cell(pixels, tsg_between(a, b, share));
        if (pixel >= first_pixel && pixel < end_pixel)
            o->passes[pixel] += length / (float)count / (1 + doubt * doubt);
    }
}

static void add_band(void *data, int64_t band, int)
{
    const overlay *o = data;
    const tsg_lattice *pixels = &o->relief->pixels;
    const int first_row = o->bands.first_rows[band];
    const int end_row = o->bands.first_rows[band + 1];
    /* With a row to spare for rounding. The outer rows also take all that lies beyond them. */
    const float south_m = first_row > 0 ? (float)(first_row - 1) * pixels->side_m : -INFINITY;
    const float north_m = end_row < pixels->rows ? (float)(end_row + 1) * pixels->side_m : INFINITY;
    for (const tsg_stored_trip *trip = o->block.trips; trip < o->block.trips + o->block.count; trip++) {
        tsg_point from = tsg_fix_point(o->relief->frame, trip->fixes[0]);
        for (int i = 1; i < trip->fix_count; i++) {
            const tsg_point to = tsg_fix_point(o->relief->frame, trip->fixes[i]);
            if (tsg_max(from.y_m, to.y_m) >= south_m && tsg_min(from.y_m, to.y_m) <= north_m)
                add_line(o, from, to, first_row * pixels->columns, end_row * pixels->columns);
            from = to;
        }
    }
}

static nn_status add_trips(tsg_arena *scratch, const tsg_trips *trips, overlay *o)
{
    const tsg_lattice *pixels = &o->relief->pixels;
    NN_TRY(tsg_bands_make(scratch, trips, o->relief->frame, pixels->rows, pixels->side_m, &o->bands));
    for (size_t b = 0; b < tsg_trips_block_count(trips); b++) {
        o->block = tsg_trips_block(trips, b);
        NN_TRY(nn_report(scratch->context, &(nn_progress){"laying trips over each other", (int64_t)o->block.first,
                                                          .total = (int64_t)tsg_trips_count(trips)}));
        nn_parallel(scratch->context, o->bands.count, add_band, o);
    }
    return NN_OK;
}

static float seen_at(const tsg_raster *seen, const tsg_frame *frame, tsg_point point)
{
    const float column = tsg_clamp(point.x_m / (float)frame->width_m * (float)seen->width, 0, (float)seen->width - 1);
    const float row = tsg_clamp(point.y_m / (float)frame->height_m * (float)seen->height, 0, (float)seen->height - 1);
    return (float)seen->pixels[(int)row * seen->width + (int)column] / UINT8_MAX;
}

/* From 0 to 1. A road stands out from both its sides, unlike the sea or a coast, where the encoder has learned nothing.
 */
static float contrast_at(const tsg_raster *seen, const tsg_relief *relief, tsg_point point)
{
    static constexpr tsg_point across[] = {{5, 0}, {0, 5}, {3.5F, 3.5F}, {3.5F, -3.5F}}; /* Pixels. */
    const float side_m = relief->pixels.side_m;
    float beside = 1;
    for (int i = 0; i < 4; i++)
        beside = tsg_min(tsg_max(seen_at(seen, relief->frame, tsg_plus(point, side_m, across[i])),
                                 seen_at(seen, relief->frame, tsg_plus(point, -side_m, across[i]))),
                         beside);
    return tsg_max(seen_at(seen, relief->frame, point) - beside, 0);
}

/* Near the rim it wraps into the next row, where nothing is kept. */
static void blur_along(const float *restrict from, float *restrict to, int size, int stride)
{
    for (int i = blur_reach * stride; i < size - blur_reach * stride; i++) {
        to[i] = 0;
        for (int k = -blur_reach; k <= blur_reach; k++)
            to[i] += blur[k + blur_reach] * from[i + k * stride];
    }
}

static bool is_on_rim(const tsg_lattice *pixels, int pixel)
{
    const int row = pixel / pixels->columns;
    const int column = pixel % pixels->columns;
    return row < blur_reach || column < blur_reach || row >= pixels->rows - blur_reach ||
           column >= pixels->columns - blur_reach;
}

static nn_status raise_heights(tsg_arena *scratch, const tsg_trips *trips, const tsg_raster *support,
                               const tsg_raster *seen, const tsg_relief *relief)
{
    constexpr float seen_passes = 20; /* What the plainest road in a picture counts for. */
    constexpr float least_passes = 0.3F;
    const int size = tsg_lattice_size(&relief->pixels);
    float *passes = nullptr;
    float *half_blurred = nullptr;
    TSG_TAKE(scratch, passes, size);
    TSG_TAKE(scratch, half_blurred, size);
    NN_TRY(add_trips(scratch, trips, &(overlay){relief, .passes = passes}));
    for (int i = 0; i < size; i++) {
        const tsg_point point = tsg_relief_point(relief, i);
        if (passes[i] > 0 && !tsg_traffic_supports(support, relief->frame, point))
            passes[i] = 0;
        if (seen->pixels)
            passes[i] += seen_passes * contrast_at(seen, relief, point);
    }
    blur_along(passes, half_blurred, size, 1);
    blur_along(half_blurred, passes, size, relief->pixels.columns);
    for (int i = 0; i < size; i++) {
        const float on_line = passes[i] / blur[blur_reach];
        if (on_line >= least_passes && !is_on_rim(&relief->pixels, i))
            relief->heights[i] = (uint16_t)tsg_min(tsg_relief_scale * log1pf(on_line / floor_passes), UINT16_MAX);
    }
    return NN_OK;
}

nn_status tsg_relief_make(tsg_arena *arena, const tsg_frame *frame, const tsg_trips *trips, const tsg_raster *support,
                          const tsg_raster *seen, tsg_relief *relief)
{
    *relief = (tsg_relief){frame, .pixels = tsg_lattice_of(frame, finest_pixel_m, most_pixels_a_side)};
    TSG_TAKE(arena, relief->heights, tsg_lattice_size(&relief->pixels));
    tsg_arena scratch = {.context = arena->context};
    const nn_status status = raise_heights(&scratch, trips, support, seen, relief);
    tsg_arena_free(&scratch);
    return status;
}

float tsg_relief_passes(float height)
{
    return floor_passes * expm1f(height / tsg_relief_scale);
}

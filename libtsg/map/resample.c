/* Each pixel is the mean of bilinear samples that lie at most one picture pixel apart, so that no thin road falls
 * between them. This serves both projections, turned pictures, and enlarging as well as shrinking. */
#include "map/render.h"
#include "map/world_file.h"

#include <math.h>

/* Bounds the work where a small picture lies in a vast frame. */
static constexpr double max_samples_per_side = 64;

typedef struct resampling {
    const tsg_picture *picture;
    const tsg_frame *frame;
    tsg_raster *raster;
    int samples_x, samples_y; /* In each pixel. */
} resampling;

typedef float rgba __attribute__((vector_size(4 * sizeof(float))));

static tsg_pixel_place place_of(const resampling *work, double column, double row)
{
    const tsg_frame *frame = work->frame;
    return tsg_place_in_picture(&work->picture->placement,
                                frame->box.west + column / work->raster->width * frame->width_m / frame->m_per_lon,
                                frame->box.south + row / work->raster->height * frame->height_m / frame->m_per_lat);
}

/* The colour times the opacity, and the opacity from 0 to 1. */
static rgba texel(const tsg_picture *picture, int column, int row)
{
    const uint8_t *pixel = picture->pixels + ((size_t)row * picture->width + column) * 4;
    return (rgba){pixel[0], pixel[1], pixel[2], 1} * ((float)pixel[3] * (1.0F / 255));
}

static rgba sample(const tsg_picture *picture, double column, double row)
{
    if (!(column >= 0 && column < picture->width && row >= 0 && row < picture->height))
        return (rgba){};
    const double x = column > 0.5 ? column - 0.5 : 0, y = row > 0.5 ? row - 0.5 : 0;
    const int left = (int)x, top = (int)y;
    const int right = left + (left + 1 < picture->width), bottom = top + (top + 1 < picture->height);
    const float across = (float)(x - left), down = (float)(y - top);
    const rgba upper = texel(picture, left, top) * (1 - across) + texel(picture, right, top) * across;
    const rgba lower = texel(picture, left, bottom) * (1 - across) + texel(picture, right, bottom) * across;
    return upper * (1 - down) + lower * down;
}

static void paint(uint8_t *pixel, int channels, rgba mean)
{
    if (channels == 1)
        *pixel = tsg_mix(*pixel, 255, mean[3]);
    else
        for (int channel = 0; channel < 3; channel++)
            pixel[channel] = (uint8_t)lrintf(mean[channel] + (float)pixel[channel] * (1 - mean[3]));
}

static void resample_row(void *data, int64_t row, int)
{
    const resampling *work = data;
    const tsg_raster *raster = work->raster;
    /* Along a parallel, the place in the picture moves by the same step from sample to sample. */
    tsg_pixel_place starts[(int)max_samples_per_side] = {};
    for (int i = 0; i < work->samples_y; i++)
        starts[i] = place_of(work, 0.5 / work->samples_x, (double)row + (i + 0.5) / work->samples_y);
    const tsg_pixel_place next = place_of(work, 1.5 / work->samples_x, (double)row + 0.5 / work->samples_y);
    const tsg_pixel_place step = {next.column - starts[0].column, next.row - starts[0].row};

    for (int column = 0; column < raster->width; column++) {
        rgba sum = {};
        for (int i = 0; i < work->samples_y; i++)
            for (int k = column * work->samples_x; k < (column + 1) * work->samples_x; k++)
                sum += sample(work->picture, starts[i].column + k * step.column, starts[i].row + k * step.row);
        paint(tsg_raster_at(raster, column, (int)row), raster->channels,
              sum / (float)(work->samples_x * work->samples_y));
    }
}

static int samples_between(tsg_pixel_place a, tsg_pixel_place b)
{
    const double pixels = hypot(b.column - a.column, b.row - a.row) - 0.01; /* A whole number stays whole. */
    return (int)fmax(1, fmin(ceil(pixels), max_samples_per_side));
}

void tsg_render_picture(const tsg_map *map, const tsg_frame *frame, tsg_raster *raster)
{
    resampling work = {.picture = &map->picture, .frame = frame, .raster = raster};
    const double column = raster->width / 2.0, row = raster->height / 2.0;
    work.samples_x = samples_between(place_of(&work, column - 0.5, row), place_of(&work, column + 0.5, row));
    work.samples_y = samples_between(place_of(&work, column, row - 0.5), place_of(&work, column, row + 0.5));
    nn_parallel(map->context, raster->height, resample_row, &work);
}

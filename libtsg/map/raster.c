#include "map/render.h"

#include <stdcountof.h>
#include <string.h>

static constexpr int max_side = 32'768;
static constexpr tsg_colour land = {238, 235, 228};

/* The look of a common street map, so that an encoder meets the same features in ours and in a user's picture. */
static const tsg_layer street_map[] = {
    {.rivers = true, .colour = {170, 211, 223}, .widths_m = {60}},
    {.colour = {176, 173, 168}, .widths_m = {8, 12, 14, 16, 18, 20, 20}},
    {.colour = {255, 255, 255}, .widths_m = {[TSG_ROAD_SERVICE] = 5, [TSG_ROAD_MINOR] = 9}},
    {.colour = {247, 250, 191}, .widths_m = {[TSG_ROAD_TERTIARY] = 11, [TSG_ROAD_SECONDARY] = 13}},
    {.colour = {252, 214, 164}, .widths_m = {[TSG_ROAD_PRIMARY] = 15}},
    {.colour = {232, 146, 162}, .widths_m = {[TSG_ROAD_TRUNK] = 17, [TSG_ROAD_MOTORWAY] = 17}},
};

nn_status tsg_raster_create(nn_context *context, int width, int height, int channels, tsg_colour colour,
                            tsg_raster *raster)
{
    *raster = (tsg_raster){};
    if (width < 1 || height < 1 || width > max_side || height > max_side)
        return nn_fail(context, NN_ERROR_ARGUMENT, "a picture's sides must be 1 to %d pixels, not %d and %d", max_side,
                       width, height);
    const size_t row_size = (size_t)width * channels;
    uint8_t *pixels = nn_resize(context, nullptr, (size_t)height, row_size);
    if (!pixels)
        return NN_ERROR_MEMORY;
    for (size_t i = 0; i < row_size; i++)
        pixels[i] = (uint8_t[]){colour.red, colour.green, colour.blue}[i % channels];
    for (int row = 1; row < height; row++)
        memcpy(pixels + row * row_size, pixels, row_size);
    *raster = (tsg_raster){width, height, channels, pixels};
    return NN_OK;
}

bool tsg_map_has_roads(const tsg_map *map)
{
    return !map->picture.pixels;
}

nn_status tsg_render_map(const tsg_map *map, const tsg_frame *frame, const tsg_layer *layers, size_t layer_count,
                         tsg_raster *raster)
{
    nn_status status = NN_OK;
    if (!(frame->width_m > 0 && frame->height_m > 0))
        status = nn_fail(map->context, NN_ERROR_ARGUMENT, "the box has no area");
    else if (tsg_map_has_roads(map))
        status = tsg_render_layers(map, frame, layers, layer_count, raster);
    else
        tsg_render_picture(map, frame, raster);
    if (status != NN_OK) {
        nn_free(map->context, raster->pixels);
        *raster = (tsg_raster){};
    }
    return status;
}

nn_status tsg_map_picture(const tsg_map *map, const tsg_frame *frame, int width, int height, tsg_raster *picture)
{
    NN_TRY(tsg_raster_create(map->context, width, height, 3, land, picture));
    return tsg_render_map(map, frame, street_map, countof(street_map), picture);
}

nn_status tsg_render_mask(const tsg_map *map, const tsg_frame *frame, int width, int height, double width_m,
                          tsg_raster *mask)
{
    tsg_layer roads = {.colour = {255, 255, 255}};
    for (int i = 0; i < TSG_ROAD_CLASS_COUNT; i++)
        roads.widths_m[i] = (float)width_m;
    NN_TRY(tsg_raster_create(map->context, width, height, 1, (tsg_colour){}, mask));
    return tsg_render_map(map, frame, &roads, 1, mask);
}

nn_status tsg_map_road_mask(const tsg_map *map, const tsg_frame *frame, int width, int height, double width_m,
                            tsg_raster *mask)
{
    *mask = (tsg_raster){};
    if (!tsg_map_has_roads(map) || !(width_m > 0))
        return nn_fail(map->context, NN_ERROR_ARGUMENT, "a road mask needs a vector map and a width above 0");
    return tsg_render_mask(map, frame, width, height, width_m, mask);
}

/* Draws networks in bands of rows, which threads share. Within a layer, lines that overlap count once. */
#include "map/render.h"
#include "trips/store.h"

#include <math.h>

static constexpr int band_rows = 32; /* A band of the widest raster stays in the second-level cache. */

typedef struct way_span {
    float south_m, north_m;
} way_span;

typedef struct projected_network {
    const tsg_way_set *network;
    tsg_point *points; /* For each node. */
    way_span *spans;   /* For each way. */
} projected_network;

typedef struct drawing {
    const tsg_frame *frame;
    const tsg_layer *layers;
    size_t layer_count;
    projected_network roads, rivers;
    tsg_raster *raster;
    float *shares; /* (threads, band_rows, width): zero between layers. */
} drawing;

static nn_status project(nn_context *context, const tsg_frame *frame, projected_network *projected)
{
    const tsg_way_set *network = projected->network;
    projected->points = nn_alloc(context, network->node_count, sizeof(tsg_point));
    projected->spans = nn_alloc(context, network->way_count, sizeof(way_span));
    if (!projected->points || !projected->spans)
        return NN_ERROR_MEMORY;
    for (size_t i = 0; i < network->node_count; i++)
        projected->points[i] = tsg_frame_project(frame, network->nodes[i].lon_e7 / tsg_units_per_degree,
                                                 network->nodes[i].lat_e7 / tsg_units_per_degree);
    for (size_t i = 0; i < network->way_count; i++) {
        way_span span = {INFINITY, -INFINITY};
        for (uint32_t k = 0; k < network->ways[i].ref_count; k++) {
            const float y_m = projected->points[network->refs[network->ways[i].first_ref + k]].y_m;
            span = (way_span){fminf(span.south_m, y_m), fmaxf(span.north_m, y_m)};
        }
        projected->spans[i] = span;
    }
    return NN_OK;
}

static void keep_greatest(void *data, size_t pixel, float share)
{
    float *shares = data;
    shares[pixel] = share > shares[pixel] ? share : shares[pixel];
}

/* Returns whether any way came near the canvas. */
static bool stroke_layer(const tsg_canvas *canvas, const projected_network *projected, const tsg_layer *layer)
{
    const tsg_way_set *network = projected->network;
    const float pixel_m = fmaxf(canvas->pixel_width_m, canvas->pixel_height_m);
    const float south_m = (float)canvas->first_row * canvas->pixel_height_m - pixel_m;
    const float north_m = (float)canvas->end_row * canvas->pixel_height_m + pixel_m;
    const float min_width_m = layer->min_width_pixels * pixel_m;
    bool drawn = false;
    for (size_t i = 0; i < network->way_count; i++) {
        const tsg_way *way = &network->ways[i];
        const float class_width_m = layer->widths_m[way->road_class];
        const float width_m = class_width_m > min_width_m ? class_width_m : min_width_m;
        if (projected->spans[i].north_m + width_m < south_m || projected->spans[i].south_m - width_m > north_m ||
            class_width_m == 0)
            continue;
        const uint32_t *refs = &network->refs[way->first_ref];
        for (uint32_t k = 1; k < way->ref_count; k++)
            tsg_stroke(canvas, projected->points[refs[k - 1]], projected->points[refs[k]], width_m);
        drawn = true;
    }
    return drawn;
}

static void paint_layer(uint8_t *pixels, int channels, float *shares, size_t count, tsg_colour colour)
{
    for (size_t i = 0; i < count; i++) {
        if (shares[i] == 0)
            continue;
        if (channels == 1)
            pixels[i] = tsg_mix(pixels[i], colour.red, shares[i]);
        else
            tsg_blend(&pixels[3 * i], colour, shares[i]);
        shares[i] = 0;
    }
}

static void draw_band(void *data, int64_t band, int thread)
{
    const drawing *work = data;
    const tsg_raster *raster = work->raster;
    const int first_row = (int)band * band_rows;
    const int rows = raster->height - first_row < band_rows ? raster->height - first_row : band_rows;
    float *shares = work->shares + (size_t)thread * band_rows * raster->width;
    const tsg_canvas canvas = tsg_canvas_of(work->frame, raster, first_row, first_row + rows, keep_greatest, shares);
    for (size_t i = 0; i < work->layer_count; i++) {
        const tsg_layer *layer = &work->layers[i];
        if (stroke_layer(&canvas, layer->rivers ? &work->rivers : &work->roads, layer))
            paint_layer(tsg_raster_at(raster, 0, first_row), raster->channels, shares, (size_t)rows * raster->width,
                        layer->colour);
    }
}

nn_status tsg_render_layers(const tsg_map *map, const tsg_frame *frame, const tsg_layer *layers, size_t layer_count,
                            tsg_raster *raster)
{
    nn_context *context = map->context;
    drawing work = {frame,
                    layers,
                    layer_count,
                    {.network = &map->roads},
                    {.network = &map->rivers},
                    raster,
                    nn_alloc(context, (size_t)nn_thread_count(context) * band_rows * raster->width, sizeof(float))};
    const bool ready =
        work.shares && project(context, frame, &work.roads) == NN_OK && project(context, frame, &work.rivers) == NN_OK;
    if (ready)
        nn_parallel(context, (raster->height + band_rows - 1) / band_rows, draw_band, &work);
    nn_free(context, work.shares);
    nn_free(context, work.roads.points);
    nn_free(context, work.roads.spans);
    nn_free(context, work.rivers.points);
    nn_free(context, work.rivers.spans);
    return ready ? NN_OK : NN_ERROR_MEMORY;
}

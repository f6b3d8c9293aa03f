/* From linked pixels to a map's ways: one from each fork or dead end to the next, smoothed and with few nodes. */
#include "infer/relief.h"
#include "map/collector.h"

static constexpr int smoothing_pixels = 3; /* On each side. */
static constexpr float tolerance_m = 1;

typedef struct tracer {
    nn_context *context;
    const tsg_relief *relief;
    const uint8_t *links;
    size_t trip_count;
    tsg_collector *collector;
    int64_t way_count;
    int32_t *path;
    size_t count, capacity;
} tracer;

static tsg_point smooth_point(const tracer *t, int index)
{
    const int reach = (int)fmin(smoothing_pixels, fmin(index, (int)t->count - 1 - index));
    tsg_point mean = {};
    for (int i = index - reach; i <= index + reach; i++)
        mean = tsg_plus(mean, 1 / (float)(2 * reach + 1), tsg_relief_point(t->relief, t->path[i]));
    return mean;
}

static nn_status add_node(const tracer *t, int index)
{
    double lon = 0;
    double lat = 0;
    tsg_frame_unproject(t->relief->frame, smooth_point(t, index), &lon, &lat);
    NN_TRY(tsg_collect_node(t->collector, t->path[index], lon, lat));
    return tsg_collect_ref(t->collector, t->path[index]);
}

static bool is_straight(const tracer *t, int first, int last)
{
    const tsg_point a = smooth_point(t, first);
    const tsg_point b = smooth_point(t, last);
    for (int i = first + 1; i < last; i++) {
        const tsg_point p = smooth_point(t, i);
        if (tsg_distance(tsg_between(a, b, tsg_nearest_share(a, b, p)), p) > tolerance_m)
            return false;
    }
    return true;
}

/* Each class takes five times the share of the trips that the one below it does. */
static const char *class_of(const tracer *t)
{
    float height = 0;
    for (size_t i = 0; i < t->count; i++)
        height += (float)t->relief->heights[t->path[i]] / (float)t->count;
    const float share = tsg_relief_passes(height) / (float)t->trip_count;
    return share > 0.01F ? "primary" : share > 0.002F ? "secondary" : share > 0.0004F ? "tertiary" : "road";
}

static nn_status add_way(tracer *t)
{
    constexpr int longest_segment = 64; /* Pixels. */
    NN_TRY(add_node(t, 0));
    for (int first = 0, last = 1; last < (int)t->count; last++)
        if (last + 1 == (int)t->count || last - first == longest_segment || !is_straight(t, first, last + 1)) {
            NN_TRY(add_node(t, last));
            first = last;
        }
    tsg_way_tags tags = {};
    tsg_way_tags_add(&tags, tsg_text_of("highway"), tsg_text_of(class_of(t)));
    t->way_count++;
    return tsg_collect_way(t->collector, -t->way_count, &tags); /* No way of OpenStreetMap has a negative id. */
}

static bool is_within_way(const tracer *t, int pixel)
{
    return __builtin_popcount(t->links[pixel]) == 2;
}

/* A way is walked from both its ends, and added from one. A ring without forks is added from its lowest pixel. */
static nn_status follow(tracer *t, int start, int first_direction)
{
    const bool seeks_ring = is_within_way(t, start);
    int pixel = start;
    int back = 0;
    t->count = 0;
    for (int direction = first_direction;;) {
        TSG_RESERVE(t->context, t->path, t->capacity, t->count + 2);
        t->path[t->count++] = pixel;
        pixel += tsg_relief_step(t->relief, direction);
        back = (direction + 2) % 4;
        if (!is_within_way(t, pixel) || (seeks_ring && pixel <= start))
            break;
        direction = __builtin_ctz(t->links[pixel] ^ 1U << back);
    }
    t->path[t->count++] = pixel;
    return (start < pixel && !seeks_ring) || (start == pixel && first_direction < back) ? add_way(t) : NN_OK;
}

static nn_status follow_all(tracer *t)
{
    constexpr unsigned east_and_north = 3; /* The links of a ring's lowest pixel. */
    t->way_count = 0;
    for (int pixel = 0; pixel < tsg_lattice_size(&t->relief->pixels); pixel++) {
        const unsigned links = t->links[pixel];
        for (int direction = 0; links && (!is_within_way(t, pixel) || links == east_and_north) && direction < 4;
             direction++)
            if (links >> direction & 1U)
                NN_TRY(follow(t, pixel, direction));
    }
    return NN_OK;
}

static nn_status trace(tracer *t)
{
    NN_TRY(follow_all(t));
    if (t->way_count == 0)
        return nn_fail(t->context, NN_ERROR_DATA,
                       "too few vehicles share their ways to show the roads: give a map of them with --map");
    NN_TRY(tsg_collector_needs_second_pass(t->collector) ? follow_all(t) : NN_OK);
    return tsg_collector_finish(t->collector);
}

nn_status tsg_trace_ridges(const tsg_relief *relief, const uint8_t links[], size_t trip_count, tsg_map *map)
{
    tracer t = {map->context, relief, links, .trip_count = trip_count};
    NN_TRY(tsg_collector_create(map, nullptr, &t.collector));
    const nn_status status = trace(&t);
    tsg_collector_destroy(t.collector);
    nn_free(map->context, t.path);
    return status;
}

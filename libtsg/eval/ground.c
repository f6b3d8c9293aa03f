#include "eval/ground.h"

#include "eval/rounds.h"

static constexpr float cell_m = 40;
static constexpr int most_cells = 2048; /* Along a side. */
static constexpr float farthest_m = 1000;

/* A long segment goes in short pieces, each into the cells that its box touches. */
static void add_segments(tsg_buckets *buckets, const void *data)
{
    const tsg_ground *ground = data;
    const tsg_lattice *lattice = &ground->lattice;
    for (int s = 0; s < ground->segment_count; s++) {
        const tsg_point *ends = ground->segments[s];
        const int pieces = (int)tsg_min(tsg_distance(ends[0], ends[1]) / (2 * lattice->side_m), most_cells) + 1;
        for (int i = 0; i < pieces; i++) {
            const tsg_point a = tsg_between(ends[0], ends[1], (float)i / (float)pieces);
            const tsg_point b = tsg_between(ends[0], ends[1], (float)(i + 1) / (float)pieces);
            const int low = tsg_lattice_cell(lattice, (tsg_point){tsg_min(a.x_m, b.x_m), tsg_min(a.y_m, b.y_m)});
            const int high = tsg_lattice_cell(lattice, (tsg_point){tsg_max(a.x_m, b.x_m), tsg_max(a.y_m, b.y_m)});
            for (int row = low / lattice->columns; row <= high / lattice->columns; row++)
                for (int column = low % lattice->columns; column <= high % lattice->columns; column++)
                    tsg_buckets_add(buckets, row * lattice->columns + column, s);
        }
    }
}

nn_status tsg_ground_open(tsg_arena *arena, const tsg_map *map, const tsg_frame *frame, tsg_ground *ground)
{
    const tsg_way_set *roads = &map->roads;
    *ground = (tsg_ground){.lattice = tsg_lattice_of(frame, cell_m, most_cells)};
    TSG_TAKE(arena, ground->segments, roads->ref_count);
    for (const tsg_way *way = roads->ways; way && way < roads->ways + roads->way_count; way++)
        for (uint32_t i = way->first_ref; i + 1 < way->first_ref + way->ref_count; i++, ground->segment_count++)
            for (uint32_t end = 0; end < 2; end++) {
                const tsg_map_node node = roads->nodes[roads->refs[i + end]];
                ground->segments[ground->segment_count][end] =
                    tsg_fix_point(frame, (tsg_stored_fix){node.lon_e7, node.lat_e7, 0});
            }
    return tsg_buckets_fill(arena, tsg_lattice_size(&ground->lattice), add_segments, ground, &ground->nearby);
}

/* Looks through ever larger squares, until one holds a road that nothing outside it can beat. */
float tsg_distance_to_road(const tsg_ground *ground, tsg_point point)
{
    const tsg_lattice *lattice = &ground->lattice;
    float least_m = farthest_m;
    for (float reach_m = 8;; reach_m = tsg_min(3 * reach_m, least_m)) { // NOLINT(cert-flp30-c): it is no counter.
        const int low = tsg_lattice_cell(lattice, (tsg_point){point.x_m - reach_m, point.y_m - reach_m});
        const int high = tsg_lattice_cell(lattice, (tsg_point){point.x_m + reach_m, point.y_m + reach_m});
        const int width = high % lattice->columns - low % lattice->columns + 1;
        for (int cell = low; cell <= high; cell += lattice->columns)
            for (int k = ground->nearby.first[cell]; k < ground->nearby.first[cell + width]; k++) {
                const tsg_point *ends = ground->segments[ground->nearby.items[k]];
                const tsg_point nearest = tsg_between(ends[0], ends[1], tsg_nearest_share(ends[0], ends[1], point));
                least_m = tsg_min(tsg_distance(nearest, point), least_m);
            }
        if (least_m <= reach_m)
            return least_m;
    }
}

static constexpr float bin_m = 0.01F;
static constexpr size_t bin_count = 100'002; /* Up to the farthest. */

typedef struct survey {
    const tsg_ground *ground;
    tsg_courses courses;
    size_t (*bins)[bin_count]; /* For each thread. */
} survey;

static void survey_course(void *data, int64_t index, int thread)
{
    const survey *s = data;
    const tsg_course *course = &s->courses.at[index];
    for (int i = 0; i < course->count; i++)
        s->bins[thread][(size_t)(tsg_distance_to_road(s->ground, course->points[i]) / bin_m)]++;
}

nn_status tsg_measure_grounding(nn_context *context, const tsg_ground *ground, tsg_courses courses,
                                tsg_grounding *found)
{
    survey s = {ground, courses, nn_alloc(context, (size_t)nn_thread_count(context), sizeof *s.bins)};
    if (!s.bins)
        return NN_ERROR_MEMORY;
    const nn_status status = tsg_for_each_course(context, "measuring distances to roads", courses, survey_course, &s);
    double total = 0;
    for (size_t i = 0; i < courses.count; i++)
        total += courses.at[i].count;
    *found = (tsg_grounding){};
    for (size_t bin = 0, nearer = 0; bin < bin_count; bin++) {
        if (2 * (double)nearer < total)
            found->median_m = ((double)bin + 0.5) * bin_m;
        for (int thread = 0; thread < nn_thread_count(context); thread++)
            nearer += s.bins[thread][bin];
        if ((float)bin * bin_m < 15)
            found->within_15_m = (double)nearer / total;
    }
    nn_free(context, s.bins);
    return status;
}

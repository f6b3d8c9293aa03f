/* From a map's ways to the lines of a road graph. */
#include "roads/roads.h"
#include "trips/store.h"

#include <stdlib.h>
#include <string.h>

typedef struct cut {
    tsg_line line; /* Its junctions are the map's nodes, and its points the builder's drafts. */
    int64_t way_id;
    uint64_t place; /* Along a Z-shaped curve through the frame. */
} cut;

typedef struct builder {
    tsg_arena arena;
    const tsg_way_set *map;
    tsg_point *places; /* Of the map's nodes. */
    bool *inside;
    int32_t *meetings; /* The segments inside the frame that end at each node. */
    cut *cuts;
    tsg_point *drafts;
    tsg_line *lines;
    int64_t *way_ids;
    tsg_point *points;
    int line_count, point_count;
} builder;

static bool has_segment(const builder *b, const tsg_way *way, uint32_t i)
{
    const uint32_t *refs = b->map->refs + way->first_ref;
    return i + 1 < way->ref_count && b->inside[refs[i]] && b->inside[refs[i + 1]];
}

static uint64_t place_on_curve(tsg_point point)
{
    const uint64_t x = (uint64_t)point.x_m;
    const uint64_t y = (uint64_t)point.y_m;
    uint64_t place = 0;
    for (unsigned bit = 0; bit < 32; bit++)
        place |= (x >> bit & 1U) << (2 * bit) | (y >> bit & 1U) << (2 * bit + 1);
    return place;
}

static int along_curve(const void *left, const void *right)
{
    const cut *a = left;
    const cut *b = right;
    return a->place != b->place ? (a->place > b->place) - (a->place < b->place)
                                : a->line.first_point - b->line.first_point;
}

static void cut_way(builder *b, const tsg_way *way)
{
    const uint32_t *refs = b->map->refs + way->first_ref;
    tsg_line *line = nullptr;
    for (uint32_t i = 0; i < way->ref_count; i++) {
        if (!has_segment(b, way, i)) {
            line = nullptr;
            continue;
        }
        if (!line || b->meetings[refs[i]] != 2) {
            b->cuts[b->line_count] = (cut){.way_id = way->id, .place = place_on_curve(b->places[refs[i]])};
            line = &b->cuts[b->line_count++].line;
            *line = (tsg_line){b->point_count, 1, (int32_t)refs[i], 0, way->road_class, way->one_way};
            b->drafts[b->point_count++] = b->places[refs[i]];
        }
        b->drafts[b->point_count++] = b->places[refs[i + 1]];
        line->point_count++;
        line->to = (int32_t)refs[i + 1];
    }
}

static nn_status cut_ways(builder *b, const tsg_frame *frame)
{
    const tsg_way_set *map = b->map;
    TSG_TAKE(&b->arena, b->places, map->node_count);
    TSG_TAKE(&b->arena, b->inside, map->node_count);
    TSG_TAKE(&b->arena, b->meetings, map->node_count);
    TSG_TAKE(&b->arena, b->cuts, map->ref_count);
    TSG_TAKE(&b->arena, b->drafts, 2 * map->ref_count);
    TSG_TAKE(&b->arena, b->lines, map->ref_count);
    TSG_TAKE(&b->arena, b->way_ids, map->ref_count);
    TSG_TAKE(&b->arena, b->points, 2 * map->ref_count);
    for (size_t i = 0; i < map->node_count; i++) {
        b->places[i] = tsg_frame_project(frame, map->nodes[i].lon_e7 / tsg_units_per_degree,
                                         map->nodes[i].lat_e7 / tsg_units_per_degree);
        b->inside[i] = tsg_frame_contains(frame, b->places[i]);
    }
    for (const tsg_way *way = map->ways; way < map->ways + map->way_count; way++)
        for (uint32_t i = 0; i < way->ref_count; i++)
            if (has_segment(b, way, i)) {
                b->meetings[map->refs[way->first_ref + i]]++;
                b->meetings[map->refs[way->first_ref + i + 1]]++;
            }
    for (size_t i = 0; i < map->way_count; i++)
        cut_way(b, &map->ways[i]);
    /* Lines that are near each other on the ground then are so in memory, which makes searches much quicker. */
    qsort(b->cuts, (size_t)b->line_count, sizeof *b->cuts, along_curve);
    for (int i = 0; i < b->line_count; i++)
        b->lines[i] = b->cuts[i].line;
    return NN_OK;
}

/* Also numbers the junctions in the order of their first use. */
static nn_status keep_largest_part(builder *b)
{
    const int node_count = (int)b->map->node_count;
    int32_t *part = nullptr;
    int32_t *sizes = nullptr;
    int32_t *numbers = nullptr;
    NN_TRY(tsg_find_parts(&b->arena, b->lines, b->line_count, node_count, &part));
    TSG_TAKE(&b->arena, sizes, node_count + 1);
    TSG_TAKE(&b->arena, numbers, node_count);
    int largest = 0;
    for (const tsg_line *line = b->lines; line < b->lines + b->line_count; line++) {
        sizes[part[line->from]] += part[line->from] == part[line->to];
        if (sizes[part[line->from]] > sizes[largest])
            largest = part[line->from];
    }

    const int all = b->line_count;
    b->line_count = b->point_count = 0;
    for (int i = 0, junction_count = 0; i < all; i++) {
        tsg_line line = b->lines[i];
        if (part[line.from] != largest || part[line.to] != largest)
            continue;
        memcpy(b->points + b->point_count, b->drafts + line.first_point, (size_t)line.point_count * sizeof *b->points);
        line.first_point = b->point_count;
        b->point_count += line.point_count;
        for (int32_t *const *end = (int32_t *const[]){&line.from, &line.to, nullptr}; *end; end++) {
            if (numbers[**end] == 0)
                numbers[**end] = ++junction_count;
            **end = numbers[**end] - 1;
        }
        b->way_ids[b->line_count] = b->cuts[i].way_id;
        b->lines[b->line_count++] = line;
    }
    return NN_OK;
}

static nn_status build(builder *b, const tsg_frame *frame, nn_archive *archive)
{
    NN_TRY(cut_ways(b, frame));
    NN_TRY(keep_largest_part(b));
    if (b->line_count == 0)
        return nn_fail(b->arena.context, NN_ERROR_DATA, "the map has no connected roads in the trips' area");
    NN_TRY(tsg_array_save(archive, "roads.lines", NN_I32, b->line_count, sizeof(tsg_line) / sizeof(int32_t), b->lines));
    NN_TRY(tsg_array_save(archive, "roads.way_ids", NN_I64, b->line_count, 1, b->way_ids));
    return tsg_array_save(archive, "roads.points", NN_F32, b->point_count, 2, b->points);
}

nn_status tsg_roads_build(nn_context *context, const tsg_map *map, const tsg_frame *frame, nn_archive *archive)
{
    builder b = {.arena = {context}, .map = &map->roads};
    const nn_status status = build(&b, frame, archive);
    tsg_arena_free(&b.arena);
    return status;
}

/* From a map's ways to the lines of a road graph. */
#include "roads/roads.h"
#include "trips/store.h"

#include <string.h>

typedef struct builder {
    tsg_arena arena;
    const tsg_way_set *map;
    tsg_point *places; /* Of the map's nodes. */
    bool *inside;
    int32_t *meetings; /* The segments inside the frame that end at each node. */
    tsg_line *lines;   /* Their junctions are the map's nodes, until they are renumbered. */
    int64_t *way_ids;
    tsg_point *points;
    int line_count, point_count;
} builder;

static bool has_segment(const builder *b, const tsg_way *way, uint32_t i)
{
    const uint32_t *refs = b->map->refs + way->first_ref;
    return i + 1 < way->ref_count && b->inside[refs[i]] && b->inside[refs[i + 1]];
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
            b->way_ids[b->line_count] = way->id;
            line = &b->lines[b->line_count++];
            *line = (tsg_line){b->point_count, 1, (int32_t)refs[i], 0, way->road_class, way->one_way};
            b->points[b->point_count++] = b->places[refs[i]];
        }
        b->points[b->point_count++] = b->places[refs[i + 1]];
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
        memmove(b->points + b->point_count, b->points + line.first_point, (size_t)line.point_count * sizeof *b->points);
        line.first_point = b->point_count;
        b->point_count += line.point_count;
        for (int32_t *const *end = (int32_t *const[]){&line.from, &line.to, nullptr}; *end; end++) {
            if (numbers[**end] == 0)
                numbers[**end] = ++junction_count;
            **end = numbers[**end] - 1;
        }
        b->way_ids[b->line_count] = b->way_ids[i];
        b->lines[b->line_count++] = line;
    }
    return NN_OK;
}

static nn_status build(builder *b, const tsg_frame *frame, nn_archive *archive)
{
    NN_TRY(cut_ways(b, frame));
    NN_TRY(keep_largest_part(b));
    if (b->line_count < 2)
        return nn_fail(b->arena.context, NN_ERROR_DATA, "the map has no connected roads in the model's area");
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

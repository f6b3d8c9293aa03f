/* Joins the nodes and ways that a reader finds into a map's networks, keeping only those near a box.
 *
 * A way is joined to its nodes as it arrives, so that the ways of a whole country are never held. If a node came
 * after a way, the reader must go through the file a second time. Errors name the cause; the reader adds the place. */
#pragma once

#include "map/tags.h"

/* OpenStreetMap allows 2,000 nodes in a way. Lines from other sources are longer. */
constexpr size_t tsg_max_way_nodes = 1'000'000;

typedef struct tsg_collector tsg_collector;

/* `box` may be null. */
[[nodiscard]] nn_status tsg_collector_create(tsg_map *map, const tsg_box *box, tsg_collector **collector);
void tsg_collector_destroy(tsg_collector *collector);

[[nodiscard]] nn_status tsg_collect_node(tsg_collector *collector, int64_t id, double lon, double lat);

/* A way is the ids of its nodes, one call for each, and then its own id and tags. */
[[nodiscard]] nn_status tsg_collect_ref(tsg_collector *collector, int64_t node_id);
[[nodiscard]] nn_status tsg_collect_way(tsg_collector *collector, int64_t id, const tsg_way_tags *tags);

/* True if a node came after a way. The ways are then forgotten, and from here on nodes are ignored. */
bool tsg_collector_needs_second_pass(tsg_collector *collector);

/* Gives the map its nodes and its summary. Fails if the file had no road. */
[[nodiscard]] nn_status tsg_collector_finish(tsg_collector *collector);

/* One reader for each format. Their errors name the file and the place in it. */
#pragma once

#include "io/input.h"
#include "map/collector.h"

constexpr char tsg_map_reading_stage[] = "reading the map";
constexpr char tsg_osm_credit[] = "© OpenStreetMap contributors, ODbL 1.0";

/* Each goes through the file once, and sets the map's credit. */
[[nodiscard]] nn_status tsg_read_osm_xml(tsg_map *map, tsg_input *input, tsg_collector *collector);
[[nodiscard]] nn_status tsg_read_osm_pbf(tsg_map *map, tsg_input *input, tsg_collector *collector);
[[nodiscard]] nn_status tsg_read_geojson(tsg_map *map, tsg_input *input, tsg_collector *collector);

/* A PNG or JPEG, with the world file that lies beside `path`. `box` may be null. */
[[nodiscard]] nn_status tsg_read_picture(tsg_map *map, tsg_input *input, const char *path, const tsg_box *box);

/* What trips, a map and a model hold: as text for people, and as JSON. The JSON is null if memory runs out. */
#pragma once

#include "tsg.h"

#include <jansson.h>

void print_trips(FILE *stream, const tsg_trips_summary *trips);
void print_map(FILE *stream, const tsg_map_summary *map);
void print_model(FILE *stream, const tsg_model *model);

json_t *trips_json(const tsg_trips_summary *trips);
json_t *map_json(const tsg_map_summary *map);
json_t *model_json(const tsg_model *model);

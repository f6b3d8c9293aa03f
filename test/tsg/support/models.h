/* For the tests of whole models. */
#pragma once

#include "tsg/support/maps.h"

/* Decodes a copy of `model` with a valid checksum, after the entry or note of this name is changed. No data drops the
 * entry. */
nn_status decode_changed(nn_context *context, const tsg_model *model, nn_entry edit, const char *note,
                         tsg_model **changed);

/* In bytes. */
size_t size_of_values(nn_entry entry);

/* Adds every bit of `trip` to a hash. */
uint64_t hash_trip(uint64_t hash, const tsg_trip *trip);

double metres_between(tsg_fix fix, tsg_place place);

/* Writes town.osm and real.csv, a week of a small demo town, and reads them. */
void make_small_town(nn_context *context, tsg_trips **trips, tsg_map **map);
/* A second's training of the default preset, in a box that reaches beyond that town. */
tsg_train_options brief_training(void);

#define assert_within(value, expected, slack) check_within(value, expected, slack, __FILE__, __LINE__)
void check_within(double value, double expected, double slack, const char *file, int line);

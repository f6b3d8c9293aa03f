/* Reads one file of any format into an intake. */
#pragma once

#include "trips/csv.h"

/* Set the intake's first two members, and zero the rest. It serves one file after another. */
typedef struct tsg_trip_reader {
    tsg_intake intake;
    tsg_records records;
} tsg_trip_reader;

/* Between tsg_intake_begin() and tsg_intake_end(). */
[[nodiscard]] nn_status tsg_read_any_format(tsg_trip_reader *reader, tsg_input *input);
/* With those two. */
[[nodiscard]] nn_status tsg_read_trip_file(tsg_trip_reader *reader, const char *path);
/* All but the builder. */
void tsg_trip_reader_release(nn_context *context, tsg_trip_reader *reader);

/* Takes the records of any format into a builder, and judges whether each file was understood. */
#pragma once

#include "trips/builder.h"
#include "trips/polyline.h"
#include "trips/record.h"

#include <limits.h>

/* The first row that showed something, for a message. */
typedef struct tsg_witness {
    size_t count;
    char text[640]; /* "FILE:LINE: what" */
} tsg_witness;

typedef enum tsg_sight {
    /* In any file so far. */
    TSG_NUMBERED_VEHICLE, /* In a file that tsg wrote. */
    TSG_DAY_FIRST,
    TSG_MONTH_FIRST,
    TSG_EITHER_ORDER,
    /* In the file in hand. */
    TSG_UNREADABLE,
    TSG_NO_PLACE,
    TSG_SWAPPED,
    TSG_IN_METRES,
    TSG_SIGHT_COUNT
} tsg_sight;

/* What the rows showed. It holds no pointer, so it can be sent to another rank. */
typedef struct tsg_findings {
    size_t row_count, place_count; /* Of the file in hand. */
    tsg_excerpt columns;           /* Likewise, if it has a header. */
    tsg_witness seen[TSG_SIGHT_COUNT];
} tsg_findings;

/* Set the first two, and zero the rest. */
typedef struct tsg_intake {
    tsg_builder *builder;
    tsg_column_choice choice;
    bool is_silent; /* It tells the user nothing, so that any thread may use it. */
    uint32_t file_number;
    tsg_findings found;
    tsg_excerpt told_columns;
    tsg_polyline polyline; /* Free its points with nn_free(). */

    /* Of the file in hand. Its reader keeps the first five up to date. */
    const tsg_layout *layout; /* Only whether it has each column counts. */
    const char *unit;         /* What stands between the file's name and `line`. */
    int64_t line;
    int64_t row_id_base;    /* With `line` it gives a row an id that none in another part of the file has. */
    bool keeps_trips_apart; /* Its trip ids are only counts, which the next file repeats. */
    const char *name;
    tsg_text vehicle; /* Null unless the file's name is the vehicle id. */
    char whole_path[PATH_MAX];
} tsg_intake;

void tsg_intake_begin(tsg_intake *intake, const char *name);
/* Unless the file before had the same. */
[[nodiscard]] nn_status tsg_intake_tell_columns(tsg_intake *intake);
/* Adds what another intake found in the next part of the file in hand. */
void tsg_intake_join(tsg_intake *intake, const tsg_findings *found);
/* A fix with its run, or a polyline. That is skipped if it cannot be read. */
[[nodiscard]] nn_status tsg_intake_add(tsg_intake *intake, const tsg_record *record);
void tsg_intake_skip(tsg_intake *intake, const char *fault, tsg_text culprit);
[[nodiscard]] nn_status tsg_intake_end(const tsg_intake *intake);
/* After the last file: settles the order of day and month. */
[[nodiscard]] nn_status tsg_intake_finish(const tsg_intake *intake);

/* One reader for each format. */
[[nodiscard]] nn_status tsg_read_gpx(tsg_intake *intake, tsg_input *input);
[[nodiscard]] nn_status tsg_read_geojson_trips(tsg_intake *intake, tsg_input *input);
/* Whether its first line has times, or it has points and no line. */
[[nodiscard]] nn_status tsg_geojson_holds_trips(nn_context *context, tsg_input *input, bool *holds_trips);

constexpr char tsg_trip_reading_stage[] = "reading trips";

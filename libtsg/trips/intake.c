#include "trips/intake.h"

#include "io/format.h"

#include <stdlib.h>

/* "taxis/7.csv.gz" gives "7", and so does GeoLife's "Data/7/Trajectory/20081023.plt". */
static tsg_text stem_of(const char *path)
{
    const char *folder = strstr(path, "/Trajectory/");
    tsg_text stem = {path, folder && strstr(folder, ".plt") ? folder : path + strlen(path)};
    const char *slash = memrchr(path, '/', tsg_text_size(stem));
    stem.start = slash ? slash + 1 : path;
    tsg_strip_suffix(&stem, ".gz");
    tsg_strip_suffix(&stem, tsg_trip_extensions);
    return stem;
}

void tsg_intake_begin(tsg_intake *intake, const char *name)
{
    intake->file_number++;
    intake->name = name;
    intake->unit = ":";
    intake->line = intake->row_id_base = 0;
    intake->keeps_trips_apart = false;
    const char *path =
        strstr(name, ".plt") && realpath(name, intake->whole_path) && strstr(intake->whole_path, "/Trajectory/")
            ? intake->whole_path
            : name;
    intake->vehicle = intake->builder->options.vehicle_per_file ? stem_of(path) : (tsg_text){};
    intake->found.row_count = intake->found.place_count = 0;
    intake->found.columns = (tsg_excerpt){};
    for (tsg_sight sight = TSG_UNREADABLE; sight < TSG_SIGHT_COUNT; sight++)
        intake->found.seen[sight].count = 0;
}

nn_status tsg_intake_tell_columns(tsg_intake *intake)
{
    const tsg_excerpt *columns = &intake->found.columns;
    if (intake->is_silent || !*columns->text || strcmp(columns->text, intake->told_columns.text) == 0)
        return NN_OK;
    intake->told_columns = *columns;
    return nn_say(intake->builder->context, "%s: columns %s", intake->name, columns->text);
}

void tsg_intake_join(tsg_intake *intake, const tsg_findings *found)
{
    intake->found.row_count += found->row_count;
    intake->found.place_count += found->place_count;
    intake->found.columns = found->columns;
    for (tsg_sight sight = 0; sight < TSG_SIGHT_COUNT; sight++) {
        tsg_witness *own = &intake->found.seen[sight];
        if (own->count == 0)
            *own = found->seen[sight];
        else
            own->count += found->seen[sight].count;
    }
}

static void witness(tsg_intake *intake, tsg_sight sight, const char *what, tsg_text text)
{
    tsg_witness *seen = &intake->found.seen[sight];
    if (seen->count++ == 0)
        (void)snprintf(seen->text, sizeof seen->text, "%s%s%lld: %s \"%s\"", intake->name, intake->unit,
                       (long long)intake->line, what, tsg_excerpt_of(tsg_trim(text)).text);
}

static void witness_date(tsg_intake *intake, const tsg_record *record)
{
    if (record->time.shows != TSG_DATE_AUTO)
        witness(intake, record->time.shows == TSG_DATE_DMY ? TSG_DAY_FIRST : TSG_MONTH_FIRST, "the date in",
                record->whole);
    else if (record->time.days_if_mdy != 0)
        witness(intake, TSG_EITHER_ORDER, "the date in", record->whole);
}

void tsg_intake_skip(tsg_intake *intake, const char *fault, tsg_text culprit)
{
    witness(intake, TSG_UNREADABLE, fault, culprit);
    intake->builder->dropped[TSG_DROP_UNREADABLE_ROWS]++;
}

static nn_status find_series(tsg_intake *intake, const tsg_record *record, tsg_text trip, tsg_series **series)
{
    const tsg_layout *layout = intake->layout;
    const int *columns = layout->columns.of;
    tsg_series_id id = {.vehicle = intake->vehicle.start && !layout->is_our_own ? intake->vehicle : record->vehicle,
                        .trip = trip,
                        .has_many_trips = !columns[tsg_role_trip] && !columns[tsg_role_polyline],
                        .is_log = columns[tsg_role_time] && !columns[tsg_role_trip] && !columns[tsg_role_occupied] &&
                                  !columns[tsg_role_polyline]};
    /* Only a vehicle id says that a series goes on in the next file. */
    if (id.vehicle.start == id.vehicle.end || layout->is_our_own || intake->keeps_trips_apart ||
        (columns[tsg_role_polyline] && intake->builder->options.cleaning != TSG_CLEAN))
        id.scope = intake->file_number;
    NN_TRY(tsg_builder_series(intake->builder, id, series));
    if (layout->is_our_own && id.vehicle.start != id.vehicle.end)
        witness(intake, TSG_NUMBERED_VEHICLE, "the vehicle", id.vehicle);
    if (layout->is_our_own)
        (*series)->gap_ms = INFINITY;
    (*series)->is_in_utc = layout->is_geolife;
    return NN_OK;
}

static nn_status append(tsg_intake *intake, const tsg_record *record, tsg_series *series, tsg_timestamp time,
                        tsg_place place)
{
    intake->found.place_count++;
    if (!intake->layout->columns.of[tsg_role_time]) {
        intake->builder->lacks_times = true;
        time = (tsg_timestamp){.unix_ms = (int64_t)series->count};
    }
    if (!tsg_is_place(place.lon, place.lat)) {
        witness(intake, TSG_NO_PLACE, "the row", record->whole);
        if (tsg_is_place(place.lat, place.lon)) // NOLINT(readability-suspicious-call-argument): that is the question.
            witness(intake, TSG_SWAPPED, "the row", record->whole);
        else if (fabs(place.lon) > 360 || fabs(place.lat) > 360)
            witness(intake, TSG_IN_METRES, "the row", record->whole);
    }
    return tsg_builder_append(intake->builder, series, time, place.lon, place.lat, record->unoccupied);
}

static nn_status add_fix(tsg_intake *intake, const tsg_record *record)
{
    tsg_series *series = nullptr;
    NN_TRY(find_series(intake, record, record->trip, &series));
    witness_date(intake, record);
    NN_TRY(tsg_builder_make_room(intake->builder, series, 1 + record->run.count));
    NN_TRY(append(intake, record, series, record->time, (tsg_place){record->lon, record->lat}));
    intake->found.row_count += record->run.count;
    intake->found.place_count += record->run.count;
    return tsg_builder_extend(intake->builder, series, record->run.fixes, record->run.count);
}

/* Each point is one step after the one before. */
static nn_status add_polyline(tsg_intake *intake, const tsg_record *record)
{
    const tsg_builder *builder = intake->builder;
    tsg_polyline *line = &intake->polyline;
    NN_TRY(tsg_scan_polyline(builder->context, record->polyline, line));
    if (line->broken) {
        tsg_intake_skip(intake, "cannot read the polyline", record->polyline);
        return NN_OK;
    }
    /* Porto's trip ids are not unique, so a trip goes by all that it holds. Only a repeated row then shares that. */
    const uint64_t id =
        builder->options.cleaning == TSG_CLEAN
            ? tsg_names_hash(tsg_names_hash((uint64_t)record->time.unix_ms, record->trip), record->polyline)
            : (uint64_t)(intake->row_id_base + intake->line);
    tsg_series *series = nullptr;
    NN_TRY(find_series(intake, record, (tsg_text){(const char *)&id, (const char *)&id + sizeof id}, &series));
    NN_TRY(tsg_builder_make_room(builder, series, line->count));
    const double step_ms = builder->options.input_step_s * 1000;
    series->gap_ms = fmax(series->gap_ms, 2 * step_ms);
    series->has_one_clock = true;
    witness_date(intake, record);
    for (size_t i = 0; i < line->count; i++) {
        tsg_timestamp time = record->time;
        time.unix_ms += llrint((double)i * step_ms);
        NN_TRY(append(intake, record, series, time, (tsg_place){line->points[i].lon, line->points[i].lat}));
    }
    return NN_OK;
}

nn_status tsg_intake_add(tsg_intake *intake, const tsg_record *record)
{
    NN_TRY(tsg_builder_stay_in_bounds(intake->builder));
    if (record->kind == tsg_record_fix)
        return add_fix(intake, record);
    if (record->kind == tsg_record_polyline || intake->builder->options.cleaning == TSG_AS_WRITTEN)
        return add_polyline(intake, record);
    intake->builder->dropped[TSG_DROP_GAPPY_TRIPS]++;
    return NN_OK;
}

/* A file of which more than half is lost was misunderstood. */
nn_status tsg_intake_end(const tsg_intake *intake)
{
    nn_context *context = intake->builder->context;
    const tsg_witness *seen = intake->found.seen;
    if (2 * seen[TSG_UNREADABLE].count > intake->found.row_count)
        return nn_fail(context, NN_ERROR_DATA, "%s (%zu of the %zu rows are unreadable)", seen[TSG_UNREADABLE].text,
                       seen[TSG_UNREADABLE].count, intake->found.row_count);
    if (2 * seen[TSG_SWAPPED].count > intake->found.place_count)
        return nn_fail(context, NN_ERROR_DATA,
                       "%s has a latitude beyond 90 degrees, as most do: latitude and longitude are swapped. Name "
                       "them with --columns",
                       seen[TSG_SWAPPED].text);
    if (2 * seen[TSG_IN_METRES].count > intake->found.place_count)
        return nn_fail(context, NN_ERROR_DATA,
                       "%s has coordinates too large for degrees, as most do. They may be projected, in metres (UTM, "
                       "Web Mercator); convert them to WGS 84 longitude and latitude",
                       seen[TSG_IN_METRES].text);
    if (2 * seen[TSG_NO_PLACE].count > intake->found.place_count)
        return nn_fail(context, NN_ERROR_DATA,
                       "%s has no usable longitude and latitude (%zu of the %zu fixes have none)",
                       seen[TSG_NO_PLACE].text, seen[TSG_NO_PLACE].count, intake->found.place_count);
    if (seen[TSG_UNREADABLE].count > 0)
        return nn_say(context, "%s (left out; unreadable rows in this file: %zu)", seen[TSG_UNREADABLE].text,
                      seen[TSG_UNREADABLE].count);
    return NN_OK;
}

nn_status tsg_intake_finish(const tsg_intake *intake)
{
    nn_context *context = intake->builder->context;
    const tsg_witness *seen = intake->found.seen;
    /* One person could pass for as many vehicles as there are files. */
    if (seen[TSG_NUMBERED_VEHICLE].count > 0 && intake->file_number > 1)
        return nn_fail(context, NN_ERROR_DATA,
                       "%s was numbered by tsg, which says nothing of the vehicles in the other files. Give the "
                       "original files. If the ids are your own, rename their column to vehicle",
                       seen[TSG_NUMBERED_VEHICLE].text);
    if (seen[TSG_DAY_FIRST].count > 0 && seen[TSG_MONTH_FIRST].count > 0)
        return nn_fail(context, NN_ERROR_DATA,
                       "%s has the day first, but %s has the month first. Mend them, or choose with --date-order",
                       seen[TSG_DAY_FIRST].text, seen[TSG_MONTH_FIRST].text);
    if (seen[TSG_EITHER_ORDER].count > 0 && seen[TSG_DAY_FIRST].count + seen[TSG_MONTH_FIRST].count == 0)
        return nn_fail(context, NN_ERROR_DATA,
                       "%s could have the day or the month first, and no row settles it. Give --date-order dmy or "
                       "--date-order mdy",
                       seen[TSG_EITHER_ORDER].text);
    /* The spans of a log's sample were drawn with the day first. */
    NN_TRY(tsg_builder_thin(intake->builder));
    if (intake->builder->thinnings > 0 && seen[TSG_MONTH_FIRST].count > 0 && seen[TSG_EITHER_ORDER].count > 0)
        return nn_fail(context, NN_ERROR_DATA,
                       "%s has the month first. In an input past --max-fixes that must be known from the start: give "
                       "--date-order mdy",
                       seen[TSG_MONTH_FIRST].text);
    intake->builder->month_first = seen[TSG_MONTH_FIRST].count > 0;
    return NN_OK;
}

#include "describe.h"

#include "console.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

static void print_box(FILE *stream, const char *label, tsg_box box)
{
    fprintf(stream, "  %-9s %.10g,%.10g,%.10g,%.10g (west, south, east, north)\n", label, box.west, box.south, box.east,
            box.north);
}

static short_text time_text(double unix_s)
{
    short_text result = {};
    struct tm parts;
    if (gmtime_r(&(time_t){(time_t)floor(unix_s)}, &parts))
        (void)strftime(result.text, sizeof result.text, "%F %T", &parts);
    return result;
}

static void print_period(FILE *stream, double first_s, double last_s, const char *clock)
{
    fprintf(stream, "  period    %s to %s ", time_text(first_s).text, time_text(last_s).text);
    print_plain(stream, *clock ? clock : "UTC");
    fputc('\n', stream);
}

static void print_credit(FILE *stream, const char *credit)
{
    if (*credit == '\0')
        return;
    fputs("  credit    ", stream);
    print_plain(stream, credit);
    fputc('\n', stream);
}

void print_trips(FILE *stream, const tsg_trips_summary *trips)
{
    fprintf(stream, "Trips: %zu, with %zu fixes about %g s apart\n", trips->trips, trips->fixes, trips->median_step_s);
    if (trips->kept_share < 1)
        fprintf(stream, "  sample    a fair %.3g %% of about %.0f trips, as the input is past --max-fixes\n",
                100 * trips->kept_share, (double)trips->trips / trips->kept_share);
    if (trips->vehicles > 0)
        fprintf(stream, "  vehicles  %zu\n", trips->vehicles);
    else
        fputs("  vehicles  no ids\n", stream);
    print_period(stream, trips->first_time_s, trips->last_time_s, "");
    fprintf(stream, "  time zone %s\n",
            *trips->timezone ? trips->timezone : "none given, so daily patterns follow UTC");
    print_box(stream, "area", trips->box);
    if (trips->strays > 0)
        fprintf(stream, "  strays    %zu (trips that leave this area)\n", trips->strays);
    for (tsg_drop reason = 0; reason < TSG_DROP_COUNT; reason++) {
        if (trips->dropped[reason] == 0)
            continue;
        fputs("  left out  ", stream);
        for (const char *name = tsg_drop_name(reason); *name; name++)
            fputc(*name == '_' ? ' ' : *name, stream);
        fprintf(stream, ": %zu\n", trips->dropped[reason]);
    }
}

void print_map(FILE *stream, const tsg_map_summary *map)
{
    if (map->width > 0)
        fprintf(stream, "Map: %s, %d x %d pixels\n", map->format, map->width, map->height);
    else
        fprintf(stream, "Map: %s, %zu roads (%zu one-way) with %zu nodes, %.1f km\n", map->format, map->roads,
                map->one_way_roads, map->nodes, map->length_m / 1000);
    print_box(stream, "extent", map->extent);
    if (map->other_ways > 0)
        fprintf(stream, "  left out  ways that are no road for --mode %s: %zu\n", tsg_mode_name(map->mode),
                map->other_ways);
    if (map->missing_nodes > 0)
        fprintf(stream, "  left out  missing nodes: %zu\n", map->missing_nodes);
    print_credit(stream, map->credit);
}

static void print_contents(FILE *stream, const nn_archive *archive)
{
    fputs("Notes:\n", stream);
    for (size_t i = 0; nn_archive_note_key(archive, i); i++) {
        const char *key = nn_archive_note_key(archive, i);
        fputs("  ", stream);
        print_plain(stream, key);
        fputs(": ", stream);
        print_plain(stream, nn_archive_note(archive, key));
        fputc('\n', stream);
    }
    fputs("Tensors:\n", stream);
    for (size_t i = 0; i < nn_archive_count(archive); i++) {
        const nn_entry entry = nn_archive_entry(archive, i);
        int column = fprintf(stream, "  %-4s", nn_type_name(entry.type));
        for (int axis = 0; axis < entry.shape.rank; axis++)
            column += fprintf(stream, "%s%" PRId64, axis > 0 ? " x " : " ", entry.shape.dim[axis]);
        fprintf(stream, "%*s ", column < 28 ? 28 - column : 0, "");
        print_plain(stream, entry.name);
        fputc('\n', stream);
    }
}

void print_model(FILE *stream, const tsg_model *model)
{
    const tsg_model_info *info = tsg_model_describe(model);
    size_t size = 0;
    tsg_model_bytes(model, &size);
    fprintf(stream, "Model: preset %s, format %d, %.1f MB%s\n", info->preset, info->format_version, (double)size / 1e6,
            info->has_critics ? ", with its critics" : "");
    fprintf(stream, "  training  %" PRId64 " trips, seed %" PRIu64 ", effort %g\n", info->trip_count, info->seed,
            info->effort);
    if (info->min_support > 1)
        fprintf(stream, "  privacy   only ends that %d %s share\n", info->min_support,
                info->independent_trips ? "trips (taken as independent)" : "vehicles");
    else
        fputs("  privacy   none: rare ends were kept\n", stream);
    print_period(stream, info->period_start_s, info->period_end_s, info->timezone);
    print_box(stream, "area", info->box);
    fprintf(stream, "  mode      %s\n", tsg_mode_name(info->mode));
    fprintf(stream, "  step      %g s\n", info->step_s);
    if (info->trips_per_day > 0)
        fprintf(stream, "  volume    %.1f trips a day\n", info->trips_per_day);
    print_credit(stream, info->map_credit);
    fputs("Settings (tsg train --set NAME=VALUE):\n", stream);
    for (int i = 0; i < info->setting_count; i++)
        fprintf(stream, "  %-26s %-8g %s\n", info->settings[i].name, info->settings[i].value,
                info->settings[i].meaning);
    print_contents(stream, info->archive);
}

static json_t *count_json(size_t count)
{
    return json_integer((json_int_t)count);
}

/* Whole numbers get no decimal point. */
static json_t *number_json(double value)
{
    return value == floor(value) && fabs(value) < 1e15 ? json_integer((json_int_t)value) : json_real(value);
}

json_t *box_json(tsg_box box)
{
    return json_pack("[ffff]", box.west, box.south, box.east, box.north);
}

void put_json(json_t **object, const char *key, json_t *value)
{
    if (json_object_set_new(*object, key, value) != 0) {
        json_decref(*object);
        *object = nullptr;
    }
}

json_t *trips_json(const tsg_trips_summary *trips)
{
    json_t *dropped = json_object();
    for (tsg_drop reason = 0; reason < TSG_DROP_COUNT; reason++)
        put_json(&dropped, tsg_drop_name(reason), count_json(trips->dropped[reason]));
    json_t *object = json_pack("{ss}", "kind", "trips");
    put_json(&object, "trips", count_json(trips->trips));
    put_json(&object, "fixes", count_json(trips->fixes));
    put_json(&object, "vehicles", count_json(trips->vehicles));
    put_json(&object, "box", box_json(trips->extent));
    put_json(&object, "default_box", box_json(trips->box));
    put_json(&object, "strays", count_json(trips->strays));
    put_json(&object, "first_time", number_json(trips->first_time_s));
    put_json(&object, "last_time", number_json(trips->last_time_s));
    put_json(&object, "timezone", json_string(*trips->timezone ? trips->timezone : "UTC"));
    put_json(&object, "median_step", number_json(trips->median_step_s));
    put_json(&object, "dropped", dropped);
    return object;
}

json_t *map_json(const tsg_map_summary *map)
{
    json_t *object = json_pack("{ss ss ss}", "kind", "map", "format", map->format, "credit", map->credit);
    put_json(&object, "box", box_json(map->extent));
    if (map->width > 0) {
        put_json(&object, "width", json_integer(map->width));
        put_json(&object, "height", json_integer(map->height));
        return object;
    }
    put_json(&object, "roads", count_json(map->roads));
    put_json(&object, "one_way_roads", count_json(map->one_way_roads));
    put_json(&object, "nodes", count_json(map->nodes));
    put_json(&object, "length_m", number_json(round(map->length_m)));
    put_json(&object, "other_ways", count_json(map->other_ways));
    put_json(&object, "missing_nodes", count_json(map->missing_nodes));
    return object;
}

static json_t *notes_json(const nn_archive *archive)
{
    json_t *notes = json_object();
    for (size_t i = 0; nn_archive_note_key(archive, i); i++) {
        const char *key = nn_archive_note_key(archive, i);
        put_json(&notes, key, json_string(nn_archive_note(archive, key)));
    }
    return notes;
}

static json_t *tensor_json(nn_entry entry)
{
    json_t *shape = json_array();
    for (int axis = 0; shape && axis < entry.shape.rank; axis++)
        if (json_array_append_new(shape, json_integer(entry.shape.dim[axis])) != 0) {
            json_decref(shape);
            shape = nullptr;
        }
    return json_pack("{ss so}", "dtype", nn_type_name(entry.type), "shape", shape);
}

json_t *model_json(const tsg_model *model)
{
    const tsg_model_info *info = tsg_model_describe(model);
    json_t *settings = json_object();
    for (int i = 0; i < info->setting_count; i++)
        put_json(&settings, info->settings[i].name, number_json(info->settings[i].value));
    json_t *object = json_pack("{ss si ss ss}", "kind", "model", "format_version", info->format_version, "preset",
                               info->preset, "credit", info->map_credit);
    put_json(&object, "box", box_json(info->box));
    put_json(&object, "trips", json_integer(info->trip_count));
    put_json(&object, "seed", json_sprintf("%" PRIu64, info->seed)); /* As text: JSON readers round large numbers. */
    put_json(&object, "effort", number_json(info->effort));
    put_json(&object, "min_support", json_integer(info->min_support));
    put_json(&object, "independent_trips", json_boolean(info->independent_trips));
    put_json(&object, "has_critics", json_boolean(info->has_critics));
    put_json(&object, "first_time", number_json(info->period_start_s));
    put_json(&object, "last_time", number_json(info->period_end_s));
    put_json(&object, "timezone", json_string(*info->timezone ? info->timezone : "UTC"));
    put_json(&object, "mode", json_string(tsg_mode_name(info->mode)));
    put_json(&object, "step", number_json(info->step_s));
    put_json(&object, "trips_per_day", number_json(info->trips_per_day));
    put_json(&object, "settings", settings);
    put_json(&object, "notes", notes_json(info->archive));
    json_t *tensors = json_object();
    for (size_t i = 0; i < nn_archive_count(info->archive); i++)
        put_json(&tensors, nn_archive_entry(info->archive, i).name, tensor_json(nn_archive_entry(info->archive, i)));
    put_json(&object, "tensors", tensors);
    return object;
}

void print_json(FILE *stream, const json_t *results)
{
    json_dumpf(json_array_size(results) == 1 ? json_array_get(results, 0) : results, stream,
               JSON_INDENT(2) | JSON_REAL_PRECISION(14));
    fputc('\n', stream);
}

/* From paths to a store, with the checks on the whole. */
#include "io/format.h"
#include "trips/pieces.h"

#include <sys/stat.h>

nn_status tsg_file_kind_of(nn_context *context, const char *path, tsg_file_kind *kind)
{
    *kind = TSG_FILE_TRIPS;
    struct stat facts;
    if (strcmp(path, "-") == 0 || (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)))
        return NN_OK;
    tsg_input *input = nullptr;
    NN_TRY(tsg_input_open(context, path, &input));
    const tsg_format format = tsg_format_of(input);
    bool holds_trips = false;
    const nn_status status =
        format.syntax == TSG_SYNTAX_GEOJSON ? tsg_geojson_holds_trips(context, input, &holds_trips) : NN_OK;
    *kind = holds_trips ? TSG_FILE_TRIPS : format.kind;
    tsg_input_close(input);
    return status;
}

/* Cleaning is for the odd fault. Where it takes away a large share, the columns do not mean what they seem to. */
static nn_status judge_trips(const tsg_builder *builder, const tsg_trips *trips)
{
    static constexpr size_t few_fixes = 20; /* Too few to tell a pattern. */
    const size_t *dropped = trips->dropped;
    const size_t impossible = dropped[TSG_DROP_JUMPS] + dropped[TSG_DROP_CONFLICTING_FIXES];
    const size_t distinct = builder->fix_count - dropped[TSG_DROP_REPEATED_FIXES];
    if (impossible > few_fixes && 3 * impossible > distinct)
        return nn_fail(builder->context, NN_ERROR_DATA,
                       "%zu of the %zu fixes share their time with another or are out of any vehicle's reach. Either "
                       "several vehicles are mixed (name their column with --columns vehicle=NAME), or the times have "
                       "lost their seconds or count days",
                       impossible, distinct);
    if (builder->fix_count == 0 && builder->thinnings > 0)
        return nn_fail(builder->context, NN_ERROR_DATA,
                       "no trip is left in a sample of %zu fixes: give a larger --max-fixes", trips->fix_limit);
    if (builder->fix_count == 0)
        return nn_fail(builder->context, NN_ERROR_DATA, "there are no trips: no row holds a fix");
    if (trips->count == 0 ||
        (dropped[TSG_DROP_SHORT_TRIPS] > few_fixes && 2 * dropped[TSG_DROP_SHORT_TRIPS] > distinct))
        return nn_fail(
            builder->context, NN_ERROR_DATA,
            "there are %s trips: of %zu fixes, %zu stand alone, %zu are parked and %zu are unoccupied. A trip "
            "needs two fixes with the same ids (see --columns), at most %.0f s apart (see --gap)",
            trips->count == 0 ? "no" : "hardly any", distinct, dropped[TSG_DROP_SHORT_TRIPS],
            dropped[TSG_DROP_PARKED_FIXES], dropped[TSG_DROP_UNOCCUPIED_FIXES], builder->options.gap_s);
    if (impossible > few_fixes && 20 * impossible > distinct)
        return nn_say(builder->context,
                      "Warning: %zu of the %zu fixes share their time with another or are out of reach, and are left "
                      "out. If several vehicles or trips are mixed, name their columns with --columns.",
                      impossible, distinct);
    return NN_OK;
}

static nn_status read_all(tsg_trip_reader *reader, const char *const *paths, size_t path_count, tsg_file_list *files,
                          tsg_trips **trips)
{
    tsg_builder *builder = reader->intake.builder;
    if (path_count == 0)
        return nn_fail(builder->context, NN_ERROR_ARGUMENT, "there is no file of trips to read");
    NN_TRY(tsg_parse_column_choice(builder->context, &builder->options, &reader->intake.choice));
    for (size_t i = 0; i < path_count; i++)
        NN_TRY(tsg_list_files(paths[i], files));
    NN_TRY(tsg_read_in_pieces(reader, files));
    NN_TRY(tsg_intake_finish(&reader->intake));
    nn_status status = tsg_builder_finish(builder, trips);
    if (status == NN_OK)
        status = judge_trips(builder, *trips);
    if (status != NN_ERROR_DATA)
        return status;
    return nn_fail(builder->context, status, "%s%s: %s", strcmp(paths[0], "-") == 0 ? "standard input" : paths[0],
                   path_count > 1 ? " and the other files" : "", nn_error(builder->context));
}

nn_status tsg_trips_read(nn_context *context, const char *const *paths, size_t path_count,
                         const tsg_read_options *options, tsg_trips **trips)
{
    *trips = nullptr;
    tsg_file_list files = {.names.context = context};
    tsg_trip_reader *reader = nn_alloc(context, 1, sizeof *reader);
    if (!reader)
        return NN_ERROR_MEMORY;
    nn_status status = tsg_builder_create(context, options, &reader->intake.builder);
    if (status == NN_OK)
        status = read_all(reader, paths, path_count, &files, trips);
    if (status != NN_OK) {
        tsg_trips_destroy(*trips);
        *trips = nullptr;
    }
    tsg_builder_destroy(reader->intake.builder);
    tsg_trip_reader_release(context, reader);
    tsg_file_list_free(&files);
    nn_free(context, reader);
    return status;
}

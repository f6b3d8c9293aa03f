#include "commands.h"
#include "console.h"
#include "describe.h"

#include <string.h>
#include <strings.h>

typedef struct inspect_job {
    command_line line;
    const char *output_path, *map_path;
    bool as_json;
    optional_box box;
    tsg_read_options reading;

    const char **trip_paths;
    size_t trip_path_count;
    FILE *text;      /* Where descriptions go, or null. */
    json_t *results; /* With --json: an array of them. */
    tsg_trips *trips, *inside;
    tsg_map *map;
    tsg_writer *writer;
} inspect_job;

static bool is_picture(const char *path)
{
    const char *extension = path ? strrchr(path, '.') : nullptr;
    return extension && strcasecmp(extension, ".png") == 0;
}

/* Takes over `result`. */
static nn_status add_result(nn_context *context, const inspect_job *job, json_t *result)
{
    return json_array_append_new(job->results, result) == 0 ? NN_OK
                                                            : nn_fail(context, NN_ERROR_MEMORY, "out of memory");
}

static nn_status inspect_model(console *screen, const inspect_job *job, const char *path)
{
    tsg_model *model = nullptr;
    NN_TRY(tsg_model_load(screen->context, path, &model));
    clear_progress(screen);
    if (job->text)
        print_model(job->text, model);
    const nn_status status = add_result(screen->context, job, model_json(model));
    tsg_model_destroy(model);
    return status;
}

/* Keeps the map, for a picture. */
static nn_status inspect_map(console *screen, inspect_job *job, const char *path)
{
    tsg_map_destroy(job->map);
    job->map = nullptr;
    NN_TRY(tsg_map_read(screen->context, path, box_if_given(&job->box), &job->map));
    const tsg_map_summary summary = tsg_map_summarize(job->map);
    clear_progress(screen);
    if (job->text)
        print_map(job->text, &summary);
    return add_result(screen->context, job, map_json(&summary));
}

static const tsg_trips *chosen_trips(const inspect_job *job)
{
    return job->inside ? job->inside : job->trips;
}

static nn_status inspect_trips(console *screen, inspect_job *job)
{
    nn_context *context = screen->context;
    NN_TRY(tsg_trips_read(context, job->trip_paths, job->trip_path_count, &job->reading, &job->trips));
    tsg_trips_summary summary;
    NN_TRY(tsg_trips_summarize(job->trips, &summary));
    const size_t all = summary.trips;
    if (job->box.given && !is_picture(job->output_path)) {
        NN_TRY(tsg_trips_inside(job->trips, job->box.box, &job->inside));
        NN_TRY(tsg_trips_summarize(job->inside, &summary));
        if (summary.trips == 0)
            return nn_fail(context, NN_ERROR_DATA, "none of the %zu trips lies inside the box", all);
        NN_TRY(nn_say(context, "Left out %zu of %zu trips that leave the box.", all - summary.trips, all));
    }
    clear_progress(screen);
    if (job->text)
        print_trips(job->text, &summary);
    if (job->map_path && !job->box.given) /* Of a large map, only this part is needed. */
        job->box = (optional_box){summary.box, true};
    return add_result(context, job, trips_json(&summary));
}

static nn_status inspect_files(console *screen, inspect_job *job)
{
    for (size_t i = 0; i < job->line.file_count; i++) {
        const char *path = job->line.files[i];
        tsg_file_kind kind = TSG_FILE_TRIPS;
        NN_TRY(tsg_file_kind_of(screen->context, path, &kind));
        if (kind == TSG_FILE_TRIPS)
            job->trip_paths[job->trip_path_count++] = path;
        else
            NN_TRY(kind == TSG_FILE_MAP ? inspect_map(screen, job, path) : inspect_model(screen, job, path));
    }
    if (job->trip_path_count > 0)
        NN_TRY(inspect_trips(screen, job));
    return job->map_path ? inspect_map(screen, job, job->map_path) : NN_OK;
}

static nn_status write_output(nn_context *context, const inspect_job *job)
{
    if (!job->trips && (job->writer || !job->map))
        return nn_fail(context, NN_ERROR_ARGUMENT, "-o needs trips to write, or trips or a map to draw in a .png file");
    if (job->writer) {
        NN_TRY(tsg_writer_add_all(job->writer, chosen_trips(job)));
        return tsg_writer_finish(job->writer);
    }
    const tsg_panel panel = {.trips = job->trips};
    const tsg_draw_options options = {.box = box_if_given(&job->box)};
    return tsg_draw(context, job->map, &panel, job->trips ? 1 : 0, &options, job->output_path);
}

static nn_status inspect(console *screen, inspect_job *job)
{
    nn_context *context = screen->context;
    job->trip_paths = (const char **)nn_alloc(context, job->line.file_count, sizeof *job->trip_paths);
    if (!job->trip_paths)
        return NN_ERROR_MEMORY;
    if (job->output_path) {
        NN_TRY(tsg_output_check(context, job->output_path, job->line.files, job->line.file_count));
        NN_TRY(tsg_output_check(context, job->output_path, &job->map_path, 1));
        if (!is_picture(job->output_path))
            NN_TRY(tsg_writer_create(context, job->output_path, TSG_ACCESS_USUAL, &job->writer));
    }
    NN_TRY(inspect_files(screen, job));
    if (job->output_path)
        NN_TRY(write_output(context, job));
    if (job->as_json) {
        clear_progress(screen);
        const json_t *all = json_array_size(job->results) == 1 ? json_array_get(job->results, 0) : job->results;
        json_dumpf(all, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(14));
        putchar('\n');
    }
    return NN_OK;
}

static nn_status work(console *screen, void *data)
{
    inspect_job *job = data;
    job->results = json_array();
    const nn_status status = inspect(screen, job);
    json_decref(job->results);
    tsg_writer_destroy(job->writer);
    tsg_map_destroy(job->map);
    tsg_trips_destroy(job->inside);
    tsg_trips_destroy(job->trips);
    nn_free(screen->context, (void *)job->trip_paths);
    return status;
}

int inspect_command(int argc, char **argv)
{
    inspect_job job = {};
    const option_spec options[] = {
        {"json", 0, nullptr, nullptr, &job.as_json, "describes in JSON"},
        {"output", 'o', "OUT", parse_text, (void *)&job.output_path,
         "writes the trips as they were understood to a .csv\nor .csv.gz file or to -, or draws a .png picture"},
        {"map", 0, "FILE", parse_text, (void *)&job.map_path, "the map to draw the trips on"},
        {"box", 0, "W,S,E,N", parse_box, &job.box, "only this area, in degrees"},
        {}};
    const command_spec command = {.name = "inspect",
                                  .usage = "FILE... [OPTION...]",
                                  .description =
                                      "Describes trips, a map or a model. Several files of trips count as one set.",
                                  .examples = "  tsg inspect trips.csv\n"
                                              "  tsg inspect log.txt --columns vehicle,time,lon,lat -o trips.csv\n"
                                              "  tsg inspect synthetic.csv --map city.osm.pbf -o trips.png",
                                  .options = options,
                                  .reading = &job.reading};
    int exit_code = exit_done;
    if (!parse_command_line(&command, argc, argv, &job.line, &exit_code))
        return exit_code;
    if (job.line.file_count == 0)
        return usage_error(command.name, "name trips, a map or a model");
    if (job.as_json && job.output_path && strcmp(job.output_path, "-") == 0)
        return usage_error(command.name, "--json and -o - cannot share standard output");
    /* With -o, the description is no longer the result but a summary. */
    if (!job.as_json && !(job.output_path && job.line.quiet))
        job.text = job.output_path ? stderr : stdout;
    return run_command(&job.line, work, &job);
}

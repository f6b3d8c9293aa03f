#include "commands.h"
#include "console.h"
#include "describe.h"

#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Lets all 1.7 million of Porto's trips through, and keeps a training within 4 GB. */
static constexpr int64_t default_max_fixes = 100'000'000;

typedef struct train_job {
    command_line line;
    const char *model_path, *map_path, *holdout_path, *log_path, *lender_path, *device;
    optional_box box;
    tsg_read_options reading;
    int64_t max_fixes;
    tsg_mode mode;
    tsg_train_options training;
    char checkpoint_path[PATH_MAX + sizeof ".checkpoint"];

    tsg_trips *trips, *rest, *held_out;
    tsg_map *map;
    tsg_model *model, *lender;
    tsg_output *log;
    tsg_writer *holdout;
} train_job;

/* Everything that can be found wrong before the long work. */
static nn_status check_job(nn_context *context, const train_job *job)
{
    NN_TRY(tsg_train_check(context, &job->training));
    const char *const paths[] = {job->map_path,     job->lender_path, job->model_path,
                                 job->holdout_path, job->log_path,    job->training.checkpoint};
    int to_standard_output = 0;
    for (size_t i = 2; job->model_path && i < sizeof paths / sizeof *paths; i++) {
        if (!paths[i])
            continue;
        NN_TRY(tsg_output_check(context, paths[i], job->line.files, job->line.file_count));
        NN_TRY(tsg_output_check(context, paths[i], paths, i));
        to_standard_output += strcmp(paths[i], "-") == 0;
    }
    if (to_standard_output > 1)
        return nn_fail(context, NN_ERROR_ARGUMENT, "only one output can go to standard output");
    return tsg_train_check_map(context, &job->training, job->map_path);
}

static nn_status read_inputs(console *screen, train_job *job)
{
    nn_context *context = screen->context;
    NN_TRY(tsg_trips_read(context, job->line.files, job->line.file_count, &job->reading, &job->trips));
    malloc_trim(0); /* Reading has freed many small blocks, which the large ones of training cannot use. */
    tsg_trips_summary trips;
    NN_TRY(tsg_trips_summarize(job->trips, &trips));
    clear_progress(screen);
    if (!screen->quiet)
        print_trips(stderr, &trips);

    if (!job->box.given)
        job->box.box = trips.box;
    job->training.box = &job->box.box;
    if (!job->map_path)
        return NN_OK;
    NN_TRY(tsg_map_read(context, job->map_path, job->training.box, job->mode, &job->map));
    const tsg_map_summary map = tsg_map_summarize(job->map);
    clear_progress(screen);
    if (!screen->quiet)
        print_map(stderr, &map);
    return NN_OK;
}

/* The model comes last to be written and first to appear: the other two files mean nothing without it. */
static nn_status write_outputs(train_job *job)
{
    if (job->holdout) {
        NN_TRY(tsg_writer_add_all(job->holdout, job->held_out));
        NN_TRY(tsg_writer_close(job->holdout));
    }
    NN_TRY(job->log ? tsg_output_close(job->log) : NN_OK);
    NN_TRY(tsg_model_save(job->model, job->model_path));
    if (job->holdout)
        NN_TRY(tsg_writer_finish(job->holdout));
    return job->log ? tsg_output_commit(job->log) : NN_OK;
}

static nn_status train(console *screen, train_job *job)
{
    nn_context *context = screen->context;
    if (job->lender_path)
        NN_TRY(tsg_model_load(context, job->lender_path, &job->lender));
    job->training.stage2_from = job->lender;
    NN_TRY(check_job(context, job));
    NN_TRY(choose_device(context, job->device));
    NN_TRY(job->line.ranks.size > 1 ? join_ranks(context) : NN_OK);
    if (job->holdout_path && job->model_path)
        NN_TRY(tsg_writer_create(context, job->holdout_path, TSG_ACCESS_OWNER_ONLY, &job->holdout));
    if (job->log_path) {
        NN_TRY(tsg_output_open(context, job->log_path, TSG_ACCESS_USUAL, &job->log));
        screen->log = tsg_output_stream(job->log);
        fputs("stage,step,seconds,measure,value\n", screen->log);
    }
    NN_TRY(read_inputs(screen, job));
    if (job->holdout_path)
        NN_TRY(tsg_trips_hold_out(job->trips, job->training.seed, &job->rest, &job->held_out));
    NN_TRY(tsg_train(context, job->rest ? job->rest : job->trips, job->map, &job->training, &job->model));
    screen->log = nullptr;
    if (!job->model_path)
        return NN_OK;
    NN_TRY(write_outputs(job));
    if (job->training.checkpoint)
        (void)unlink(job->training.checkpoint);
    announce(screen, "Wrote the model to %s in %s.", job->model_path, time_so_far(screen).text);
    return NN_OK;
}

static nn_status work(console *screen, void *data)
{
    train_job *job = data;
    const nn_status status = train(screen, job);
    screen->log = nullptr;
    if (status == NN_CANCELLED && job->training.checkpoint && access(job->training.checkpoint, F_OK) == 0)
        announce(screen, "The training so far is in %s. Add --resume to go on from it.", job->training.checkpoint);
    tsg_writer_destroy(job->holdout);
    tsg_output_destroy(job->log);
    tsg_model_destroy(job->model);
    tsg_model_destroy(job->lender);
    tsg_map_destroy(job->map);
    tsg_trips_destroy(job->held_out);
    tsg_trips_destroy(job->rest);
    tsg_trips_destroy(job->trips);
    return status;
}

/* Beside the model, unless that goes to a pipe or a device. */
static void place_checkpoint(train_job *job)
{
    const bool is_stream = !is_plain_file(job->model_path) || strcmp(job->model_path, "/dev/stdout") == 0;
    if (job->training.checkpoint || is_stream)
        return;
    (void)snprintf(job->checkpoint_path, sizeof job->checkpoint_path, "%s.checkpoint", job->model_path);
    job->training.checkpoint = job->checkpoint_path;
}

static int parse_and_run(int argc, char **argv, text_list settings)
{
    train_job job = {.device = "auto", .max_fixes = default_max_fixes};
    tsg_train_options *training = &job.training;
    const option_spec options[] = {
        {"output", 'o', "MODEL", parse_text, (void *)&job.model_path, "the model file to write"},
        {"map", 0, "FILE", parse_text, (void *)&job.map_path,
         "OSM XML or PBF, GeoJSON lines, or a PNG or JPEG\nwith a world file (roads found in the trips)"},
        {"preset", 0, "NAME", parse_text, (void *)&training->preset,
         "default; paper for the paper's method, which needs\na map; or paper-full for that with the paper's\nnetwork "
         "sizes (default)"},
        {"box", 0, "W,S,E,N", parse_box, &job.box, "the area, in degrees (the trips', ignoring strays)"},
        {"effort", 0, "X", parse_positive, &training->effort, "scales the training steps; 0.05 is a quick try (1)"},
        {"seed", 0, "N", parse_seed, &training->seed, "another seed gives another model (0)"},
        {"set", 0, "NAME=VALUE", parse_text_list, &settings,
         "changes a setting of the preset, and may be\nrepeated; 'tsg inspect MODEL' lists them"},
        {"holdout", 0, "FILE", parse_text, (void *)&job.holdout_path,
         "sets a tenth of the real trips aside in this CSV\nfile, which only you can read"},
        {"min-support", 0, "K", parse_small, &training->min_support,
         "leaves out trips that start or end where fewer\nvehicles do; 1 turns this protection off (5)"},
        {"independent-trips", 0, nullptr, nullptr, &training->independent_trips, "counts each trip as a vehicle"},
        {"max-fixes", 0, "N", parse_count, &job.max_fixes,
         "of a larger input, learns from a fair sample of the\ntrips; each million takes 40 MB (100000000)"},
        {"resume", 0, nullptr, nullptr, &training->resume,
         "goes on from the checkpoint of a training that was\nstopped; give the same files and options"},
        {"checkpoint", 0, "FILE", parse_text, (void *)&training->checkpoint,
         "saved every 30 s, and removed at the end\n(MODEL.checkpoint)"},
        {"log", 0, "FILE", parse_text, (void *)&job.log_path, "writes the losses as CSV"},
        {"keep-critics", 0, nullptr, nullptr, &training->keep_critics, "also stores the critics in the model"},
        {"stage2-from", 0, "MODEL", parse_text, (void *)&job.lender_path,
         "for the paper's presets: takes stage 2 from this\nmodel, which may be of another city"},
        {"device", 0, "DEVICE", parse_device, (void *)&job.device,
         "cpu, cuda, or auto for a GPU if there is one that\npasses a short trial (auto)"},
        {}};
    const command_spec command = {
        .name = "train",
        .usage = "TRIPS... [--map FILE] -o MODEL [OPTION...]",
        .description = "Learns a model from trips and a map. TRIPS are CSV, GPX, GeoJSON or GeoLife\n"
                       "files, plain or gzip; folders of them; or - for standard input.",
        .examples = "  tsg train trips.csv --map city.osm.pbf -o city.tsg\n"
                    "  tsg train logs/ --vehicle-per-file --map city.png --preset paper -o try.tsg",
        .files = "the trips to learn from",
        .options = options,
        .reading = &job.reading,
        .mode = &job.mode,
        .divides = true};
    int exit_code = exit_done;
    if (!parse_command_line(&command, argc, argv, &job.line, &exit_code))
        return exit_code;
    if (!job.model_path)
        return usage_error(command.name, "name the model file to write with -o");
    if (job.holdout_path && strcasestr(basename(job.holdout_path), ".xml"))
        return usage_error(command.name, "SUMO's trips have no fixes, so --holdout needs another format");
    place_checkpoint(&job);
    if (training->checkpoint ? !is_plain_file(training->checkpoint) : training->resume)
        return usage_error(command.name, "a checkpoint must be a file: name one with --checkpoint");
    if (job.line.ranks.rank > 0) /* The first writes every file. */
        job.model_path = job.log_path = nullptr;
    job.reading.max_fixes = (uint64_t)job.max_fixes;
    training->box = box_if_given(&job.box);
    training->settings = settings.items;
    training->setting_count = settings.count;
    return run_command(&job.line, work, &job);
}

int train_command(int argc, char **argv)
{
    const text_list settings = {.items = (const char **)calloc((size_t)argc, sizeof(const char *))};
    if (!settings.items) {
        perror("tsg");
        return exit_failed;
    }
    const int exit_code = parse_and_run(argc, argv, settings);
    free((void *)settings.items);
    return exit_code;
}

#include "commands.h"
#include "console.h"

#include <inttypes.h>

static constexpr int64_t default_trip_count = 1000;

typedef struct sample_job {
    command_line line;
    const char *output_path, *device;
    int64_t trip_count;
    optional_number noise;
    tsg_sample_options sampling;

    tsg_model *model;
    tsg_sampler *sampler;
    tsg_writer *writer;
} sample_job;

static nn_status sample(console *screen, sample_job *job)
{
    nn_context *context = screen->context;
    NN_TRY(check_device(context, job->device));
    NN_TRY(tsg_output_check(context, job->output_path, job->line.files, 1));
    NN_TRY(tsg_writer_create(context, job->output_path, TSG_ACCESS_USUAL, &job->writer));
    NN_TRY(tsg_model_load(context, job->line.files[0], &job->model));
    NN_TRY(tsg_sampler_create(job->model, &job->sampling, &job->sampler));
    size_t fix_count = 0;
    for (int64_t done = 0; done < job->trip_count; done++) {
        tsg_trip trip;
        NN_TRY(nn_report(context, &(nn_progress){.stage = "sampling", .done = done, .total = job->trip_count}));
        NN_TRY(tsg_sampler_next(job->sampler, &trip));
        NN_TRY(tsg_writer_add(job->writer, &trip));
        fix_count += trip.fix_count;
    }
    NN_TRY(tsg_writer_finish(job->writer));
    announce(screen, "Wrote %" PRId64 " trips with %zu fixes in %s.", job->trip_count, fix_count,
             time_so_far(screen).text);
    const double left_out = tsg_sampler_dwell_left_out(job->sampler);
    if (left_out > 0)
        announce(screen, "The link left out %.1f %% of stage 1's dwell time.", 100 * left_out);
    const char *credit = tsg_model_describe(job->model)->map_credit;
    if (*credit)
        announce(screen, "They follow a map whose credit is: %s", credit);
    return NN_OK;
}

static nn_status work(console *screen, void *data)
{
    sample_job *job = data;
    const nn_status status = sample(screen, job);
    tsg_writer_destroy(job->writer);
    tsg_sampler_destroy(job->sampler);
    tsg_model_destroy(job->model);
    return status;
}

int sample_command(int argc, char **argv)
{
    sample_job job = {.trip_count = default_trip_count};
    const option_spec options[] = {
        {"output", 'o', "OUT", parse_text, (void *)&job.output_path,
         "a .csv or .csv.gz file, or - for standard output"},
        {"count", 'n', "N", parse_count, &job.trip_count, "the number of trips (1000)"},
        {"seed", 0, "N", parse_seed, &job.sampling.seed, "another seed gives other trips (0)"},
        {"step", 0, "SECONDS", parse_positive, &job.sampling.step_s,
         "even steps between fixes (gaps like the training\ndata's; 3 for the paper's presets)"},
        {"noise", 0, "X", parse_factor, &job.noise, "scales the GPS noise; 0 is exactly on the road (1)"},
        {"device", 0, "DEVICE", parse_device, (void *)&job.device, "auto or cpu (auto)"},
        {}};
    const command_spec command = {.name = "sample",
                                  .usage = "MODEL -o OUT [OPTION...]",
                                  .description =
                                      "Makes new trips, and writes them as CSV: trip_id,time,lon,lat. They depart\n"
                                      "in the period of the training trips.",
                                  .examples = "  tsg sample city.tsg -n 100000 -o synthetic.csv.gz\n"
                                              "  tsg sample city.tsg -n 10 --step 15 --seed 7 -o -",
                                  .files = "the model",
                                  .options = options};
    int exit_code = exit_done;
    if (!parse_command_line(&command, argc, argv, &job.line, &exit_code))
        return exit_code;
    if (job.line.file_count > 1)
        return usage_error(command.name, "name only one model");
    if (!job.output_path)
        return usage_error(command.name, "name the file to write with -o, or give -o - for standard output");
    job.sampling.noise = job.noise.given ? &job.noise.value : nullptr;
    return run_command(&job.line, work, &job);
}

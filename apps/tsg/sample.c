#include "commands.h"
#include "console.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

static constexpr int64_t default_trip_count = 1000;

typedef struct sample_job {
    command_line line;
    const char *output_path, *requests_path, *departure, *start, *device, *map_path, *routes_path, *explain_path;
    optional_box box;
    tsg_transfer_options transfer;
    int64_t trip_count;
    shard part;
    char part_paths[2][PATH_MAX]; /* Under mpirun: of the trips and the routes. */
    optional_number noise;
    optional_place from, to;
    tsg_date_order date_order;
    tsg_calendar calendar;
    tsg_sample_options sampling;

    tsg_model *model;
    tsg_request *requests;
    tsg_sampler *sampler;
    tsg_writer *writer;
    tsg_map *map;
    tsg_output *routes;
} sample_job;

static nn_status read_time(nn_context *context, const sample_job *job, const char *option, const char *text,
                           double *time_s)
{
    const nn_status status = text ? tsg_time_parse(job->model, text, job->date_order, time_s) : NN_OK;
    return status == NN_OK ? NN_OK : nn_fail(context, status, "--%s: %s", option, nn_error(context));
}

/* Of a large map only the area in question is read. If that is the model's and has no road, it is another city's map.
 */
static nn_status change_map(nn_context *context, sample_job *job)
{
    const tsg_model_info *info = tsg_model_describe(job->model);
    job->transfer.box = box_if_given(&job->box);
    const tsg_box *area = is_plain_file(job->map_path) ? &info->box : nullptr; /* A pipe can be read only once. */
    NN_TRY(tsg_map_read(context, job->map_path, job->box.given ? &job->box.box : area, info->mode, &job->map));
    const tsg_map_summary map = tsg_map_summarize(job->map);
    if (!job->box.given && map.roads == 0 && map.width == 0) {
        tsg_map_destroy(job->map);
        NN_TRY(tsg_map_read(context, job->map_path, nullptr, info->mode, &job->map));
    }
    tsg_model *moved = nullptr;
    NN_TRY(tsg_model_transfer(job->model, job->map, &job->transfer, &moved));
    tsg_model_destroy(job->model);
    job->model = moved;
    return NN_OK;
}

static nn_status open_outputs(nn_context *context, sample_job *job)
{
    const char *const paths[] = {job->line.files[0], job->requests_path, job->map_path, job->output_path};
    if (job->output_path) {
        NN_TRY(tsg_output_check(context, job->output_path, paths, 3));
        NN_TRY(tsg_writer_create(context, job->output_path, TSG_ACCESS_USUAL, &job->writer));
    }
    if (!job->routes_path)
        return NN_OK;
    NN_TRY(tsg_output_check(context, job->routes_path, paths, 4));
    return tsg_routes_open(context, job->routes_path, &job->routes);
}

static nn_status write_trip(sample_job *job, int64_t number, const tsg_trip *trip)
{
    NN_TRY(number == 0 && job->explain_path ? tsg_sampler_explain(job->sampler, job->explain_path) : NN_OK);
    NN_TRY(tsg_writer_add(job->writer, trip));
    if (!job->routes)
        return NN_OK;
    const tsg_road_visit *visits = nullptr;
    size_t count = 0;
    NN_TRY(tsg_sampler_route(job->sampler, &visits, &count));
    return tsg_routes_add(job->routes, number, visits, count);
}

/* All that can be found wrong is, before the first trip is written. */
static nn_status prepare(nn_context *context, sample_job *job)
{
    tsg_sample_options *sampling = &job->sampling;
    sampling->noise = job->noise.given ? &job->noise.value : nullptr;
    sampling->calendar = job->start ? &job->calendar : nullptr;
    sampling->conditions = (tsg_request){.has_from = job->from.given,
                                         .has_to = job->to.given,
                                         .has_departure = job->departure != nullptr,
                                         .from = job->from.place,
                                         .to = job->to.place};
    NN_TRY(choose_device(context, job->device));
    NN_TRY(open_outputs(context, job));
    NN_TRY(tsg_model_load(context, job->line.files[0], &job->model));
    NN_TRY(job->map_path ? change_map(context, job) : NN_OK);
    NN_TRY(read_time(context, job, "depart", job->departure, &sampling->conditions.departure_s));
    NN_TRY(read_time(context, job, "start", job->start, &job->calendar.start_s));
    if (job->requests_path)
        NN_TRY(tsg_requests_read(job->model, job->requests_path, job->date_order, &job->requests,
                                 &sampling->request_count));
    sampling->requests = job->requests;
    return tsg_sampler_create(job->model, sampling, &job->sampler);
}

static nn_status only_explain(console *screen, sample_job *job)
{
    NN_TRY(prepare(screen->context, job));
    if (tsg_sampler_trip_count(job->sampler) == 0)
        return nn_fail(screen->context, NN_ERROR_DATA, "there is no trip to explain");
    NN_TRY(tsg_sampler_next(job->sampler, &(tsg_trip){}));
    NN_TRY(tsg_sampler_explain(job->sampler, job->explain_path));
    announce(screen, "Drew the first trip's steps in %s.", job->explain_path);
    return NN_OK;
}

static int64_t part_start(int64_t trip_count, int index, int count)
{
    return trip_count / count * index + trip_count % count * index / count;
}

static nn_status sample(console *screen, sample_job *job)
{
    nn_context *context = screen->context;
    NN_TRY(prepare(context, job));
    int64_t trip_count = tsg_sampler_trip_count(job->sampler);
    if (trip_count == TSG_ENDLESS)
        trip_count = job->trip_count > 0 ? job->trip_count : default_trip_count;
    int64_t first = 0;
    if (job->part.count > 0) {
        first = part_start(trip_count, job->part.index, job->part.count);
        trip_count = part_start(trip_count, job->part.index + 1, job->part.count) - first;
        NN_TRY(tsg_writer_number_from(job->writer, (uint64_t)first));
        NN_TRY(tsg_sampler_skip(job->sampler, first));
    }
    size_t fix_count = 0;
    for (int64_t done = 0; done < trip_count; done++) {
        tsg_trip trip;
        NN_TRY(nn_report(context, &(nn_progress){.stage = "sampling", .done = done, .total = trip_count}));
        NN_TRY(tsg_sampler_next(job->sampler, &trip));
        NN_TRY(write_trip(job, first + done, &trip));
        fix_count += trip.fix_count;
    }
    NN_TRY(job->routes ? tsg_output_close(job->routes) : NN_OK);
    NN_TRY(tsg_writer_finish(job->writer));
    NN_TRY(job->routes ? tsg_output_commit(job->routes) : NN_OK);
    announce(screen, "Wrote %" PRId64 " trips with %zu fixes in %s.", trip_count, fix_count, time_so_far(screen).text);
    if (job->line.ranks.size > 1)
        announce(screen, "That is %s. The other %d parts are named likewise.", job->output_path, job->part.count - 1);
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
    const nn_status status = job->output_path ? sample(screen, job) : only_explain(screen, job);
    tsg_writer_destroy(job->writer);
    tsg_output_destroy(job->routes);
    tsg_map_destroy(job->map);
    tsg_sampler_destroy(job->sampler);
    nn_free(screen->context, job->requests);
    tsg_model_destroy(job->model);
    return status;
}

/* Null if the options go together. */
static const char *complaint_about(const sample_job *job)
{
    if (job->line.file_count > 1)
        return "name only one model";
    if (!job->output_path && (!job->explain_path || job->routes_path))
        return "name the file to write with -o, or give -o - for standard output";
    if ((job->trip_count > 0) + (job->requests_path != nullptr) + (job->start != nullptr) > 1)
        return "-n, --requests and --start each set the number of trips, so give only one";
    if (!job->start && (job->calendar.days > 0 || job->calendar.scale > 0))
        return "--days and --scale need --start, the first date";
    if (job->start && job->departure)
        return "--start and --depart both set the departures, so give only one";
    if (job->part.count > 0 && !job->output_path)
        return "--shard needs -o";
    if (job->line.ranks.size > 1 && (!job->output_path || !is_plain_file(job->output_path) ||
                                     (job->routes_path && !is_plain_file(job->routes_path))))
        return "each rank writes a file of its own, so -o and --routes must name files";
    if (!job->map_path && (job->box.given || job->transfer.timezone))
        return "--box and --timezone describe the city of --map";
    if (job->routes_path && strcmp(job->routes_path, "-") == 0 && strcmp(job->output_path, "-") == 0)
        return "only one output can go to standard output";
    return nullptr;
}

/* "trips.csv.gz" becomes "trips.03-of-16.csv.gz". */
static const char *name_part(const char *path, shard part, char name[static PATH_MAX])
{
    const char *base = basename(path);
    const char *end = base + strlen(base);
    if (end - base > 3 && strcasecmp(end - 3, ".gz") == 0)
        end -= 3;
    const char *dot = memrchr(base, '.', (size_t)(end - base));
    const char *extension = dot ? dot : end;
    snprintf(name, PATH_MAX, "%.*s.%0*d-of-%d%s", (int)(extension - path), path, snprintf(nullptr, 0, "%d", part.count),
             part.index, part.count, extension);
    return name;
}

/* The ranks need not talk to each other. With --shard, each is told its part and its file already. */
static void divide_among_ranks(sample_job *job)
{
    if (job->part.count > 0)
        job->line.ranks.size = 1;
    if (job->line.ranks.size == 1)
        return;
    job->part = (shard){job->line.ranks.rank, job->line.ranks.size};
    job->output_path = name_part(job->output_path, job->part, job->part_paths[0]);
    if (job->routes_path)
        job->routes_path = name_part(job->routes_path, job->part, job->part_paths[1]);
}

int sample_command(int argc, char **argv)
{
    sample_job job = {.device = "cpu"};
    const option_spec options[] = {
        {"output", 'o', "OUT", parse_text, (void *)&job.output_path,
         "a .csv, .geojson, .gpx or (for SUMO) .xml file, with\nor without .gz; or - for CSV on standard output"},
        {"routes", 0, "FILE", parse_text, (void *)&job.routes_path,
         "also writes each trip's roads as CSV, with their\nway ids and entry times"},
        {"explain", 0, "DIR", parse_text, (void *)&job.explain_path,
         "draws the first trip at each step of its making, as\nPNG files in this folder; -o may then be left out"},
        {"count", 'n', "N", parse_count, &job.trip_count, "the number of trips (1000)"},
        {"shard", 0, "I/K", parse_shard, &job.part,
         "makes only part I of K, counted from 0; the parts\ntogether are the trips of one run"},
        {"seed", 0, "N", parse_seed, &job.sampling.seed, "another seed gives other trips (0)"},
        {"step", 0, "SECONDS", parse_positive, &job.sampling.step_s,
         "even steps between fixes (gaps like the training\ndata's; 3 for the paper's presets)"},
        {"noise", 0, "X", parse_factor, &job.noise, "scales the GPS noise; 0 is exactly on the road (1)"},
        {"from", 0, "LON,LAT", parse_place, &job.from, "where the trips start"},
        {"to", 0, "LON,LAT", parse_place, &job.to, "where they end"},
        {"depart", 0, "TIME", parse_text, (void *)&job.departure,
         "when they start, such as 2026-03-02T08:05 in the\nmodel's time zone"},
        {"requests", 0, "FILE", parse_text, (void *)&job.requests_path,
         "in place of -n: a CSV file with one trip a row, and\nany of from_lon,from_lat,to_lon,to_lat,depart"},
        {"start", 0, "DATE", parse_text, (void *)&job.start,
         "in place of -n: the fleet's traffic from this date\non, in order of departure"},
        {"days", 0, "N", parse_days, &job.calendar.days, "for so many days (1)"},
        {"scale", 0, "X", parse_positive, &job.calendar.scale, "times the learned number of trips (1)"},
        {"map", 0, "FILE", parse_text, (void *)&job.map_path,
         "drives on this map: the model's area with changed\nroads, or another city"},
        {"box", 0, "W,S,E,N", parse_box, &job.box, "that other city's area (the map's)"},
        {"timezone", 0, "ZONE", parse_text, (void *)&job.transfer.timezone, "and its time zone (the model's)"},
        {"date-order", 0, "ORDER", parse_date_order, &job.date_order, "dmy, mdy or ymd, for dates like 03/04/13"},
        {"device", 0, "DEVICE", parse_device, (void *)&job.device,
         "cpu, cuda, or auto for a GPU if there is one that\npasses a short trial (cpu)"},
        {}};
    const command_spec command = {
        .name = "sample",
        .usage = "MODEL -o OUT [OPTION...]",
        .description = "Makes new trips. As CSV they have the columns trip_id,time,lon,lat. What is not given\n"
                       "follows the real trips, and open departures fall in their period.",
        .examples = "  tsg sample city.tsg -n 100000 -o synthetic.csv.gz\n"
                    "  tsg sample city.tsg -n 10 --from -8.67,41.237 --depart 2026-03-02T03:00 -o -\n"
                    "  tsg sample city.tsg --start 2026-03-02 --days 7 --scale 2 --step 5 -o week.csv",
        .files = "the model",
        .options = options,
        .divides = true};
    int exit_code = exit_done;
    if (!parse_command_line(&command, argc, argv, &job.line, &exit_code))
        return exit_code;
    const char *complaint = complaint_about(&job);
    if (complaint)
        return usage_error(command.name, "%s", complaint);
    divide_among_ranks(&job);
    return run_command(&job.line, work, &job);
}

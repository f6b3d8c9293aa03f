#include "town.h"

#include "io/number.h"

#include <getopt.h>
#include <string.h>

static constexpr char usage[] = "Usage: tsg-town [OPTION]... MAP.osm TRIPS.csv\n"
                                "Makes up a town and the trips of its taxis. A name that ends in .gz is compressed.\n\n"
                                "  --size METRES   the town's width, 2000 to 200000 (4400)\n"
                                "  --vehicles N    each makes about 10 trips a day (80)\n"
                                "  --days N        from a Monday (7)\n"
                                "  --seed N        (1)\n";

enum { SIZE, VEHICLES, DAYS, SEED, OPTION_COUNT };

static bool parse_options(int count, char **arguments, int64_t values[static OPTION_COUNT])
{
    static const struct option options[] = {{"size", required_argument, nullptr, SIZE},
                                            {"vehicles", required_argument, nullptr, VEHICLES},
                                            {"days", required_argument, nullptr, DAYS},
                                            {"seed", required_argument, nullptr, SEED},
                                            {}};
    static const int64_t lowest[] = {2000, 1, 1, 0}, highest[] = {200'000, 100'000, 1000, INT64_MAX};
    for (int option = 0; (option = getopt_long(count, arguments, "", options, nullptr)) != -1;) {
        if (option >= OPTION_COUNT)
            return false;
        const char *end = optarg + strlen(optarg);
        if (tsg_scan_integer(optarg, end, &values[option]) != end || values[option] < lowest[option] ||
            values[option] > highest[option])
            return false;
    }
    return count - optind == 2;
}

static nn_status write_files(town *place, const int64_t *values, tsg_output *map, tsg_output *trips)
{
    NN_TRY(plan_town(place));
    write_osm(place, tsg_output_stream(map));
    NN_TRY(write_trips(place, (int)values[VEHICLES], (int)values[DAYS], tsg_output_stream(trips)));
    NN_TRY(tsg_output_commit(map));
    return tsg_output_commit(trips);
}

static nn_status make_town(nn_context *context, const int64_t *values, const char *map_path, const char *trips_path)
{
    town place = {.context = context, .seed = (uint64_t)values[SEED], .radius_m = (float)values[SIZE] / 2};
    tsg_output *map = nullptr, *trips = nullptr;
    nn_status status = tsg_output_open(context, map_path, TSG_ACCESS_USUAL, &map);
    if (status == NN_OK)
        status = tsg_output_open(context, trips_path, TSG_ACCESS_USUAL, &trips);
    if (status == NN_OK)
        status = write_files(&place, values, map, trips);
    tsg_output_destroy(map);
    tsg_output_destroy(trips);
    nn_free(context, place.junctions);
    nn_free(context, place.lanes);
    return status;
}

int main(int count, char **arguments)
{
    int64_t values[] = {[SIZE] = 4400, [VEHICLES] = 80, [DAYS] = 7, [SEED] = 1};
    if (count == 2 && strcmp(arguments[1], "--help") == 0)
        return fputs(usage, stdout) == EOF;
    if (!parse_options(count, arguments, values)) {
        fputs(usage, stderr);
        return 2;
    }
    nn_context *context = nullptr;
    nn_status status = nn_context_create(&(nn_context_options){.threads = 1}, &context);
    if (status == NN_OK)
        status = make_town(context, values, arguments[optind], arguments[optind + 1]);
    if (status != NN_OK)
        fprintf(stderr, "tsg-town: %s\n", context ? nn_error(context) : "out of memory");
    nn_context_destroy(context);
    return status != NN_OK;
}

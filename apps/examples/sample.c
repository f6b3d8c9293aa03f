/* Sampling inside a host program: a morning's traffic, fix by fix, as a tracking server would get it.
 *
 *     sample MODEL
 *
 * It loads the model from its own buffer, so it needs no library but tsg's two, Jansson and the C library. */
#include <tsg.h>

#include <inttypes.h>
#include <stdlib.h>

/* Null on failure. A host might as well have the bytes from a database, or from #embed. */
static void *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return nullptr;
    const long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *bytes = length > 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)length) : nullptr;
    *size = bytes ? fread(bytes, 1, (size_t)length, file) : 0;
    (void)fclose(file);
    return bytes;
}

static nn_status print_until(tsg_fleet *fleet, double end_s)
{
    puts("trip_id,time,lon,lat,km_h,heading");
    while (!tsg_fleet_is_done(fleet)) {
        tsg_fleet_fix next;
        NN_TRY(tsg_fleet_next(fleet, &next));
        if (next.fix.time_s >= end_s)
            break;
        printf("%" PRId64 ",%.1f,%.6f,%.6f,%.1f,%.0f\n", next.trip_id, next.fix.time_s, next.fix.lon, next.fix.lat,
               3.6 * next.speed_m_per_s, next.heading_deg);
    }
    return NN_OK;
}

static nn_status simulate(const tsg_model *model)
{
    const tsg_calendar monday = {.start_s = 1'803'888'000, .days = 1}; /* 2027-03-01 08:00 UTC */
    tsg_fleet *fleet = nullptr;
    NN_TRY(tsg_fleet_create(model, &(tsg_sample_options){.seed = 1, .calendar = &monday}, &fleet));
    const nn_status status = print_until(fleet, monday.start_s + 3600);
    tsg_fleet_destroy(fleet);
    return status;
}

int main(int argc, char **argv)
{
    size_t size = 0;
    void *bytes = argc == 2 ? read_file(argv[1], &size) : nullptr;
    if (!bytes) {
        fputs("Usage: sample MODEL, where MODEL is a file that can be read\n", stderr);
        return 2;
    }
    nn_context *context = nullptr;
    tsg_model *model = nullptr;
    nn_status status = nn_context_create(&(nn_context_options){.threads = 1}, &context);
    if (status == NN_OK)
        status = tsg_model_decode(context, bytes, size, &model);
    free(bytes);
    if (status == NN_OK)
        status = simulate(model);
    if (status != NN_OK)
        fprintf(stderr, "sample: %s\n", context ? nn_error(context) : "cannot start");
    tsg_model_destroy(model);
    nn_context_destroy(context);
    return status != NN_OK;
}

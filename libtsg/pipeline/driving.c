/* The default preset as a method of the pipeline. */
#include "drive/parts.h"
#include "pipeline/model.h"

static nn_status open_drive(tsg_model *model)
{
    tsg_drive *drive = nullptr;
    NN_TRY(tsg_drive_open(model->context, &model->frame, &model->settings.drive, model->archive, &drive));
    model->trained = drive;
    model->info.step_s = tsg_drive_step_s(drive);
    return NN_OK;
}

static void close_drive(nn_context *, void *trained)
{
    tsg_drive_close(trained);
}

static bool reaches(const void *trained, tsg_point place)
{
    return tsg_drive_reaches(trained, place);
}

static nn_status start(const tsg_model *model, tsg_driver_options options, void **maker, size_t *capacity)
{
    tsg_driver *driver = nullptr;
    NN_TRY(tsg_driver_create(model->trained, options, &driver));
    *maker = driver;
    *capacity = tsg_driver_capacity(driver);
    return NN_OK;
}

static void stop(nn_context *, void *driver)
{
    tsg_driver_destroy(driver);
}

static nn_status make(void *driver, uint64_t first_trip, const tsg_wish wishes[], size_t count)
{
    return tsg_driver_make(driver, first_trip, wishes, count, &(const tsg_driven_trip *){});
}

static nn_status take(void *driver, size_t slot, tsg_driven_trip *trip)
{
    *trip = ((const tsg_driver *)driver)->trips[slot];
    return NN_OK;
}

static nn_status visits(const void *driver, size_t slot, tsg_road_visits *roads)
{
    return tsg_driver_visits(driver, slot, roads);
}

const tsg_method tsg_driving_method = {
    .sections = {{&tsg_drive_table, offsetof(tsg_settings, drive)}},
    .open = open_drive,
    .close = close_drive,
    .reaches = reaches,
    .start = start,
    .stop = stop,
    .make = make,
    .take = take,
    .visits = visits,
};

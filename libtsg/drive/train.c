/* Trains the default preset. Each part goes into the archive, and the later ones open it from there. */
#include "drive/rehearsal.h"

static nn_status train(nn_context *context, const tsg_drive_lesson *lesson, nn_archive *archive, tsg_drive **opened,
                       tsg_real_fleet *fleet)
{
    NN_TRY(tsg_roads_build(context, lesson->map, lesson->frame, archive));
    NN_TRY(tsg_drive_open_roads(context, lesson->frame, lesson->settings, archive, opened));
    tsg_drive *drive = *opened;
    const tsg_roads *roads = &drive->roads;
    NN_TRY(tsg_real_fleet_match(context, lesson->trips, lesson->blurs, roads, lesson->support, fleet));

    tsg_usage usage = {};
    NN_TRY(tsg_usage_learn(&drive->arena, roads, fleet, &usage));
    NN_TRY(tsg_array_save(archive, "roads.usage", NN_U8, 2 * roads->stretch_count, sizeof *usage.lanes, usage.lanes));
    NN_TRY(tsg_ends_learn(&drive->arena, roads, fleet, usage.lanes, &drive->ends));

    tsg_plan *plans = nullptr;
    TSG_TAKE(&drive->arena, plans, fleet->count);
    tsg_random random = {.key = tsg_random_key(lesson->seed, "blur")};
    for (int i = 0; i < fleet->count; i++) {
        tsg_plan_of(lesson->frame, fleet->journeys[i].trip, &plans[i]);
        if (tsg_is_blurred(&fleet->journeys[i]))
            tsg_plan_blur(&plans[i], fleet->journeys[i].blurs, &random);
    }
    NN_TRY(tsg_planner_train(context, lesson, plans, fleet->count, archive));
    NN_TRY(tsg_fixes_train(lesson, roads, fleet, &usage, archive));
    NN_TRY(tsg_drive_open_stages(drive, archive));
    return tsg_rehearse(lesson, drive, fleet, plans, archive);
}

nn_status tsg_drive_train(nn_context *context, const tsg_drive_lesson *lesson, nn_archive *archive)
{
    tsg_drive *drive = nullptr;
    tsg_real_fleet fleet = {.context = context};
    const nn_status status = train(context, lesson, archive, &drive, &fleet);
    tsg_real_fleet_free(&fleet);
    tsg_drive_close(drive);
    return status;
}

/* How the default preset learns: on the map's roads, or else on those that it finds. */
#include "infer/infer.h"
#include "map/raster.h"
#include "pipeline/teacher.h"

static nn_status train(nn_context *context, const tsg_lesson *lesson, nn_archive *archive)
{
    tsg_drive_lesson own = {.frame = lesson->frame,
                            .trips = lesson->trips,
                            .blurs = lesson->blurs,
                            .map = lesson->map,
                            .settings = &lesson->settings->drive,
                            .support = lesson->support,
                            .seed = lesson->seed,
                            .effort = lesson->effort,
                            .keep_critics = lesson->keep_critics,
                            .checkpoint = lesson->checkpoint};
    if (own.map && tsg_map_has_roads(own.map))
        return tsg_drive_train(context, &own, archive);
    tsg_map *inferred = nullptr;
    nn_status status = tsg_infer_roads(context, &own, &inferred);
    own.map = inferred;
    if (status == NN_OK)
        status = tsg_drive_train(context, &own, archive);
    tsg_map_destroy(inferred);
    return status;
}

const tsg_teacher tsg_driving_teacher = {.blurs_ends = true, .train = train};

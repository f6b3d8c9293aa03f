#include "tsg/support/village.h"

#include "stage2/path.h"
#include "tsg/support/scratch.h"

static constexpr int most_fixes = 100;

tsg_grid village_grid(void)
{
    const double side_degrees = 1000 / tsg_metres_per_degree;
    const tsg_frame frame = tsg_frame_of((tsg_box){10, 0, 10 + side_degrees, side_degrees});
    return tsg_grid_of(&frame, 2);
}

static void add_trip(tsg_builder *builder, const village_route *route, int number)
{
    const tsg_grid grid = village_grid();
    tsg_path_cursor cursor = {.points = route->line, .count = route->point_count};
    tsg_fix fixes[most_fixes];
    int count = 0;
    for (; count < most_fixes && cursor.passed + 1 < cursor.count; count++) {
        fixes[count].time_s = 1e9 + 1000 * number + 3 * count;
        const tsg_point point = tsg_path_advance(&cursor, 30 * (float)count);
        tsg_frame_unproject(&grid.frame, point, &fixes[count].lon, &fixes[count].lat);
    }
    const char vehicle[] = {(char)('a' + route->first_vehicle + number % route->vehicles), 0};
    assert_int_equal(tsg_builder_add(builder, &(tsg_trip){vehicle, fixes, (size_t)count}), NN_OK);
}

tsg_trips *village_trips(nn_context *context, const village_route routes[], int count)
{
    tsg_builder *builder = nullptr;
    assert_int_equal(tsg_builder_create(context, nullptr, &builder), NN_OK);
    for (int i = 0; i < count; i++)
        for (int number = 0; number < routes[i].trips; number++)
            add_trip(builder, &routes[i], number);
    tsg_trips *trips = nullptr;
    assert_int_equal(tsg_builder_finish(builder, &trips), NN_OK);
    tsg_builder_destroy(builder);
    return trips;
}

#include "town.h"

#include <math.h>

nn_status add_junction(town *place, tsg_point at, bool on_main_road)
{
    NN_TRY(nn_reserve(place->context, &place->junctions, &place->junction_capacity, place->junction_count + 1,
                      sizeof(junction)));
    place->junctions[place->junction_count++] = (junction){.at = at, .first_exit = -1, .on_main_road = on_main_road};
    return NN_OK;
}

static void add_lane(town *place, int from, int to, road_kind kind, bool one_way)
{
    place->lanes[place->lane_count] = (lane){from, to, place->junctions[from].first_exit, kind, one_way};
    place->junctions[from].first_exit = (int)place->lane_count++;
}

nn_status add_street(town *place, int from, int to, road_kind kind, bool one_way)
{
    NN_TRY(nn_reserve(place->context, &place->lanes, &place->lane_capacity, place->lane_count + 2, sizeof(lane)));
    add_lane(place, from, to, kind, one_way);
    if (!one_way)
        add_lane(place, to, from, kind, one_way);
    return NN_OK;
}

/* Spreads from the centre along the lanes, and against them, until neither set grows. */
nn_status mark_network(town *place)
{
    struct {
        bool from_centre, to_centre;
    } *reach = nn_alloc(place->context, place->junction_count, sizeof *reach);
    if (!reach)
        return NN_ERROR_MEMORY;
    reach[0].from_centre = reach[0].to_centre = true;
    for (bool grown = true; grown;) {
        grown = false;
        for (size_t i = 0; i < place->lane_count; i++) {
            const int from = place->lanes[i].from, to = place->lanes[i].to;
            grown |=
                (reach[from].from_centre && !reach[to].from_centre) || (reach[to].to_centre && !reach[from].to_centre);
            reach[to].from_centre |= reach[from].from_centre;
            reach[from].to_centre |= reach[to].to_centre;
        }
    }
    for (size_t i = 0; i < place->junction_count; i++)
        place->junctions[i].in_network = reach[i].from_centre && reach[i].to_centre;
    nn_free(place->context, reach);
    return NN_OK;
}

float distance_m(tsg_point a, tsg_point b)
{
    return hypotf(a.x_m - b.x_m, a.y_m - b.y_m);
}

float speed_limit_m_s(road_kind kind)
{
    static const float km_h[] = {[RESIDENTIAL] = 28, [TERTIARY] = 38, [SECONDARY] = 45,
                                 [PRIMARY] = 50,     [RING] = 70,     [ROUNDABOUT] = 28};
    return km_h[kind] / 3.6F;
}

/* The town lies in the open Atlantic, where nobody will take it for a real one. */
void degrees_of(tsg_point at, double *lon, double *lat)
{
    const tsg_frame centre = tsg_frame_of((tsg_box){-20, 45, -20, 45});
    tsg_frame_unproject(&centre, at, lon, lat);
}

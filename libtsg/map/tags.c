#include "map/tags.h"

#include <stdcountof.h>

struct tsg_highway {
    const char *value;
    tsg_road_class road_class;
    bool link;
    bool needs_permission; /* A road only where a tag lets motor vehicles in. */
};

static const struct tsg_highway highways[] = {
    {"residential", .road_class = TSG_ROAD_MINOR},
    {"service", .road_class = TSG_ROAD_SERVICE},
    {"unclassified", .road_class = TSG_ROAD_MINOR},
    {"living_street", .road_class = TSG_ROAD_MINOR},
    {"road", .road_class = TSG_ROAD_MINOR},
    {"tertiary", .road_class = TSG_ROAD_TERTIARY},
    {"tertiary_link", .road_class = TSG_ROAD_TERTIARY, .link = true},
    {"secondary", .road_class = TSG_ROAD_SECONDARY},
    {"secondary_link", .road_class = TSG_ROAD_SECONDARY, .link = true},
    {"primary", .road_class = TSG_ROAD_PRIMARY},
    {"primary_link", .road_class = TSG_ROAD_PRIMARY, .link = true},
    {"trunk", .road_class = TSG_ROAD_TRUNK},
    {"trunk_link", .road_class = TSG_ROAD_TRUNK, .link = true},
    {"motorway", .road_class = TSG_ROAD_MOTORWAY},
    {"motorway_link", .road_class = TSG_ROAD_MOTORWAY, .link = true},
    {"track", .road_class = TSG_ROAD_SERVICE, .needs_permission = true},
    {"pedestrian", .road_class = TSG_ROAD_SERVICE, .needs_permission = true},
};

/* From the most general to the most specific, which overrides the others. Ranks count from 1. */
static constexpr char access_keys[] = "access vehicle motor_vehicle motorcar";
static constexpr int motor_vehicle_rank = 3;

static bool is_any(tsg_text text, const char *words)
{
    return tsg_word_index(text, words) >= 0;
}

static bool is(tsg_text text, const char *word)
{
    return tsg_text_equal(text, tsg_text_of(word));
}

static const struct tsg_highway *find_highway(tsg_text value)
{
    for (size_t i = 0; i < countof(highways); i++)
        if (is(value, highways[i].value))
            return &highways[i];
    return nullptr;
}

static tsg_direction direction_of(tsg_text value)
{
    if (is_any(value, "yes true 1"))
        return TSG_FORWARD;
    if (is_any(value, "-1 reverse"))
        return TSG_BACKWARD;
    return TSG_BOTH_WAYS; /* Also "reversible" and "alternating": each direction has its turn. */
}

/* Private roads stay in, as trips start and end on them. */
static void add_access(tsg_way_tags *tags, tsg_text key, tsg_text value)
{
    const int rank = tsg_word_index(key, access_keys) + 1;
    if (rank > tags->access_rank) {
        tags->access_rank = rank;
        tags->barred = is_any(value, "no agricultural forestry");
    }
}

void tsg_way_tags_add(tsg_way_tags *tags, tsg_text key, tsg_text value)
{
    if (is(key, "highway"))
        tags->highway = find_highway(value);
    else if (is(key, "oneway"))
        tags->direction = direction_of(value);
    else if (is(key, "junction"))
        tags->roundabout = is_any(value, "roundabout circular");
    else if (is(key, "area"))
        tags->area = is(value, "yes");
    else if (is(key, "waterway"))
        tags->river = is(value, "river");
    else
        add_access(tags, key, value);
}

tsg_way_meaning tsg_way_meaning_of(const tsg_way_tags *tags)
{
    const struct tsg_highway *highway = tags->highway;
    if (!highway || tags->area || tags->barred || (highway->needs_permission && tags->access_rank < motor_vehicle_rank))
        return (tsg_way_meaning){.kind = tags->river ? TSG_WAY_RIVER : TSG_WAY_OTHER, .direction = TSG_BOTH_WAYS};

    const bool implies_one_way = tags->roundabout || (highway->road_class == TSG_ROAD_MOTORWAY && !highway->link);
    const tsg_direction implied = implies_one_way ? TSG_FORWARD : TSG_BOTH_WAYS;
    return (tsg_way_meaning){.kind = TSG_WAY_ROAD,
                             .road_class = highway->road_class,
                             .link = highway->link,
                             .direction = tags->direction == TSG_DIRECTION_UNSAID ? implied : tags->direction};
}

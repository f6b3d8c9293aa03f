#include "map/tags.h"

#include <stdcountof.h>
#include <string.h>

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

/* From the most general to the most specific, which overrides the others. */
static const char *const access_keys[] = {"access", "vehicle", "motor_vehicle", "motorcar"};
static constexpr int motor_vehicle_rank = 3;

tsg_tag_text tsg_tag_text_of(const char *text)
{
    return (tsg_tag_text){text, strlen(text)};
}

bool tsg_tag_text_is(tsg_tag_text text, const char *word)
{
    return text.size == strlen(word) && memcmp(text.bytes, word, text.size) == 0;
}

static const struct tsg_highway *find_highway(tsg_tag_text value)
{
    for (size_t i = 0; i < countof(highways); i++)
        if (tsg_tag_text_is(value, highways[i].value))
            return &highways[i];
    return nullptr;
}

static tsg_direction direction_of(tsg_tag_text value)
{
    if (tsg_tag_text_is(value, "yes") || tsg_tag_text_is(value, "true") || tsg_tag_text_is(value, "1"))
        return TSG_FORWARD;
    if (tsg_tag_text_is(value, "-1") || tsg_tag_text_is(value, "reverse"))
        return TSG_BACKWARD;
    return TSG_BOTH_WAYS; /* Also "reversible" and "alternating": each direction has its turn. */
}

/* Private roads stay in, as trips start and end on them. */
static void add_access(tsg_way_tags *tags, tsg_tag_text key, tsg_tag_text value)
{
    for (int rank = tags->access_rank + 1; rank <= (int)countof(access_keys); rank++)
        if (tsg_tag_text_is(key, access_keys[rank - 1])) {
            tags->access_rank = rank;
            tags->barred = tsg_tag_text_is(value, "no") || tsg_tag_text_is(value, "agricultural") ||
                           tsg_tag_text_is(value, "forestry");
        }
}

void tsg_way_tags_add(tsg_way_tags *tags, tsg_tag_text key, tsg_tag_text value)
{
    if (tsg_tag_text_is(key, "highway"))
        tags->highway = find_highway(value);
    else if (tsg_tag_text_is(key, "oneway"))
        tags->direction = direction_of(value);
    else if (tsg_tag_text_is(key, "junction"))
        tags->roundabout = tsg_tag_text_is(value, "roundabout") || tsg_tag_text_is(value, "circular");
    else if (tsg_tag_text_is(key, "area"))
        tags->area = tsg_tag_text_is(value, "yes");
    else if (tsg_tag_text_is(key, "waterway"))
        tags->river = tsg_tag_text_is(value, "river");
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

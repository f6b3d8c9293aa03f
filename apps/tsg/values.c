/* The values of options. The program never calls setlocale(), so the decimal mark is always a point. */
#include "options.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

const char *parse_text(const char *text, void *target)
{
    *(const char **)target = text;
    return *text ? nullptr : "some text";
}

const char *parse_text_list(const char *text, void *target)
{
    text_list *list = target;
    return parse_text(text, (void *)&list->items[list->count++]);
}

static bool read_whole(const char *text, uint64_t least, uint64_t most, uint64_t *value)
{
    char *end = nullptr;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && *end == '\0' && errno == 0 && *value >= least && *value <= most;
}

const char *parse_seed(const char *text, void *target)
{
    return read_whole(text, 0, UINT64_MAX, target) ? nullptr : "a whole number from 0 to 2^64 - 1";
}

const char *parse_count(const char *text, void *target)
{
    return read_whole(text, 1, INT64_MAX, target) ? nullptr : "a whole number above 0";
}

static bool read_int(const char *text, int most, int *target)
{
    uint64_t value = 0;
    if (!read_whole(text, 1, (uint64_t)most, &value))
        return false;
    *target = (int)value;
    return true;
}

const char *parse_small(const char *text, void *target)
{
    return read_int(text, 1024, target) ? nullptr : "a whole number from 1 to 1024";
}

const char *parse_shard(const char *text, void *target)
{
    shard *part = target;
    char *slash = nullptr;
    const unsigned long index = strtoul(text, &slash, 10);
    const bool fits = *text >= '0' && *text <= '9' && *slash == '/' && read_int(slash + 1, 1'000'000, &part->count) &&
                      index < (unsigned long)part->count;
    part->index = (int)index;
    return fits ? nullptr : "I/K, where I counts from 0 to K - 1";
}

const char *parse_days(const char *text, void *target)
{
    return read_int(text, 36'525, target) ? nullptr : "a whole number from 1 to 36525";
}

static bool read_number(const char *text, double *value)
{
    char *end = nullptr;
    *value = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}

const char *parse_positive(const char *text, void *target)
{
    return read_number(text, target) && *(double *)target > 0 ? nullptr : "a number above 0";
}

const char *parse_factor(const char *text, void *target)
{
    optional_number *factor = target;
    factor->given = true;
    return read_number(text, &factor->value) && factor->value >= 0 ? nullptr : "a number, 0 or more";
}

/* Longitudes and latitudes in turn, with commas between. */
static bool read_degrees(const char *text, int count, double degrees[])
{
    for (int i = 0; i < count; i++) {
        char *end = nullptr;
        degrees[i] = strtod(text, &end);
        if (end == text || *end != (i + 1 < count ? ',' : '\0') || !(fabs(degrees[i]) <= (i % 2 ? 90 : 180)))
            return false;
        text = end + 1;
    }
    return true;
}

const char *parse_place(const char *text, void *target)
{
    double degrees[2];
    if (!read_degrees(text, 2, degrees))
        return "LONGITUDE,LATITUDE in degrees";
    *(optional_place *)target = (optional_place){{degrees[0], degrees[1]}, true};
    return nullptr;
}

const char *parse_box(const char *text, void *target)
{
    double edges[4];
    if (!read_degrees(text, 4, edges))
        return "WEST,SOUTH,EAST,NORTH in degrees";
    const tsg_box box = {edges[0], edges[1], edges[2], edges[3]};
    const bool crosses_180th_meridian = box.west - box.east > 180;
    if (box.south >= box.north || (box.west >= box.east && !crosses_180th_meridian))
        return "WEST,SOUTH,EAST,NORTH, with west below east and south below north";
    *(optional_box *)target = (optional_box){box, true};
    return nullptr;
}

const char *parse_date_order(const char *text, void *target)
{
    static const char *const names[] = {
        [TSG_DATE_AUTO] = "auto", [TSG_DATE_DMY] = "dmy", [TSG_DATE_MDY] = "mdy", [TSG_DATE_YMD] = "ymd"};
    for (tsg_date_order order = TSG_DATE_AUTO; order <= TSG_DATE_YMD; order++) {
        *(tsg_date_order *)target = order;
        if (strcasecmp(text, names[order]) == 0)
            return nullptr;
    }
    return "dmy, mdy or ymd";
}

const char *parse_mode(const char *text, void *target)
{
    for (tsg_mode mode = 0; mode < TSG_MODE_COUNT; mode++) {
        *(tsg_mode *)target = mode;
        if (strcasecmp(text, tsg_mode_name(mode)) == 0)
            return nullptr;
    }
    return "car, bus, bike or foot";
}

const char *parse_device(const char *text, void *target)
{
    *(const char **)target = text;
    const bool is_known = strcmp(text, "auto") == 0 || strcmp(text, "cpu") == 0 || strcmp(text, "cuda") == 0;
    return is_known ? nullptr : "auto, cpu or cuda";
}

bool is_plain_file(const char *path)
{
    struct stat facts;
    return strcmp(path, "-") != 0 && (stat(path, &facts) != 0 || S_ISREG(facts.st_mode));
}

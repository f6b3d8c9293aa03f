#include "trips/polyline.h"

#include "io/number.h"

#include <math.h>

static bool take_mark(tsg_text *text, char mark)
{
    text->start = tsg_skip_blanks(text->start, text->end);
    return tsg_take(text, mark);
}

static bool take_coordinate(tsg_text *text, double *value)
{
    text->start = tsg_skip_blanks(text->start, text->end);
    const char *after = tsg_scan_number(text->start, text->end, '.', value);
    if (after) {
        text->start = after;
        return true;
    }
    *value = NAN;
    return tsg_strip_prefix(text, "nan null none");
}

static bool take_point(tsg_text *text, double *lon, double *lat)
{
    return take_mark(text, '[') && take_coordinate(text, lon) && take_mark(text, ',') && take_coordinate(text, lat) &&
           take_mark(text, ']');
}

nn_status tsg_scan_polyline(nn_context *context, tsg_text text, tsg_polyline *line)
{
    line->count = 0;
    line->broken = text.start < text.end;
    if (!take_mark(&text, '['))
        return NN_OK;
    for (; !take_mark(&text, ']'); line->count++) {
        if (line->count == line->capacity)
            NN_TRY(nn_reserve(context, (void *)&line->points, &line->capacity, line->count + 1, sizeof *line->points));
        if ((line->count > 0 && !take_mark(&text, ',')) ||
            !take_point(&text, &line->points[line->count].lon, &line->points[line->count].lat))
            return NN_OK;
    }
    line->broken = text.start < text.end;
    return NN_OK;
}

/* What the formats of written trips share. */
#pragma once

#include "trips/layout.h"
#include "trips/store.h"

constexpr size_t tsg_writer_buffer_size = 128 << 10;

typedef struct tsg_trip_format {
    const char *endings;
    const char *head, *tail; /* Of the file. Null for a format that writes its own. */
    nn_status (*add)(tsg_writer *writer, const tsg_stored_trip *trip);
    nn_status (*finish)(tsg_writer *writer); /* May be null. */
} tsg_trip_format;

struct tsg_writer {
    nn_context *context;
    const tsg_trip_format *format;
    tsg_output *output;
    bool has_vehicles, is_closed;
    uint64_t first_id, trip_count;
    tsg_stored_fix *fixes;
    size_t fix_capacity;
    struct tsg_sumo_trips *sumo;
    size_t used;
    char buffer[tsg_writer_buffer_size];
};

/* Of the trip in hand. */
static inline uint64_t tsg_writer_id(const tsg_writer *writer)
{
    return writer->first_id + writer->trip_count;
}

extern const tsg_trip_format tsg_csv_format, tsg_geojson_format, tsg_gpx_format, tsg_sumo_format;
/* Null for a name that stands for some other format. */
const tsg_trip_format *tsg_trip_format_for(const char *path);
void tsg_sumo_trips_destroy(nn_context *context, struct tsg_sumo_trips *trips);

/* Text is put at `*text`, which has room for this much, and kept by passing its end to tsg_writer_keep(). */
constexpr size_t tsg_writer_room_size = 512;
[[nodiscard]] nn_status tsg_writer_room(tsg_writer *writer, char **text);
[[nodiscard]] nn_status tsg_writer_put(tsg_writer *writer, const char *text);

static inline void tsg_writer_keep(tsg_writer *writer, const char *end)
{
    writer->used = (size_t)(end - writer->buffer);
}

static inline char *tsg_put_digits(char *text, uint64_t value, int count)
{
    for (int i = count - 1; i >= 0; i--, value /= 10)
        text[i] = (char)('0' + value % 10);
    return text + count;
}

static inline char *tsg_put_integer(char *text, uint64_t value)
{
    int count = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        count++;
    return tsg_put_digits(text, value, count);
}

static inline char *tsg_put_degrees(char *text, int32_t degrees_e7)
{
    constexpr uint32_t unit = (uint32_t)tsg_units_per_degree;
    if (degrees_e7 < 0)
        *text++ = '-';
    const uint32_t size = degrees_e7 < 0 ? -(uint32_t)degrees_e7 : (uint32_t)degrees_e7;
    text = tsg_put_integer(text, size / unit);
    *text++ = '.';
    return tsg_put_digits(text, size % unit, tsg_own_decimals);
}

/* "lon,lat" */
static inline char *tsg_put_place(char *text, tsg_stored_fix fix)
{
    text = tsg_put_degrees(text, fix.lon_e7);
    *text++ = ',';
    return tsg_put_degrees(text, fix.lat_e7);
}

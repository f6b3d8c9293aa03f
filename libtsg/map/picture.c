/* Reads a PNG or JPEG map. stb_image checks no sums and fills in a short JPEG, so the files are checked first. */
#include "geo/box.h"
#include "map/readers.h"
#include "map/world_file.h"

#include <endian.h>
#include <math.h>
#include <stb/stb_image.h>
#include <string.h>
#include <zlib.h>

static constexpr size_t max_file_size = 256 << 20;
static constexpr int max_megapixels = 250; /* A city of 30 km at 2 m a pixel. It takes 2 GB while it is read. */
static constexpr double box_margin_m = 500;

static uint32_t big_endian_at(const uint8_t *bytes)
{
    uint32_t value = 0;
    memcpy(&value, bytes, sizeof value);
    return be32toh(value);
}

/* After the signature, each chunk is a length, a type, the data, and the CRC of those two. */
static const char *png_fault(const uint8_t *bytes, size_t size)
{
    for (size_t at = 8; at + 12 <= size;) {
        const size_t length = big_endian_at(bytes + at);
        if (length > size - at - 12)
            break;
        if (crc32_z(0, bytes + at + 4, length + 4) != big_endian_at(bytes + at + 8 + length))
            return "the data is damaged";
        if (memcmp(bytes + at + 4, "IEND", 4) == 0)
            return nullptr;
        at += length + 12;
    }
    return "the file is cut off";
}

/* The marker for the end of the picture must follow the last one that starts a scan. */
static const char *jpeg_fault(const uint8_t *bytes, size_t size)
{
    for (size_t at = size - 1; at > 0 && memcmp(bytes + at - 1, "\xff\xda", 2) != 0; at--)
        if (memcmp(bytes + at - 1, "\xff\xd9", 2) == 0)
            return nullptr;
    return "the file is cut off";
}

typedef struct pixel_window {
    int left, top, right, bottom;
} pixel_window;

static int clamped(double value, int limit)
{
    return (int)fmin(fmax(value, 0), limit);
}

static pixel_window window_around(const tsg_picture *picture, tsg_box box)
{
    const double span_lon = box.east - box.west + (box.east < box.west ? 360 : 0);
    if (span_lon >= 180) /* Its corners may lie on the far side of the Earth. */
        return (pixel_window){0, 0, picture->width, picture->height};
    pixel_window window = {picture->width, picture->height, 0, 0};
    for (int corner = 0; corner < 4; corner++) {
        const tsg_pixel_place place = tsg_place_in_picture(&picture->placement, corner % 2 ? box.east : box.west,
                                                           corner / 2 ? box.north : box.south);
        window.left = clamped(place.column - 1, window.left);
        window.top = clamped(place.row - 1, window.top);
        window.right = clamped(fmax(place.column + 2, window.right), picture->width);
        window.bottom = clamped(fmax(place.row + 2, window.bottom), picture->height);
    }
    return window;
}

static nn_status keep_window(nn_context *context, tsg_picture *picture, const uint8_t *pixels, pixel_window window)
{
    const int width = window.right - window.left, height = window.bottom - window.top;
    picture->pixels = nn_resize(context, nullptr, (size_t)width * height, 4);
    if (!picture->pixels)
        return NN_ERROR_MEMORY;
    for (int row = 0; row < height; row++)
        memcpy(picture->pixels + (size_t)row * width * 4,
               pixels + ((size_t)(window.top + row) * picture->width + window.left) * 4, (size_t)width * 4);
    picture->width = width;
    picture->height = height;
    tsg_placement_shift(&picture->placement, window.left, window.top);
    return NN_OK;
}

static nn_status decode(tsg_map *map, const char *path, const uint8_t *bytes, size_t size, const tsg_box *box)
{
    nn_context *context = map->context;
    tsg_picture *picture = &map->picture;
    const char *fault = bytes[1] == 'P' ? png_fault(bytes, size) : jpeg_fault(bytes, size);
    if (fault)
        return nn_fail(context, NN_ERROR_DATA, "%s: %s", path, fault);
    int channels = 0;
    if (!stbi_info_from_memory(bytes, (int)size, &picture->width, &picture->height, &channels) ||
        (int64_t)picture->width * picture->height > max_megapixels * INT64_C(1'000'000))
        return nn_fail(context, NN_ERROR_DATA, "%s: the picture has more than %d million pixels, or an unknown header",
                       path, max_megapixels);
    NN_TRY(
        tsg_read_world_file(context, path, picture->width, picture->height, &picture->placement, &map->summary.extent));
    map->summary.width = picture->width;
    map->summary.height = picture->height;

    uint8_t *pixels = stbi_load_from_memory(bytes, (int)size, &picture->width, &picture->height, &channels, 4);
    if (!pixels)
        return nn_fail(context, NN_ERROR_DATA, "%s: cannot decode the picture: %s", path, stbi_failure_reason());
    const tsg_box area = box ? tsg_box_grown(*box, box_margin_m) : tsg_whole_earth;
    const nn_status status = keep_window(context, picture, pixels, window_around(picture, area));
    stbi_image_free(pixels);
    return status;
}

nn_status tsg_read_picture(tsg_map *map, tsg_input *input, const char *path, const tsg_box *box)
{
    char *bytes = nullptr;
    size_t size = 0;
    NN_TRY(tsg_input_read_all(input, max_file_size, &bytes, &size));
    const nn_status status = decode(map, path, (const uint8_t *)bytes, size, box);
    nn_free(map->context, bytes);
    return status;
}

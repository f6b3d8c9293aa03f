#include "map/world_file.h"

#include "geo/box.h"
#include "io/input.h"
#include "io/number.h"

#include <limits.h>
#include <math.h>
#include <stdcountof.h>
#include <string.h>
#include <unistd.h>

static constexpr size_t max_file_size = 4096;
static constexpr double mercator_radius_m = 6'378'137; /* EPSG:3857 */
static constexpr double radians_per_degree = M_PI / 180;
/* Pixels of street maps are under 0.01 degrees (a kilometre) and over 0.01 metres, which tells the units apart. */
static constexpr double max_pixel_degrees = 0.01;

static bool find_world_file(const char *path, char found[static PATH_MAX])
{
    static const char *const extensions[] = {"pgw", "jgw", "pngw", "jpgw", "jpegw", "wld", "PGW", "JGW", "WLD"};
    const char *dot = strrchr(path, '.');
    const int stem = (int)(dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path));
    const bool jpeg = dot && (dot[1] == 'j' || dot[1] == 'J');
    for (size_t i = 0; i < countof(extensions); i++) {
        const bool for_other_format = strchr(jpeg ? "pP" : "jJ", extensions[i][0]);
        if (!for_other_format && snprintf(found, PATH_MAX, "%.*s.%s", stem, path, extensions[i]) < PATH_MAX &&
            access(found, F_OK) == 0)
            return true;
    }
    return false;
}

static nn_status read_numbers(nn_context *context, const char *path, double numbers[static 6])
{
    char *text = nullptr;
    size_t size = 0;
    NN_TRY(tsg_read_file(context, path, max_file_size, &text, &size));
    const char point = strchr(text, '.') ? '.' : ',';
    const char *at = text + strspn(text, "\xef\xbb\xbf");
    int count = 0;
    while (count < 6 && (at = tsg_scan_number(at + strspn(at, " \t\r\n"), text + size, point, &numbers[count])))
        count++;
    nn_free(context, text);
    if (count < 6)
        return nn_fail(context, NN_ERROR_DATA, "%s:%d: a world file is six numbers, one a line", path, count + 1);
    return NN_OK;
}

static double determinant(const tsg_placement *placement)
{
    return placement->x_per_column * placement->y_per_row - placement->x_per_row * placement->y_per_column;
}

void tsg_placement_shift(tsg_placement *placement, double columns, double rows)
{
    placement->origin_x += placement->x_per_column * columns + placement->x_per_row * rows;
    placement->origin_y += placement->y_per_column * columns + placement->y_per_row * rows;
}

/* False if the corner is not on the Earth. Longitudes may run on past the 180th meridian. */
static bool add_corner(tsg_extent *extent, tsg_placement placement, int column, int row)
{
    tsg_placement_shift(&placement, column, row);
    double lon = placement.origin_x, lat = placement.origin_y;
    if (placement.mercator) {
        lon = lon / mercator_radius_m / radians_per_degree;
        lat = atan(sinh(lat / mercator_radius_m)) / radians_per_degree;
    }
    tsg_extent_add(extent, remainder(lon, 360), lat);
    return fabs(lon) <= 360 && fabs(lat) < 90;
}

nn_status tsg_read_world_file(nn_context *context, const char *path, int width, int height, tsg_placement *placement,
                              tsg_box *extent)
{
    char world_path[PATH_MAX];
    if (!find_world_file(path, world_path))
        return nn_fail(context, NN_ERROR_DATA,
                       "%s: a picture needs a world file beside it, with the same name and the ending .pgw (PNG), "
                       ".jgw (JPEG) or .wld",
                       path);
    double numbers[6] = {};
    NN_TRY(read_numbers(context, world_path, numbers));
    *placement = (tsg_placement){.x_per_column = numbers[0],
                                 .y_per_column = numbers[1],
                                 .x_per_row = numbers[2],
                                 .y_per_row = numbers[3],
                                 .origin_x = numbers[4],
                                 .origin_y = numbers[5]};
    placement->mercator = hypot(placement->x_per_column, placement->y_per_column) > max_pixel_degrees;
    tsg_placement_shift(placement, -0.5, -0.5); /* The file gives the centre of the first pixel. */

    tsg_extent corners = {};
    bool valid = isnormal(determinant(placement));
    for (int corner = 0; corner < 4; corner++)
        valid &= add_corner(&corners, *placement, corner % 2 * width, corner / 2 * height);
    if (!valid)
        return nn_fail(context, NN_ERROR_DATA,
                       "%s: it places the picture neither in degrees nor in Web Mercator metres", world_path);
    *extent = tsg_extent_box(&corners);
    return NN_OK;
}

tsg_pixel_place tsg_place_in_picture(const tsg_placement *placement, double lon, double lat)
{
    const double x_per_degree = placement->mercator ? mercator_radius_m * radians_per_degree : 1;
    const double east = remainder(lon * x_per_degree - placement->origin_x, 360 * x_per_degree);
    const double y = placement->mercator ? mercator_radius_m * asinh(tan(lat * radians_per_degree)) : lat;
    const double north = y - placement->origin_y;
    return (tsg_pixel_place){
        .column = (placement->y_per_row * east - placement->x_per_row * north) / determinant(placement),
        .row = (placement->x_per_column * north - placement->y_per_column * east) / determinant(placement)};
}

#pragma once

#include "map/raster.h"

/* `sheet` is RGB, with its top row first. */
[[nodiscard]] nn_status tsg_write_png(nn_context *context, const tsg_raster *sheet, const char *path);

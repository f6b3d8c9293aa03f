/* The last part of training: whole trips are made in rounds, and the costs and the balance are adjusted until the
 * trips use the roads as real ones do, and are as long and as direct. */
#pragma once

#include "drive/parts.h"

/* `plans` are those of the fleet's journeys. Saves the costs and the balance. */
[[nodiscard]] nn_status tsg_rehearse(const tsg_drive_lesson *lesson, tsg_drive *drive, const tsg_real_fleet *fleet,
                                     const tsg_plan plans[], nn_archive *archive);

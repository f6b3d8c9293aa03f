/* Trips in delimited text. */
#pragma once

#include "trips/intake.h"
#include "trips/records.h"

/* `records` may serve one file after another. Zero it at first, and free its `slices` with nn_free() at last. */
[[nodiscard]] nn_status tsg_read_csv(tsg_intake *intake, tsg_records *records, tsg_input *input);

/* The same in two steps. Release the records' table afterwards, even if the first fails. */
[[nodiscard]] nn_status tsg_csv_start(tsg_intake *intake, tsg_records *records, tsg_input *input);
[[nodiscard]] nn_status tsg_csv_read_rows(tsg_intake *intake, tsg_records *records);

/* Divides the reading among threads and ranks, with the result and the messages of reading straight through.
 *
 * A piece is a whole file, or a part of a large plain table. A wave of them is read ahead. Then each is taken in turn,
 * if it is what reading straight through would have given. The rare one that is not (it starts inside a quoted field,
 * or has an error to tell of) is read again in the ordinary way. */
#pragma once

#include "trips/files.h"
#include "trips/reader.h"

[[nodiscard]] nn_status tsg_read_in_pieces(tsg_trip_reader *reader, const tsg_file_list *files);

/* Telling a file's format by its first bytes or its name. */
#pragma once

#include "io/input.h"

typedef struct tsg_format {
    tsg_file_kind kind;
    const char *name; /* "a Parquet file". Null for plain text, which may be a table. */
} tsg_format;

tsg_format tsg_format_of(const tsg_input *input);

constexpr char tsg_table_extensions[] = ".csv .tsv .txt";

/* Whether the name has one of those, with or without .gz. In a folder, such files are the trips. */
bool tsg_is_table_name(const char *path);

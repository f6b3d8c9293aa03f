/* The files that some paths stand for, in an order that is the same on every machine. */
#pragma once

#include "train/arrays.h"

typedef struct tsg_file {
    const char *path;
    int64_t size; /* -1 for a pipe, and for what cannot be found. */
} tsg_file;

/* Set the arena's context and zero the rest. */
typedef struct tsg_file_list {
    tsg_arena names;
    tsg_file *items;
    size_t count, capacity;
} tsg_file_list;

/* Adds a file, or a folder's files of trips. `path` must outlive the list. */
[[nodiscard]] nn_status tsg_list_files(const char *path, tsg_file_list *files);
void tsg_file_list_free(tsg_file_list *files);

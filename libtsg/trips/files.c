#include "trips/files.h"

#include "io/format.h"
#include "io/text.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

static nn_status add_file(tsg_file_list *files, const char *path)
{
    struct stat facts;
    const bool is_plain = strcmp(path, "-") != 0 && stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
    TSG_RESERVE(files->names.context, files->items, files->capacity, files->count + 1);
    files->items[files->count++] = (tsg_file){path, is_plain ? facts.st_size : -1};
    return NN_OK;
}

static DIR *open_folder(const char *path)
{
    return strcmp(path, "-") != 0 ? opendir(path) : nullptr;
}

/* GeoLife keeps notes in labels.txt. */
static bool holds_trips(const char *name)
{
    return tsg_is_trips_name(name) && tsg_word_index(tsg_text_of(name), "labels.txt readme.txt license.txt") < 0;
}

/* Its files of trips or, if it has none, those of its folders. */
static nn_status list_folder(tsg_file_list *files, const char *path, DIR *folder, int depth, size_t *passed_over)
{
    const size_t before = files->count;
    for (int pass = 0; pass < 2 && files->count == before; pass++, rewinddir(folder))
        // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this DIR.
        for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
            if (entry->d_name[0] == '.')
                continue;
            char *inner = nullptr;
            TSG_TAKE(&files->names, inner, strlen(path) + strlen(entry->d_name) + 2);
            stpcpy(stpcpy(stpcpy(inner, path), "/"), entry->d_name);
            if (pass == 0) {
                *passed_over += !holds_trips(entry->d_name);
                NN_TRY(holds_trips(entry->d_name) ? add_file(files, inner) : NN_OK);
                continue;
            }
            DIR *below = depth < tsg_most_folder_depth ? open_folder(inner) : nullptr;
            if (!below)
                continue;
            --*passed_over;
            const nn_status status = list_folder(files, inner, below, depth + 1, passed_over);
            closedir(below);
            NN_TRY(status);
        }
    return NN_OK;
}

static int by_path(const void *left, const void *right)
{
    return strcmp(((const tsg_file *)left)->path, ((const tsg_file *)right)->path);
}

nn_status tsg_list_files(const char *path, tsg_file_list *files)
{
    nn_context *context = files->names.context;
    DIR *folder = open_folder(path);
    if (!folder)
        return add_file(files, path);
    const size_t before = files->count;
    size_t passed_over = 0;
    const nn_status status = list_folder(files, path, folder, 0, &passed_over);
    closedir(folder);
    NN_TRY(status);
    if (files->count == before)
        return nn_fail(context, NN_ERROR_DATA,
                       "%s: the folder has no .csv, .tsv, .txt, .gpx, .geojson or .plt file, plain or gzip", path);
    qsort(files->items + before, files->count - before, sizeof *files->items, by_path);
    return nn_say(context, "%s: read %zu files, and passed over %zu other entries", path, files->count - before,
                  passed_over);
}

void tsg_file_list_free(tsg_file_list *files)
{
    nn_free(files->names.context, files->items);
    tsg_arena_free(&files->names);
}

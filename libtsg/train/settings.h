/* Named settings. A stage keeps its own in a struct of ints and doubles, and describes that struct in a table:
 *
 *     {"stage1.width", TSG_FIELD(tsg_stage1_settings, width), 1, 256, {16, 64}, "Channels of the widest picture"},
 *
 * The pipeline fills the struct from the preset and the user's changes, and records it in the model. A loaded model's
 * values are checked against the same ranges, so every value in range must be safe to use. */
#pragma once

#include "nn.h"

/* Which of a setting's values a preset takes. The default preset has a table of its own, with one column. */
typedef enum tsg_column { TSG_DEFAULT = 0, TSG_PAPER = 0, TSG_PAPER_FULL = 1, TSG_COLUMN_COUNT = 2 } tsg_column;

typedef struct tsg_setting {
    const char *name;
    size_t offset;
    bool whole; /* An int, or else a double. */
    double low, high;
    double presets[TSG_COLUMN_COUNT];
    const char *meaning;
} tsg_setting;

/* A setting's `offset` and `whole`. */
#define TSG_FIELD(type, field) offsetof(type, field), _Generic((type){}.field, int: true, double: false)

typedef struct tsg_setting_table {
    const tsg_setting *settings;
    int count;
} tsg_setting_table;

/* `values` is the struct that the setting's table describes. Putting fails for a value out of range. */
double tsg_setting_get(const tsg_setting *setting, const void *values);
[[nodiscard]] nn_status tsg_setting_put(nn_context *context, const tsg_setting *setting, double value, void *values);

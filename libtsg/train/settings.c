#include "train/settings.h"

#include <math.h>

double tsg_setting_get(const tsg_setting *setting, const void *values)
{
    const void *field = (const char *)values + setting->offset;
    return setting->whole ? *(const int *)field : *(const double *)field;
}

nn_status tsg_setting_put(nn_context *context, const tsg_setting *setting, double value, void *values)
{
    const bool in_range = value >= setting->low && value <= setting->high;
    if (!in_range || (setting->whole && value != floor(value)))
        return nn_fail(context, NN_ERROR_ARGUMENT, "%s must be a %s from %.9g to %.9g, not %.9g", setting->name,
                       setting->whole ? "whole number" : "number", setting->low, setting->high, value);
    void *field = (char *)values + setting->offset;
    if (setting->whole)
        *(int *)field = (int)value;
    else
        *(double *)field = value;
    return NN_OK;
}

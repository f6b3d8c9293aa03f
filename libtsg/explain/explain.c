#include "explain/explain.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

nn_status tsg_sampler_explain(const tsg_sampler *sampler, const char *folder)
{
    size_t slot = 0;
    NN_TRY(tsg_sampler_latest(sampler, &slot));
    if (mkdir(folder, ACCESSPERMS) != 0 && errno != EEXIST)
        return nn_fail(sampler->model->context, NN_ERROR_SYSTEM, "cannot make the folder %s: %s", folder,
                       strerrordesc_np(errno));
    return sampler->method == &tsg_paper_method ? tsg_explain_paper(sampler, slot, folder)
                                                : tsg_explain_driving(sampler, slot, folder);
}

#include "stage1/matrix.h"
#include "stage1/networks.h"
#include "stage1/stage1.h"
#include "train/network.h"
#include "train/random.h"

void tsg_stage1_build_sampling(nn_graph *g, const void *settings)
{
    nn_enter(g, "average");
    nn_output(g, "matrices", tsg_stage1_generate(g, settings, tsg_stage1_batch));
    nn_leave(g);
}

nn_status tsg_stage1_open(nn_context *context, const tsg_stage1_settings *settings, const nn_archive *archive,
                          tsg_stage1 *stage)
{
    *stage = (tsg_stage1){.batch_values = tsg_stage1_batch * tsg_matrix_size(settings)};
    NN_TRY(nn_store_create(context, nn_context_device(context), 0, &stage->store));
    NN_TRY(nn_store_import(stage->store, "average." TSG_STAGE1_GENERATOR, archive));
    nn_store_seal(stage->store);
    return tsg_compile(stage->store, tsg_stage1_build_sampling, settings, &stage->program);
}

void tsg_stage1_close(tsg_stage1 *stage)
{
    nn_program_destroy(stage->program);
    nn_store_destroy(stage->store);
    *stage = (tsg_stage1){};
}

nn_status tsg_stage1_sample(const tsg_stage1 *stage, nn_workspace *workspace, uint64_t seed, uint64_t first_trip,
                            float levels[])
{
    NN_TRY(nn_run(workspace, (nn_draw){.seed = tsg_random_key(seed, "matrices"), .first_sample = first_trip}));
    return nn_read(workspace, "matrices", levels, stage->batch_values);
}

/* The pictures of one trip of a sampler's batch, for each method. */
#pragma once

#include "pipeline/sampler.h"

[[nodiscard]] nn_status tsg_explain_driving(const tsg_sampler *sampler, size_t slot, const char *folder);
[[nodiscard]] nn_status tsg_explain_paper(const tsg_sampler *sampler, size_t slot, const char *folder);

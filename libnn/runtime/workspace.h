/* The inside of a workspace. */
#pragma once

#include "compiler/program.h"

struct nn_workspace {
    const nn_program *program;
    void *memory;     /* In the back end: the buffers, and then the kernels' scratch. */
    void **addresses; /* Of each of the program's operands. */
    void *staging;    /* On the host, for custom ops. */
    void *prepared;   /* The steps as a device has taken them, or null on the host. */
    uint64_t *packed; /* For each step that packs a stored tensor: the version that it last saw. */
};

/* Where a kept node's first element is, in the back end's memory. */
void *nn_address_of(const nn_workspace *workspace, nn_value x);

/* Only a team can fail here. A device tells of its failures through nn_device_status(). */
[[nodiscard]] nn_status nn_run_step(nn_workspace *workspace, const nn_step *step, nn_draw draw);

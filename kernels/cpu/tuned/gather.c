/* Copies rows out of a table. */
#include "cpu/tuned/tuned.h"

typedef struct job {
    const kernel_rows *shape;
    void *const *operands;
    int64_t tasks;
} job;

INLINE void gather_rows(const job *j, int64_t first, int64_t end, int64_t width)
{
    float *restrict result = j->operands[0];
    const float *table = j->operands[1];
    const float *rows = j->operands[2];
    const float limit = (float)j->shape->table_rows;
    for (int64_t i = first; i < end; i++)
        if (rows[i] >= 0 && rows[i] < limit)
            copy_floats(result + i * width, table + (int64_t)rows[i] * width, width);
        else
            memset(result + i * width, 0, (size_t)width * sizeof(float));
}

static void run_task(void *data, int64_t task, int)
{
    const job *j = data;
    const int64_t first = j->shape->rows * task / j->tasks;
    const int64_t end = j->shape->rows * (task + 1) / j->tasks;
    if (j->shape->width == 1)
        gather_rows(j, first, end, 1);
    else
        gather_rows(j, first, end, j->shape->width);
}

void VARIANT(kernel_run_gather)(const kernel_rows *shape, void *const operands[], const kernel_call *call)
{
    constexpr int64_t least_per_task = 2'048; /* Vectors to copy: a few microseconds. */
    job j = {shape, operands, pieces(shape->rows * pieces(shape->width, lanes), least_per_task)};
    j.tasks = smaller(j.tasks, call->host->threads);
    run_tasks(call, j.tasks, run_task, &j);
}

/* Is compiled as C11, C23 and C++, against the installed headers. */
#include <tsg.h>

#include <string.h>

static nn_status start(nn_context **context)
{
    NN_TRY(nn_context_create(NULL, context));
    return NN_OK;
}

int main(void)
{
    nn_context *context = NULL;
    const int batch = 2;
    const bool works = start(&context) == NN_OK && nn_shape_size(NN_SHAPE(batch, 3)) == 6 && NN_SCALAR.rank == 0 &&
                       strcmp(nn_version(), NN_VERSION) == 0 && strcmp(tsg_mode_name(TSG_BUS), "bus") == 0;
    nn_context_destroy(context);
    return !works;
}

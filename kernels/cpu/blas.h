/* Matrix products through OpenBLAS, one slice of rows for each of our threads. */
#pragma once

#include "cpu/cpu.h"

void *nn_kernel_blas_open(const kernel_host *host, const char **why);
void nn_kernel_blas_close(const kernel_host *host, void *library);

bool nn_kernel_blas_takes(const kernel_product *p);
void nn_kernel_blas_multiply(const kernel_product *p, void *const operands[], const kernel_call *call);

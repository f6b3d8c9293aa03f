/* What the ways to run a product share. */
#pragma once

#include "cuda/queue.cuh"

namespace nn::cuda
{

/* What happens to each sum on its way into the result. */
struct ending {
    float *result;
    const float *addend, *gate; /* Either may be null. */
    divisor addend_size;
    bool gated; /* By the sum itself, if there is no `gate`. */
    float slope;

    __device__ void put(count_t i, float sum) const
    {
        sum += addend ? addend[i % addend_size] : 0;
        if (gated)
            sum = gate ? formula(KERNEL_RECTIFY_SLOPE, sum, gate[i], slope) : formula(KERNEL_RECTIFY, sum, 0, slope);
        result[i] = sum;
    }

    [[nodiscard]] bool is_plain() const
    {
        return !addend && !gated;
    }
};

struct product {
    kernel_product shape;
    const float *tensors[3]; /* By the role that makes each. One is the result. */
    count_t sizes[3];        /* Over all groups. */
    ending end;
};

/* How the pixels of y lie over those of x. Coordinates are unsigned, so one that would be negative is too large, and
 * one test finds both. */
struct window {
    divisor in_h, in_w, in_c, out_h, out_w, out_c, kernel_w, stride;
    count_t kernel_h, padding;

    explicit window(const kernel_product &s)
        : in_h(s.in_h), in_w(s.in_w), in_c(s.in_c), out_h(s.out_h), out_w(s.out_w), out_c(s.out_c),
          kernel_w(s.kernel_w), stride(s.stride), kernel_h(counted(s.kernel_h)), padding(counted(s.padding))
    {
    }

    /* Value k of the patch (KH, KW, IC) under a pixel of y. */
    __device__ float patch_value(const float *x, count_t pixel, count_t k) const
    {
        const count_t tap = k / in_c;
        const count_t row = pixel / out_w % out_h * stride.value + tap / kernel_w - padding;
        const count_t column = pixel % out_w * stride.value + tap % kernel_w - padding;
        return row < in_h.value && column < in_w.value ? x[x_index(pixel / out_w / out_h, row, column) + k % in_c] : 0;
    }

    [[nodiscard]] __device__ count_t x_index(count_t sample, count_t row, count_t column) const
    {
        return ((sample * in_h.value + row) * in_w.value + column) * in_c.value;
    }

    [[nodiscard]] __device__ count_t y_pixel(count_t sample, count_t row, count_t column) const
    {
        return (sample * out_h.value + row) * out_w.value + column;
    }
};

/* Values on their way to or from a library, or a sum in parts. */
struct parcel {
    const void *values;
    count_t size;
    count_t parts = 1; /* Each of `size` values, to be added. */
    divisor rows = {}; /* With more than 1, the values are a matrix that is to be transposed. */
    bool bf16 = false;
};

void add_ending(queue &q, const parcel &sums, const ending &end);
/* Gives a copy in scratch, in f32 or bf16. */
void *add_copy(queue &q, const parcel &from, bool bf16);

void add_blas_product(queue &q, const product &p);
/* False if cuDNN has no engine that will do. */
bool add_dnn_convolution(queue &q, const product &p);
void add_unfolded_convolution(queue &q, const product &p);
void add_own_convolution(queue &q, const product &p);

} // namespace nn::cuda

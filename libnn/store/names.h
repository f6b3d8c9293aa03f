/* The names of tensors, inputs and outputs. */
#pragma once

#include "nn.h"

constexpr size_t nn_name_size = 256; /* With its scopes and the final zero. */

/* Null on failure, with the error text set. */
char *nn_copy_text(nn_context *context, const char *text);

/* "a.b" is under "", "a" and "a.b", but not under "a.". */
bool nn_is_under(const char *name, const char *scope);

/* 64-bit FNV-1a, continued from `hash`. */
constexpr uint64_t nn_hash_start = 0xcbf29ce484222325U;
uint64_t nn_hash(uint64_t hash, const void *bytes, size_t size);

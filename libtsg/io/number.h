/* Numbers from text, whatever the locale. Each scanner reads from `text` up to `end` at most, and returns the place
 * after the number, or null if none starts at `text`. */
#pragma once

#include <stdint.h>

/* [+-]digits[.digits][e[+-]digits], where `point` is the decimal mark. The result is finite. It is correctly rounded
 * for up to 15 digits, and within a few units of the last place for more. */
const char *tsg_scan_number(const char *text, const char *end, char point, double *value);

/* [+-]digits. Null too if the value does not fit. */
const char *tsg_scan_integer(const char *text, const char *end, int64_t *value);

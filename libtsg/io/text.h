/* Stretches of ASCII or UTF-8 text. Unlike <ctype.h> and strcasecmp(), these ignore the locale. */
#pragma once

#include <stddef.h>
#include <string.h>

constexpr char tsg_byte_order_mark[] = "\xef\xbb\xbf";

typedef struct tsg_text {
    const char *start, *end;
} tsg_text;

static inline tsg_text tsg_text_of(const char *string)
{
    return (tsg_text){string, string + strlen(string)};
}

static inline size_t tsg_text_size(tsg_text text)
{
    return (size_t)(text.end - text.start);
}

static inline bool tsg_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char tsg_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool tsg_is_letter(char c)
{
    return tsg_lower(c) >= 'a' && tsg_lower(c) <= 'z';
}

/* Returns `end` if there is no `c`. */
static inline const char *tsg_find(const char *at, const char *end, char c)
{
    const char *found = memchr(at, c, (size_t)(end - at));
    return found ? found : end;
}

static inline const char *tsg_skip_blanks(const char *at, const char *end)
{
    while (at < end && (unsigned char)*at <= ' ')
        at++;
    return at;
}

static inline tsg_text tsg_trim(tsg_text text)
{
    text.start = tsg_skip_blanks(text.start, text.end);
    while (text.end > text.start && (unsigned char)text.end[-1] <= ' ')
        text.end--;
    return text;
}

/* If `*text` starts with `c`, takes that off. */
static inline bool tsg_take(tsg_text *text, char c)
{
    const bool found = text->start < text->end && *text->start == c;
    text->start += found;
    return found;
}

/* These ignore the case of ASCII letters. `words` is a list with spaces between. */
bool tsg_text_equal(tsg_text a, tsg_text b);
/* The place of `text` in the list, from 0, or -1. */
int tsg_word_index(tsg_text text, const char *words);
/* If `*text` starts, or ends, with one of `words`, takes that off. */
bool tsg_strip_prefix(tsg_text *text, const char *words);
bool tsg_strip_suffix(tsg_text *text, const char *words);

/* The start of a user's text, fit for a message: with no control characters. */
typedef struct tsg_excerpt {
    char text[160];
} tsg_excerpt;

tsg_excerpt tsg_excerpt_of(tsg_text text);

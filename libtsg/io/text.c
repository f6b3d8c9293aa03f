#include "io/text.h"

bool tsg_text_equal(tsg_text a, tsg_text b)
{
    if (tsg_text_size(a) != tsg_text_size(b))
        return false;
    for (size_t i = 0; i < tsg_text_size(a); i++)
        if (tsg_lower(a.start[i]) != tsg_lower(b.start[i]))
            return false;
    return true;
}

static tsg_text next_word(const char **words)
{
    const tsg_text word = {*words, strchrnul(*words, ' ')};
    *words = word.end + (*word.end == ' ');
    return word;
}

int tsg_word_index(tsg_text text, const char *words)
{
    for (int index = 0; *words; index++)
        if (tsg_text_equal(text, next_word(&words)))
            return index;
    return -1;
}

bool tsg_strip_prefix(tsg_text *text, const char *words)
{
    while (*words) {
        const tsg_text word = next_word(&words);
        const size_t size = tsg_text_size(word);
        if (size <= tsg_text_size(*text) && tsg_text_equal((tsg_text){text->start, text->start + size}, word)) {
            text->start += size;
            return true;
        }
    }
    return false;
}

bool tsg_strip_suffix(tsg_text *text, const char *words)
{
    while (*words) {
        const tsg_text word = next_word(&words);
        const size_t size = tsg_text_size(word);
        if (size <= tsg_text_size(*text) && tsg_text_equal((tsg_text){text->end - size, text->end}, word)) {
            text->end -= size;
            return true;
        }
    }
    return false;
}

tsg_excerpt tsg_excerpt_of(tsg_text text)
{
    tsg_excerpt excerpt = {};
    size_t size = tsg_text_size(text);
    if (size >= sizeof excerpt.text) {
        size = sizeof excerpt.text - sizeof "...";
        while (size > 0 && (text.start[size] & 0xc0) == 0x80) /* Not within a UTF-8 character. */
            size--;
        memcpy(excerpt.text + size, "...", sizeof "...");
    }
    for (size_t i = 0; i < size; i++)
        excerpt.text[i] = (char)((unsigned char)text.start[i] < ' ' || text.start[i] == 0x7f ? ' ' : text.start[i]);
    return excerpt;
}

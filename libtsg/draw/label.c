#include "draw/label.h"

#include <stb/stb_truetype.h>

static const unsigned char font_file[] = {
#embed "DejaVuSans.ttf"
};

static constexpr int max_glyph_side = 128; /* Over twice the titles of the largest panel. */
static constexpr int replacement_character = 0xfffd;

static int next_character(const char **text)
{
    const unsigned lead = (unsigned char)*(*text)++;
    if (lead < 0x80)
        return (int)lead;
    int wanted = (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
    unsigned character = lead & (0x3fU >> wanted);
    for (; wanted > 0 && (**text & 0xc0) == 0x80; wanted--)
        character = character << 6 | (*(*text)++ & 0x3f);
    return wanted == 0 && lead >= 0xc0 ? (int)character : replacement_character;
}

static float advance_of(const stbtt_fontinfo *font, int character)
{
    int advance = 0;
    stbtt_GetCodepointHMetrics(font, character, &advance, nullptr);
    return (float)advance;
}

static void draw_glyph(tsg_raster *sheet, const stbtt_fontinfo *font, float scale, const tsg_label *label,
                       int character)
{
    const float shift = label->x - floorf(label->x);
    int left = 0, top = 0, right = 0, bottom = 0;
    stbtt_GetCodepointBitmapBoxSubpixel(font, character, scale, scale, shift, 0, &left, &top, &right, &bottom);
    const int width = right - left, height = bottom - top;
    if (width > max_glyph_side || height > max_glyph_side)
        return;
    uint8_t shares[max_glyph_side][max_glyph_side] = {};
    stbtt_MakeCodepointBitmapSubpixel(font, &shares[0][0], width, height, max_glyph_side, scale, scale, shift, 0,
                                      character);
    for (int row = 0; row < height; row++)
        for (int column = 0; column < width; column++) {
            const int x = (int)floorf(label->x) + left + column, y = (int)label->baseline + top + row;
            if (x >= 0 && x < sheet->width && y >= 0 && y < sheet->height)
                tsg_blend(tsg_raster_at(sheet, x, y), label->colour, (float)shares[row][column] / 255);
        }
}

void tsg_draw_label(tsg_raster *sheet, tsg_label label, const char *text)
{
    stbtt_fontinfo font = {};
    if (!*text || !stbtt_InitFont(&font, font_file, 0))
        return;
    float width = 0;
    for (const char *at = text; *at;)
        width += advance_of(&font, next_character(&at));
    const float scale = fminf(stbtt_ScaleForPixelHeight(&font, label.height), label.max_width / width);
    if (label.ends_at_x)
        label.x -= width * scale;
    while (*text) {
        const int character = next_character(&text);
        draw_glyph(sheet, &font, scale, &label, character);
        label.x += advance_of(&font, character) * scale;
    }
}

/* The report's maps. North is up, and one unit is the frame's longer side over `map_size`. */
#include "report/page.h"

#include <stdlib.h>

static constexpr double map_size = 1600;
static constexpr int level_count = 7;
static constexpr size_t sample_count = 25;
static constexpr int most_sample_points = 200;
/* Roads are drawn from the largest class down, until they take this much. */
static constexpr long most_road_bytes = 1'000'000;

typedef struct dot {
    long x, y;
} dot;

static double units_per_m(const tsg_page *page)
{
    return map_size / fmax(page->e->gauge.frame.width_m, page->e->gauge.frame.height_m);
}

static dot dot_of(const tsg_page *page, tsg_point point)
{
    const double scale = units_per_m(page);
    return (dot){lround(point.x_m * scale), lround((page->e->gauge.frame.height_m - point.y_m) * scale)};
}

static dot centre_of(const tsg_page *page, int cell, int side)
{
    const tsg_frame *frame = &page->e->gauge.frame;
    const int row = cell / side;
    return dot_of(page, (tsg_point){(float)((cell % side + 0.5) * frame->width_m / side),
                                    (float)((row + 0.5) * frame->height_m / side)});
}

static void open_map(const tsg_page *page, const tsg_sheet *sheet, const char *remark)
{
    const tsg_frame *frame = &page->e->gauge.frame;
    fputs("<figure><figcaption>", page->out);
    tsg_page_name(page, sheet);
    fprintf(page->out, "%s</figcaption><svg class=map role=img viewBox='0 0 %.0f %.0f'>", remark,
            frame->width_m * units_per_m(page), frame->height_m * units_per_m(page));
}

static void close_map(const tsg_page *page)
{
    fputs("</svg></figure>\n", page->out);
}

/* Gives the bytes that it wrote. */
static long draw_way(const tsg_page *page, const tsg_way_set *roads, const tsg_way *way)
{
    long bytes = 0;
    dot last = {};
    for (uint32_t i = 0; i < way->ref_count && bytes < most_road_bytes / 10; i++) {
        const tsg_map_node node = roads->nodes[roads->refs[way->first_ref + i]];
        const dot at =
            dot_of(page, tsg_fix_point(&page->e->gauge.frame, (tsg_stored_fix){node.lon_e7, node.lat_e7, 0}));
        const long least_move = i + 1 < way->ref_count ? 4 : 1; /* A way still ends where it should. */
        if (i == 0)
            bytes += fprintf(page->out, "M%ld %ldl0 0", at.x, at.y);
        else if (labs(at.x - last.x) + labs(at.y - last.y) >= least_move)
            bytes += fprintf(page->out, " %ld %ld", at.x - last.x, at.y - last.y);
        else
            continue;
        last = at;
    }
    return bytes;
}

void tsg_page_define_roads(const tsg_page *page)
{
    fputs("<svg class=unseen><defs><path id=roads d='", page->out);
    const tsg_way_set *roads = page->e->no_roads ? &(const tsg_way_set){} : &page->e->options.map->roads;
    long bytes = 0;
    for (int road_class = TSG_ROAD_CLASS_COUNT - 1; road_class >= 0; road_class--)
        for (size_t i = 0; i < roads->way_count && bytes < most_road_bytes; i++)
            if (roads->ways[i].road_class == road_class)
                bytes += draw_way(page, roads, &roads->ways[i]);
    fputs("'/></defs></svg>\n", page->out);
}

/* ---- Densities ---- */

/* Steps of about 3 ×, from one trip in 3,000. -1 for none. */
static int traffic_level(float own, float)
{
    return own > 0 ? (int)tsg_clamp(2 * log10f(own * 3000), 0, level_count - 1) : -1;
}

/* Steps of √2 around equal shares. A little is added to both, so that noise on quiet roads stays pale. */
static int difference_level(float own, float real)
{
    constexpr float little = 0.001F;
    const float steps = 2 * log2f((own + little) / (real + little));
    return own > 0 || real > 0 ? (int)tsg_clamp(steps + level_count / 2.F, 0, level_count - 1) : -1;
}

/* Each level is one path, of runs of cells. */
static void draw_cells(const tsg_page *page, const float own[], int (*level_of)(float own, float real), char palette)
{
    const tsg_lattice *lattice = &page->shown.lattice;
    const double side = lattice->side_m * units_per_m(page);
    fprintf(page->out, "<g class=cells transform='matrix(%.4f 0 0 %.4f 0 %.1f)'>", side, -side,
            page->e->gauge.frame.height_m * units_per_m(page) - side / 2);
    for (int level = 0; level < level_count; level++) {
        fprintf(page->out, "<path class=%c%d d='", palette, level);
        for (int cell = 0, run = 0; cell < tsg_lattice_size(lattice); cell++) {
            const bool is_in = level_of(own[cell], page->shown.passing[cell]) == level;
            const int column = cell % lattice->columns;
            run += is_in;
            if (run > 0 && (!is_in || column + 1 == lattice->columns)) {
                fprintf(page->out, "M%d %dh%d", column + is_in - run, cell / lattice->columns, run);
                run = 0;
            }
        }
        fputs("'/>", page->out);
    }
    fputs("</g>", page->out);
}

static void draw_key(const tsg_page *page, char palette, const char *low, const char *high)
{
    fprintf(page->out, "<span class=key>%s ", low);
    for (int level = 0; level < level_count; level++)
        fprintf(page->out, "<i class=%c%d></i>", palette, level);
    fprintf(page->out, " %s</span> ", high);
}

nn_status tsg_page_densities(tsg_page *page)
{
    for (const tsg_sheet *sheet = page->e->sheets; sheet < page->e->sheets + page->e->sheet_count; sheet++) {
        float *own = nullptr;
        NN_TRY(tsg_shown_passing(&page->arena, &page->shown, sheet, &own));
        fputs("<div class='row three'>", page->out);
        open_map(page, nullptr, "");
        if (sheet == page->e->sheets) {
            fputs("<g id=real>", page->out);
            draw_cells(page, page->shown.passing, traffic_level, 't');
            fputs("</g>", page->out);
        } else {
            fputs("<use href=#real />", page->out);
        }
        close_map(page);
        open_map(page, sheet, "");
        draw_cells(page, own, traffic_level, 't');
        close_map(page);
        for (int cell = 0; cell < tsg_lattice_size(&page->shown.lattice); cell++)
            own[cell] = page->shown.passing[cell] > 0 ? own[cell] : 0;
        open_map(page, sheet, " against real");
        draw_cells(page, own, difference_level, 'd');
        close_map(page);
        fputs("</div>\n", page->out);
    }
    fputs("<p>", page->out);
    draw_key(page, 't', "0.1 % of trips or less", "a third or more");
    draw_key(page, 'd', "Under half as many", "over twice as many");
    return NN_OK;
}

/* ---- Trips, places and flows ---- */

static void draw_trip(const tsg_page *page, const tsg_course *course, size_t number)
{
    const int count = course->count < most_sample_points ? course->count : most_sample_points;
    tsg_point points[most_sample_points];
    tsg_points_in_time(course, count, points);
    const dot start = dot_of(page, points[0]);
    fprintf(page->out, "<g class='trip s%zu'><circle cx=%ld cy=%ld r=9 /><path d='M", number % TSG_MAX_CANDIDATES,
            start.x, start.y);
    for (int i = 0; i < count; i++)
        fprintf(page->out, " %ld %ld", dot_of(page, points[i]).x, dot_of(page, points[i]).y);
    fputs("'/></g>", page->out);
}

void tsg_page_samples(const tsg_page *page)
{
    fputs("<div class='row two'>", page->out);
    for (const tsg_sheet *sheet = page->e->sheets; sheet < page->e->sheets + page->e->sheet_count; sheet++) {
        if (!tsg_may_show_trips(sheet)) {
            fputs("<p>", page->out);
            tsg_page_name(page, sheet);
            fputs(": none is shown, because they may be real trips.</p>", page->out);
            continue;
        }
        open_map(page, sheet, "");
        fputs("<use href=#roads class=roads />", page->out);
        const tsg_courses sample = tsg_first_courses(sheet->scored, sample_count);
        for (size_t i = 0; i < sample.count; i++)
            draw_trip(page, &sample.at[i], i);
        close_map(page);
    }
    fputs("</div>\n", page->out);
}

void tsg_page_place_map(const tsg_page *page)
{
    open_map(page, nullptr, ", by rank");
    fputs("<use href=#roads class=roads />", page->out);
    for (int rank = 0; rank < page->shown.places.count; rank++) {
        const dot at = centre_of(page, page->shown.places.bins[rank], tsg_place_side);
        fprintf(page->out, "<g class=place><circle cx=%ld cy=%ld r=21 /><text x=%ld y=%ld>%d</text></g>", at.x, at.y,
                at.x, at.y + 9, rank + 1);
    }
    close_map(page);
}

/* A flow bends to the right of its way, and one within a cell is a ring. */
static void draw_flows(const tsg_page *page, const tsg_sheet *sheet)
{
    constexpr int cells = tsg_flow_side * tsg_flow_side;
    const tsg_evaluation *e = page->e;
    const double *counts = (sheet ? &sheet->histograms : &e->real_histograms)->counts[TSG_FLOWS];
    const double trips = (double)(sheet ? sheet->scored.count : e->real.counting.count);
    const double busiest =
        e->real_histograms.counts[TSG_FLOWS][page->shown.flows.bins[0]] / (double)e->real.counting.count;
    open_map(page, sheet, "");
    fprintf(page->out, "<use href=#roads class=roads /><g class='flow %c%td'>", sheet ? 's' : 'r',
            sheet ? sheet - e->sheets : 0);
    for (int rank = 0; rank < page->shown.flows.count; rank++) {
        const int flow = page->shown.flows.bins[rank];
        const dot a = centre_of(page, flow / cells, tsg_flow_side);
        const dot b = centre_of(page, flow % cells, tsg_flow_side);
        const double width = fmin(36 * counts[flow] / trips / busiest, 80);
        if (flow / cells == flow % cells)
            fprintf(page->out, "<circle cx=%ld cy=%ld r=34 stroke-width=%.1f />", a.x, a.y, width);
        else
            fprintf(page->out, "<path d='M%ld %ldQ%ld %ld %ld %ld' stroke-width=%.1f />", a.x, a.y,
                    (a.x + b.x) / 2 - (b.y - a.y) / 4, (a.y + b.y) / 2 + (b.x - a.x) / 4, b.x, b.y, width);
    }
    fputs("</g>", page->out);
    close_map(page);
}

void tsg_page_flow_maps(const tsg_page *page)
{
    draw_flows(page, nullptr);
    for (int i = 0; i < page->e->sheet_count; i++)
        draw_flows(page, &page->e->sheets[i]);
}

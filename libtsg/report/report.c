/* The report from top to bottom. */
#include "io/c_locale.h"
#include "report/page.h"

static const char style[] = {
#embed "style.css" suffix(, 0)
};

void tsg_page_text(const tsg_page *page, const char *text)
{
    for (; *text; text++)
        if (strchr("<>&'\"", *text))
            fprintf(page->out, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, page->out);
}

void tsg_page_name(const tsg_page *page, const tsg_sheet *sheet)
{
    fprintf(page->out, "<i class='swatch %c%td'></i>", sheet ? 's' : 'r', sheet ? sheet - page->e->sheets : 0);
    tsg_page_text(page, sheet ? tsg_excerpt_of(tsg_text_of(sheet->candidate.name)).text : "Real trips");
}

static void put_legend(const tsg_page *page)
{
    fputs("<p class=legend><span>", page->out);
    tsg_page_name(page, nullptr);
    for (int i = 0; i < page->e->sheet_count; i++) {
        fputs("</span> <span>", page->out);
        tsg_page_name(page, &page->e->sheets[i]);
    }
    fputs("</span></p>\n", page->out);
}

static nn_status put_pictures(tsg_page *page)
{
    FILE *out = page->out;
    fprintf(out, "<h2>Where trips go</h2><p>The share of the trips that pass each square of %.0f m. ",
            page->shown.lattice.side_m);
    if (page->shown.knows_vehicles)
        fprintf(out, "Squares that fewer than %d real vehicles pass, or mostly one, are left blank.</p>",
                page->shown.min_support);
    else
        fputs("The real trips have no vehicle ids and may all be one person's, so none of their places is shown.</p>",
              out);
    NN_TRY(tsg_page_densities(page));
    fputs("<h2>Some synthetic trips</h2><p>Drawn at random. A ring marks each start.</p>", out);
    tsg_page_samples(page);
    fputs("<h2>How they are driven</h2><p>The last bin holds all that lies beyond.</p>", out);
    put_legend(page);
    fputs("<div class='row four'>", out);
    tsg_page_histograms(page);
    fputs("</div>", out);
    if (page->shown.places.count > 0) {
        fprintf(out, "<h2>The %d busiest places</h2>", page->shown.places.count);
        put_legend(page);
        fputs("<div class='row two'>", out);
        tsg_page_place_map(page);
        tsg_page_ranking(page, &page->shown.places, "Share of the fixes, by the real rank of 32 × 32 cells");
        fputs("</div>", out);
    }
    if (page->shown.flows.count > 0) {
        fprintf(
            out,
            "<h2>The %d busiest flows</h2><p>From origin to destination, between 8 × 8 districts. A flow bends to its "
            "right, and a ring stays in its district.</p><div class='row three'>",
            page->shown.flows.count);
        tsg_page_flow_maps(page);
        tsg_page_ranking(page, &page->shown.flows, "Share of the trips, by real rank");
        fputs("</div>", out);
    }
    fputs("<h2>The week</h2>", out);
    put_legend(page);
    fputs("<div class=week>", out);
    tsg_page_week(page);
    fputs("</div>", out);
    return NN_OK;
}

static void put_scores(const tsg_page *page)
{
    static const char *const readings[TSG_TOPIC_COUNT] = {
        [TSG_FIDELITY] =
            "All but the last two are Jensen-Shannon divergences from the real trips, in nats: 0 is the same, and "
            "0.69 is nothing in common. As many training trips show what sampling alone leaves.",
        [TSG_GROUNDING] = "Real trips repeat popular routes, so even unseen ones lie near training trips.",
        [TSG_USEFULNESS] = "What a planner or a model gets from these trips, beside as many training trips.",
        [TSG_PRIVACY] =
            "Every trip of each file is checked, in both directions, beside real trips that no generator saw. A "
            "limit is their score, with a margin and with room for chance."};
    for (tsg_topic topic = 0; topic < TSG_TOPIC_COUNT; topic++) {
        fprintf(page->out, "<h2>%s</h2><p>%s</p>", tsg_topic_name(topic), readings[topic]);
        tsg_page_scores(page, topic);
    }
}

static void put_footer(const tsg_page *page)
{
    const tsg_eval_summary *s = &page->e->summary;
    fprintf(page->out,
            "<footer>Made by tsg eval from %zu trips of each file, %zu real trips and %zu training trips, at steps of "
            "%g s, in the box %g, %g, %g, %g. A trip counts if it lies in the box, lasts two steps and stays under 200 "
            "km/h. ",
            s->sample_size, s->real_trips, s->train_trips, s->step_s, s->box.west, s->box.south, s->box.east,
            s->box.north);
    if (!page->e->no_roads)
        tsg_page_text(page, tsg_map_summarize(page->e->options.map).credit);
    fputs("</footer></main></html>\n", page->out);
}

static nn_status put_page(tsg_page *page)
{
    NN_TRY(tsg_shown_make(&page->arena, page->e, &page->shown));
    fprintf(page->out,
            "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width,"
            "initial-scale=1'><title>Synthetic trips: privacy and fidelity</title><style>%s</style>\n"
            "<main><h1>Synthetic trips: privacy and fidelity</h1>\n",
            style);
    tsg_page_verdicts(page);
    tsg_page_define_roads(page);
    NN_TRY(put_pictures(page));
    put_scores(page);
    put_footer(page);
    return NN_OK;
}

nn_status tsg_evaluation_report(const tsg_evaluation *evaluation, const char *path)
{
    nn_context *context = evaluation->arena.context;
    tsg_output *output = nullptr;
    nn_status status = tsg_output_open(context, path, TSG_ACCESS_USUAL, &output);
    if (status == NN_OK) {
        tsg_page page = {tsg_output_stream(output), evaluation, .arena.context = context};
        const locale_t hosts = tsg_use_c_locale();
        status = put_page(&page);
        tsg_restore_locale(hosts);
        tsg_arena_free(&page.arena);
    }
    if (status == NN_OK)
        status = tsg_output_commit(output);
    tsg_output_destroy(output);
    return status;
}

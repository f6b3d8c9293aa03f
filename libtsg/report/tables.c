/* The report's words and numbers: the verdict on each file, and the tables of scores. */
#include "report/page.h"

#include <string.h>

static const struct {
    const char *words, *checks[5];
} threats[] = {
    {"Threat: a real trip is in the file, perhaps blurred or reversed",
     {"exact_copies", "close_copies", "copied_routes", "held_out_copies"}},
    {"Threat: parts of real trips are in it", {"copied_pieces"}},
    {"Threat: it reuses real ends or departure times", {"reused_ends", "reused_times", "reused_starts"}},
    {"Threat: it points to a home or another private place", {"rare_places", "haunts"}},
    {"Threat: it shows whether a known trip was in the source data", {"membership_auc", "membership_hits"}},
    {"Threat: it shows whether a known vehicle was", {"vehicle_membership_auc", "vehicle_membership_hits"}},
};

static void put_verdict_mark(const tsg_page *page, tsg_verdict verdict)
{
    if (verdict != TSG_NO_LIMIT)
        fprintf(page->out, "<b class='mark v%d'>%s</b>", verdict, tsg_verdict_name(verdict));
}

static int count_checks(const tsg_sheet *sheet, tsg_verdict verdict)
{
    int count = 0;
    for (size_t i = 0; i < sheet->score_count; i++)
        count += sheet->scores[i].topic == TSG_PRIVACY && sheet->scores[i].verdict == verdict;
    return count;
}

static void put_headline(const tsg_page *page, const tsg_sheet *sheet, tsg_verdict verdict)
{
    const int all = count_checks(sheet, TSG_PASS) + count_checks(sheet, TSG_FAIL) + count_checks(sheet, TSG_NOT_RUN);
    if (verdict == TSG_PASS)
        fprintf(page->out,
                "<h2>It passed all %d privacy checks</h2><p>By these checks, it tells no more about the source trips "
                "than other real trips would that were never used to make it.",
                all);
    else if (verdict == TSG_FAIL)
        fprintf(page->out,
                "<h2>Do not share it: %d of %d privacy checks failed</h2><p>It tells more about the source trips than "
                "other real trips would.",
                count_checks(sheet, TSG_FAIL), all);
    else
        fprintf(page->out,
                "<h2>Not cleared: %d of %d privacy checks were not run</h2><p>Nothing is known about the threats that "
                "they cover. Do not share it on the strength of this report.",
                count_checks(sheet, TSG_NOT_RUN), all);
}

static void put_check(const tsg_page *page, const tsg_sheet *sheet, const char *name)
{
    for (const tsg_score *score = sheet->scores; score < sheet->scores + sheet->score_count; score++) {
        if (strcmp(score->name, name) != 0)
            continue;
        fputs("<li>", page->out);
        put_verdict_mark(page, score->verdict);
        fprintf(page->out, "<span>%s", score->meaning);
        if (score->verdict == TSG_NOT_RUN)
            fprintf(page->out, ". <em>Not run: %s.</em>", score->missing);
        fputs("</span>", page->out);
    }
}

static void put_verdict(const tsg_page *page, int index)
{
    const tsg_sheet *sheet = &page->e->sheets[index];
    const tsg_verdict verdict = tsg_evaluation_privacy(page->e, index);
    fprintf(page->out, "<section class='verdict v%d'><p class=file>", verdict);
    tsg_page_name(page, sheet);
    fprintf(page->out, ", %zu trips<br>SHA-256 <code>", sheet->set.read_count);
    tsg_page_text(page, sheet->candidate.sha256 ? sheet->candidate.sha256 : "not given");
    fputs("</code>", page->out);
    put_headline(page, sheet, verdict);
    fputs("<dl>", page->out);
    for (size_t t = 0; t < sizeof threats / sizeof *threats; t++) {
        fprintf(page->out, "<dt>%s<dd><ul>", threats[t].words);
        for (const char *const *name = threats[t].checks; *name; name++)
            put_check(page, sheet, *name);
        fputs("</ul>", page->out);
    }
    fputs("</dl></section>\n", page->out);
}

void tsg_page_verdicts(const tsg_page *page)
{
    const tsg_evaluation *e = page->e;
    for (int i = 0; i < e->sheet_count; i++)
        put_verdict(page, i);
    fputs("<p><b>What this does not cover.</b> These are measurements against the threats above, and not differential "
          "privacy or any other proof. They say nothing of columns other than ids, times and places, of the model "
          "file, of other files from the same source, or of the fleet's habits as a whole, which synthetic trips are "
          "meant to show.",
          page->out);
    if (e->options.independent_trips)
        fputs(" Each trip was declared to be another person's.", page->out);
    else if (!e->no_train && !e->summary.unseen_vehicles)
        fputs(" The real trips that were compared with may be of the same vehicles as the source trips. Then the "
              "checks of places and vehicles show only that the file tells no more than those vehicles' other trips "
              "do. Holding out whole vehicles is the stricter test.",
              page->out);
}

static void put_number(const tsg_page *page, double value)
{
    if (isnan(value))
        fputs("<td>–", page->out);
    else
        fprintf(page->out, "<td>%.*f", fabs(value) >= 2 ? 1 : 4, value);
}

static void put_row(const tsg_page *page, size_t row)
{
    const tsg_evaluation *e = page->e;
    const char *missing = nullptr;
    double floor = NAN;
    for (int i = 0; i < e->sheet_count; i++) {
        missing = missing ? missing : e->sheets[i].scores[row].missing;
        floor = isnan(floor) ? e->sheets[i].scores[row].floor : floor;
    }
    const tsg_score *first = &e->sheets[0].scores[row];
    fprintf(page->out, "<tr><th>%s <code>%s</code>", first->meaning, first->name);
    if (missing)
        fprintf(page->out, " <em>Missing: %s.</em>", missing);
    put_number(page, floor);
    for (int i = 0; i < e->sheet_count; i++) {
        const tsg_score *score = &e->sheets[i].scores[row];
        put_number(page, score->value);
        put_verdict_mark(page, score->verdict);
        if (score->verdict == TSG_PASS || score->verdict == TSG_FAIL)
            fprintf(page->out, "<small>limit %.4f</small>", score->limit);
    }
    fputc('\n', page->out);
}

void tsg_page_scores(const tsg_page *page, tsg_topic topic)
{
    fputs("<div class=scroll><table><tr><td><th>Real trips", page->out);
    for (int i = 0; i < page->e->sheet_count; i++) {
        fputs("<th>", page->out);
        tsg_page_name(page, &page->e->sheets[i]);
    }
    for (size_t row = 0; row < page->e->sheets[0].score_count; row++)
        if (page->e->sheets[0].scores[row].topic == topic)
            put_row(page, row);
    fputs("</table></div>\n", page->out);
}

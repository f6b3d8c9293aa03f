/* The report's parts. Each writes HTML with inline SVG, in the "C" locale. */
#pragma once

#include "eval/evaluation.h"
#include "report/shown.h"

typedef struct tsg_page {
    FILE *out;
    const tsg_evaluation *e;
    tsg_arena arena;
    tsg_shown shown;
} tsg_page;

/* Escaped. */
void tsg_page_text(const tsg_page *page, const char *text);
/* A candidate's name, after a mark in its colour; or for a null sheet, the real trips'. */
void tsg_page_name(const tsg_page *page, const tsg_sheet *sheet);

void tsg_page_verdicts(const tsg_page *page);
void tsg_page_scores(const tsg_page *page, tsg_topic topic);

void tsg_page_define_roads(const tsg_page *page);
[[nodiscard]] nn_status tsg_page_densities(tsg_page *page);
void tsg_page_samples(const tsg_page *page);
void tsg_page_place_map(const tsg_page *page);
void tsg_page_flow_maps(const tsg_page *page);

void tsg_page_histograms(const tsg_page *page);
void tsg_page_ranking(const tsg_page *page, const tsg_ranking *ranking, const char *title);
void tsg_page_week(const tsg_page *page);

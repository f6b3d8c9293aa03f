#include "scores.h"

#include "console.h"
#include "describe.h"

#include <math.h>
#include <string.h>

static void print_number(FILE *stream, double value)
{
    if (isnan(value))
        fprintf(stream, "%10s", "-");
    else
        fprintf(stream, "%10.4f", value);
}

static void print_row(FILE *stream, const tsg_evaluation *evaluation, int count, size_t row)
{
    double floor = NAN;
    for (int i = 0; i < count; i++) {
        size_t size = 0;
        const tsg_score *score = &tsg_evaluation_scores(evaluation, i, &size)[row];
        if (i == 0)
            fprintf(stream, "  %-26s", score->name);
        print_number(stream, score->value);
        fprintf(stream, " %-8s", tsg_verdict_name(score->verdict));
        floor = isnan(floor) ? score->floor : floor;
    }
    print_number(stream, floor);
    fputc('\n', stream);
}

static bool has_new_reason(const tsg_score scores[], size_t index)
{
    if (!scores[index].missing)
        return false;
    for (size_t i = 0; i < index; i++)
        if (scores[i].missing && strcmp(scores[i].missing, scores[index].missing) == 0)
            return false;
    return true;
}

/* Each reason once, with the first score that it holds for. */
static void print_missing(FILE *stream, const tsg_score scores[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (has_new_reason(scores, i))
            fprintf(stream, "  Some numbers are missing, from %s on: %s.\n", scores[i].name, scores[i].missing);
}

void print_scores(FILE *stream, const tsg_evaluation *evaluation, const tsg_candidate candidates[], int count)
{
    static const char *const verdicts[] = {[TSG_NOT_RUN] = "is NOT CLEARED: some privacy checks were not run",
                                           [TSG_PASS] = "passed all privacy checks",
                                           [TSG_FAIL] = "FAILED privacy checks: do not share it"};
    size_t size = 0;
    const tsg_score *scores = tsg_evaluation_scores(evaluation, 0, &size);
    for (size_t row = 0; row < size; row++) {
        if (row == 0 || scores[row].topic != scores[row - 1].topic) {
            fprintf(stream, "%s%-28s", row > 0 ? "\n" : "", tsg_topic_name(scores[row].topic));
            for (int i = 0; i < count; i++)
                fprintf(stream, "    file %d%9s", i + 1, "");
            fprintf(stream, "%10s\n", "real");
        }
        print_row(stream, evaluation, count, row);
    }
    fputc('\n', stream);
    for (int i = 0; i < count; i++) {
        fprintf(stream, "File %d, ", i + 1);
        print_plain(stream, candidates[i].name);
        fprintf(stream, ", %s.\n", verdicts[tsg_evaluation_privacy(evaluation, i)]);
        print_missing(stream, tsg_evaluation_scores(evaluation, i, &size), size);
    }
}

static json_t *real_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *scores_json(const tsg_evaluation *evaluation, const tsg_candidate candidates[], int index)
{
    const tsg_eval_summary summary = tsg_evaluation_summarize(evaluation);
    json_t *object = json_object();
    json_t *verdicts = json_object();
    json_t *limits = json_object();
    json_t *missing = json_object();
    size_t count = 0;
    const tsg_score *scores = tsg_evaluation_scores(evaluation, index, &count);
    for (const tsg_score *score = scores; score < scores + count; score++) {
        put_json(&object, score->name, json_pack("[oo]", real_or_null(score->value), real_or_null(score->floor)));
        if (score->verdict != TSG_NO_LIMIT)
            put_json(&verdicts, score->name, json_string(tsg_verdict_name(score->verdict)));
        if (isfinite(score->limit))
            put_json(&limits, score->name, json_real(score->limit));
        if (score->missing)
            put_json(&missing, score->name, json_string(score->missing));
    }
    put_json(&object, "verdicts", verdicts);
    put_json(&object, "limits", limits);
    put_json(&object, "missing", missing);
    put_json(&object, "privacy", json_string(tsg_verdict_name(tsg_evaluation_privacy(evaluation, index))));
    /* A name that is not UTF-8 becomes null. */
    put_json(&object, "about",
             json_pack("{so? ss? so sf sI sI sI sI sb}", "file", json_string(candidates[index].name), "sha256",
                       candidates[index].sha256, "box", box_json(summary.box), "step", summary.step_s, "scored_trips",
                       (json_int_t)summary.sample_size, "real_trips", (json_int_t)summary.real_trips, "training_trips",
                       (json_int_t)summary.train_trips, "shared_trips", (json_int_t)summary.shared_trips,
                       "unseen_vehicles", summary.unseen_vehicles));
    return object;
}

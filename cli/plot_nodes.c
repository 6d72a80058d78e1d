/* Who holds what on each node at one instant. */
#include <stdio.h>
#include <time.h>

#include "base/text.h"
#include "cli/plot_charts.h"
#include "cli/plot_devices.h"
#include "cli/plot_users.h"
#include "plots/cards.h"

const char *plot_lack_of_instant(const struct plot_subject *subject)
{
    struct time_range span = plot_span(subject);

    if (subject->has_instant && (subject->instant < span.from || subject->instant >= span.until))
        return "--at is outside the time in which these jobs ran";
    return NULL;
}

/* The middle of the step in which the chosen users held and asked for the most, in the first run.
 */
static sched_time busiest_instant(const struct plot_subject *subject)
{
    const struct history *history = subject->runs.items[0].of.history;
    struct series_query query = plot_query(subject, 10000);
    uint32_t *chosen = plot_chosen_users(subject);
    size_t best = 0;

    query.resource = plot_main_resource(subject);
    query.group_of_user = chosen;
    query.group_count = 1;

    double *used = series_over_time(subject->workload, history, &query);

    query.kind = SERIES_WAITING;

    double *waiting = series_over_time(subject->workload, history, &query);

    for (size_t bin = 1; bin < query.bins; bin++) {
        double gain = used[bin] + waiting[bin] - used[best] - waiting[best];

        if (gain > 1e-6 || (gain > -1e-6 && used[bin] > used[best] + 1e-6))
            best = bin;
    }
    free(used);
    free(waiting);
    free(chosen);

    sched_time from = query.span.from + (int64_t)best * query.step_s;

    return (from + min64(from + query.step_s, query.span.until)) / 2;
}

struct snapshot {
    const struct plotted_run *run;
    const struct user_groups *users;
    sched_time instant;
    struct card *cards;
    size_t running;
    struct sheet *sheet;
};

static void tabulate_slice(struct snapshot *snapshot, const struct slice *slice)
{
    char gpus[4 * NODE_GPUS_MAX] = "";
    int length = 0;

    for (uint64_t left = slice->gpus; left; left &= left - 1)
        length += snprintf(gpus + length, sizeof gpus - (size_t)length, "%s%u", length ? " " : "",
                           lowest_bit(left));
    sheet_text(snapshot->sheet, snapshot->run->name);
    sheet_number(snapshot->sheet, (double)snapshot->instant);
    sheet_text(snapshot->sheet, snapshot->cards[slice->node].name);
    sheet_text(snapshot->sheet, gpus);
    sheet_number(snapshot->sheet, slice->cpus);
    sheet_number(snapshot->sheet, (double)slice->mem_mib);
}

static void add_holder(void *context, const struct attempt *attempt, struct allocation allocation)
{
    struct snapshot *snapshot = context;
    const struct results *of = &snapshot->run->of;
    int64_t age_s = snapshot->instant - attempt->start;

    if (age_s < 0 || age_s >= attempt_run_s(of->history, attempt))
        return;

    const struct workload_job *job = &of->workload->jobs.items[attempt->job];
    uint32_t group = snapshot->users->group_of_user[job->user];

    snapshot->running++;
    for (size_t i = 0; i < allocation.count; i++) {
        const struct slice *slice = &allocation.slices[i];
        struct card *card = &snapshot->cards[slice->node];

        card->meters[0].held[group] += slice->cpus;
        card->meters[1].held[group] += (double)slice->mem_mib / 1024;
        for (uint64_t gpus = slice->gpus; gpus; gpus &= gpus - 1) {
            card->cells.items[lowest_bit(gpus)].group = (uint8_t)group;
            card->cells.items[lowest_bit(gpus)].is_thin =
                attempt->besteffort || job->flags & JOB_BESTEFFORT;
        }
        tabulate_slice(snapshot, slice);
        devices_tabulate_attempt(snapshot->sheet, of->workload, attempt);
        sheet_text(snapshot->sheet, "running");
        sheet_end_row(snapshot->sheet);
    }
}

static void shade_cards(struct snapshot *snapshot, const char *const *hatch_names)
{
    struct outage_view outages = series_outages(&snapshot->run->of);

    for (size_t i = 0; i < outages.count; i++) {
        const struct outage *outage = &outages.items[i];

        if (!outage_stops_service(outage) || snapshot->instant < outage->from ||
            snapshot->instant >= outage->until)
            continue;

        struct card *card = &snapshot->cards[outage->node];
        const struct node *node = &snapshot->run->of.site->nodes.items[outage->node];
        struct slice slice = {outage->node, .gpus = outage->gpus};

        if (!outage->gpus) {
            slice = (struct slice){outage->node, (int32_t)node->cpus, node->mem_mib,
                                   node_gpus(node, ID_NONE)};
            card->is_shaded = true;
            card->hatch = devices_hatch(outage);
        }
        for (uint64_t gpus = slice.gpus; gpus; gpus &= gpus - 1) {
            card->cells.items[lowest_bit(gpus)].is_shaded = true;
            card->cells.items[lowest_bit(gpus)].hatch = devices_hatch(outage);
        }
        tabulate_slice(snapshot, &slice);
        for (int column = 0; column < 4; column++)
            sheet_text(snapshot->sheet, NULL);
        sheet_text(snapshot->sheet, hatch_names[devices_hatch(outage)]);
        sheet_end_row(snapshot->sheet);
    }
}

/* OAR's jobs hold none, and empty meters would say that memory is free. */
static bool any_holds_memory(const struct plot_subject *subject)
{
    ARRAY_EACH (run, subject->runs) {
        const struct intern *holdings = &run->of.history->holdings;

        for (uint32_t id = 0; id < intern_count(holdings); id++) {
            if (holding_amount(intern_bytes(holdings, id), RESOURCE_MEM_MIB) > 0)
                return true;
        }
    }
    return false;
}

static struct card *blank_cards(const struct plot_subject *subject)
{
    const struct site *site = subject->site;
    bool shows_memory = any_holds_memory(subject);
    struct card *cards = xcalloc(site->nodes.count, sizeof *cards);

    for (size_t i = 0; i < site->nodes.count; i++) {
        const struct node *node = &site->nodes.items[i];

        cards[i] = (struct card){
            node->name, devices_types_text(site, node),
            .meters = {{.capacity = (double)node->cpus},
                       {.capacity = shows_memory ? (double)node->mem_mib / 1024 : 0}}};
        for (size_t gpu = 0; gpu < node->devices.count; gpu++)
            ARRAY_PUSH(cards[i].cells, (struct card_cell){.group = CARD_FREE});
    }
    return cards;
}

static char *count_jobs(const struct snapshot *snapshot)
{
    const struct history *history = snapshot->run->of.history;
    double waiting = 0;
    char counts[2][NUMBER_TEXT_SIZE];

    ARRAY_EACH (attempt, history->attempts) {
        struct time_range waited = attempt_waited(history, attempt);

        waiting += waited.from <= snapshot->instant && snapshot->instant < waited.until;
    }
    return xasprintf("jobs: %s running, %s waiting",
                     text_grouped((double)snapshot->running, 0, counts[0]),
                     text_grouped(waiting, 0, counts[1]));
}

/* The caller frees it. */
static char *nodes_title(const struct plot_subject *subject, sched_time instant)
{
    struct time_range span = plot_span(subject);
    char when[TIME_TEXT_SIZE];

    if (span.from == span.until)
        return xstrdup("The nodes");

    const char *why = subject->has_instant ? "" : ", when demand was highest";
    struct tm date = {0};

    if (!subject->workload->has_dates)
        return xasprintf("The nodes at %s%s", duration_format(instant, when), why);
    localtime_r(&(time_t){instant}, &date);
    return xasprintf("The nodes at %s %s%s", time_format(instant, when), date.tm_zone, why);
}

struct picture *plot_nodes(const struct plot_subject *subject, enum picture_format format,
                           struct error *err)
{
    struct user_groups users = user_groups_make(subject, true);
    sched_time instant = subject->has_instant ? subject->instant : busiest_instant(subject);
    struct seat_doubts doubts = {0};
    struct sheet sheet = {0};
    struct cards_chart chart = {
        .caption = {nodes_title(subject, instant), .subtitle = subject->source},
        .card_count = subject->site->nodes.count,
        .groups = users.groups,
        .group_count = users.count,
        .meter_names = {"CPUs", "GiB"},
        .thin_name = "besteffort",
        .hatch_names = HATCH_NAMES,
    };

    sheet_heading(&sheet, "run,time,node,gpus,cpus,mem_mib," ATTEMPT_COLUMNS ",state");
    ARRAY_EACH (run, subject->runs) {
        struct snapshot snapshot = {run, &users, instant, blank_cards(subject), 0, &sheet};

        devices_add_doubts(&doubts, series_seats(&run->of, add_holder, &snapshot));
        shade_cards(&snapshot, chart.hatch_names);
        ARRAY_PUSH(chart.runs,
                   (struct cards_run){run->name, count_jobs(&snapshot), snapshot.cards});
    }
    chart.caption.remark = devices_doubts_text(doubts, !plot_lack_of_gpus(subject));

    struct picture *picture = cards_draw(&chart, format, err);

    if (picture)
        picture->numbers = sheet;
    else
        sheet_clear(&sheet);
    ARRAY_EACH (run, chart.runs) {
        for (size_t i = 0; i < chart.card_count; i++) {
            free((char *)run->cards[i].detail);
            ARRAY_FREE(run->cards[i].cells);
        }
        free(run->cards);
        free(run->note);
    }
    ARRAY_FREE(chart.runs);
    free((char *)chart.caption.title);
    free((char *)chart.caption.remark);
    user_groups_clear(&users);
    return picture;
}

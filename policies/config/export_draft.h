/* What the files of the export share.
 *
 * An export has two steps. Fitting changes the wanted site until the scheduler can express it, and
 * records each change as a gap. Then that site and the admin's own are both spelt in the
 * scheduler's words, and what differs becomes lines and commands.
 */
#pragma once

#include "policies/config/export.h"
#include "policies/config/export_spelling.h"
#include "policies/config/setting.h"

struct draft {
    struct export *export;
    const struct site *own;  /* What the scheduler runs today, */
    bool is_fresh;           /* or, if it is yet to be installed, no more than its defaults. */
    const struct site *bare; /* The scheduler's default settings. */
    struct site *site;       /* The export's. */
};

/* One scheduler. Each `fit` function changes draft->site. */
struct dialect {
    /* For a setting that has a spelling and is to change. Returns why it had to be fitted, or NULL.
     */
    const char *(*fit_setting)(struct draft *draft, const struct setting *setting);
    /* For a limit that is new or changed. Returns why the scheduler cannot have it at all, or NULL.
     */
    const char *(*refuse_limit)(const struct site *site, const struct limit *limit);
    /* For one that was not refused. May add limits. */
    void (*fit_limit)(struct draft *draft, uint32_t limit);
    /* Partitions, QOS, and settings that depend on each other. */
    void (*fit_rest)(struct draft *draft);
    void (*spell)(struct draft *draft, const struct site *site, struct spelling *out);
    void (*write)(struct draft *draft, const struct spelling *before, const struct spelling *after);
};

extern const struct dialect dialect_slurm;
extern const struct dialect dialect_oar;

/* A text that lives as long as the export. */
PRINTF_LIKE(2) const char *draft_text(struct draft *draft, const char *format, ...);

/* Says nothing twice. */
PRINTF_LIKE(2) void draft_note(struct draft *draft, const char *format, ...);

/* Copies the texts. */
void draft_gap(struct draft *draft, const char *key, const char *wanted, const char *gets,
               const char *why);

/* Gives the setting today's value, and returns `why`. */
const char *draft_revert(struct draft *draft, const struct setting *setting, const char *why);

/* The values that a scheduler takes for a number. */
struct range {
    double least;
    double most;
    double step; /* 0 for any. */
};

/* A number, size or duration; infinite for "all" and "unlimited". */
double setting_number(const struct site *site, const struct setting *setting);

/* Moves a number into the range, and returns whether it had to. */
bool draft_fit_number(struct draft *draft, const struct setting *setting, struct range range);

/* The same for a field of a partition, a QOS or a limit, with its gap. */
void draft_fit_field(struct draft *draft, const char *key, int64_t *field, struct range range,
                     const char *why);

/* Takes the exemptions off a limit, with a gap. */
void draft_drop_exemptions(struct draft *draft, struct limit *limit, const char *why);

/* The site's own partition of the same name, or NULL. */
const struct partition *draft_own_partition(const struct draft *draft,
                                            const struct partition *partition);

/* A host list. */
const char *draft_node_list(struct draft *draft, const struct site *site,
                            const struct partition *partition);

/* Fits the limits that differ from the site's own. */
void draft_fit_limits(struct draft *draft, const struct dialect *dialect);

/* The kinds of plot. To draw one:
 *
 *     struct plot_subject subject = {workload, site, window};
 *
 *     plot_subject_add_recorded(&subject);
 *     plot_subject_simulate(&subject, "easy", easy_site, notes);
 *     struct picture *picture = plot_draw(plot_kind_named("waits"), &subject, PICTURE_SVG, err);
 *
 * picture_save then writes the file, picture_inline_svg gives text for an HTML page, and
 * picture->numbers is the CSV. One subject serves any number of pictures.
 *
 * To add a kind, write a plotter and give it a row in plot_kinds.c.
 */
#pragma once

#include "cli/cli.h"
#include "cli/plot_subject.h"
#include "plots/picture.h"

#define PLOT_LACKS_GLYPHS                                                                          \
    "no installed font has some of the characters, which show as codes; "                          \
    "Debian's fonts-noto-core and fonts-noto-cjk cover most scripts"

/* Fills the picture's `numbers` too. Returns NULL on failure. */
typedef struct picture *plotter(const struct plot_subject *subject, enum picture_format format,
                                struct error *err);

struct plot_kind {
    const char *name;
    const char *summary; /* One line, in lower case. */
    plotter *plot;
    /* Why this subject has no such plot, as in "the site has no GPUs", or NULL if it has one. The
     * function itself is NULL for a kind that suits any subject.
     */
    const char *(*obstacle)(const struct plot_subject *subject);
    /* Likewise, why it would tell nothing. A report then leaves it out. */
    const char *(*dullness)(const struct plot_subject *subject);
    /* NULL for a plot of histories. Otherwise evenq plot reads nothing itself, and calls this to
     * fill the zeroed subject, usually its `own`; the operands are those after the kind. Such a
     * kind is drawn only when it is named.
     */
    enum status (*load)(const struct options *options, struct plot_subject *subject,
                        struct notes *notes, struct error *err);
};

/* Ended by one without a name. */
extern const struct plot_kind plot_kinds[];

/* NULL if there is none. */
const struct plot_kind *plot_kind_named(const char *name);

/* "470 jobs from sacct.txt on lab, with backfill.depth=1". The caller frees it. */
char *plot_describe_source(const struct options *options, const struct inputs *inputs);

/* Fills the subject's users from --user. It has its workload. A failure is a usage error. */
bool plot_read_users(const struct options *options, struct plot_subject *subject,
                     struct error *err);

/* What the kind's `obstacle` says, if it has one. */
const char *plot_obstacle(const struct plot_kind *kind, const struct plot_subject *subject);

/* Returns NULL on failure, as when there is an obstacle. */
struct picture *plot_draw(const struct plot_kind *kind, const struct plot_subject *subject,
                          enum picture_format format, struct error *err);

/* Where pictures and their numbers go, and in which format. */
#pragma once

#include "cli/plot_kinds.h"

struct plot_files {
    const char *path; /* Borrowed from -o. */
    bool to_folder;
    enum picture_format format;
    bool wants_picture;
    bool wants_numbers;
};

/* Reads -o, --format and --csv. A failure is a usage error. */
bool plot_files_read(const struct options *options, struct plot_files *files, struct error *err);

/* Draws and saves. For a folder, a `kind` of NULL is every kind that applies. */
bool plot_files_write(const struct plot_files *files, const struct plot_kind *kind,
                      const struct plot_subject *subject, struct notes *notes, struct error *err);

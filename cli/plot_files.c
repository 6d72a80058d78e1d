#include "cli/plot_files.h"

#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

static bool is_folder(const char *path)
{
    struct stat info;

    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

/* Takes any letter case. The numbers alone come with the cheapest picture. */
static bool read_format(const char *name, struct plot_files *files)
{
    enum picture_format format = PICTURE_SVG;
    bool is_csv = strcasecmp(name, "csv") == 0;

    if (!is_csv && !picture_format_named(name, &format))
        return false;
    files->format = format;
    files->wants_picture = !is_csv;
    files->wants_numbers |= is_csv;
    return true;
}

bool plot_files_read(const struct options *options, struct plot_files *files, struct error *err)
{
    const char *path = options->output;
    const char *format = options_value(options, "--format");

    *files = (struct plot_files){.path = path, .format = PICTURE_PNG, .wants_picture = true};
    if (!path || !path[0]) {
        error_set(err, "nothing says where to write the picture");
        error_hint(err, "add -o FILE.png, FILE.svg, FILE.pdf, FILE.csv or FOLDER/");
        return false;
    }
    files->wants_numbers = options_value(options, "--csv");
    if (format && !read_format(format, files)) {
        error_set(err, "--format %s: no such format", format);
        error_hint(err, "use png, svg or pdf, or csv for the numbers alone");
        return false;
    }
    files->to_folder = path[strlen(path) - 1] == '/' || is_folder(path);
    if (files->to_folder)
        return true;

    const char *dot = strrchr(path, '.');

    if (dot && read_format(dot + 1, files))
        return !format || strcasecmp(format, dot + 1) == 0 ||
               FAIL(err, "-o %s and --format %s disagree; leave out --format", path, format);
    if (!format) {
        error_set(err, "-o %s: the name does not tell the format", path);
        error_hint(err, "end it in .png, .svg, .pdf or .csv, or in / for a folder");
        return false;
    }
    if (files->wants_picture && files->wants_numbers) {
        error_set(err, "--csv writes beside the picture, but -o %s has no ending to change", path);
        error_hint(err, "end it in .%s, or ask for the numbers alone with --format csv", format);
        return false;
    }
    return true;
}

/* The path with the ending of a CSV file. The caller frees it. */
static char *numbers_path(const struct plot_files *files, const char *path)
{
    if (!files->wants_picture)
        return xstrdup(path);
    return xasprintf("%.*s.csv", (int)(strrchr(path, '.') - path), path);
}

/* In a folder, prints the path of each file, since the user did not choose it. */
static bool write_plot(const struct plot_files *files, const struct plot_kind *kind,
                       const struct plot_subject *subject, const char *path, struct notes *notes,
                       struct error *err)
{
    struct picture *picture = plot_draw(kind, subject, files->format, err);
    bool saved = picture != NULL;

    if (saved && files->wants_picture) {
        saved = picture_save(picture, path, err);
        if (saved && files->to_folder)
            puts(path);
        if (saved && picture->lacks_glyphs)
            notes_add(notes, PLOT_LACKS_GLYPHS);
    }
    if (saved && files->wants_numbers) {
        char *beside = numbers_path(files, path);

        saved = sheet_save(&picture->numbers, beside, err);
        if (saved && files->to_folder)
            puts(beside);
        free(beside);
    }
    picture_destroy(picture);
    return saved;
}

static bool write_folder(const struct plot_files *files, const struct plot_kind *only,
                         const struct plot_subject *subject, struct notes *notes, struct error *err)
{
    const char *folder = files->path;
    bool written = true;

    if (!is_folder(folder) && mkdir(folder, 0777) != 0)
        return FAIL(err, "%s: cannot create the folder: %s", folder, strerror(errno));
    for (const struct plot_kind *kind = plot_kinds; written && kind->name; kind++) {
        if (only ? kind != only : kind->load != NULL)
            continue;
        const char *obstacle = only ? NULL : plot_obstacle(kind, subject);

        if (obstacle) {
            notes_add(notes, "%s is not drawn: %s", kind->name, obstacle);
            continue;
        }
        char *path =
            xasprintf("%s%s%s.%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", kind->name,
                      files->wants_picture ? picture_format_name(files->format) : "csv");

        written = write_plot(files, kind, subject, path, notes, err);
        free(path);
    }
    return written;
}

bool plot_files_write(const struct plot_files *files, const struct plot_kind *kind,
                      const struct plot_subject *subject, struct notes *notes, struct error *err)
{
    return files->to_folder ? write_folder(files, kind, subject, notes, err)
                            : write_plot(files, kind, subject, files->path, notes, err);
}

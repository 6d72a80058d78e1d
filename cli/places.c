#include "cli/places.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/drafts.h"
#include "real/journal/journal.h"
#include "sim/testbed/variant.h"

bool places_are_same(const char *path, const char *other)
{
    struct stat a;
    struct stat b;

    return stat(path, &a) == 0 &&
           (strcmp(other, "-") == 0 ? fstat(STDIN_FILENO, &b) : stat(other, &b)) == 0 &&
           S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* An operand may be a daemon's folder. */
static bool is_operand(const char *path, const char *operand)
{
    char *journal = xasprintf("%s/" JOURNAL_NAME, operand);
    bool is_read = places_are_same(path, operand) || places_are_same(path, journal);

    free(journal);
    return is_read;
}

static bool is_listed(const char *path, const char *list)
{
    char *copy = xstrdup(list);
    bool is_found = false;

    for (char *rest = copy; rest && !is_found;)
        is_found = places_are_same(path, strsep(&rest, ","));
    free(copy);
    return is_found;
}

static bool is_read_by(const char *path, const struct given_flag *flag)
{
    const char *equals = strchr(flag->value, '=');

    if (strcmp(flag->name, "--owner") == 0)
        return equals && places_are_same(path, equals + 1);
    if (strcmp(flag->name, "--vary") == 0)
        return strncmp(flag->value, OVERLAY_KEY "=", strlen(OVERLAY_KEY "=")) == 0 &&
               is_listed(path, equals + 1);
    return (strcmp(flag->name, "--site") == 0 || strcmp(flag->name, "--policy") == 0 ||
            strcmp(flag->name, "--workload") == 0) &&
           places_are_same(path, flag->value);
}

static bool is_input(const struct options *options, const char *path)
{
    ARRAY_EACH (operand, options->operands) {
        if (is_operand(path, *operand))
            return true;
    }
    ARRAY_EACH (flag, options->given) {
        if (is_read_by(path, flag))
            return true;
    }
    return false;
}

bool places_spare_inputs(const struct options *options, const char *flag, const char *path,
                         struct error *err)
{
    if (!is_input(options, path))
        return true;
    error_set(err, "%s %s would overwrite one of this command's inputs", flag, path);
    error_hint(err, "name another file");
    return false;
}

bool places_fill(const struct options *options, struct error *err)
{
    text_list paths = drafts_waiting();
    bool ok = true;

    /* Some files have names that the command chose, which no earlier check has seen. */
    ARRAY_EACH (path, paths)
        ok = ok && places_spare_inputs(options, "writing", *path, err);
    free(paths.items);
    return ok && drafts_publish(err);
}

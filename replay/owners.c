#include "replay/owners.h"

#include <fnmatch.h>
#include <regex.h>

#include "base/suggest.h"
#include "replay/csv_rows.h"
#include "replay/regex_cost.h"

#define NAME_PREFIX "name:"
#define FORMS                                                                                      \
    "write USER=account, USER=name:REGEX, or USER=FILE for a CSV with the column owner and one "   \
    "of job, name and account"

enum clue {
    CLUE_JOB,
    CLUE_NAME,
    CLUE_ACCOUNT,
    CLUE_COUNT,
};

static const char *const CLUE_NAMES[CLUE_COUNT] = {"job", "name", "account"};

/* With neither a regular expression nor a table, the clue itself is the owner. */
struct rule {
    struct workload *workload;
    enum clue clue;
    bool has_regex;
    regex_t regex;
    bool has_table;
    struct intern keys;
    id_list owners;   /* By key: the id in `names`. */
    id_list patterns; /* The keys that have wildcards. */
    struct intern names;
};

static bool compile_regex(struct rule *rule, const char *text, struct error *err)
{
    if (!regex_check_cost(text, err))
        return false;

    int status = regcomp(&rule->regex, text, REG_EXTENDED);
    char why[100] = "it has no group in parentheses";

    rule->clue = CLUE_NAME;
    rule->has_regex = status == 0;
    if (rule->has_regex && rule->regex.re_nsub > 0)
        return true;
    if (status)
        regerror(status, &rule->regex, why, sizeof why);
    error_set(err, "\"%.80s\": %s", text, why);
    error_hint(err, "put the owner's part of the name in parentheses, as in 'name:^([^_]+)_'");
    return false;
}

/* The first that the header has, or else the last. */
static enum clue find_clue(const text_list *header)
{
    enum clue clue = 0;

    while (clue + 1 < CLUE_COUNT && csv_find(header, CLUE_NAMES[clue]) == ID_NONE)
        clue++;
    return clue;
}

static bool is_header(const text_list *fields, void *context)
{
    (void)context;
    return csv_find(fields, "owner") != ID_NONE &&
           csv_find(fields, CLUE_NAMES[find_clue(fields)]) != ID_NONE;
}

static bool add_entry(struct rule *rule, const char *key, const char *owner, struct error *err)
{
    if (!*key && !*owner)
        return true;
    if (!*key || !*owner) {
        error_set(err, "the row has no %s", *key ? "owner" : CLUE_NAMES[rule->clue]);
        error_hint(err, "fill it in, or remove the row");
        return false;
    }

    uint32_t id = intern_add_text(&rule->keys, key);
    uint32_t name = intern_add_text(&rule->names, owner);

    if (id >= rule->owners.count) {
        ARRAY_PUSH(rule->owners, name);
        if (strpbrk(key, "*?["))
            ARRAY_PUSH(rule->patterns, id);
    }
    if (rule->owners.items[id] == name)
        return true;
    error_set(err, "an earlier row gives \"%.80s\" another owner", key);
    error_hint(err, "keep one of the two");
    return false;
}

static bool read_entries(struct rule *rule, struct csv *csv, struct error *err)
{
    if (!csv_next(csv, err))
        return false;
    rule->clue = find_clue(&csv->fields);

    size_t width = csv->fields.count;
    uint32_t key = csv_find(&csv->fields, CLUE_NAMES[rule->clue]);
    uint32_t owner = csv_find(&csv->fields, "owner");

    while (csv_next(csv, err)) {
        if (csv->fields.count == 0)
            return true;
        if (!csv_check_width(csv, width, err) ||
            !add_entry(rule, csv->fields.items[key], csv->fields.items[owner], err))
            break;
    }
    return false;
}

static bool read_table(struct rule *rule, const char *path, struct error *err)
{
    struct csv csv = {.input = input_open(path, err)};
    size_t preamble;

    if (!csv.input) {
        error_hint(err, FORMS);
        return false;
    }

    bool ok = csv_find_header(csv.input, is_header, NULL, &preamble);

    rule->has_table = true;
    if (ok) {
        input_skip(csv.input, preamble);
        ok = read_entries(rule, &csv, err) || input_locate(csv.input, err);
    } else {
        error_set(err, "%s: has no header of a table of owners", path);
        error_hint(err, "begin it with job,owner or name,owner or account,owner");
    }
    ok = input_check(csv.input, err) && ok;
    input_close(csv.input);
    csv_clear(&csv);
    return ok;
}

static uint32_t find_key(const struct rule *rule, const char *text)
{
    uint32_t key = intern_find_text(&rule->keys, text);

    for (size_t i = 0; key == ID_NONE && i < rule->patterns.count; i++) {
        if (fnmatch(intern_text(&rule->keys, rule->patterns.items[i]), text, 0) == 0)
            key = rule->patterns.items[i];
    }
    return key;
}

/* The owner's id among the workload's users, or ID_NONE. */
static uint32_t owner_by(const struct rule *rule, const char *text)
{
    struct intern *users = &rule->workload->users;
    regmatch_t groups[2] = {[1] = {.rm_so = 0, .rm_eo = (regoff_t)strlen(text)}};

    if (rule->has_table) {
        uint32_t key = find_key(rule, text);

        return key >= rule->owners.count
                   ? ID_NONE
                   : intern_add_text(users, intern_text(&rule->names, rule->owners.items[key]));
    }
    if ((rule->has_regex && regexec(&rule->regex, text, COUNT_OF(groups), groups, 0) != 0) ||
        groups[1].rm_eo <= groups[1].rm_so)
        return ID_NONE;
    return intern_add(users, text + groups[1].rm_so, (size_t)(groups[1].rm_eo - groups[1].rm_so));
}

static uint32_t owner_of(const struct rule *rule, const struct workload_job *job)
{
    const struct workload *workload = rule->workload;
    uint32_t text = rule->clue == CLUE_NAME ? job->name : job->account;
    char buffer[JOB_LABEL_SIZE];

    if (rule->clue != CLUE_JOB)
        return text == ID_NONE ? ID_NONE : owner_by(rule, intern_text(&workload->texts, text));

    uint32_t owner = owner_by(rule, workload_job_label(workload, job, buffer));
    struct workload_job whole = *job;

    /* An array's number stands for all its tasks. */
    whole.id_form = ID_PLAIN;
    return owner != ID_NONE || job->id_form == ID_PLAIN || job->id_form == ID_TEXT
               ? owner
               : owner_by(rule, workload_job_label(workload, &whole, buffer));
}

/* Leaves out a user who no longer has a job, and who would otherwise get a share. */
static void renumber_users(struct workload *workload)
{
    struct intern old = workload->users;

    workload->users = (struct intern){0};
    ARRAY_EACH (job, workload->jobs)
        job->user = intern_add_text(&workload->users, intern_text(&old, job->user));
    intern_clear(&old);
}

static bool reassign(const struct rule *rule, uint32_t service, struct notes *notes,
                     struct error *err)
{
    struct workload *workload = rule->workload;
    const struct workload_job *first_left = NULL;
    size_t moved = 0;
    size_t left = 0;
    char label[JOB_LABEL_SIZE];

    ARRAY_EACH (job, workload->jobs) {
        if (job->user != service)
            continue;

        uint32_t owner = owner_of(rule, job);

        job->user = owner == ID_NONE ? service : owner;
        moved += owner != ID_NONE;
        if (owner == ID_NONE && left++ == 0)
            first_left = job;
    }
    if (!moved) {
        error_set(err, "it finds an owner for none of the %zu jobs", left);
        error_hint(err,
                   "it goes by the column %s of the file that evenq history -o jobs.csv writes",
                   CLUE_NAMES[rule->clue]);
        return false;
    }
    if (first_left)
        notes_add(notes,
                  "--owner finds no owner for %zu of %zu jobs (first: %s); they stay the service "
                  "account's",
                  left, left + moved, workload_job_label(workload, first_left, label));
    renumber_users(workload);
    return true;
}

static bool find_service(const struct workload *workload, const char *name, uint32_t *user,
                         struct error *err)
{
    struct suggestion suggestion = {.typed = name};

    *user = intern_find_text(&workload->users, name);
    if (*user != ID_NONE)
        return true;
    for (uint32_t id = 0; id < intern_count(&workload->users); id++)
        suggestion_offer(&suggestion, intern_text(&workload->users, id));
    error_set(err, "the trace has no user \"%.80s\"", name);
    suggestion_hint(&suggestion, "evenq history --json lists the users", err);
    return false;
}

static bool parse_source(struct rule *rule, const char *source, struct error *err)
{
    if (!source || !*source) {
        error_set(err, "it does not say where the owners are found");
        error_hint(err, FORMS);
        return false;
    }
    if (strncmp(source, NAME_PREFIX, strlen(NAME_PREFIX)) == 0)
        return compile_regex(rule, source + strlen(NAME_PREFIX), err);
    rule->clue = CLUE_ACCOUNT;
    return strcmp(source, "account") == 0 || read_table(rule, source, err);
}

bool owners_apply(struct workload *workload, const char *text, struct notes *notes,
                  struct error *err)
{
    struct rule rule = {.workload = workload};
    char *copy = xstrdup(text);
    char *source = copy;
    const char *name = strsep(&source, "=");
    uint32_t service;
    bool ok = parse_source(&rule, source, err) && find_service(workload, name, &service, err) &&
              reassign(&rule, service, notes, err);

    if (!ok)
        error_locate(err, "--owner %.80s", name);
    if (rule.has_regex)
        regfree(&rule.regex);
    intern_clear(&rule.keys);
    intern_clear(&rule.names);
    free(rule.owners.items);
    free(rule.patterns.items);
    free(copy);
    return ok;
}

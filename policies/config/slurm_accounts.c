/* What sacctmgr writes: its dump, and its listings of QOS and associations. */
#include <strings.h>

#include "base/sizes.h"
#include "base/textfile.h"
#include "policies/config/sacctmgr_listing.h"
#include "policies/config/site_names.h"
#include "policies/config/slurm_site.h"
#include "policies/config/values.h"

static bool read_listing(struct import *import, const struct site_file *file, struct conf *rows)
{
    /* A list of several QOS is not used. */
    if (!listing_read(import, file, ANY("Cluster", "Descr", "Flags", "QOS"), rows))
        return false;
    if (rows->lines.count == 0)
        notes_add(import->notes, "%s: the listing has no rows", file->path);
    return true;
}

static bool read_victims(struct import *import, uint32_t qos, const char *list)
{
    text_list names = {0};
    bool ok = true;

    value_split(list, &import->site->strings, &names);
    ARRAY_EACH (name, names) {
        uint32_t victim;

        ok = ok && site_lookup(import->site, NAMED_QOS, *name, &victim, import->err);
        if (ok)
            ARRAY_PUSH(import->site->qos.items[qos].preempts, victim);
    }
    free(names.items);
    return ok;
}

static bool read_qos_field(struct import *import, uint32_t index, const char *field,
                           const char *value)
{
    struct qos *qos = &import->site->qos.items[index];
    struct error *err = import->err;

    if (!*value || is_any_of(field, ANY("Name", "ID", "Descr", "Description")))
        return true;
    if (strcasecmp(field, "Priority") == 0)
        return integer_parse(value, 0, UINT32_MAX, &qos->priority, err);
    if (strcasecmp(field, "UsageFactor") == 0)
        return value_parse_real(value, 0, 1e6, &qos->usage_factor, err);
    if (strcasecmp(field, "GraceTime") == 0)
        return duration_parse(value, &qos->grace_s, err) &&
               (qos->grace_s != TIME_NEVER || FAIL(err, "it cannot be unlimited"));
    if (strcasecmp(field, "Preempt") == 0)
        return read_victims(import, index, value);
    if (!is_any_of(field, ANY("PreemptMode", "Flags")))
        return slurm_read_limit(import, index, ID_NONE, field, value);
    if (strcasecmp(value, "cancel") == 0)
        qos->cancels = true;
    else if (!is_any_of(value, ANY("cluster", "requeue")))
        import_skip(import, "%s=%s", field, value);
    return true;
}

static bool read_qos_row(struct import *import, const conf_line *row)
{
    uint32_t qos = site_find_qos(import->site, listing_cell(row, "Name"));

    ARRAY_EACH (pair, *row) {
        if (!read_qos_field(import, qos, pair->key, pair->value))
            return conf_locate(pair, import->err);
    }
    return true;
}

static bool fail_row(struct import *import, const conf_line *row, const char *cause)
{
    return FAIL(import->err, "%s:%u: %s", row->items[0].path, row->items[0].line, cause);
}

/* A QOS can make its jobs be cancelled where others are requeued, but not the reverse. */
static void skip_requeuing(struct import *import, const struct conf *rows, const struct conf *conf)
{
    if (!conf_lists(conf_find(conf, "PreemptType"), "preempt/qos") ||
        !conf_lists(conf_find(conf, "PreemptMode"), "CANCEL"))
        return;
    ARRAY_EACH (row, rows->lines) {
        if (conf_lists(conf_line_find(row, "PreemptMode"), "requeue"))
            import_skip(
                import,
                "PreemptMode=requeue of %s under the cluster's CANCEL (its jobs are cancelled)",
                listing_cell(row, "Name"));
    }
}

bool slurm_read_qos_listing(struct import *import, const struct site_file *file,
                            const struct conf *conf)
{
    struct site *site = import->site;
    struct conf rows = {0};
    bool ok = read_listing(import, file, &rows);

    ARRAY_EACH (row, rows.lines) {
        ok = ok && (*listing_cell(row, "Name") || fail_row(import, row, "the QOS has no name"));
        if (ok)
            site_renew_qos(site, listing_cell(row, "Name"));
    }
    ARRAY_EACH (row, rows.lines)
        ok = ok && read_qos_row(import, row);
    skip_requeuing(import, &rows, conf);
    conf_clear(&rows);
    import_end_file(import, file->path);

    uint32_t circular = ok ? site_find_preemption_cycle(site) : ID_NONE;

    if (circular != ID_NONE)
        return FAIL(import->err, "%s: QOS %s preempts itself, directly or through others",
                    file->path, site->qos.items[circular].name);
    return ok;
}

static uint32_t named_qos(struct site *site, const char *name)
{
    if (site->qos.count == 0)
        site_add_qos(site, "normal");
    return site_ensure_qos(site, name);
}

static bool read_association_field(struct import *import, uint32_t index, const char *field,
                                   const char *value)
{
    struct site *site = import->site;
    struct association *association = &site->associations.items[index];

    if (!*value || is_any_of(field, ANY("Cluster", "Account", "User", "ParentName", "Par Name",
                                        "ID", "ParentID", "Par ID", "LFT", "RGT", "Lineage",
                                        "Description", "Organization", "AdminLevel", "Coordinator",
                                        "WCKeys", "DefaultWCKey", "Comment")))
        return true;
    if (is_any_of(field, ANY("Share", "Shares", "Fairshare"))) {
        if (!is_any_of(value, ANY("parent", "2147483647")))
            return integer_parse(value, 0, UINT32_MAX, &association->shares, import->err);
        import_skip(import, "Fairshare=parent (taken as 1 share)");
    } else if (strcasecmp(field, "Priority") == 0) {
        return integer_parse(value, 0, UINT32_MAX, &association->priority, import->err);
    } else if (is_any_of(field, ANY("DefaultQOS", "Def QOS"))) {
        association->default_qos = named_qos(site, value);
    } else if (is_any_of(field, ANY("QOS", "QosLevel"))) {
        /* An association with one QOS uses that one. */
        if (association->default_qos == ID_NONE && !strchr(value, ',') && !strchr("+-", *value) &&
            named_qos(site, value) != site_default_qos(site, index))
            association->default_qos = named_qos(site, value);
    } else if (is_any_of(field, ANY("DefaultAccount", "Def Acct"))) {
        association->is_default =
            association->user != ID_NONE &&
            strcmp(site->associations.items[association->parent].name, value) == 0;
    } else if (strcasecmp(field, "Partition") == 0) {
        import_skip(import, "associations by partition (a user's are merged)");
    } else {
        return slurm_read_limit(import, ID_NONE, index, field, value);
    }
    return true;
}

/* Cuts the next field off a dump line, at a colon outside quotes, and drops the quotes. */
static char *next_dump_field(char **rest)
{
    char *field = *rest;
    char *out = field;
    char *in = field;
    char quote = '\0';

    for (; *in && (quote || *in != ':'); in++) {
        bool opens = !quote && strchr("'\"", *in) && (out == field || out[-1] == '=');
        bool closes = quote && *in == quote && (in[1] == ':' || in[1] == '\0');

        if (opens)
            quote = *in;
        else if (closes)
            quote = '\0';
        else
            *out++ = *in;
    }
    *rest = *in ? in + 1 : NULL;
    *out = '\0';
    return textfile_trim(field);
}

static bool read_dump_fields(struct import *import, uint32_t association, char *rest)
{
    while (rest) {
        char *value = next_dump_field(&rest);
        const char *field = strsep(&value, "=");

        if (*field && !value)
            return FAIL(import->err, "\"%s\" is not FIELD=VALUE", field);
        if (value && !read_association_field(import, association, field, value)) {
            error_locate(import->err, "%s", field);
            return false;
        }
    }
    return true;
}

/* "KIND - 'NAME':FIELD=VALUE:..." */
static bool read_dump_line(struct import *import, char *line, uint32_t *parent)
{
    struct site *site = import->site;
    const char *kind = textfile_trim(strsep(&line, "-"));

    if (!line || !is_any_of(kind, ANY("Cluster", "Parent", "Account", "User", "QOS")))
        return FAIL(import->err,
                    "expected a line that starts with Cluster, Parent, Account or User");
    line = textfile_trim(line);

    const char *name = next_dump_field(&line);

    if (!*name)
        return FAIL(import->err, "the name is missing");
    if (strcasecmp(kind, "Parent") == 0)
        return site_lookup(site, NAMED_ACCOUNT, name, parent, import->err);
    if (strcasecmp(kind, "Cluster") == 0)
        return read_dump_fields(import, ROOT_ASSOCIATION, line);
    if (strcasecmp(kind, "Account") == 0)
        return read_dump_fields(import, site_ensure_account(site, *parent, name), line);
    if (strcasecmp(kind, "User") == 0)
        return read_dump_fields(import, site_ensure_user(site, *parent, name), line);
    import_skip(import, "its QOS lines (the output of `sacctmgr -P show qos` is read instead)");
    return true;
}

bool slurm_read_dump(struct import *import, const struct site_file *file)
{
    uint32_t parent = ROOT_ASSOCIATION;
    uint32_t number = 0;
    char *rest = file->text;

    for (char *line; (line = textfile_next_line(&rest));) {
        number++;
        line = textfile_trim(line);
        if (*line && *line != '#' && !read_dump_line(import, line, &parent)) {
            error_locate(import->err, "%s:%u", file->path, number);
            return false;
        }
    }
    import_end_file(import, file->path);
    return true;
}

/* The row's association, or ID_NONE while the account that it is in has not been read. */
static uint32_t place_row(struct site *site, const conf_line *row)
{
    const char *account = listing_cell(row, "Account");
    const char *user = listing_cell(row, "User");
    const char *parent_name =
        listing_cell(row, conf_line_find(row, "ParentName") ? "ParentName" : "Par Name");
    uint32_t parent = site_find_account(site, *user          ? account
                                              : *parent_name ? parent_name
                                                             : "root");

    if (parent == ID_NONE)
        return ID_NONE;
    return *user ? site_ensure_user(site, parent, user)
                 : site_ensure_account(site, parent, account);
}

/* Reads the rows that can be placed by now, and removes them. */
static bool read_placeable_rows(struct import *import, struct conf *rows)
{
    size_t left = 0;
    bool ok = true;

    ARRAY_EACH (row, rows->lines) {
        ok = ok &&
             (*listing_cell(row, "Account") || fail_row(import, row, "the row has no account"));

        uint32_t index = ok ? place_row(import->site, row) : ID_NONE;

        if (index == ID_NONE) {
            rows->lines.items[left++] = *row;
            continue;
        }
        ARRAY_EACH (pair, *row)
            ok = ok && (read_association_field(import, index, pair->key, pair->value) ||
                        conf_locate(pair, import->err));
        free(row->items);
    }
    rows->lines.count = left;
    return ok;
}

/* `show associations tree` puts each row one space further in than the account that it is in. */
static bool is_tree(const struct conf *rows)
{
    bool is = rows->lines.count > 1;

    ARRAY_EACH (row, rows->lines) {
        const struct conf_pair *account = conf_line_find(row, "Account");

        is = is && account && (account->indent == 0) == (row == rows->lines.items);
    }
    return is;
}

static void name_parents_by_indent(struct conf *rows)
{
    ARRAY(struct conf_pair) above = {0};

    ARRAY_EACH (row, rows->lines) {
        struct conf_pair account = *conf_line_find(row, "Account");

        while (above.count && ARRAY_LAST(above).indent >= account.indent)
            above.count--;
        if (above.count)
            ARRAY_PUSH(*row, conf_pair_at(&account, "ParentName", ARRAY_LAST(above).value));
        ARRAY_PUSH(above, account);
    }
    free(above.items);
}

static void guess_default_accounts(struct import *import)
{
    const struct site *site = import->site;
    bool *is_seen = xcalloc(intern_count(&site->users) + 1, sizeof *is_seen);

    ARRAY_EACH (association, site->associations) {
        if (association->user == ID_NONE)
            continue;
        if (is_seen[association->user])
            import_guess(import, "the first account of a user who has several is their default");
        is_seen[association->user] = true;
    }
    free(is_seen);
}

bool slurm_read_association_listing(struct import *import, const struct site_file *file,
                                    const char *cluster)
{
    struct conf rows = {0};
    bool ok = read_listing(import, file, &rows);

    listing_keep_cluster(import, &rows, cluster);

    const conf_line *first = rows.lines.count ? rows.lines.items : NULL;
    bool lacks_parents = first && !conf_line_find_either(first, "ParentName", "Par Name");
    bool lacks_defaults = first && !conf_line_find_either(first, "DefaultAccount", "Def Acct");

    if (lacks_parents && is_tree(&rows))
        name_parents_by_indent(&rows);
    else if (lacks_parents)
        import_guess(import, "every account is directly under root, since no ParentName column "
                             "tells which is in which (`sacctmgr dump CLUSTER` does)");
    while (ok && rows.lines.count) {
        size_t before = rows.lines.count;

        ok = read_placeable_rows(import, &rows);
        if (ok && rows.lines.count == before) {
            ok = fail_row(import, &rows.lines.items[0], "the account that it is in has no row");
            error_hint(import->err, "export all of it: sacctmgr -P show associations");
        }
    }
    if (lacks_defaults)
        guess_default_accounts(import);
    conf_clear(&rows);
    import_end_file(import, file->path);
    return ok;
}

#include "policies/config/slurm_conf.h"

#include <ctype.h>
#include <limits.h>
#include <strings.h>
#include <unistd.h>

#include "base/sizes.h"
#include "base/textfile.h"

#define INCLUDE_DEPTH_MAX 16
#define BLANKS " \t"

struct source {
    struct conf *conf;
    const char *path;
    uint32_t line;
    int depth;
    struct import *import;
};

static const char *keep(struct conf *conf, const char *text, size_t length)
{
    return intern_text(&conf->strings, intern_add(&conf->strings, text, length));
}

/* Reads the pair at `*at`, and moves past it. */
static bool read_pair(const struct source *source, const char **at, struct conf_pair *pair)
{
    struct error *err = source->import->err;
    size_t length = strcspn(*at, "=" BLANKS);
    const char *value = *at + length + strspn(*at + length, BLANKS);

    *pair = (struct conf_pair){keep(source->conf, *at, length), "", source->path, source->line, 0};
    if (*value++ != '=' || length == 0) {
        error_set(err, "%s:%u: expected KEY=VALUE, but found \"%.60s\"", source->path, source->line,
                  *at);
        error_hint(err, "a value with spaces needs double quotes, and a comment a # before it");
        return false;
    }
    value += strspn(value, BLANKS);

    bool is_quoted = *value == '"';

    value += is_quoted;
    length = strcspn(value, is_quoted ? "\"" : BLANKS);
    if (is_quoted && !value[length])
        return FAIL(err, "%s:%u: %s: the quote is not closed", source->path, source->line,
                    pair->key);
    pair->value = keep(source->conf, value, length);
    *at = value + length + is_quoted;
    return true;
}

static bool read_pairs(const struct source *source, const char *at)
{
    ARRAY_PUSH(source->conf->lines, (conf_line){0});
    for (; *at; at += strspn(at, BLANKS)) {
        struct conf_pair pair;

        if (!read_pair(source, &at, &pair))
            return false;
        ARRAY_PUSH(ARRAY_LAST(source->conf->lines), pair);
    }
    return true;
}

/* An absolute path is that of the machine which the folder was copied from, so a file of that name
 * in the folder comes first.
 */
static char *find_included(const char *including, const char *named)
{
    int folder = (int)(basename(including) - including);

    for (const char *tail = named; tail; tail = strchr(tail + 1, '/')) {
        char *path = xasprintf("%.*s%s", folder, including, tail + (*tail == '/'));

        if (named[0] != '/' || access(path, F_OK) == 0)
            return path;
        free(path);
    }
    return xstrdup(named);
}

/* Puts the cluster's name, which Slurm keeps in lower case, for each %c. The caller frees it. */
static char *with_cluster_name(const struct conf *conf, const char *named)
{
    const struct conf_pair *cluster = strstr(named, "%c") ? conf_find(conf, "ClusterName") : NULL;
    ARRAY(char) path = {0};

    for (const char *at = named; *at && path.count < PATH_MAX; at++) {
        if (!cluster || strncmp(at, "%c", 2) != 0) {
            ARRAY_PUSH(path, *at);
            continue;
        }
        for (const char *letter = cluster->value; *letter; letter++)
            ARRAY_PUSH(path, (char)tolower((unsigned char)*letter));
        at++;
    }
    ARRAY_PUSH(path, '\0');
    return path.items;
}

static bool parse_text(struct source source, char *text);

static bool read_included(const struct source *source, const char *named)
{
    struct error *err = source->import->err;

    if (source->depth == INCLUDE_DEPTH_MAX)
        return FAIL(err, "%s:%u: the files include each other", source->path, source->line);

    char *name = with_cluster_name(source->conf, named);
    char *path = find_included(source->path, name);
    char *real = realpath(path, NULL);
    char *text = textfile_read(path, err);
    struct source inner = {source->conf, keep(source->conf, path, strlen(path)), 0,
                           source->depth + 1, source->import};

    if (real)
        intern_add_text(&source->import->included, real);
    if (!text) {
        error_locate(err, "%s:%u: Include", source->path, source->line);
        error_hint(err, "copy that file beside %s", source->path);
    }

    bool ok = text && parse_text(inner, text);

    free(text);
    free(real);
    free(path);
    free(name);
    return ok;
}

static void cut_comment(char *line)
{
    char *out = line;

    for (const char *in = line; *in && *in != '#'; in++) {
        in += in[0] == '\\' && in[1] == '#';
        *out++ = *in;
    }
    *out = '\0';
    textfile_trim(line);
}

/* The next line with those that continue it, joined in place. Counts them in `*lines`. */
static char *next_whole_line(char **rest, uint32_t *lines)
{
    char *whole = *rest;
    char *end = whole;

    for (char *line; (line = textfile_next_line(rest));) {
        ++*lines;
        cut_comment(line);

        size_t length = strlen(line);

        memmove(end, line, length + 1);
        end += length;
        if (length == 0 || end[-1] != '\\')
            break;
        *--end = '\0';
    }
    return textfile_trim(whole);
}

static bool parse_text(struct source source, char *text)
{
    uint32_t lines = 0;
    bool ok = true;

    while (ok && text && *text) {
        source.line = lines + 1;

        char *line = next_whole_line(&text, &lines);

        if (starts_with_any(line, ANY("include ", "include\t")))
            ok = read_included(&source, textfile_trim(line + strlen("include")));
        else if (*line)
            ok = read_pairs(&source, line);
    }
    return ok;
}

bool conf_parse(struct conf *conf, char *text, const char *path, struct import *import)
{
    return parse_text((struct source){conf, keep(conf, path, strlen(path)), 0, 0, import}, text);
}

void conf_clear(struct conf *conf)
{
    ARRAY_EACH (line, conf->lines)
        free(line->items);
    ARRAY_FREE(conf->lines);
    intern_clear(&conf->strings);
}

struct conf_pair conf_pair_at(const struct conf_pair *place, const char *key, const char *value)
{
    return (struct conf_pair){key, value, place->path, place->line, 0};
}

void conf_put(struct conf *conf, conf_line *line, struct conf_pair pair)
{
    pair.key = intern_keep(&conf->strings, pair.key);
    pair.value = intern_keep(&conf->strings, pair.value);
    ARRAY_PUSH(*line, pair);
}

bool conf_line_is(const conf_line *line, const char *key)
{
    return strcasecmp(line->items[0].key, key) == 0;
}

bool conf_line_is_record(const conf_line *line)
{
    return is_any_of(line->items[0].key,
                     ANY("NodeName", "NodeSet", "DownNodes", "PartitionName", "FrontendName"));
}

const struct conf_pair *conf_line_find(const conf_line *line, const char *key)
{
    return conf_line_find_last(line, ANY(key));
}

const struct conf_pair *conf_line_find_either(const conf_line *line, const char *key,
                                              const char *other_key)
{
    const struct conf_pair *pair = conf_line_find(line, key);

    return pair ? pair : conf_line_find(line, other_key);
}

const struct conf_pair *conf_line_find_last(const conf_line *line, const char *const *keys)
{
    for (size_t i = line->count; i-- > 0;) {
        if (is_any_of(line->items[i].key, keys))
            return &line->items[i];
    }
    return NULL;
}

const struct conf_pair *conf_find(const struct conf *conf, const char *key)
{
    for (size_t i = conf->lines.count; i-- > 0;) {
        const conf_line *line = &conf->lines.items[i];
        const struct conf_pair *pair = conf_line_is_record(line) ? NULL : conf_line_find(line, key);

        if (pair)
            return pair;
    }
    return NULL;
}

void conf_line_extend(conf_line *to, const conf_line *line)
{
    for (size_t i = 1; i < line->count; i++)
        ARRAY_PUSH(*to, line->items[i]);
}

bool conf_lists(const struct conf_pair *pair, const char *item)
{
    for (const char *at = pair ? pair->value : ""; *at; at += *at == ',') {
        size_t length = strcspn(at, ",");

        if (length == strlen(item) && strncasecmp(at, item, length) == 0)
            return true;
        at += length;
    }
    return false;
}

bool conf_locate(const struct conf_pair *pair, struct error *err)
{
    error_locate(err, "%s:%u: %s", pair->path, pair->line, pair->key);
    return false;
}

bool conf_integer(const struct conf_pair *pair, int64_t most, int64_t *value, struct error *err)
{
    return !pair || integer_parse(pair->value, 0, most, value, err) || conf_locate(pair, err);
}

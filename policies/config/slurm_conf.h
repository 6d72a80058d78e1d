/* The syntax that slurm.conf and gres.conf share: lines of KEY=VALUE pairs, comments, continued
 * lines and Include.
 */
#pragma once

#include "policies/config/import.h"

struct conf_pair {
    const char *key;
    const char *value;
    const char *path;
    uint32_t line;
    uint32_t indent; /* In a listing, the spaces before the value. */
};

/* A line has at least one pair. */
typedef ARRAY(struct conf_pair) conf_line;

/* Zeroed is empty. */
struct conf {
    struct intern strings;
    ARRAY(conf_line) lines;
};

/* Appends the lines of `text`, which it cuts up, and of the files that it includes. */
bool conf_parse(struct conf *conf, char *text, const char *path, struct import *import);
void conf_clear(struct conf *conf);

/* Another pair from the same place. */
struct conf_pair conf_pair_at(const struct conf_pair *place, const char *key, const char *value);

/* Appends a copy of the pair, whose key and value `conf` keeps. */
void conf_put(struct conf *conf, conf_line *line, struct conf_pair pair);

/* Whether the line's first key is this one. Keys ignore letter case throughout. */
bool conf_line_is(const conf_line *line, const char *key);

/* Whether the line describes nodes or a partition, and so holds no general settings. */
bool conf_line_is_record(const conf_line *line);

/* The line's last pair with that key, or NULL. */
const struct conf_pair *conf_line_find(const conf_line *line, const char *key);

/* The line's last pair with any of these keys, so that a DEFAULT line's spelling does not win. */
const struct conf_pair *conf_line_find_last(const conf_line *line, const char *const *keys);

/* The pair of `key`, or failing that of `other_key`. */
const struct conf_pair *conf_line_find_either(const conf_line *line, const char *key,
                                              const char *other_key);

/* The last general setting of that key, or NULL. */
const struct conf_pair *conf_find(const struct conf *conf, const char *key);

/* Appends the pairs that follow the first of `line`. */
void conf_line_extend(conf_line *to, const conf_line *line);

/* Whether the pair, which may be NULL, lists this item. */
bool conf_lists(const struct conf_pair *pair, const char *item);

/* Puts the pair's place and key before the error. Returns false. */
bool conf_locate(const struct conf_pair *pair, struct error *err);

/* Leaves `value` alone for a NULL pair. */
bool conf_integer(const struct conf_pair *pair, int64_t most, int64_t *value, struct error *err);

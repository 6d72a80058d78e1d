/* Each link of the README and the manual leads to a file, and to a heading in it. */
#include <criterion/criterion.h>
#include <ctype.h>
#include <glob.h>
#include <unistd.h>

#include "base/array.h"
#include "tests/support/files.h"

/* A heading's anchor is its words in lower case, with hyphens for spaces and no punctuation. */
static bool heading_has_anchor(const char *heading, const char *anchor)
{
    for (const char *at = heading + strspn(heading, "# "); *at && *at != '\n'; at++) {
        int letter = *at == ' ' ? '-' : tolower((unsigned char)*at);

        if ((isalnum(letter) || letter == '-' || letter == '_') && letter != *anchor++)
            return false;
    }
    return !*anchor;
}

static bool has_anchor(const char *text, const char *anchor)
{
    for (const char *at = text; (at = strstr(at, "\n#")); at++) {
        if (heading_has_anchor(at + 1, anchor))
            return true;
    }
    return false;
}

static bool leads_somewhere(const char *page, const char *link)
{
    int file_length = (int)strcspn(link, "#");
    const char *file = file_length == 0
                           ? page
                           : kept(xasprintf("%.*s/%.*s", (int)(strrchr(page, '/') - page), page,
                                            file_length, link));

    return access(file, F_OK) == 0 &&
           (!link[file_length] || has_anchor(file_text(file), link + file_length + 1));
}

static const char *broken_links(const char *page)
{
    const char *broken = "";

    for (const char *at = file_text(page); (at = strstr(at, "](")); at++) {
        const char *link = kept(xstrndup(at + 2, strcspn(at + 2, ")")));

        if (!strstr(link, "://") && !leads_somewhere(page, link))
            broken = kept(xasprintf("%s %s", broken, link));
    }
    return broken;
}

Test(links, all_resolve_and_the_readme_lists_every_page)
{
    const char *readme = EVENQ_SOURCE_DIR "/README.md";
    glob_t pages;

    cr_expect_str_empty(broken_links(readme), "README.md:%s", broken_links(readme));
    cr_assert_eq(glob(EVENQ_SOURCE_DIR "/docs/*.md", 0, NULL, &pages), 0);
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        const char *page = pages.gl_pathv[i];

        cr_expect_str_empty(broken_links(page), "%s:%s", page, broken_links(page));
        cr_expect_not_null(
            strstr(file_text(readme), kept(xasprintf("](docs%s)", strrchr(page, '/')))),
            "the README lacks %s", page);
    }
    globfree(&pages);
}

Test(links, the_check_finds_planted_ones)
{
    scratch_file("b.md", "# B\n\n## Keys of `--json`\n");

    const char *page =
        scratch_file("a.md", "# A\n\n## Here\n[1](b.md) [2](#here) [3](b.md#keys-of---json)\n"
                             "[4](c.md) [5](#her) [6](b.md#here)\n");

    cr_expect_str_eq(broken_links(page), " c.md #her b.md#here");
}

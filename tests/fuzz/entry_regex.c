/* A site's files are told apart by a few fixed regular expressions, and compiling them would be
 * most of a site target's time. The linker's --wrap sends the calls here, where each is kept.
 * Those are the ones with REG_NOSUB; a user's own are passed on.
 */
#include <regex.h>

#include "base/intern.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
int __real_regcomp(regex_t *compiled, const char *pattern, int flags);
void __real_regfree(regex_t *compiled);

int __wrap_regcomp(regex_t *compiled, const char *pattern, int flags)
{
    static struct intern patterns;
    static ARRAY(regex_t) kept;

    if (!(flags & REG_NOSUB))
        return __real_regcomp(compiled, pattern, flags);

    uint32_t id = intern_add_text(&patterns, pattern);

    if (id == kept.count) {
        INVARIANT(__real_regcomp(compiled, pattern, flags) == 0);
        ARRAY_PUSH(kept, *compiled);
    }
    *compiled = kept.items[id];
    return 0;
}

void __wrap_regfree(regex_t *compiled)
{
    if (!compiled->no_sub)
        __real_regfree(compiled);
}
// NOLINTEND(bugprone-reserved-identifier)

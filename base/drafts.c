#include "base/drafts.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define NAME_TRIES 1000

static const int ENDING_SIGNALS[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};

struct draft {
    char *name;
    char *path;
    bool is_finished;
};

/* Only `owner` reads or changes the list, and it changes it with the signals held back. */
static struct {
    ARRAY(struct draft) list;
    bool is_guarded;
    pthread_t owner;
} drafts;

static sigset_t ending_signals(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(ENDING_SIGNALS); i++)
        sigaddset(&signals, ENDING_SIGNALS[i]);
    return signals;
}

/* Returns the mask for let_signals_in. */
static sigset_t hold_signals(void)
{
    sigset_t signals = ending_signals();
    sigset_t before;

    pthread_sigmask(SIG_BLOCK, &signals, &before);
    return before;
}

static void let_signals_in(const sigset_t *before)
{
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

static void on_ending_signal(int number)
{
    sigset_t signals = ending_signals();

    if (!pthread_equal(pthread_self(), drafts.owner)) {
        pthread_kill(drafts.owner, number);
        return;
    }
    ARRAY_EACH (draft, drafts.list)
        unlink(draft->name);
    /* A shell stops its loop only if we die of the signal. The first process of a container cannot.
     */
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    raise(number);
    _exit(128 + number);
}

void drafts_guard(void)
{
    struct sigaction action = {
        .sa_handler = on_ending_signal, .sa_mask = ending_signals(), .sa_flags = SA_RESTART};

    drafts.is_guarded = true;
    drafts.owner = pthread_self();
    for (size_t i = 0; i < COUNT_OF(ENDING_SIGNALS); i++) {
        struct sigaction before;

        /* What nohup has us ignore stays ignored. */
        if (sigaction(ENDING_SIGNALS[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(ENDING_SIGNALS[i], &action, NULL);
    }
}

int draft_create(const char *path, mode_t mode, const char **name)
{
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash + 1 - path) : 0;
    sigset_t before = hold_signals();
    int descriptor = -1;
    int cause = EEXIST;

    for (size_t try = 0; cause == EEXIST && try < NAME_TRIES; try++) {
        char *tried = xasprintf("%.*s.evenq-%ld-%zu.tmp", folder_length, path, (long)getpid(),
                                drafts.list.count + try);

        descriptor = open(tried, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        cause = descriptor < 0 ? errno : 0;
        if (descriptor < 0) {
            free(tried);
        } else {
            ARRAY_PUSH(drafts.list, (struct draft){tried, xstrdup(path), false});
            *name = tried;
        }
    }
    let_signals_in(&before);
    errno = cause;
    return descriptor;
}

static size_t index_of(const char *name)
{
    size_t index = 0;

    while (index < drafts.list.count && drafts.list.items[index].name != name)
        index++;
    INVARIANT(index < drafts.list.count);
    return index;
}

/* Returns whether it took its place. If it was to and did not, fills `err`. */
static bool settle(size_t index, bool publishes, struct error *err)
{
    sigset_t before = hold_signals();
    struct draft draft = drafts.list.items[index];
    bool is_placed = publishes && (rename(draft.name, draft.path) == 0 ||
                                   FAIL(err, "%s: cannot write: %s", draft.path, strerror(errno)));

    if (!is_placed)
        unlink(draft.name);
    ARRAY_REMOVE(drafts.list, index);
    let_signals_in(&before);
    free(draft.name);
    free(draft.path);
    return is_placed;
}

bool draft_finish(const char *name, struct error *err)
{
    size_t index = index_of(name);

    drafts.list.items[index].is_finished = true;
    return drafts.is_guarded || settle(index, true, err);
}

void draft_remove(const char *name)
{
    settle(index_of(name), false, NULL);
}

text_list drafts_waiting(void)
{
    text_list paths = {0};

    ARRAY_EACH (draft, drafts.list) {
        if (draft->is_finished)
            ARRAY_PUSH(paths, draft->path);
    }
    return paths;
}

bool drafts_publish(struct error *err)
{
    sigset_t before = hold_signals();
    bool ok = true;

    for (size_t index = 0; index < drafts.list.count;) {
        if (drafts.list.items[index].is_finished)
            ok = settle(index, ok, err);
        else
            index++;
    }
    let_signals_in(&before);
    return ok;
}

size_t drafts_discard(void)
{
    size_t finished = 0;

    while (drafts.list.count) {
        finished += drafts.list.items[0].is_finished;
        settle(0, false, NULL);
    }
    return finished;
}

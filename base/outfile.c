#include "base/outfile.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/drafts.h"

static void release(struct outfile *file)
{
    free(file->path);
    *file = (struct outfile){0};
}

static bool cannot_write(const char *path, int cause, struct error *err)
{
    error_set(err, "%s: cannot write: %s", strcmp(path, "-") == 0 ? "standard output" : path,
              strerror(cause));
    if (cause == ENOENT || cause == ENOTDIR)
        error_hint(err, "create its folder first, or name another place");
    else if (cause == EISDIR)
        error_hint(err, "name a file in that folder");
    else if (cause == ENOSPC || cause == EDQUOT)
        error_hint(err, "free some space, or name another place");
    else if (cause == EACCES || cause == EPERM || cause == EROFS)
        error_hint(err, "name a place where you may write");
    return false;
}

/* Creates the temporary file beside the final one, with the permissions of `earlier` if there is
 * one. Returns NULL with errno set.
 */
static FILE *open_temporary(struct outfile *file, const struct stat *earlier)
{
    int descriptor =
        draft_create(file->path, earlier ? earlier->st_mode & 0777 : 0666, &file->temporary);

    if (descriptor < 0)
        return NULL;
    /* Gives back what the umask took. A file system without permissions may refuse. */
    if (earlier)
        (void)fchmod(descriptor, earlier->st_mode & 0777);

    FILE *stream = fdopen(descriptor, "w");

    if (!stream) {
        close(descriptor);
        draft_remove(file->temporary);
        errno = ENOMEM;
    }
    return stream;
}

static bool is_standard_output(const struct stat *info)
{
    struct stat output;

    return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == info->st_dev &&
           output.st_ino == info->st_ino;
}

static bool is_link(const char *path)
{
    struct stat info;

    return lstat(path, &info) == 0 && S_ISLNK(info.st_mode);
}

bool outfile_open(struct outfile *file, const char *path, struct error *err)
{
    struct stat info;
    bool exists = stat(path, &info) == 0;

    *file = (struct outfile){0};
    if (!*path)
        return FAIL(err, "the name of the file to write is empty");
    if (strcmp(path, "-") == 0 || (exists && is_standard_output(&info))) {
        file->path = xstrdup(path);
        file->stream = stdout;
    } else if (exists && !S_ISREG(info.st_mode)) {
        file->path = xstrdup(path);
        file->stream = fopen(path, "we");
    } else if (!exists || access(path, W_OK) == 0) {
        /* A link stays a link: it is the file behind it that is replaced. */
        char *target = exists && is_link(path) ? realpath(path, NULL) : NULL;

        file->path = target ? target : xstrdup(path);
        file->stream = open_temporary(file, exists ? &info : NULL);
    }
    if (file->stream)
        return true;
    cannot_write(path, errno, err);
    release(file);
    return false;
}

/* Returns 0, or the errno of the first step that failed. */
static int close_stream(struct outfile *file)
{
    int cause = 0;

    if (fflush(file->stream) != 0 || ferror(file->stream))
        cause = errno ? errno : EIO;
    if (!cause && file->temporary && fsync(fileno(file->stream)) != 0 && errno != EINVAL)
        cause = errno;
    if (file->stream != stdout && fclose(file->stream) != 0 && !cause)
        cause = errno;
    return cause;
}

bool outfile_commit(struct outfile *file, struct error *err)
{
    int cause = close_stream(file);
    bool ok = cause ? cannot_write(file->path, cause, err)
                    : !file->temporary || draft_finish(file->temporary, err);

    if (cause && file->temporary)
        draft_remove(file->temporary);
    release(file);
    return ok;
}

void outfile_abandon(struct outfile *file)
{
    if (file->stream && file->stream != stdout)
        fclose(file->stream);
    if (file->temporary)
        draft_remove(file->temporary);
    release(file);
}

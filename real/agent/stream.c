#include "real/agent/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "base/numbers.h"
#include "real/agent/files.h"

/* The most that a pipe can hold. Whatever comes beyond it after the command's end is not the
 * command's, but that of a child which it left behind.
 */
#define AFTERMATH_MAX ((size_t)1 << 20)

struct stream {
    struct link *link;
    struct command command;
    bool is_terminal;
    int fds[3]; /* Our ends of its input and outputs. A terminal has no third. */
    ARRAY(unsigned char) input;
    bool has_eof;
    size_t to_acknowledge;
    size_t unacknowledged;
    size_t aftermath[3];
    bool has_failed;
    bool is_over;
};

static void fail(struct stream *stream, const char *cause)
{
    if (!stream->has_failed)
        link_send(stream->link, json_pack("{so}", "failure", wire_string(cause)));
    stream->has_failed = stream->is_over = true;
}

static bool resize(const struct stream *stream, const json_t *size)
{
    int64_t rows = wire_number(size, "rows", -1);
    int64_t columns = wire_number(size, "columns", -1);

    if (rows < 0 || rows > UINT16_MAX || columns < 0 || columns > UINT16_MAX)
        return false;
    if (stream->is_terminal)
        ioctl(stream->fds[STDOUT_FILENO], TIOCSWINSZ,
              &(struct winsize){.ws_row = (uint16_t)rows, .ws_col = (uint16_t)columns});
    return true;
}

static bool open_terminal(struct stream *stream, uid_t owner, int theirs[3])
{
    int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);

    stream->fds[STDOUT_FILENO] = master;
    if (master < 0 || unlockpt(master) != 0)
        return false;
    stream->fds[STDIN_FILENO] = fcntl(master, F_DUPFD_CLOEXEC, 0);
    for (int i = 0; i < 3; i++)
        if ((theirs[i] = ioctl(master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0)
            return false;
    return stream->fds[STDIN_FILENO] >= 0 && fchown(theirs[0], owner, (gid_t)-1) == 0;
}

static bool open_pipes(struct stream *stream, uid_t owner, int theirs[3])
{
    for (int i = 0; i < 3; i++) {
        int ends[2];

        if (pipe2(ends, O_CLOEXEC) != 0)
            return false;
        stream->fds[i] = ends[i == STDIN_FILENO];
        theirs[i] = ends[i != STDIN_FILENO];
        /* Only a pipe's owner can open it again, as /dev/stdout. */
        if (fcntl(stream->fds[i], F_SETFL, O_NONBLOCK) != 0 ||
            fchown(theirs[i], owner, (gid_t)-1) != 0)
            return false;
    }
    return true;
}

bool stream_check_request(const json_t *open, struct error *err)
{
    static const char *const lists[] = {"argv", "env", "task_env"};
    const json_t *cwd = json_object_get(open, "cwd");
    const json_t *pty = json_object_get(open, "pty");

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (json_object_get(open, lists[i]) && !words_are_valid(json_object_get(open, lists[i])))
            return FAIL(err, "\"%s\" is not a list of texts", lists[i]);
    if (cwd && !json_is_string(cwd))
        return FAIL(err, "\"cwd\" is not a text");
    return !pty || json_is_object(pty) || FAIL(err, "\"pty\" is not an object");
}

struct stream *stream_create(struct link *link, const struct setting *setting, const json_t *open)
{
    struct stream *stream = xcalloc(1, sizeof *stream);
    const json_t *pty = json_object_get(open, "pty");
    int theirs[3] = {-1, -1, -1};
    struct error err;

    *stream = (struct stream){
        .link = link, .command.starting = -1, .is_terminal = pty != NULL, .fds = {-1, -1, -1}};
    if (!setting) {
        fail(stream, "the job is not running on this node");
    } else if (!stream_check_request(open, &err)) {
        fail(stream, err.message);
    } else if (!(pty ? open_terminal : open_pipes)(stream, setting->account.uid, theirs)) {
        error_set(&err, "cannot open %s: %s", pty ? "a terminal" : "pipes", strerror(errno));
        fail(stream, err.message);
    } else {
        resize(stream, pty);
        command_start_attached(&stream->command, setting, open, theirs);
    }
    for (int i = 0; i < 3; i++)
        file_close(&theirs[i]);
    return stream;
}

/* The pid is ours until we wait for it. Just after its start, the command has no group yet. */
static void signal_command(const struct stream *stream, int signal)
{
    if (stream->command.pid > 0 && kill(-stream->command.pid, signal) != 0)
        kill(stream->command.pid, signal);
}

void stream_destroy(struct stream *stream)
{
    if (!stream)
        return;
    signal_command(stream, SIGHUP);
    signal_command(stream, SIGCONT);
    for (int i = 0; i < 3; i++)
        file_close(&stream->fds[i]);
    file_close(&stream->command.starting);
    ARRAY_FREE(stream->input);
    free(stream);
}

static void take_input(struct stream *stream, const json_t *value)
{
    size_t size;
    unsigned char *data = wire_data_bytes(value, &size);

    if (!data || size > STREAM_CHUNK_MAX) {
        fail(stream, "the stream's input is not base64 of at most 32 KiB");
    } else if (stream->has_eof) {
        fail(stream, "the stream has input after its end");
    } else if (stream->input.count + stream->to_acknowledge >= STREAM_WINDOW) {
        fail(stream, "the stream has over 256 KiB of input that was not acknowledged");
    } else {
        ARRAY_RESERVE(stream->input, stream->input.count + size);
        memcpy(stream->input.items + stream->input.count, data, size);
        stream->input.count += size;
    }
    free(data);
}

void stream_receive(struct stream *stream, const json_t *message)
{
    const json_t *input = json_object_get(message, "input");
    int64_t bytes = wire_number(message, "ack", -1);
    int64_t signal = wire_number(message, "signal", -1);

    if (stream->is_over)
        return;
    if (input)
        take_input(stream, input);
    stream->has_eof |= wire_flag(message, "eof");
    if (bytes >= 0 && (uint64_t)bytes <= stream->unacknowledged)
        stream->unacknowledged -= (size_t)bytes;
    else if (json_object_get(message, "ack"))
        fail(stream, "the stream acknowledges output that was not sent");
    if (signal > 0 && signal < NSIG)
        signal_command(stream, (int)signal);
    else if (json_object_get(message, "signal"))
        fail(stream, "the stream names no valid signal");
    if ((json_object_get(message, "rows") || json_object_get(message, "columns")) &&
        !resize(stream, message))
        fail(stream, "the stream gives no valid rows and columns");
}

/* A terminal cannot be half closed; it is sent its end-of-file character. */
static bool send_eof(const struct stream *stream)
{
    struct termios modes;
    int fd = stream->fds[STDIN_FILENO];

    return !stream->is_terminal || tcgetattr(fd, &modes) != 0 ||
           write(fd, &modes.c_cc[VEOF], 1) == 1 || errno != EAGAIN;
}

static void pump_input(struct stream *stream, bool is_hung_up)
{
    int *fd = &stream->fds[STDIN_FILENO];
    size_t done = 0;

    if (is_hung_up)
        file_close(fd);
    if (*fd >= 0 && stream->input.count > 0) {
        ssize_t put = write(*fd, stream->input.items, stream->input.count);

        if (put < 0 && errno != EAGAIN)
            file_close(fd);
        done = (size_t)max64(put, 0);
    }
    /* Input that nobody will read is dropped, or the client would wait for good. */
    if (*fd < 0)
        done = stream->input.count;
    if (done > 0) {
        stream->input.count -= done;
        memmove(stream->input.items, stream->input.items + done, stream->input.count);
        stream->to_acknowledge += done;
    }
    if (*fd >= 0 && stream->has_eof && stream->input.count == 0 && send_eof(stream))
        file_close(fd);
    if (stream->to_acknowledge > 0 && stream->link->out.count == 0) {
        link_send(stream->link, json_pack("{sI}", "ack", (json_int_t)stream->to_acknowledge));
        stream->to_acknowledge = 0;
    }
}

static bool may_send(const struct stream *stream)
{
    return stream->unacknowledged < STREAM_WINDOW && stream->link->out.count == 0;
}

/* Returns whether there may be more. A terminal that nobody has open gives EIO; it is kept until
 * the command ends, since closing it would hang the command up.
 */
static bool pump_output(struct stream *stream, int which)
{
    char data[STREAM_CHUNK_MAX];
    bool has_ended = stream->command.pid == 0;

    if (stream->fds[which] < 0 || !may_send(stream))
        return false;

    size_t room = (size_t)min64(sizeof data, (int64_t)(STREAM_WINDOW - stream->unacknowledged));
    ssize_t got = read(stream->fds[which], data, room);

    if (got > 0) {
        link_send(stream->link,
                  json_pack("{sosi}", "output", wire_data(data, (size_t)got), "fd", which));
        stream->unacknowledged += (size_t)got;
        stream->aftermath[which] += has_ended ? (size_t)got : 0;
    }
    if (got == 0 || (got < 0 && has_ended) || stream->aftermath[which] > AFTERMATH_MAX)
        file_close(&stream->fds[which]);
    return got > 0;
}

/* Whether the terminal's other side is closed and has nothing more to give. */
static bool is_terminal_deserted(const struct stream *stream)
{
    struct pollfd state = {.fd = stream->fds[STDOUT_FILENO], .events = POLLIN};

    return stream->is_terminal && poll(&state, 1, 0) == 1 && state.revents == POLLHUP;
}

bool stream_pump(struct stream *stream)
{
    const struct command *command = &stream->command;

    command_check_start(&stream->command);
    if (command->fault != FAULT_NONE)
        fail(stream, command->err.message);
    if (stream->is_over)
        return false;
    pump_input(stream, command->pid == 0 || is_terminal_deserted(stream));
    for (bool has_more = true; has_more;) {
        has_more = pump_output(stream, STDOUT_FILENO);
        has_more |= pump_output(stream, STDERR_FILENO);
    }
    if (command->pid > 0 || stream->fds[STDOUT_FILENO] >= 0 || stream->fds[STDERR_FILENO] >= 0)
        return true;
    link_send(stream->link,
              json_pack("{sisi}", "exit_code",
                        WIFEXITED(command->status) ? WEXITSTATUS(command->status) : 0, "signal",
                        WIFSIGNALED(command->status) ? WTERMSIG(command->status) : 0));
    stream->is_over = true;
    return false;
}

void stream_watch(const struct stream *stream, poll_list *polls)
{
    ARRAY_PUSH(*polls, (struct pollfd){.fd = stream->command.starting, .events = POLLIN});
    if (stream->input.count > 0 || stream->has_eof)
        ARRAY_PUSH(*polls, (struct pollfd){.fd = stream->fds[STDIN_FILENO], .events = POLLOUT});
    if (may_send(stream) && !is_terminal_deserted(stream))
        for (int i = STDOUT_FILENO; i <= STDERR_FILENO; i++)
            ARRAY_PUSH(*polls, (struct pollfd){.fd = stream->fds[i], .events = POLLIN});
}

void stream_reaped(struct stream *stream, pid_t pid, int status)
{
    command_reaped(&stream->command, pid, status);
}

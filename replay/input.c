#include "replay/input.h"

#include <iconv.h>

#include "base/array.h"

#define BLOCK_SIZE ((size_t)1 << 16)
/* The longest character, in any encoding read. */
#define CHARACTER_MAX 4
/* The most bytes of UTF-8 that one byte read can become. */
#define GROWTH_MAX 3
#define BYTE_ORDER_MARK 0xfeff
/* Where Windows-1252 has quotes, dashes and the euro sign, and Latin-1 has controls. */
#define WINDOWS_FIRST 0x80
#define WINDOWS_COUNT 32

enum encoding {
    ENCODING_UNSEEN,
    ENCODING_UTF8,
    ENCODING_UTF16_LE,
    ENCODING_UTF16_BE,
};

struct input {
    struct source *source;
    bool has_begun;
    enum encoding encoding;
    char line_end; /* A carriage return in files that have no line feeds. */
    bool ended;
    bool ends_midline;
    bool failed;
    struct error failure;
    size_t line_number;
    ARRAY(char) text;                      /* Decoded, and followed by a NUL. */
    size_t consumed;                       /* Of `text`. */
    uint32_t windows_codes[WINDOWS_COUNT]; /* 0 until first needed. */
    size_t raw_count;
    unsigned char raw[BLOCK_SIZE];
};

struct input *input_open(const char *path, struct error *err)
{
    struct source *source = source_open(path, err);

    if (!source)
        return NULL;

    struct input *input = xcalloc(1, sizeof *input);

    input->source = source;
    ARRAY_RESERVE(input->text, 1);
    input->text.items[0] = '\0';
    return input;
}

void input_close(struct input *input)
{
    if (!input)
        return;
    source_close(input->source);
    free(input->text.items);
    free(input);
}

const char *input_name(const struct input *input)
{
    return source_name(input->source);
}

void input_watch(struct input *input, progress_watcher *watcher)
{
    source_watch(input->source, watcher);
}

size_t input_line_number(const struct input *input)
{
    return input->line_number;
}

bool input_ends_midline(const struct input *input)
{
    return input->ends_midline;
}

static void fail(struct input *input, const char *cause, const char *cure)
{
    error_set(&input->failure, "%s: %s", input_name(input), cause);
    error_hint(&input->failure, "%s", cure);
    input->failed = input->ended = true;
}

static void read_block(struct input *input)
{
    size_t room = BLOCK_SIZE - input->raw_count;
    size_t got;

    input->has_begun = true;
    input->failed =
        !source_read(input->source, input->raw + input->raw_count, room, &got, &input->failure);
    input->raw_count += got;
    input->ended = input->failed || got < room;
}

bool input_has_magic(struct input *input, const char *magic)
{
    INVARIANT(input->encoding == ENCODING_UNSEEN);
    if (!input->has_begun)
        read_block(input);
    return input->raw_count >= strlen(magic) && memcmp(input->raw, magic, strlen(magic)) == 0;
}

unsigned char *input_bytes(struct input *input, size_t *size)
{
    ARRAY(unsigned char) bytes = {0};

    INVARIANT(input->encoding == ENCODING_UNSEEN);
    for (;; read_block(input)) {
        ARRAY_RESERVE(bytes, bytes.count + BLOCK_SIZE);
        memcpy(bytes.items + bytes.count, input->raw, input->raw_count);
        bytes.count += input->raw_count;
        input->raw_count = 0;
        if (input->ended)
            break;
    }
    *size = bytes.count;
    return bytes.items;
}

static void refuse_containers(struct input *input)
{
    static const struct {
        const char *magic;
        const char *cause;
        const char *cure;
    } containers[] = {
        {"PK\3\4", "is a zip archive or a spreadsheet, not text",
         "unpack it, or save the sheet as CSV"},
        {"\xd0\xcf\x11\xe0", "is a spreadsheet or a document, not text", "save the sheet as CSV"},
        {"BZh91AY", "is packed with bzip2", "unpack it: bzcat FILE | evenq history -"},
        {"\xfd\x37zXZ", "is packed with xz", "unpack it: xzcat FILE | evenq history -"},
        {"\x28\xb5\x2f\xfd", "is packed with zstd", "unpack it: zstdcat FILE | evenq history -"},
        {"PAR1\x15", "is a Parquet table", "save it as CSV, and name its columns with --columns"},
    };

    for (size_t i = 0; i < COUNT_OF(containers); i++) {
        if (input_has_magic(input, containers[i].magic))
            fail(input, containers[i].cause, containers[i].cure);
    }
}

/* Judges the first block, by its byte order mark or by the zero halves of two ASCII letters. */
static void find_encoding(struct input *input)
{
    const unsigned char *raw = input->raw;
    size_t count = input->raw_count;

    input->line_end = memchr(raw, '\n', count) ? '\n' : '\r';
    if (input_has_magic(input, "\xff\xfe") ||
        (count >= 4 && raw[0] && !raw[1] && raw[2] && !raw[3]))
        input->encoding = ENCODING_UTF16_LE;
    else if (input_has_magic(input, "\xfe\xff") ||
             (count >= 4 && !raw[0] && raw[1] && !raw[2] && raw[3]))
        input->encoding = ENCODING_UTF16_BE;
    else
        input->encoding = ENCODING_UTF8;
}

/* What Windows means by the byte; the byte itself where it means nothing. */
static uint32_t windows_code(struct input *input, uint32_t byte)
{
    uint32_t *code = &input->windows_codes[byte - WINDOWS_FIRST];

    if (*code)
        return *code;

    iconv_t converter = iconv_open("WCHAR_T", "WINDOWS-1252");
    char *in = (char[]){(char)byte};
    char *out = (char *)code;

    *code = byte;
    if ((intptr_t)converter != -1) {
        iconv(converter, &in, &(size_t){1}, &out, &(size_t){sizeof *code});
        iconv_close(converter);
    }
    return *code;
}

/* Reads the character at `at`, and returns its size. A byte that is not UTF-8 is Latin-1. */
static size_t read_utf8(const unsigned char *at, size_t left, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t size = *at < 0xc2 ? 1 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : *at < 0xf5 ? 4 : 1;
    uint32_t value = *at & (0x7fU >> size);

    *code = *at;
    if (size == 1 || size > left)
        return 1;
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 1;
        value = value << 6 | (at[i] & 0x3fU);
    }
    if (value < least[size] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
        return 1;
    *code = value;
    return size;
}

static size_t read_utf16(const unsigned char *at, size_t left, size_t high_byte, uint32_t *code)
{
    *code = 0xfffd;
    if (left < 2)
        return left;

    uint32_t unit = (uint32_t)at[high_byte] << 8 | at[1 - high_byte];
    uint32_t next = left < 4 ? 0 : (uint32_t)at[2 + high_byte] << 8 | at[3 - high_byte];

    if (unit >> 10 == 0xd800 >> 10 && next >> 10 == 0xdc00 >> 10) {
        *code = 0x10000 + ((unit & 0x3ff) << 10 | (next & 0x3ff));
        return 4;
    }
    if (unit < 0xd800 || unit >= 0xe000)
        *code = unit;
    return 2;
}

static char *write_utf8(char *out, uint32_t code)
{
    static const uint32_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    uint32_t trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;

    *out++ = (char)(lead[trailing] | code >> 6 * trailing);
    while (trailing--)
        *out++ = (char)(0x80 | (code >> 6 * trailing & 0x3f));
    return out;
}

/* Whether the 8 bytes at `at` are ASCII with no NUL or carriage return. */
static bool is_plain_word(const unsigned char *at)
{
    const uint64_t ones = 0x0101010101010101U;
    uint64_t word;

    memcpy(&word, at, sizeof word);
    return !((word | (word - ones) | ((word ^ ones * '\r') - ones)) & ones * 0x80);
}

/* The same of a whole block. Without a branch, the compiler uses vectors. */
static bool is_plain_block(const unsigned char *at, size_t size)
{
    unsigned char odd = 0;

    for (size_t i = 0; i < size; i++)
        odd |= (unsigned char)(((signed char)at[i] <= 0) | (at[i] == '\r'));
    return !odd;
}

/* Moves `raw` to `text`, but for a last character that may be incomplete. */
static void decode(struct input *input)
{
    const unsigned char *at = input->raw;
    const unsigned char *end = input->raw + input->raw_count;
    bool is_utf8 = input->encoding == ENCODING_UTF8;

    ARRAY_RESERVE(input->text, input->text.count + GROWTH_MAX * BLOCK_SIZE + CHARACTER_MAX);

    char *out = input->text.items + input->text.count;

    if (is_utf8 && is_plain_block(at, input->raw_count)) {
        out = mempcpy(out, at, input->raw_count);
        at = end;
    }
    while (end - at >= (input->ended ? 1 : CHARACTER_MAX)) {
        if (is_utf8 && end - at >= 8 && is_plain_word(at)) {
            for (; end - at >= 8 && is_plain_word(at); at += 8, out += 8)
                memcpy(out, at, 8);
            continue;
        }

        size_t left = (size_t)(end - at);
        uint32_t code;
        size_t size = is_utf8 ? read_utf8(at, left, &code)
                              : read_utf16(at, left, input->encoding == ENCODING_UTF16_LE, &code);

        at += size;
        if (is_utf8 && size == 1 && code - WINDOWS_FIRST < WINDOWS_COUNT)
            code = windows_code(input, code);
        /* Files that were joined with cat each bring their own. */
        if (code == BYTE_ORDER_MARK)
            continue;
        if (code == 0) {
            fail(input, "holds binary data, not text",
                 "give the export itself, plain or gzipped; unpack any other archive first");
            break;
        }
        if (code != '\r')
            out = write_utf8(out, code);
        else if (input->line_end == '\r')
            *out++ = '\n';
    }
    *out = '\0';
    input->text.count = (size_t)(out - input->text.items);
    input->raw_count = (size_t)(end - at);
    memmove(input->raw, at, input->raw_count);
}

/* Drops what was consumed, and reads one more block. */
static void fill(struct input *input)
{
    input->text.count -= input->consumed;
    if (input->consumed)
        memmove(input->text.items, input->text.items + input->consumed, input->text.count + 1);
    input->consumed = 0;
    if (input->encoding == ENCODING_UNSEEN) {
        refuse_containers(input);
        find_encoding(input);
    } else {
        read_block(input);
    }
    if (!input->failed)
        decode(input);
}

/* The first block may have been read for its magic, and not yet decoded. */
static bool has_more(const struct input *input)
{
    return !input->ended || input->encoding == ENCODING_UNSEEN;
}

static void refuse_line(struct input *input)
{
    error_set(&input->failure, "%s:%zu: the line is over %d MiB long", input_name(input),
              input->line_number + 1, INPUT_LINE_MAX_MIB);
    error_hint(&input->failure, "check that this is the right file");
    input->failed = input->ended = true;
}

char *input_line(struct input *input, size_t *length)
{
    size_t searched = 0;

    for (;;) {
        char *line = input->text.items + input->consumed;
        size_t left = input->text.count - input->consumed;
        char *feed = memchr(line + searched, '\n', left - searched);

        if (feed || (input->ended && left > 0 && !input->failed)) {
            size_t size = feed ? (size_t)(feed - line) : left;

            line[size] = '\0';
            input->consumed += size + (feed != NULL);
            input->ends_midline = !feed;
            input->line_number++;
            if (length)
                *length = size;
            return line;
        }
        if (!has_more(input))
            return NULL;
        searched = left;
        if (left > (size_t)INPUT_LINE_MAX_MIB << 20)
            refuse_line(input);
        else
            fill(input);
    }
}

const char *input_peek(struct input *input, size_t wanted, size_t *size)
{
    while (input->text.count - input->consumed < wanted && has_more(input))
        fill(input);
    *size = input->text.count - input->consumed;
    return input->text.items + input->consumed;
}

void input_skip(struct input *input, size_t size)
{
    const char *at = input->text.items + input->consumed;
    const char *end = at + size;

    INVARIANT(size <= input->text.count - input->consumed);
    for (; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        input->line_number++;
    input->consumed += size;
}

bool input_check(const struct input *input, struct error *err)
{
    if (input->failed)
        *err = input->failure;
    return !input->failed;
}

bool input_locate(const struct input *input, struct error *err)
{
    error_locate(err, "%s:%zu", input_name(input), input->line_number);
    return false;
}

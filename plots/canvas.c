#include "plots/canvas.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>
#include <stdio.h>

#include "base/intern.h"

/* How clang tells of the sanitizer. */
#ifdef __has_feature
#define HAS_ASAN_FEATURE __has_feature(address_sanitizer)
#else
#define HAS_ASAN_FEATURE 0
#endif

#if defined(__SANITIZE_ADDRESS__) || HAS_ASAN_FEATURE
#include <sanitizer/lsan_interface.h>

/* Fontconfig keeps its configuration for the life of the process, and links it by offsets that
 * LeakSanitizer cannot follow. Its FcFini is no cure, as pango's threads may still be at work.
 */
const char *__lsan_default_suppressions(void) // NOLINT(bugprone-reserved-identifier)
{
    return "leak:libfontconfig.so\n";
}

const char *__lsan_default_options(void) // NOLINT(bugprone-reserved-identifier)
{
    return "print_suppressions=0";
}
#endif

/* Neither the locale nor the desktop's hinting may change the layout. */
static PangoContext *fonts_create(void)
{
    PangoContext *fonts = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cairo_font_options_t *options = cairo_font_options_create();

    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    pango_cairo_context_set_font_options(fonts, options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(fonts, FALSE);
    pango_context_set_language(fonts, pango_language_from_string("en"));
    return fonts;
}

static cairo_status_t append_bytes(void *closure, const unsigned char *bytes, unsigned length)
{
    struct picture *picture = closure;

    ARRAY_RESERVE(picture->bytes, picture->bytes.count + length);
    memcpy(picture->bytes.items + picture->bytes.count, bytes, length);
    picture->bytes.count += length;
    return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *page_create(struct picture *picture, enum picture_format format)
{
    cairo_surface_t *page;

    if (format == PICTURE_PNG) {
        page = cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)PICTURE_WIDTH * PIXELS_PER_POINT,
                                          (int)picture->height * PIXELS_PER_POINT);
        cairo_surface_set_device_scale(page, PIXELS_PER_POINT, PIXELS_PER_POINT);
    } else if (format == PICTURE_SVG) {
        page = cairo_svg_surface_create_for_stream(append_bytes, picture, PICTURE_WIDTH,
                                                   picture->height);
        cairo_svg_surface_set_document_unit(page, CAIRO_SVG_UNIT_PX);
    } else {
        page = cairo_pdf_surface_create_for_stream(append_bytes, picture, PICTURE_WIDTH,
                                                   picture->height);
        /* Otherwise cairo stamps the file with the present time. */
        cairo_pdf_surface_set_metadata(page, CAIRO_PDF_METADATA_CREATE_DATE, "");
    }
    return page;
}

/* Cairo names an SVG's page by how many surfaces the process has made. Nothing refers to it. */
static void drop_page_id(struct picture *picture)
{
    static const char opening[] = " id=\"surface";
    unsigned char *end = picture->bytes.items + picture->bytes.count;
    unsigned char *id =
        memmem(picture->bytes.items, picture->bytes.count, opening, strlen(opening));

    if (!id)
        return;
    unsigned char *number = id + strlen(opening);
    unsigned char *rest = (unsigned char *)memchr(number, '"', (size_t)(end - number)) + 1;

    memmove(id, rest, (size_t)(end - rest));
    picture->bytes.count -= (size_t)(rest - id);
}

/* It names images likewise. They are numbered afresh, in order. */
static void renumber_images(struct picture *picture)
{
    static const char word[] = "image";
    char *file = xstrndup((const char *)picture->bytes.items, picture->bytes.count);
    const char *rest = file;
    struct intern ids = {0};

    picture->bytes.count = 0;
    for (const char *at = strstr(file, word); at; at = strstr(at + 1, word)) {
        const char *digits = at + strlen(word);
        size_t length = strspn(digits, "0123456789");
        char number[16];

        if (length == 0 || (at[-1] != '"' && at[-1] != '#'))
            continue;
        snprintf(number, sizeof number, "%u", intern_add(&ids, digits, length));
        append_bytes(picture, (const unsigned char *)rest, (unsigned)(digits - rest));
        append_bytes(picture, (const unsigned char *)number, (unsigned)strlen(number));
        rest = digits + length;
    }
    append_bytes(picture, (const unsigned char *)rest, (unsigned)strlen(rest));
    intern_clear(&ids);
    free(file);
}

static cairo_status_t page_finish(cairo_surface_t *page, struct picture *picture,
                                  enum picture_format format)
{
    if (format == PICTURE_PNG)
        return cairo_surface_write_to_png_stream(page, append_bytes, picture);
    cairo_surface_finish(page);
    if (format == PICTURE_SVG && picture->bytes.count > 0) {
        drop_page_id(picture);
        renumber_images(picture);
    }
    return cairo_surface_status(page);
}

void canvas_flatten(struct canvas *canvas, struct box box,
                    void (*paint)(struct canvas *canvas, const void *part), const void *part)
{
    if (!canvas->picture)
        return;

    cairo_surface_t *image = cairo_image_surface_create(
        CAIRO_FORMAT_RGB24, (int)ceil((box.right - box.left) * PIXELS_PER_POINT),
        (int)ceil((box.bottom - box.top) * PIXELS_PER_POINT));
    struct canvas inner = {.cairo = cairo_create(image), .fonts = canvas->fonts};

    cairo_set_source_rgb(inner.cairo, COLOUR_PAPER.red, COLOUR_PAPER.green, COLOUR_PAPER.blue);
    cairo_paint(inner.cairo);
    cairo_scale(inner.cairo, PIXELS_PER_POINT, PIXELS_PER_POINT);
    cairo_translate(inner.cairo, -box.left, -box.top);
    paint(&inner, part);
    cairo_destroy(inner.cairo);

    cairo_save(canvas->cairo);
    cairo_translate(canvas->cairo, box.left, box.top);
    cairo_scale(canvas->cairo, 1.0 / PIXELS_PER_POINT, 1.0 / PIXELS_PER_POINT);
    cairo_set_source_surface(canvas->cairo, image, 0, 0);
    cairo_paint(canvas->cairo);
    cairo_restore(canvas->cairo);
    cairo_surface_destroy(image);
}

static double measure(painter *paint, const void *chart, PangoContext *fonts)
{
    cairo_surface_t *nowhere = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 0, 0);
    struct canvas canvas = {.cairo = cairo_create(nowhere), .fonts = fonts};
    double height = paint(&canvas, chart);

    cairo_destroy(canvas.cairo);
    cairo_surface_destroy(nowhere);
    return ceil(height);
}

struct picture *canvas_render(painter *paint, const void *chart, enum picture_format format,
                              struct error *err)
{
    struct picture *picture = xcalloc(1, sizeof *picture);
    struct canvas canvas = {.fonts = fonts_create(), .picture = picture};

    picture->height = measure(paint, chart, canvas.fonts);
    cairo_surface_t *page = page_create(picture, format);

    canvas.cairo = cairo_create(page);
    cairo_set_source_rgb(canvas.cairo, COLOUR_PAPER.red, COLOUR_PAPER.green, COLOUR_PAPER.blue);
    cairo_paint(canvas.cairo);
    paint(&canvas, chart);
    cairo_status_t status = cairo_status(canvas.cairo);

    cairo_destroy(canvas.cairo);
    if (status == CAIRO_STATUS_SUCCESS)
        status = page_finish(page, picture, format);
    cairo_surface_destroy(page);
    g_object_unref(canvas.fonts);
    if (status == CAIRO_STATUS_SUCCESS)
        return picture;

    error_set(err, "cannot draw a picture %.0f points high: %s", picture->height,
              cairo_status_to_string(status));
    error_hint(err, "draw fewer runs at once, or choose SVG or PDF");
    picture_destroy(picture);
    return NULL;
}

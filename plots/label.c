#include "plots/label.h"

#include "base/text.h"

#define FONT_FAMILIES "DejaVu Sans,sans-serif"

static const struct {
    double size;
    PangoWeight weight;
} fonts[] = {
    [LABEL_BODY] = {12, PANGO_WEIGHT_NORMAL},
    [LABEL_NOTE] = {11, PANGO_WEIGHT_NORMAL},
    [LABEL_HEADING] = {13, PANGO_WEIGHT_BOLD},
    [LABEL_TITLE] = {18, PANGO_WEIGHT_BOLD},
};

static PangoLayout *layout_create(const struct canvas *canvas, struct label label)
{
    PangoLayout *layout = pango_layout_new(canvas->fonts);
    PangoFontDescription *font = pango_font_description_new();
    char *text = text_printable(label.text);

    pango_font_description_set_family_static(font, FONT_FAMILIES);
    pango_font_description_set_absolute_size(font, fonts[label.role].size * PANGO_SCALE);
    pango_font_description_set_weight(font, fonts[label.role].weight);
    pango_layout_set_font_description(layout, font);
    pango_font_description_free(font);

    pango_layout_set_auto_dir(layout, FALSE);
    pango_layout_set_text(layout, text, -1);
    free(text);

    if (label.max_width > 0) {
        pango_layout_set_width(layout, pango_units_from_double(label.max_width));
        pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
        pango_layout_set_ellipsize(layout,
                                   label.wraps ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_MIDDLE);
    }
    return layout;
}

/* The room that the label takes on the canvas, from the origin. */
static struct box layout_room(PangoLayout *layout, bool upright)
{
    int along, across;

    pango_layout_get_size(layout, &along, &across);
    return (struct box){.right = pango_units_to_double(upright ? across : along),
                        .bottom = pango_units_to_double(upright ? along : across)};
}

static struct box label_room(const struct canvas *canvas, struct label label)
{
    PangoLayout *layout = layout_create(canvas, label);
    struct box room = layout_room(layout, label.upright);

    g_object_unref(layout);
    return room;
}

double label_width(const struct canvas *canvas, struct label label)
{
    return label_room(canvas, label).right;
}

static double label_height(const struct canvas *canvas, struct label label)
{
    return label_room(canvas, label).bottom;
}

static void layout_show(struct canvas *canvas, PangoLayout *layout, struct label label,
                        struct box box)
{
    struct colour colour = label.role == LABEL_NOTE ? COLOUR_MUTED : COLOUR_INK;

    cairo_save(canvas->cairo);
    cairo_set_source_rgb(canvas->cairo, colour.red, colour.green, colour.blue);
    cairo_translate(canvas->cairo, box.left, label.upright ? box.bottom : box.top);
    if (label.upright)
        cairo_transform(canvas->cairo, &(cairo_matrix_t){.yx = -1, .xy = 1});
    cairo_move_to(canvas->cairo, 0, 0);
    pango_cairo_show_layout(canvas->cairo, layout);
    cairo_new_path(canvas->cairo);
    cairo_restore(canvas->cairo);

    ARRAY_PUSH(canvas->picture->labels, (struct placed_label){xstrdup(label.text), box});
    canvas->picture->lacks_glyphs |= pango_layout_get_unknown_glyphs_count(layout) > 0;
}

struct box label_draw(struct canvas *canvas, struct label label, double x, double y)
{
    static const double share_before_x[] = {[ALIGN_CENTRE] = 0.5, [ALIGN_RIGHT] = 1};
    PangoLayout *layout = layout_create(canvas, label);
    struct box room = layout_room(layout, label.upright);
    double left = x - share_before_x[label.align] * room.right;
    struct box box = {left, y - room.bottom / 2, left + room.right, y + room.bottom / 2};

    if (canvas->picture && label.text[0])
        layout_show(canvas, layout, label, box);
    g_object_unref(layout);
    return box;
}

double label_draw_below(struct canvas *canvas, struct label label, double x, double y)
{
    return label_draw(canvas, label, x, y + label_height(canvas, label) / 2).bottom;
}

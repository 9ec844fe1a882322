#include "base/terminal.h"

#include "base/program.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

size_t terminal_width(void)
{
    const long columns = strtol(str_or(environment_get("COLUMNS"), ""), NULL, 10);
    if (columns > 0)
        return (size_t)columns;
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

bool terminal_has_colour(void)
{
    return isatty(STDOUT_FILENO) && !environment_get("NO_COLOR") &&
           !str_equal(environment_get("TERM"), "dumb");
}

static bool starts_character(char byte)
{
    return ((unsigned char)byte & 0xC0) != 0x80;
}

size_t text_columns(const char *text)
{
    size_t columns = 0;
    for (; *text; text++)
        if (starts_character(*text))
            columns++;
    return columns;
}

const char *text_cut(const char *text, size_t width)
{
    if (text_columns(text) <= width)
        return text;
    size_t columns = 0;
    for (const char *c = text; *c; c++)
        if (starts_character(*c) && ++columns == width)
            return str_concat(str_copy(text, (size_t)(c - text)), "…");
    return "";
}

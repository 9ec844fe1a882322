// For tests that work on disk: each gets an empty project as its working folder.
#pragma once

#include "unit.h"

#include "base/file.h"
#include "base/layout.h"
#include "base/path.h"

#include <time.h>
#include <unistd.h>

#define IN_SANDBOX(test) cmocka_unit_test_setup_teardown(test, sandbox_enter, sandbox_leave)

static const char *checkout;
static Layout layout;

static inline int sandbox_enter(void **state __attribute__((unused)))
{
    checkout = path_cwd();
    const char *folder = folder_make_temporary();
    if (!folder)
        return 1;
    const char *root = path_join(folder, "project");
    if (!folder_make(path_join(root, "build")) || !folder_enter(root))
        return 1;
    layout = layout_for_build(".", "build");
    return 0;
}

static inline int sandbox_leave(void **state __attribute__((unused)))
{
    const bool has_left = folder_enter(checkout);
    folder_remove(path_folder(layout.root));
    return !has_left;
}

// Waits until a new change would get a later date than all changes so far.
static inline void tick(void)
{
    const char *clock = path_join(layout.root, "../clock");
    int64_t first = 0;
    assert_true(file_system_time(clock, &first));
    for (int64_t now = first; now == first; usleep(500))
        assert_true(file_system_time(clock, &now));
}

static inline void put(const char *path, const char *text)
{
    assert_true(file_write(path, bytes_of(text)));
    tick();
}

static inline void delete_file(const char *path)
{
    assert_int_equal(unlink(path), 0);
    tick();
}

static inline void point_link(const char *link, const char *target)
{
    assert_true(file_remove(link));
    assert_int_equal(symlink(target, link), 0);
    tick();
}

static inline void date_in_future(const char *path)
{
    assert_true(file_set_date(path, time(NULL) + 3600));
    tick();
}

// So that a missing file fails a comparison, and does not crash it.
static inline const char *text_in(const char *path)
{
    return str_or(file_text(path), "(missing)");
}

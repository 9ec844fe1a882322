// Locks, on a file system without flock.
#include "sandbox.h"

#include <errno.h>
#include <sys/file.h>

static int flock_error;

// Takes the place of the C library's.
int flock(int fd, int operation)
{
    (void)fd, (void)operation;
    errno = flock_error;
    return -1;
}

TEST(a_lock_still_keeps_others_out)
{
    const int errors[] = {ENOSYS, ENOLCK, EOPNOTSUPP};
    point_link("alias", "build");
    for (size_t i = 0; i < COUNT(errors); i++) {
        flock_error = errors[i];
        const int lock = file_lock("build/one");
        const int other = file_try_lock("build/other");
        assert_true(lock >= 0 && other >= 0);
        assert_int_equal(file_try_lock("alias/one"), -1);
        assert_int_equal(errno, EWOULDBLOCK);
        close(lock);
        const int again = file_try_lock("build/one");
        assert_true(again >= 0);
        assert_int_equal(file_try_lock("build/other"), -1);
        close(again);
        close(other);
    }
}

TEST(an_inherited_lock_lasts_until_it_is_freed)
{
    flock_error = ENOSYS;
    const int lock = file_lock("one");
    const int heirs[] = {dup(lock), dup(lock)};
    close(lock);
    assert_int_equal(file_try_lock("one"), -1);
    file_unlock(heirs[0]);
    assert_true(file_try_lock("one") >= 0);
}

TEST(other_failures_are_errors)
{
    flock_error = EIO;
    assert_int_equal(file_lock("one"), -1);
    assert_holds(error_text(), "cannot lock one: Input/output error");
}

int main(void)
{
    const struct CMUnitTest tests[] = {IN_SANDBOX(a_lock_still_keeps_others_out),
                                       IN_SANDBOX(an_inherited_lock_lasts_until_it_is_freed),
                                       IN_SANDBOX(other_failures_are_errors)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

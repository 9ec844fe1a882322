// Usage: driver OLD EDIT NEW
// Each file is a module. Prints each stale edit as it is after `ptx merge`, followed by a form feed.
#include "base/file.h"
#include "edits/merge/rebase.h"

#include <stdio.h>

static const PtxModule *load(const char *path)
{
    Bytes text;
    return file_load(path, &text) ? ptx_parse(path, text.data) : NULL;
}

static bool merge_all(const PtxModule *old, const PtxModule *edit, const PtxModule *now)
{
    const Changes changes = changes_between(old, edit);
    EACH (change, changes) {
        const PtxItem *target = ptx_find(now, change->key);
        Change merged;
        if (change_fits(change, now))
            continue;
        if (!target || !can_rebase(change))
            return fail("%s cannot be merged", change->title);
        if (!rebase(change, now, target, &merged))
            return false;
        printf("%.*s\f", (int)merged.item->text.size, merged.item->text.data);
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: driver OLD EDIT NEW\n", stderr);
        return 2;
    }
    const PtxModule *old = load(argv[1]);
    const PtxModule *edit = old ? load(argv[2]) : NULL;
    const PtxModule *now = edit ? load(argv[3]) : NULL;
    if (now && merge_all(old, edit, now))
        return 0;
    error_print();
    return 1;
}

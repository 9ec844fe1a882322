// Usage: driver merge OLD EDIT NEW | driver renumber FUNCTION MODEL
// Each file holds one function. Prints the result; the status is 1 if it has conflicts, and 2 for an error.
#include "base/diag.h"
#include "base/file.h"
#include "ptx/three_way.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    const bool merges = argc == 5 && str_equal(argv[1], "merge");
    if (!merges && !(argc == 4 && str_equal(argv[1], "renumber"))) {
        fputs("usage: driver merge OLD EDIT NEW | driver renumber FUNCTION MODEL\n", stderr);
        return 2;
    }
    Bytes texts[3] = {0};
    for (int i = 2; i < argc; i++)
        if (!file_load(argv[i], &texts[i - 2])) {
            error_print();
            return 2;
        }
    if (!merges) {
        fputs(renumbered_like(texts[0], texts[1]), stdout);
        return 0;
    }
    const ThreeWay merged = three_way_merge(texts[0], texts[1], texts[2], &(Map){0});
    fputs(merged.text, stdout);
    return merged.conflicts ? 1 : 0;
}

// Which changes share a pin.
#include "edits/changes/pin.h"

#include <stdlib.h>

typedef VEC(const Change *) Members;

static bool alters_item(const PtxModule *base, const Change *change)
{
    return change->item && ptx_find(base, change->key);
}

static void add_companions(const PtxModule *base, Changes changes, PtxItems named, Map *seen,
                           Members *members)
{
    EACH (item, named) {
        const Change *other = changes_find(changes, (*item)->key);
        if (other && !alters_item(base, other) && map_add(seen, other->key))
            PUSH(members, other);
    }
}

static int by_position(const void *left, const void *right)
{
    const Change *a = *(const Change *const *)left;
    const Change *b = *(const Change *const *)right;
    if (a == b)
        return 0;
    return a < b ? -1 : 1;
}

// `subject`, the added items that it needs, and the removed ones that it needed; in the order of `changes`.
static Members members_of(const PtxModule *base, Changes changes, const Change *subject)
{
    Members members = {0};
    Map seen = {0};
    map_add(&seen, subject->key);
    PUSH(&members, subject);
    for (size_t next = 0; next < members.count; next++) {
        const Change *member = members.items[next];
        const PtxItem *old = ptx_find(base, member->key);
        if (member->item)
            add_companions(base, changes, items_named_by(member->module, member->item), &seen, &members);
        if (old)
            add_companions(base, changes, items_named_by(base, old), &seen, &members);
    }
    qsort((void *)members.items, members.count, sizeof *members.items, by_position);
    return members;
}

static Pin pin_of(const PtxModule *base, Changes changes, const Change *subject, Map *placed)
{
    Pin pin = {.toolkit = ptx_toolkit(base), .key = subject->key};
    Map seen = {0};
    const Members members = members_of(base, changes, subject);
    EACH (member, members) {
        Change change = **member;
        change.old = base;
        changes_add(&pin.changes, &change);
        map_add(placed, change.key);
        const ItemDependencies dependencies = item_dependencies(base, change.key, change.module, change.item);
        EACH (dependency, dependencies)
            if (map_add(&seen, dependency->key))
                PUSH(&pin.dependencies, *dependency);
    }
    return pin;
}

NewPins pins_of_changes(const PtxModule *base, Changes changes)
{
    NewPins pins = {0};
    Map placed = {0};
    EACH (change, changes)
        if (alters_item(base, change))
            PUSH(&pins, pin_of(base, changes, change, &placed));
    // What nothing needs stands alone. A user comes after what it names, and takes that along.
    for (size_t i = changes.count; i-- > 0;)
        if (!map_get(&placed, changes.items[i].key))
            PUSH(&pins, pin_of(base, changes, &changes.items[i], &placed));
    return pins;
}

Changes with_own_helpers(const PtxModule *base, Changes changes, Changes chosen)
{
    Map needed = {0};
    const NewPins groups = pins_of_changes(base, changes);
    EACH (group, groups)
        EACH (change, group->changes)
            if (!changes_find(chosen, group->key))
                map_add(&needed, change->key);
    Changes found = {0};
    EACH (change, changes)
        if (changes_find(chosen, change->key) || !map_get(&needed, change->key))
            changes_add(&found, change);
    return found;
}

#include "edits/changes/pin_sections.h"

bool pin_refuse(Place place)
{
    hint("mend it, get it back from version control, or delete it");
    return fail_place(place);
}

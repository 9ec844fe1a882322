#include "warm/warm.h"

// No step starts one yet.
bool warm_stop_all(const Layout *layout)
{
    (void)layout;
    return true;
}

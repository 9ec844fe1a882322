// What the commands that run a kernel take from its pins, and leave for them. A gain waits in the build
// folder until `ptx pin` takes it, so that a measurement changes no file of the source tree.
#pragma once

#include "edits/guard/editable.h"

typedef struct {
    // The widest of the pins that bear on the kernel, also of those that an edit overrides.
    PinTolerance tolerance;
    // Of the one pin, present or to come, to which a gain of this kernel is due. NULL if there is none, as
    // when the kernel has two edits, or shares one with another kernel.
    const char *code, *toolkit;
    bool is_pinned; // that pin is there already
} KernelPins;

// `editable` is the unit's PTX file that holds the kernel. Call before measuring it.
bool kernel_pins_read(const Layout *layout, const Unit *unit, const char *editable, const char *symbol,
                      KernelPins *pins);
// `speedup` is over the compiler's code, with results that agree. A failure costs only the note.
void kernel_pins_note_gain(const Layout *layout, const KernelPins *pins, double speedup, const char *gpu);
// The last that was noted for the pin's code, or else its own if that still holds.
PinGain pin_latest_gain(const Layout *layout, const Pin *pin);

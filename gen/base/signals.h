// The one way with signals: those that would end the process are held back, and read from a descriptor. There
// are no handlers.
#pragma once

#include <signal.h>
#include <stdbool.h>

// A shell ignores SIGINT for what it starts with "&". An ignored SIGHUP is never heeded, since nohup means
// it.
typedef enum { HEED_UNLESS_IGNORED, HEED_EVEN_IF_IGNORED } Heed;

typedef struct {
    int descriptor; // readable when a signal has come, or a child has ended
    sigset_t old_mask;
} HeldSignals;

typedef struct {
    int signal;            // 0 for none
    bool is_from_terminal; // so the whole foreground group has got it
} Interruption;

bool signals_hold(HeldSignals *held, Heed heed);
// The next signal that asks for the end. Does not wait.
Interruption signals_read(const HeldSignals *held);
// One that has not been read takes effect now.
void signals_release(const HeldSignals *held);
// Ends this process by that signal: a shell's loop stops at an interrupt only if its command has died of it.
_Noreturn void signals_die_of(int number);

// What a step and the library in preload/ agree on.
//
// A step runs a tool with the library preloaded. At the holding point the tool forks a server, and goes on as
// usual. Later steps send that server a request, and it forks again to do the rest of the work on new text.
#pragma once

#include <stdint.h>

// The library's settings, in the environment.
#define HOLD_SOCKET "CUNINJA_HOLD_SOCKET"
#define HOLD_TOKEN "CUNINJA_HOLD_TOKEN"       // that a request must repeat
#define HOLD_LEASE "CUNINJA_HOLD_LEASE"       // a file without which the server ends
#define HOLD_OWNER "CUNINJA_HOLD_OWNER"       // the stat file of a process without which it ends; or empty
#define HOLD_IDLE "CUNINJA_HOLD_IDLE"         // in seconds
#define HOLD_REPORT "CUNINJA_HOLD_REPORT"     // a descriptor
#define HOLD_TERMINAL "CUNINJA_HOLD_TERMINAL" // the digits of the step's descriptors that are terminals
#define HOLD_START "CUNINJA_HOLD_START"       // of the step, in nanoseconds by the file system's clock
#define HOLD_TEXT "CUNINJA_HOLD_TEXT"         // the preprocessed file
#define HOLD_OFFSET "CUNINJA_HOLD_OFFSET"     // the holding point in it
#define HOLD_KEYED "CUNINJA_HOLD_KEYED"       // a file that the step vouches for; or empty
// For the preprocessor alone: the file that is being edited, and how many of its bytes precede the point.
#define HOLD_EDITED "CUNINJA_HOLD_EDITED"
#define HOLD_FIXED "CUNINJA_HOLD_FIXED"
// For a tool that serves several sources: the folder of the first one's files.
#define HOLD_FILES "CUNINJA_HOLD_FILES"
// For such a cicc or cudafe++: set if its forks are to copy their heap; and a file that forbids it to keep
// pages for them.
#define HOLD_HUGE_PAGES "CUNINJA_HOLD_HUGE_PAGES"
#define HOLD_CROWDED "CUNINJA_HOLD_CROWDED"
// For such a preprocessor: the source in its arguments, and the name that it gets to see in its place.
#define HOLD_SOURCE "CUNINJA_HOLD_SOURCE"
#define HOLD_ALIAS "CUNINJA_HOLD_ALIAS"
// For a compiler that is not held, but loads a precompiled header: that file, and a text to put at these
// offsets of its image.
#define HOLD_IMAGE "CUNINJA_HOLD_IMAGE"
#define HOLD_PATCH "CUNINJA_HOLD_PATCH"
#define HOLD_PATCH_AT "CUNINJA_HOLD_PATCH_AT"

// A tool that serves several sources has all its files under this path, which leads each fork to its own.
enum { FILES_DESCRIPTOR = 200 };
#define FILES_PATH "/proc/self/fd/200/"
// Part of each name that stands for one source's in shared work, so that none goes unnoticed.
#define ALIAS_MARK "cuninja_shared"
// Such a tool knows the source by aliases: this, a digit, and underscores up to the size. In the
// file, the name for each digit is filled up to that size with NULs.
#define NAME_ALIAS_START ALIAS_MARK "_name"
#define NAMES_FILE "names"
enum { NAME_ALIAS_SIZE = 250 };
// Such a cicc or cudafe++ has the text up to the holding point in this file, and only the rest in its input.
#define HEAD_FILE "head"
// Such a preprocessor is held as it writes this line.
#define HOLDING_LINE "#pragma " ALIAS_MARK "_point\n"
// By how many bytes a later source may be longer than its first.
enum { SHARED_SOURCE_ROOM = 512 * 1024 };

// A request is one packet: the token, with these descriptors. The server answers with one byte at once, and
// with a ForkEnd at the fork's end. Closing the connection kills the fork.
typedef enum { SENT_FOLDER, SENT_FILES, SENT_STDOUT, SENT_STDERR, SENT_REPORT, SENT_COUNT } SentDescriptor;

typedef struct {
    int64_t wait_status;
    int64_t peak_memory; // in bytes
} ForkEnd;

enum { TOKEN_SIZE = 32 };

// A report starts with this once the library has control of the preprocessed file. Any more text says why the
// tool was not held, or why its fork gave up.
#define REPORT_IN_CONTROL "+"

// Exit statuses of a fork that gives up: on this text, or for good.
enum { EXIT_DOUBT = 97, EXIT_STALE = 98 };

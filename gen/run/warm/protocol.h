// What a step and the library in preload/ agree on.
//
// A step runs a tool with the library preloaded. At the holding point the tool forks a server, and goes on as
// usual. Later steps send that server a request, and it forks again to do the rest of the work on new text.
#pragma once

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

// A request is one packet: the token, with these descriptors. The server answers with one byte at once, and
// with the fork's wait status, as an int, at its end. Closing the connection kills the fork.
typedef enum { SENT_FOLDER, SENT_STDOUT, SENT_STDERR, SENT_REPORT, SENT_COUNT } SentDescriptor;

enum { TOKEN_SIZE = 32 };

// A report starts with this once the library has control of the preprocessed file. Any more text says why the
// tool was not held, or why its fork gave up.
#define REPORT_IN_CONTROL "+"

// Exit statuses of a fork that gives up: on this text, or for good.
enum { EXIT_DOUBT = 97, EXIT_STALE = 98 };

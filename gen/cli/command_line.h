// The table of options, by which a command line is read and --help is written.
#pragma once

#include "cli/commands.h"

// `argv[0]` is the command's name. With --help, only `options->help` counts.
bool command_line_parse(const CommandInfo *command, int argc, char **argv, Options *options);
void command_line_print_help(const CommandInfo *command);

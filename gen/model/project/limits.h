// Far above real use. Past them a description is refused before it can use up the machine.
#pragma once

enum {
    MOST_DESCRIPTION_MIB = 8,
    MOST_EXPANDED_MIB = 32,
    MOST_VARIABLE_DEPTH = 100,
    MOST_DEPENDENCY_DEPTH = 500,
    MOST_PROJECTS = 1000,
    MOST_TARGETS = 20000,
    MOST_SOURCES = 100000,
    MIB = 1024 * 1024,
};

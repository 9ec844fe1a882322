// What is kept about each editable PTX file, so that neither a clean nor a crash loses an edit.
#pragma once

#include "base/layout.h"

typedef struct {
    const char *base;    // NULL if nothing is known
    const char *written; // the base with its pin
    const char *text;    // the editable file, as last seen
    const char *checked; // stands for the unit and pin under which `text` passed the guard
} EditState;

typedef struct {
    const Layout *layout;
    const char *path; // of the editable file
    int lock;
    EditState state;
    bool was_overtaken; // a save has kept a commit from writing the file
} EditStore;

// Takes the file's lock, and finishes or undoes what a killed run left.
bool store_open(const Layout *layout, const char *path, EditStore *store);
void store_close(const EditStore *store);
bool store_has_base(const Layout *layout, const char *path);
// Records a state, and leaves the editable file alone.
bool store_remember(EditStore *store, EditState state);
// Records a state and writes its text, both or neither. `seen` is what the file must still hold; NULL if it
// is missing or empty. No save is lost, whenever it comes.
bool store_commit(EditStore *store, EditState state, const char *seen);
// Writes the files that repeat the state again, should they be gone or damaged.
bool store_mend(const EditStore *store);
// The file that lets store_was_base know.
const char *store_base_path(const char *path);
// Whether `text` is the base, for when the state itself is gone.
bool store_was_base(const EditStore *store, const char *text);
// For edits/history.h.
const char *store_history_path(const EditStore *store);
// The base before the present one, or NULL.
const char *store_previous_base(const EditStore *store);
// Whether the file holds no edit and no pin. It takes no lock, and no lasting memory.
bool store_is_pristine(const Layout *layout, const char *path);
// The same by dates alone, which a copy of the build folder can upset.
bool store_seems_pristine(const Layout *layout, const char *path);
// The name by which store_saved_text finds the copy of `text`.
const char *store_copy_name(const char *text);
// NULL if there is no such copy.
const char *store_saved_text(const EditStore *store, const char *name);
// Keeps a copy of `text` for good, and gives its path; NULL on failure.
const char *store_save_copy(const EditStore *store, const char *text);

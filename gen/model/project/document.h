// The description as strict JSON, and the place of each of its values. What cJSON would misread quietly is
// refused. Places are worked out on demand, so ask only for a message.
#pragma once

#include "base/diag.h"
#include "base/json.h"

typedef struct Document Document;
typedef VEC(const Document *) Documents;

struct Document {
    const char *path; // as messages show it
    Bytes text;
    const cJSON *root;
    Documents *joined; // all of its build, if there are several
};

bool document_read(const char *path, const char *shown_path, Document *document);
// A NUL must follow `text`. Each number keeps its spelling as its `valuestring`.
bool document_parse(const char *shown_path, Bytes text, Document *document);

// From then on, each finds the places of the values in all others.
void document_join(const Document *outermost, Document *document);

// A value from elsewhere has a place with no file.
Place document_place(const Document *document, const cJSON *value);
Place document_key_place(const Document *document, const cJSON *member);
// Gives the recorded error the place of `value`, unless that is NULL, and returns false.
bool document_blame(const Document *document, const cJSON *value);
bool fail_at(const Document *document, const cJSON *value, const char *pattern, ...) PRINTF_LIKE(3);

// Whether a member is there for people or editors alone.
bool member_is_ignored(const cJSON *member);
// Whether a member of "vars" is a feature check.
bool var_is_check(const cJSON *var);

#define EACH_MEMBER(member, parent)                                                                          \
    for (const cJSON *member = first_member(parent); member; member = skip_ignored((member)->next))
const cJSON *first_member(const cJSON *parent);
const cJSON *skip_ignored(const cJSON *member);
StrList member_names(const cJSON *object);

// validate.c. What passes can be read without a check of its JSON types.
bool document_validate(const Document *document);

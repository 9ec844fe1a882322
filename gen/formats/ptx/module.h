// PTX as a list of items. Joined again, they give the text that was read.
#pragma once

#include "base/diag.h"
#include "base/map.h"

typedef enum {
    ITEM_OTHER,
    ITEM_DIRECTIVE,
    ITEM_FUNCTION,
    ITEM_DECLARATION,
    ITEM_VARIABLE,
    ITEM_DEBUG,
    ITEM_END
} ItemKind;

typedef struct {
    ItemKind kind;
    const char *name;
    const char *key; // unique in its module, and the same for the same item of another
    Bytes lead;      // the comments and white space before it
    Bytes text;
    bool is_kernel, is_weak, is_visible;
    bool is_generated; // data whose name is a serial number, such as a string literal
} PtxItem;

// What has been worked out about the items so far, by key.
typedef struct {
    Map digests, named, twins, lambda_sources;
} PtxMemo;

typedef struct {
    const char *path;
    Bytes text;
    VEC(PtxItem) items; // the last is an ITEM_END, which has only a lead
    Map by_key, variables;
    Map by_name; // variables, functions and their declarations
    PtxMemo *memo;
} PtxModule;

// `path` is for messages. Fails only where the items cannot be told apart; ptxas judges the rest.
const PtxModule *ptx_parse(const char *path, const char *text);
const PtxItem *ptx_find(const PtxModule *module, const char *key);
Place ptx_place(const PtxModule *module, const PtxItem *item);
// The name that people know it by.
const char *ptx_item_title(const PtxItem *item);
// The names of its functions.
StrList ptx_functions(const PtxModule *module);
// The release that wrote it, such as "13.0.88".
const char *ptx_toolkit(const PtxModule *module);

// Comparing PTX by what it denotes: serial numbers, line information and comments do not count.
// Stored pins hold hashes of this text, so a change of one byte in it is a new pin format.
#pragma once

#include "formats/ptx/module.h"

typedef VEC(const PtxItem *) PtxItems;

// Generated data counts by its content.
const char *canonical_text(const PtxModule *module, const PtxItem *item);
// The same, but a string that names a source counts by the file's name alone: __FILE__ differs between
// checkouts.
const char *portable_text(const PtxModule *module, const PtxItem *item);
// The last part of the path that this generated data holds, or NULL if it holds no path of a source.
const char *data_file_name(const PtxItem *variable);
// For pins of format 1. What a change of the item `key` rests on in `base`: that item, if any, and all data
// that it or `edited` names. Mangled names keep the length of `module_id`, so that must be the pin's own.
const char *base_fingerprint(const PtxModule *base, const char *key, const PtxItem *edited,
                             const char *module_id);
// The generated data that `item` names, each after what it names itself.
PtxItems generated_data(const PtxModule *module, const PtxItem *item);
// The length of the prefix after which `token` holds its function's serial number, or 0.
size_t serial_prefix(Bytes token);

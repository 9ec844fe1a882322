// Fatbins, and the relocatable device code in host objects.
#pragma once

#include "base/list.h"

#define FATBIN_SECTION ".nv_fatbin"
#define RELOCATABLE_FATBIN_SECTION "__nv_relfatbin"

typedef enum { FATBIN_PTX = 1, FATBIN_CUBIN = 2, FATBIN_LTO = 8 } FatbinEntryKind;

typedef struct {
    FatbinEntryKind kind;
    unsigned arch;
    char suffix;   // 'a', 'f' or NUL
    Bytes payload; // may be compressed
    Bytes bytes;   // with its header
} FatbinEntry;

typedef struct {
    Bytes bytes;
    VEC(FatbinEntry) entries;
} Fatbin;

typedef VEC(Fatbin) Fatbins;

// Those of a section or a file, as far as they are whole.
Fatbins fatbins_read(Bytes content);
// A fatbin that holds only this entry.
Bytes fatbin_of_entry(const FatbinEntry *entry);
// "sm_80", "compute_80"
const char *fatbin_entry_name(const FatbinEntry *entry);

typedef struct {
    VEC(FatbinEntry) entries;
    bool is_device_link; // the object is the result of one
} DeviceCode;

typedef enum {
    FIT_NONE,
    FIT_UNSURE, // it depends on nvlink's version
    FIT_SURE,
} ArchFit;

DeviceCode device_code_read(Bytes object);
// Whether a device link for `arch`, such as "sm_90", can use any of the entries.
ArchFit device_code_fit(const DeviceCode *code, const char *arch);
// "sm_80, compute_80"
const char *device_code_describe(const DeviceCode *code);
// nvlink leaves out the code that a device link's object says it has linked. This copy of such an object does
// not say so, and serves only where no other device link is made.
Bytes with_hidden_module_ids(Bytes object);
// A copy of a device link's object that gives way to another device link, even if it is linked too.
Bytes with_weak_registration(Bytes object);

// Spares an audit the reading of records. Thousands of them name the same headers, so the cache keeps each
// fact once, and for each step the numbers of its facts. It only ever says that a record holds: in any doubt,
// the audit reads the record itself.
#pragma once

#include "base/file.h"
#include "rules/fresh/disk.h"

typedef struct {
    const char *id, *fingerprint; // of the step
    FileInfo record;              // taken before the record is read
} CacheKey;

typedef struct {
    const char *text; // the kind as a letter, the value, a space and the name
    bool holds;
} Fact;

typedef struct {
    const char *id, *fingerprint, *signature;
    Bytes facts; // uint32_t each, at any alignment
} CachedStep;

typedef struct {
    Disk *disk;
    int64_t start; // by the file system's clock; 0 if the folder cannot be written
    VEC(Fact) facts;
    bool all_facts_hold;
    Map steps_by_id; // those from the file

    // For the next audit.
    VEC(CachedStep) kept;
    bool has_news;
    Map numbers_by_fact, searched;
    Buffer spelling;
} AuditCache;

// Reads the cache, and checks its facts.
AuditCache audit_cache_open(Disk *disk);
bool audit_cache_vouches(AuditCache *cache, CacheKey key);
// For a record that the disk has just borne out, with what its searches came across.
void audit_cache_add(AuditCache *cache, CacheKey key, const Record *record);
// Keeps the steps that were vouched for or added. A failure only costs the next audit time.
void audit_cache_save(const AuditCache *cache);

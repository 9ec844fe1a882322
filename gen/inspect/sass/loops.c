#include "inspect/sass/loops.h"

#include "base/map.h"

#include <string.h>

const char *const instruction_kind_names[KIND_COUNT] = {
    "tensor",       "float",           "double", "special", "integer", "global memory", "shared memory",
    "local memory", "constant memory", "sync",   "branch",  "move",    "other"};

static const char *const mnemonics[KIND_COUNT] = {
    [KIND_FLOAT] =
        ("FADD FADD2 FMUL FMUL2 FFMA FFMA2 FMNMX FMNMX3 FSET FSETP FSEL FCHK FSWZADD HADD2 HMUL2 HFMA2 "
         "HMNMX2 HSET2 HSETP2 UFADD UFMUL UFFMA UFSETP UFSEL"),
    [KIND_DOUBLE] = "DADD DMUL DFMA DSETP DMNMX",
    [KIND_SPECIAL] = "MUFU F2F F2I I2F I2I I2FP F2FP F2IP I2IP FRND POPC FLO BREV",
    [KIND_INTEGER] =
        ("IADD IADD3 VIADD IMAD IMUL IABS IMNMX VIMNMX VIMNMX3 VIADDMNMX ISETP LEA LOP LOP3 PLOP3 SHF SHL "
         "SHR PRMT SEL SGXT BMSK IDP VABSDIFF UIADD3 UIMAD UISETP ULEA ULOP3 UPLOP3 USHF UPRMT USEL "
         "XMAD"),
    [KIND_GLOBAL] = "LDG STG LD ST ATOM ATOMG RED REDG LDGSTS UTMALDG UTMASTG UBLKCP TEX TLD TLD4 SULD SUST",
    [KIND_SHARED] = "LDS STS LDSM STSM ATOMS",
    [KIND_LOCAL] = "LDL STL",
    [KIND_CONSTANT] = "LDC ULDC LDCU",
    [KIND_SYNC] = "BAR MEMBAR FENCE DEPBAR LDGDEPBAR WARPSYNC WARPGROUP SYNCS SHFL VOTE VOTEU MATCH REDUX",
    [KIND_BRANCH] = "BRA BRX BRXU JMP JMX CALL RET EXIT BSSY BSYNC BREAK YIELD",
    [KIND_MOVE] = "MOV UMOV S2R S2UR CS2R R2UR P2R R2P",
};

bool sass_is_label(const char *line)
{
    return *line != ' ';
}

InstructionKind instruction_kind(const char *line)
{
    line += strspn(line, " ");
    if (*line == '@')
        line += strcspn(line, " ") + (strchr(line, ' ') != NULL);
    const char *mnemonic = str_copy(line, strcspn(line, ". "));
    if (str_starts(line, "IMAD.MOV"))
        return KIND_MOVE;
    if (str_ends(mnemonic, "MMA"))
        return KIND_TENSOR;
    for (InstructionKind kind = 0; kind < KIND_COUNT; kind++)
        if (mnemonics[kind] && str_among(mnemonic, mnemonics[kind]))
            return kind;
    return KIND_OTHER;
}

// NULL for any other instruction than a jump to a label.
static const char *jump_target(const char *line)
{
    const char *target = strstr(line, " BRA") ? strstr(line, "`(") : NULL;
    return target ? str_copy(target + 2, strcspn(target + 2, ")")) : NULL;
}

static bool ends_flow(const char *line)
{
    const char *text = line + strspn(line, " ");
    return str_starts(text, "EXIT") || str_starts(text, "RET") || str_starts(text, "BRA `(");
}

// ptxas puts rare paths behind the function's end, and they jump back too. In a loop, the code leads from the
// label to the jump.
static bool reaches(StrList lines, const Map *labels, size_t first, size_t last)
{
    size_t farthest = first;
    bool flows = true;
    for (size_t i = first; i < last; i++) {
        flows = flows || i <= farthest;
        const char *const *target = map_get(labels, str_or(jump_target(lines.items[i]), ""));
        const size_t position = target ? (size_t)(target - lines.items) : 0;
        if (flows && position > farthest && position <= last)
            farthest = position;
        if (ends_flow(lines.items[i]) || strstr(lines.items[i], " BRX"))
            flows = strstr(lines.items[i], " BRX") && flows;
        if (!flows && i >= farthest)
            return false;
    }
    return true;
}

SassLoops sass_loops(StrList lines)
{
    Map labels = {0};
    EACH (line, lines)
        if (sass_is_label(*line))
            map_put(&labels, str_copy(*line, strlen(*line) - 1), line);
    Map ends = {0};
    EACH (line, lines) {
        const char *label = jump_target(*line);
        const char *const *head = label ? map_get(&labels, label) : NULL;
        if (head && head < line &&
            reaches(lines, &labels, (size_t)(head - lines.items), (size_t)(line - lines.items)))
            map_put(&ends, *head, line);
    }
    SassLoops loops = {0};
    EACH (line, lines) {
        const char *const *end = sass_is_label(*line) ? map_get(&ends, *line) : NULL;
        if (!end)
            continue;
        SassLoop loop = {str_copy(*line, strlen(*line) - 1), (size_t)(line - lines.items),
                         (size_t)(end - lines.items), .depth = 1};
        EACH (outer, loops)
            loop.depth += outer->last >= loop.first;
        for (const char *const *inner = line; inner <= end; inner++) {
            if (sass_is_label(*inner))
                continue;
            loop.instructions++;
            loop.counts[instruction_kind(*inner)]++;
        }
        PUSH(&loops, loop);
    }
    return loops;
}

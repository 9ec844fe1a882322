#include "model/toolchain/nvcc_args.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/program.h"
#include "model/toolchain/nvcc_syntax.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_OPTIONS_FILE = 15, MOST_OPTIONS_FILES = 1000 };

typedef struct {
    const char *names;
    NvccRole role;
} NvccOption;

// The options of CUDA 12.0 to 13.2, and the hidden ones that builds use. One with the role NVCC_OTHER is safe
// to split: all that it does shows in the plan.
static const NvccOption switches[] = {
    {"-c --compile", NVCC_COMPILE},
    {"-dc --device-c", NVCC_COMPILE_RELOCATABLE},
    {"-dw --device-w", NVCC_COMPILE_WHOLE},
    {"-ptx --ptx", NVCC_PTX},
    {"-cubin --cubin", NVCC_CUBIN},
    {"-fatbin --fatbin", NVCC_FATBIN},
    {"-optix-ir --optix-ir", NVCC_OPTIXIR},
    {"-dlink --device-link", NVCC_DEVICE_LINK},
    {"-lib --lib", NVCC_ARCHIVE},
    {"-link --link", NVCC_LINK},
    {"-cuda --cuda -ltoir --ltoir -E --preprocess -M --generate-dependencies -MM "
     "--generate-nonsystem-dependencies -run --run -dryrun --dryrun -clean --clean-targets -h --help -V "
     "--version -code-ls --list-gpu-code -arch-ls --list-gpu-arch -r --relocatable-link "
     "--host-relocatable-link",
     NVCC_UNSPLIT_MODE},
    {"-jobserver --jobserver", NVCC_THREADS},
    {"-v --verbose -v2 --verbose2 -keep --keep -save-temps --save-temps", NVCC_WATCH_NVCC},
    {"-MD --generate-dependencies-with-compile", NVCC_DEPS},
    {"-MMD --generate-nonsystem-dependencies-with-compile", NVCC_USER_DEPS},
    {"-MP --generate-dependency-targets", NVCC_DEP_PHONY},
    {"-dlto --dlink-time-opt -lto --lto", NVCC_LTO},
    {"-shared --shared", NVCC_SHARED},
    {"-lineinfo -objtemp --objdir-as-tempdir -allow-unsupported-compiler --allow-unsupported-compiler "
     "-use-local-env --use-local-env -pg --profile -g --debug -G --device-debug --generate-line-info "
     "-gen-opt-lto --gen-opt-lto -noeh --no-exceptions -nohdinitlist --no-host-device-initializer-list "
     "-nohdmoveforward --no-host-device-move-forward -expt-relaxed-constexpr --expt-relaxed-constexpr "
     "-extended-lambda --extended-lambda -expt-extended-lambda --expt-extended-lambda -m64 --m64 "
     "-forward-unknown-to-host-compiler --forward-unknown-to-host-compiler -forward-unknown-to-host-linker "
     "--forward-unknown-to-host-linker -forward-unknown-opts --forward-unknown-opts -noprof "
     "--dont-use-profile --no-align-double -nodlink --no-device-link -use_fast_math --use_fast_math "
     "-extra-device-vectorization --extra-device-vectorization -w --disable-warnings -keep-device-functions "
     "--keep-device-functions -src-in-ptx --source-in-ptx -restrict --restrict -Wreorder --Wreorder "
     "-Wdefault-stream-launch --Wdefault-stream-launch -Wmissing-launch-bounds --Wmissing-launch-bounds "
     "-Wext-lambda-captures-this --Wext-lambda-captures-this -Wno-deprecated-declarations "
     "--Wno-deprecated-declarations -Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets -res-usage "
     "--resource-usage -ewp --extensible-whole-program -no-compress --no-compress -astoolspatch "
     "--compile-as-tools-patch -err-no --display-error-number -no-err-no --no-display-error-number -aug-hls "
     "--augment-host-linker-script -force-cl-env-setup --force-cl-env-setup -fdevice-syntax-only "
     "--fdevice-syntax-only -reloc-ptx --relocatable-ptx -skip-ptx-semantics-check "
     "--skip-ptx-semantics-check -nodinline --no-device-inline -no-lineinfo-ia",
     NVCC_OTHER},
};

static const NvccOption valued[] = {
    {"-o --output-file", NVCC_OUTPUT},
    {"-odir --output-directory", NVCC_OUTPUT_FOLDER},
    {"-optf --options-file", NVCC_OPTIONS_FILE},
    {"-x --x", NVCC_LANGUAGE},
    {"-t --threads", NVCC_THREADS},
    {"-keep-dir --keep-dir -time --time -fdevice-time-trace --fdevice-time-trace", NVCC_WATCH_NVCC},
    {"-MF --dependency-output", NVCC_DEPFILE},
    {"-MT --dependency-target-name", NVCC_DEP_TARGET},
    {"-arch --gpu-architecture", NVCC_ARCH},
    {"-code --gpu-code", NVCC_CODE},
    {"-gencode --generate-code", NVCC_GENCODE},
    {"-rdc --relocatable-device-code", NVCC_RDC},
    {"-ccbin --compiler-bindir", NVCC_CCBIN},
    {"-D --define-macro", NVCC_DEFINE},
    {"-I --include-path", NVCC_INCLUDE},
    {"-isystem --system-include", NVCC_SYSTEM_INCLUDE},
    {"-std --std", NVCC_STD},
    {"-Xcompiler --compiler-options", NVCC_HOST_FLAGS},
    {"-Xptxas --ptxas-options", NVCC_PTXAS_FLAGS},
    {"-l --library", NVCC_LIBRARY},
    {"-L --library-path", NVCC_LIBRARY_FOLDER},
    {"-Xlinker --linker-options", NVCC_LINKER_FLAGS},
    {"-Xnvlink --nvlink-options", NVCC_NVLINK_FLAGS},
    {"-cudart --cudart", NVCC_CUDART},
    {"-include --pre-include -U --undefine-macro -arbin --archiver-binary -cudadevrt --cudadevrt -ldir "
     "--libdevice-directory -target-dir --target-directory -opt-info --optimization-info -O --optimize -Ofc "
     "--Ofast-compile -dopt --dopt -ftemplate-backtrace-limit --ftemplate-backtrace-limit -ftemplate-depth "
     "--ftemplate-depth -m --machine -Xarchive --archive-options -Xcudafe --cudafe-options -Xcicc "
     "--cicc-options -Xnvasm --nvasm-options -Xnvdisasm --nvdisasm-options -Xfatbin --fatbin-options "
     "-static-global-template-stub --static-global-template-stub -device-entity-has-hidden-visibility "
     "--device-entity-has-hidden-visibility -split-compile --split-compile -split-compile-extended "
     "--split-compile-extended -fdevice-sanitize --fdevice-sanitize -run-args --run-args -e --entries "
     "-maxrregcount --maxrregcount -ftz --ftz -prec-div --prec-div -prec-sqrt --prec-sqrt -fmad --fmad "
     "-default-stream --default-stream -Werror --Werror -diag-error --diag-error -diag-suppress "
     "--diag-suppress -diag-warn --diag-warn -hls --host-linker-script -brief-diag --brief-diagnostics -jtd "
     "--jump-table-density -device-stack-protector --device-stack-protector -compress-mode --compress-mode "
     "-frandom-seed --frandom-seed -sanitize --sanitize -idp --input-drive-prefix -ddp "
     "--dependency-drive-prefix -dp --drive-prefix -qpp-config --qpp-config -dQ --version-ident",
     NVCC_OTHER},
};

typedef enum { GROUP_NONE, GROUP_MODE, GROUP_WORKING, GROUP_DEPS, GROUP_COMPILE, GROUP_LINK } Group;

static const Group groups[NVCC_ROLE_COUNT] = {
    [NVCC_COMPILE] = GROUP_MODE,        [NVCC_COMPILE_RELOCATABLE] = GROUP_MODE,
    [NVCC_COMPILE_WHOLE] = GROUP_MODE,  [NVCC_PTX] = GROUP_MODE,
    [NVCC_CUBIN] = GROUP_MODE,          [NVCC_FATBIN] = GROUP_MODE,
    [NVCC_OPTIXIR] = GROUP_MODE,        [NVCC_DEVICE_LINK] = GROUP_MODE,
    [NVCC_ARCHIVE] = GROUP_MODE,        [NVCC_LINK] = GROUP_MODE,
    [NVCC_UNSPLIT_MODE] = GROUP_MODE,   [NVCC_THREADS] = GROUP_WORKING,
    [NVCC_WATCH_NVCC] = GROUP_WORKING,  [NVCC_DEPS] = GROUP_DEPS,
    [NVCC_USER_DEPS] = GROUP_DEPS,      [NVCC_DEPFILE] = GROUP_DEPS,
    [NVCC_DEP_TARGET] = GROUP_DEPS,     [NVCC_DEP_PHONY] = GROUP_DEPS,
    [NVCC_OTHER] = GROUP_COMPILE,       [NVCC_ARCH] = GROUP_COMPILE,
    [NVCC_CODE] = GROUP_COMPILE,        [NVCC_GENCODE] = GROUP_COMPILE,
    [NVCC_RDC] = GROUP_COMPILE,         [NVCC_LTO] = GROUP_COMPILE,
    [NVCC_CCBIN] = GROUP_COMPILE,       [NVCC_DEFINE] = GROUP_COMPILE,
    [NVCC_INCLUDE] = GROUP_COMPILE,     [NVCC_SYSTEM_INCLUDE] = GROUP_COMPILE,
    [NVCC_STD] = GROUP_COMPILE,         [NVCC_HOST_FLAGS] = GROUP_COMPILE,
    [NVCC_PTXAS_FLAGS] = GROUP_COMPILE, [NVCC_SHARED] = GROUP_LINK,
    [NVCC_LIBRARY] = GROUP_LINK,        [NVCC_LIBRARY_FOLDER] = GROUP_LINK,
    [NVCC_LINKER_FLAGS] = GROUP_LINK,   [NVCC_NVLINK_FLAGS] = GROUP_LINK,
    [NVCC_CUDART] = GROUP_LINK,
};

static const NvccOption *find_option(const NvccOption *options, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (str_among(name, options[i].names))
            return &options[i];
    return NULL;
}

// As in -DNAME and -t4.
static bool has_joined_value(const char *word)
{
    if (word[1] == 't')
        return isdigit((unsigned char)word[2]);
    return word[1] && strchr("DIlL", word[1]);
}

// Gives a NULL value if that is the next word.
static NvccArg read_word(const char *word)
{
    if (*word != '-')
        return (NvccArg){NVCC_INPUT, word, LIST(word)};
    const NvccOption *option = find_option(switches, COUNT(switches), word);
    if (option)
        return (NvccArg){option->role, "", LIST(word)};
    const size_t name_size = strcspn(word, "=");
    option = find_option(valued, COUNT(valued), str_copy(word, name_size));
    if (option && word[name_size])
        return (NvccArg){option->role, word + name_size + 1, LIST(word)};
    if (option)
        return (NvccArg){option->role, NULL, LIST(word)};
    if (has_joined_value(word))
        return (NvccArg){find_option(valued, COUNT(valued), str_copy(word, 2))->role, word + 2, LIST(word)};
    return (NvccArg){NVCC_OTHER, "", LIST(word)};
}

bool nvcc_arg_is_known(const NvccArg *arg)
{
    const char *word = arg->words.items[0];
    if (arg->role != NVCC_OTHER || find_option(switches, COUNT(switches), word) ||
        find_option(valued, COUNT(valued), str_copy(word, strcspn(word, "="))))
        return true;
    // -Wl, is for the host's linker, so no plan of a compile need show it.
    const bool is_level = str_starts(word, "-O") && isdigit((unsigned char)word[2]);
    return is_level || str_starts(word, "-U") || str_starts(word, "-Wl,");
}

bool nvcc_args_forward_unknown(NvccArgs args)
{
    EACH (arg, args)
        if (str_ends(arg->words.items[0], "-forward-unknown-to-host-compiler") ||
            str_ends(arg->words.items[0], "-forward-unknown-opts"))
            return true;
    return false;
}

static bool parse(StrList words, NvccArgs *args, StrList *files_read, size_t depth, size_t *files_left)
{
    for (size_t i = 0; i < words.count; i++) {
        NvccArg arg = read_word(words.items[i]);
        if (!arg.value && ++i == words.count)
            return fail("nvcc's option %s lacks its value", arg.words.items[0]);
        if (!arg.value) {
            arg.value = words.items[i];
            ADD(&arg.words, arg.value);
        }
        if (arg.role != NVCC_OPTIONS_FILE) {
            PUSH(args, arg);
            continue;
        }
        const StrList paths = nvcc_value_items(arg.value);
        EACH (path, paths) {
            Bytes text;
            StrList inner = {0};
            if (!file_info(*path).is_regular || !file_read(*path, &text))
                return fail("cannot read the options file %s", *path);
            if (depth == DEEPEST_OPTIONS_FILE || !(*files_left)--)
                return fail("the options file %s includes itself, or too many others", *path);
            if (!nvcc_split_options_file(text.data, &inner))
                return fail("the options file %s has an open quote", *path);
            ADD(files_read, *path);
            if (!parse(inner, args, files_read, depth + 1, files_left))
                return false;
        }
    }
    return true;
}

bool nvcc_args_parse(StrList words, NvccArgs *args, StrList *files_read)
{
    size_t files_left = MOST_OPTIONS_FILES;
    return parse(words, args, files_read, 0, &files_left);
}

bool nvcc_variable_words(const char *variable, StrList *words)
{
    const char *text = str_or(environment_get(variable), "");
    if (str_has_control(text))
        return fail("%s holds a line break or control character, which nvcc takes for part of a flag",
                    variable) ||
               hint("put it on one line");
    return nvcc_split_variable(text, words) || fail("%s has an open quote", variable);
}

const NvccArg *nvcc_args_find(NvccArgs args, NvccRole role)
{
    const NvccArg *last = NULL;
    EACH (arg, args)
        if (arg->role == role)
            last = arg;
    return last;
}

StrList nvcc_args_for_plan(NvccArgs args)
{
    StrList words = {0};
    EACH (arg, args)
        if (groups[arg->role] != GROUP_WORKING && groups[arg->role] != GROUP_DEPS)
            list_extend(&words, arg->words);
    return words;
}

bool nvcc_option_is_mode(NvccRole role)
{
    return groups[role] == GROUP_MODE;
}

bool nvcc_option_asks_for_object(NvccRole role)
{
    return role == NVCC_COMPILE || role == NVCC_COMPILE_RELOCATABLE || role == NVCC_COMPILE_WHOLE;
}

bool nvcc_option_is_about_deps(NvccRole role)
{
    return groups[role] == GROUP_DEPS;
}

bool nvcc_option_shapes_compile(NvccRole role)
{
    return groups[role] == GROUP_COMPILE;
}

bool nvcc_option_is_for_link(NvccRole role)
{
    return groups[role] == GROUP_LINK;
}

#!/usr/bin/env bats
# "command" targets: what runs them again, and what becomes of their outputs.
load helpers

# command_is SCRIPT [MEMBERS]
command_is() {
    jq -n --arg script "$1" "{targets: {c: ({type: \"command\", run: [\"sh\", \"-c\", \$script],
        outputs: [\"\${build}/made\"]} + {${2:-}})}}" > cuninja.json
}

made() { [ "$(cat build/made)" = "$1" ] || die "made: $(cat build/made), expected: $1"; }

@test "a changed command does not find the old one's output, and a silent failure is named" {
    command_is 'echo one >> build/made'
    build
    command_is 'echo two >> build/made'
    plain_build
    made two
    is_settled
    command_is 'exit 3'
    build_fails
    says 'sh exited with status 3'
}

@test "a command that no longer writes its output fails, whether its arguments or its script have changed" {
    command_is 'echo one > build/made'
    build
    command_is 'echo two > build/typo'
    build_fails
    says 'did not write its output build/made'
    build_fails
    echo 'echo one > made.h' > make.sh
    command_is 'sh make.sh' 'outputs: ["made.h"]'
    build
    echo 'echo two > typo.h' > make.sh
    build_fails
    says 'did not write its output made.h'
    build_fails
    [ "$(cat made.h)" = one ]
}

# bats test_tags=once
@test "a command that finds its output right runs once, and leaves the date" {
    echo 1 > in
    command_is 'echo >> ../runs; cmp -s in build/made || cp in build/made'
    build
    local before
    before=$(stat -c %y build/made)
    touch in
    build
    [ "$(wc -l < ../runs)" = 2 ]
    [ "$(stat -c %y build/made)" = "$before" ]
}

@test "each script that a command runs is an input: named, sourced, imported or on PATH" {
    mkdir '../with space' && cd '../with space'
    echo '. ./lib.sh; echo "$word $(python3 -m main) $(helper)" > build/made' > make.sh
    echo 'word=a1' > lib.sh
    echo 'import part; print(part.word)' > main.py
    echo 'word = "b1"' > part.py
    script ../bin/helper 'echo c1'
    python3 -m compileall -q part.py
    command_is 'sh make.sh'
    build
    lacks ld.so
    is_settled
    local file
    for file in lib.sh part.py ../bin/helper; do
        sed -i s/1/22/ "$file"
        plain_build
        ran 'RUN c'
    done
    made 'a22 b22 c22'
    sed -i 's/"$word/"new $word/' make.sh
    plain_build
    made 'new a22 b22 c22'
}

@test "a file that a command has looked for in vain is an input, and so are the names in a folder that it lists" {
    mkdir parts tools deep
    echo a > parts/a.txt
    echo 'import part; print(part.word)' > tools/main.py
    echo 'word = "module"' > tools/part.py
    script make.sh 'word=default; [ ! -f local.sh ] || . ./local.sh
        echo $word $(cat conf/extra 2> /dev/null) $(cat parts/*.txt) $(find deep -type f) $(python3 tools/main.py) > build/made'
    command_is ./make.sh
    build
    touch unrelated parts/.a.txt.swp parts/a.txt~
    is_settled
    echo word=local > local.sh
    plain_build
    made 'local a module'
    mkdir conf && echo extra > conf/extra
    plain_build
    made 'local extra a module'
    echo b > parts/b.txt
    plain_build
    made 'local extra a b module'
    touch deep/c
    plain_build
    made 'local extra a b deep/c module'
    mkdir tools/part && echo 'word = "package"' > tools/part/__init__.py
    plain_build
    made 'local extra a b deep/c package'
    is_settled
}

@test "data outside the project is an input, but a hidden cache is not" {
    mkdir ../data ../.cache
    echo a > ../data/a
    echo 1 > ../.cache/count
    command_is 'cat ../.cache/count; echo $(cat ../data/*) > build/made'
    build
    echo 2 > ../.cache/count
    is_settled
    echo aa > ../data/a
    plain_build
    made aa
    echo b > ../data/b
    plain_build
    made 'aa b'
}

@test "a file that arrives just after a command has listed its folder is not missed" {
    mkdir parts
    echo a > parts/a.txt
    # Without the library, the write is another program's.
    script make.sh 'echo $(cat parts/*) > build/made; sleep 0.05
        LD_PRELOAD= sh -c "[ -e parts/b.txt ] || echo b > parts/b.txt"'
    command_is ./make.sh
    build
    made 'a b'
}

@test "each shared library that a command loads is an input, built here or not" {
    echo 'int own(void) { return 1; }' > own.c
    echo 'int plugin(void) { return 1; }' > ../plugin.c
    cc -shared -fPIC ../plugin.c -o ../plugin.so
    cat > tool.c << 'EOF'
#include <dlfcn.h>
#include <stdio.h>
int own(void);
int main(void) {
    void *library = dlopen("../plugin.so", RTLD_NOW);
    printf("%d %d\n", own(), ((int (*)(void))dlsym(library, "plugin"))());
    return dlclose(library);
}
EOF
    jq -n '{targets: {c: {type: "command", run: ["sh", "-c", "${build}/tool > ${build}/made"], outputs: ["${build}/made"]},
        own: {type: "shared", sources: ["own.c"]},
        tool: {type: "executable", sources: ["tool.c"], deps: ["own"], libs: ["dl"]}}}' > cuninja.json
    build c
    sed -i s/1/2/ own.c ../plugin.c
    plain_build c
    made '2 1'
    cc -shared -fPIC ../plugin.c -o ../plugin.so
    plain_build c
    made '2 2'
}

@test "a command may write into a folder of its own name" {
    jq -n '{targets: {
        tables: {type: "command", run: ["sh", "-c", "echo int table\\; > $0/a.h; touch $0/b.h", "${build}/tables"],
            outputs: ["${build}/tables/a.h", "${build}/tables/b.h"]},
        app: {type: "executable", sources: ["main.c"], deps: ["tables"], includes: ["${build}/tables"]}}}' > cuninja.json
    printf '%s\n' '#include "a.h"' 'int main(void) { return table; }' > main.c
    build tables
    ran 'RUN tables'
    build
    is_settled
    rm build/tables/b.h
    plain_build tables
    ran 'RUN tables'
    cuninja clean
    [ ! -e build/tables/a.h ]
    build
    build/app
}

# bats test_tags=once
@test "clean removes what the build wrote, also for former targets, and nothing else" {
    jq -n '{targets: {
        manual: {type: "command", run: ["sh", "-c", "mkdir -p $0/a $0/b; touch $0/a/page $0/b/page", "${build}/html"],
            outputs: ["${build}/html"]},
        two: {type: "command", run: ["touch", "made.h", "mine.h"], outputs: ["made.h", "mine.h"]},
        old: {type: "executable", sources: ["main.c"]},
        patched: {type: "executable", sources: ["main.c"]}}}' > cuninja.json
    echo 'int main(void) { return 0; }' > main.c
    echo '// mine' > mine.h
    build
    mkdir build/results
    echo mine | tee build/results/times build/notes build/html/b/mine >> build/patched
    jq '.targets.results = .targets.old | .targets.notes = .targets.old | del(.targets.old)' cuninja.json > new.json
    mv new.json cuninja.json
    gen
    run -0 cuninja clean
    says 'kept build/patched'
    [ ! -e build/html/a ]
    [ ! -e build/html/b/page ]
    [ ! -e build/old ]
    [ ! -e made.h ]
    [ "$(grep -l mine mine.h build/{results/times,notes,html/b/mine,patched} | wc -l)" = 5 ]
    build notes
    grep -q mine build/.cuninja/saved/@build/notes.*
    cd ..
    run -1 cuninja clean -B project
    says 'no build folder'
}

# bats test_tags=once
@test "a generated file that the user has changed is saved before its command replaces it" {
    command_is 'echo made > made.h' 'outputs: ["made.h"]'
    build
    echo mine >> made.h
    build
    says 'a copy is in build/.cuninja/saved/made.'
    grep -q mine build/.cuninja/saved/made.*.h
    cuninja clean
    [ ! -e made.h ]
}

@test "no clean and no gen loses a generated file that the user has changed" {
    command_is 'for f in config.h build/made; do [ -e $f ] || cp default.h $f; touch $f; done' 'outputs: ["config.h", "${build}/made"]'
    echo default > default.h
    build
    echo mine | tee -a config.h >> build/made
    build
    clean
    cuninja clean
    grep -q mine config.h
    grep -q mine build/made
    command_is 'touch build/other' 'outputs: ["${build}/other"]'
    build
    says 'moved to build/.cuninja/saved/'
    [ ! -e build/made ]
    grep -q mine build/.cuninja/saved/@build/made.*
}

#!/usr/bin/env bats
# bats file_tags=once
load helpers

# announcer NAME: a source that nothing refers to, and that prints its name if it is linked.
announcer() {
    echo "int puts(const char *); __attribute__((constructor)) static void start(void) { puts(\"$1\"); }" > "$1.c"
}

# same_program NAME OUTPUT: the imported build and the description both make a program that prints these words.
same_program() {
    [ "$(LD_LIBRARY_PATH=. "./$1" | sort | xargs)" = "$2" ] && [ "$("build/$1" | sort | xargs)" = "$2" ]
}

@test "import keeps each library under the flags that enclosed it" {
    for name in own idle vendor listed loaded unused; do announcer $name; done
    echo 'const char *kind = KIND;' > kind.c
    echo 'int puts(const char *); extern const char *kind; int main(void) { puts(kind); }' > main.c
    gcc -c vendor.c listed.c kind.c '-DKIND="static"'
    gcc -shared -fPIC kind.c '-DKIND="shared"' -o libkind.so
    for name in vendor listed kind; do ar rcs lib$name.a $name.o; done
    cat > build.sh << 'EOF'
gcc -c own.c idle.c main.c
ar rcs libown.a own.o
ar rcs libidle.a idle.o
gcc -shared -fPIC loaded.c -o libloaded.so
gcc -shared -fPIC unused.c -o libunused.so
gcc main.o -L. -Wl,--start-group -Wl,--whole-archive -lown libvendor.a -Xlinker --no-whole-archive libidle.a \
    -Wl,--whole-archive,liblisted.a,--no-whole-archive -Wl,-Bstatic -lkind -Wl,-Bdynamic -Wl,--end-group \
    -Wl,--as-needed -Wl,--push-state,--no-as-needed -lloaded -Wl,--pop-state -Wl,-z -Wl,now -Wl,-z -Wl,relro -o app
gcc main.o -L. -Wl,--no-as-needed -lkind -Wl,--as-needed -lunused -o lean
EOF
    run -0 cuninja import -- sh -e build.sh
    lacks 'not carried over'
    run -1 grep start-group cuninja.json
    build
    same_program app 'listed loaded own static vendor'
    same_program lean shared
}

@test "import keeps the order of -U and -D, and of flags that undo each other" {
    lean_headers
    cat > k.cu << 'EOF'
#if AGAIN != 2 || defined GONE || __linux != 7
#error wrong macros
#endif
EOF
    cp k.cu host.cpp
    echo '_Static_assert((char)-1 > 0, "");' | tee a.c > b.c
    cat k.cu >> a.c
    cat > build.sh << 'EOF'
macros='-DAGAIN=1 -UAGAIN -DAGAIN=2 -DGONE -U GONE -U__linux -D__linux=7'
"$NVCC" -arch=sm_90 -c k.cu host.cpp $macros -Xcompiler -Werror,-DGONE,-UAGAIN
gcc -c a.c -Werror $macros -fsigned-char -funsigned-char
gcc -c b.c -funsigned-char
EOF
    cuninja import -- sh -e build.sh
    build
}

#!/usr/bin/env bats
# Versions, whole archives, and targets that the plain build leaves out.
load helpers

library_project() {
    echo 'int answer() { return 42; }' > answer.cpp
    printf '#include <stdio.h>\nint answer();\nint main() { printf("%%d\\n", answer()); }\n' > main.cpp
    jq -n "{targets: {answer: {type: \"shared\", sources: [\"answer.cpp\"], soversion: 1, output: \"lib/libanswer.so\"},
        app: {type: \"executable\", sources: [\"main.cpp\"], deps: [\"answer\"]}}} * {$1}" > cuninja.json
}

@test "a soversion gives the soname and both links, which follow the version and come back" {
    library_project 'version: "1.4.0"'
    build
    [ "$(readlink build/lib/libanswer.so)" = libanswer.so.1.4.0 ]
    [ "$(readlink build/lib/libanswer.so.1)" = libanswer.so.1.4.0 ]
    readelf -d build/app | grep -F '[libanswer.so.1]'
    [ "$(build/app)" = 42 ]
    is_settled
    sed -i s/42/43/ answer.cpp
    plain_build
    [ "$(build/app)" = 43 ]
    is_settled
    rm build/lib/libanswer.so.1
    plain_build app
    [ "$(build/app)" = 43 ]
    library_project 'version: "1.5"'
    plain_build
    [ "$(readlink build/lib/libanswer.so.1)" = libanswer.so.1.5 ]
    [ "$(build/app)" = 42 ]
    is_settled
    library_project 'version: "1.4.0"'
    plain_build
    [ "$(readlink build/lib/libanswer.so.1)" = libanswer.so.1.4.0 ]
    [ "$(build/app)" = 42 ]
    library_project ''
    plain_build
    [ ! -L build/lib/libanswer.so.1 ]
    [ "$(readlink build/lib/libanswer.so)" = libanswer.so.1 ]
    [ "$(build/app)" = 42 ]
    clean
    [ ! -L build/lib/libanswer.so ]
    [ ! -e build/lib/libanswer.so.1 ]
}

@test "a whole archive brings the members that nothing calls, once" {
    lean_headers
    printf '#include <stdio.h>\nstatic int said = puts("plugin");\n' > plugin.cpp
    printf '#include <stdio.h>\nint kernels = puts("kernels");\n__global__ void k() {}\n' > k.cu
    echo 'int main() {}' > main.cpp
    jq -n '{options: {whole: {default: true}}, targets: {
        plugin: {type: "static", sources: ["plugin.cpp"], whole_archive: "${whole}"},
        all_of_it: {type: "static", sources: ["k.cu"], archs: ["90-real"], rdc: true, device_link: true,
            whole_archive: "${whole}", deps: ["plugin"]},
        app: {type: "executable", sources: ["main.cpp"], deps: ["plugin"]},
        both: {type: "executable", sources: ["main.cpp"], deps: ["plugin", "all_of_it"]}}}' > cuninja.json
    build
    [ "$(build/app)" = plugin ]
    [ "$(build/both | sort | paste -sd ' ')" = 'kernels plugin' ]
    build -D whole=false
    [ -z "$(build/app)" ]
}

@test "the plain build leaves out what is not default, unless it is needed" {
    library_project 'targets: {answer: {default: false}, extra: {type: "executable", sources: ["main.cpp"], deps: ["answer"],
        default: false}, check: {type: "test", run: ["true"], deps: ["extra"]}}'
    build
    [ "$(build/app)" = 42 ]
    [ ! -e build/extra ]
    plain_build check
    [ "$(build/extra)" = 42 ]
    jq '.targets.app.default = false' cuninja.json > next.json
    mv next.json cuninja.json
    rm -r build
    build
    ran ''
}

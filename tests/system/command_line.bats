#!/usr/bin/env bats
# bats file_tags=once
load helpers

@test "a wrong option is named as the user spelled it" {
    local line message
    while IFS='|' read -r line message; do
        # shellcheck disable=SC2086
        run -2 cuninja $line
        says "$message"
    done << 'EOF'
ptx status --check=1|--check takes no value
ptx status --kernel|a value must follow --kernel
ptx status --kernel=|the value of --kernel is empty
build -j|a value must follow -j
build -j -1|-j takes a whole number, not "-1"
report --max-registers 99999999999999999999|--max-registers takes a whole number
gen --backend scons|--backend takes ninja or make, not "scons"
gen -D =1|-D takes NAME=VALUE
gen -k|there is no option -k
clean --json|there is no option --json
time --runs 0 app|--runs takes at least 1
EOF
}

@test "every command that changes PTX asks which build is meant" {
    tag_program
    rm cuninja.json
    for folder in one two; do
        mkdir $folder
        (cd $folder && cuninja-nvcc -arch=sm_90 -c ../k.cu -o k.o)
        edit_ptx 77777777 41424344 "$(cuninja ptx path -B $folder k.cu)"
    done
    for command in pin unpin reset keep merge edit; do
        EDITOR=true run -1 cuninja ptx $command --kernel tag
        says 'more than one build' 'choose with -B one'
    done
    run -1 cuninja ptx merge
    says 'choose with -B two'
}

#!/usr/bin/env bats
# bats file_tags=once
# What a pin begins with, for those who review it.
load helpers
load pinning

pin_of() { ls ptx/k.cu.pins/"$1".*.ptx; }
notes_of() { cuninja ptx status --json --kernel "$1" | jq -c '.[] | [.state, .why, .rtol, .atol]'; }

@test "a pin begins with its reason, its tolerance and a diff, which survive a new edit and a merge" {
    two_kernels
    build
    pinned a k.cu
    tune b
    cuninja ptx pin k.cu --why $'One "wide" store /* µs\n\n// cuninja-end' --rtol 1e-5
    [ "$(sed -n 3,8p "$(pin_of b)" | sed 's/ mov.*,/ mov/')" = '// cuninja-why One "wide" store /* µs
// cuninja-why // cuninja-end
// cuninja-tolerance rtol 1e-05 atol 0
// cuninja-diff 1 line removed, 1 added
// - mov 31323334;
// + mov 66666666;' ]
    [ "$(notes_of a)" = '["pinned",null,0,0]' ]

    cuninja ptx pin --kernel b --why 'Fewer stores' --atol 0.5
    local notes='["pinned","Fewer stores",1e-05,0.5]'
    [ "$(notes_of b)" = "$notes" ]
    build
    edit_ptx 66666667 66666666 "$(cuninja ptx path k.cu)"
    cuninja ptx pin k.cu
    change_source b
    cuninja ptx merge k.cu
    cuninja ptx pin k.cu
    [ "$(notes_of b)" = "$notes" ]
    [ "$(grep -c '^// [-+] ' "$(pin_of b)")" = 2 ]
    grep -q '^// + .*66666667' "$(pin_of b)"
    build
    holds_all "$CUBIN" 66666667 44444444 77777777
    run -0 cuninja ptx pin k.cu
    says 'stay as they are'

    sed -i '/^\/\//!s/66666667/66666668/' "$(pin_of b)"
    run -0 cuninja ptx status --kernel b
    says 'is of other code'
    cuninja ptx pin k.cu
    grep -q '^// + .*66666668' "$(pin_of b)"
    run -2 cuninja ptx pin k.cu --rtol -1
    sed -i 's/rtol 1e-05/rtol small/' "$(pin_of b)"
    build_fails
    says 'a tolerance is written as' '.ptx:4:'
}

@test "ptx diff shows a pin in a clone that was never built, even without a description" {
    two_kernels
    build
    pinned ab
    rm -r build
    run -0 cuninja ptx diff "$(pin_of a)"
    says 41424344 77777777 '(pin)'
    lacks 66666666
    [ ! -e build ]
    rm cuninja.json
    run -0 cuninja ptx diff
    says 77777777 66666666
    run -0 cuninja ptx diff k.cu --kernel b
    says 66666666
    lacks 77777777
    run -1 cuninja ptx diff --kernel absent
}

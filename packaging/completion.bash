# bash completion for cuninja. The commands and options come from its own --help.
_cuninja() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=
    local command=("${COMP_WORDS[1]}")
    [ "${COMP_WORDS[1]}" != ptx ] || command+=("${COMP_WORDS[2]:-}")
    if [ "$COMP_CWORD" = 1 ]; then
        words=$("${COMP_WORDS[0]}" --help | awk '/^  / && !seen[$1]++ { print $1 }')
    elif [ "$previous" = ptx ] && [ "$COMP_CWORD" = 2 ]; then
        words=$("${COMP_WORDS[0]}" ptx --help | awk '/^  / { print $2 }')
    elif [ "$previous" = --backend ]; then
        words='ninja make'
    elif [ "$previous" = --against ]; then
        words='compiler pin HEAD'
    elif [[ $current == -* ]]; then
        words=$("${COMP_WORDS[0]}" "${command[@]}" --help 2> /dev/null | awk '/^  -/ { print $1 }')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _cuninja cuninja

#compdef cuninja
# The commands and options come from cuninja's own --help.
local -a command offers
command=($words[2])
[[ $words[2] == ptx ]] && command+=($words[3])
if (( CURRENT == 2 )); then
    offers=($($words[1] --help | awk '/^  / && !seen[$1]++ { print $1 }'))
elif (( CURRENT == 3 )) && [[ $words[2] == ptx ]]; then
    offers=($($words[1] ptx --help | awk '/^  / { print $2 }'))
elif [[ $words[CURRENT-1] == --backend ]]; then
    offers=(ninja make)
elif [[ $words[CURRENT-1] == --against ]]; then
    offers=(compiler pin HEAD)
elif [[ $words[CURRENT] == -* ]]; then
    offers=($($words[1] $command --help 2> /dev/null | awk '/^  -/ { print $1 }'))
fi
if (( $#offers )); then compadd -- $offers; else _files; fi

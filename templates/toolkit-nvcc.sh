#!/bin/sh
# Written by `cuninja exec`: this program is cuninja, and no nvcc.
# It is no link, so that a build which resolves nvcc's path stays in this folder.
nvcc={{nvcc}}
for program in "${CUNINJA_STAND_IN:-}" {{wrapper}}; do
    [ ! -x "$program" ] || exec "$program" "$nvcc" "$@"
done
command -v cuninja-nvcc > /dev/null && exec cuninja-nvcc "$nvcc" "$@"
echo "$0: cuninja has moved or is gone: put it on PATH, or run \`cuninja exec -- true\` once" >&2
exit 127

#!/bin/sh
# Written by `cuninja exec`. sccache runs nvcc's steps by itself, so a call of the nvcc wrapper goes past it.
case $(command -v -- "${1:-}") in
{{toolkits}}/*/bin/nvcc | */cuninja-nvcc) exec "$@" ;;
esac
exec {{sccache}} "$@"

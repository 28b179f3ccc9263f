#!/bin/bash
# Usage: reuse_runtime.sh BUILD COMPILER [ARGUMENT...]
# A compiler launcher that takes libkiln's objects from BUILD, and so compiles only the extension.
set -euo pipefail
build=$1
shift
if [[ $* =~ \ -o\ ([^\ ]*/kiln(_core)?\.dir/[^\ ]*\.o)\  ]]; then
  exec ln -s "$build/${BASH_REMATCH[1]}" "${BASH_REMATCH[1]}"
fi
exec "$@"

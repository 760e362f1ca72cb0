#!/bin/sh
# numba ignores a cache that it cannot write to, so it gets a copy of the kernels that the image was built with.
cp -R --no-preserve=mode /opt/streamer/kernels/. "$NUMBA_CACHE_DIR" ||
  echo "Mount a writable /tmp, or every start compiles the kernels." >&2
exec streamer "$@"

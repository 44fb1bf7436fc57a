# shellcheck shell=bash
# What the sccache cases share.

environment() {
  PATH=$(toolchain cmake4)/bin:$PATH
  export SCCACHE_DIR=$PWD/cache SCCACHE_SERVER_PORT=$CASE_PORT
}

start_sccache() { serve env SCCACHE_START_SERVER=1 SCCACHE_NO_DAEMON=1 sccache; }

# shellcheck shell=bash
# What the Make cases share. A variant starts with the release of make, as in 4.4,bash; 4.3 is Debian's.

# shellcheck disable=SC2034,SC2154
tools=make toolchains='make4.2 make4.4' release=${variant%%,*}
environment() { [[ $release == 4.3 ]] || PATH=$(toolchain "make$release")/bin:$PATH; }

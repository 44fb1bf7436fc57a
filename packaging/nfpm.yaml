# Read by packaging/dist, from inside the unpacked tarball of one architecture.
name: linkshim
version: ${LINKSHIM_VERSION}
arch: ${ARCH}
platform: linux
section: devel
priority: optional
maintainer: ${MAINTAINER}
description: |-
  Repairs and explains broken CUDA builds, with no edit to the project
  linkshim stands in front of nvcc, gcc, clang and ld. It repairs the compiles
  and links of a CUDA build that are provably wrong, shows each change, and
  says how to make it permanent. It also explains why a build fails, and why a
  program or a Python module does not load.

contents:
  - src: bin/*
    dst: /usr/bin/
    file_info: {mode: 0755}
  - src: lib/linkshim/hook.so
    dst: /usr/lib/linkshim/hook.so
    file_info: {mode: 0755}
  - dst: /usr/lib/linkshim
    type: dir
  - src: "*.md"
    dst: /usr/share/doc/linkshim/
  - src: THIRD-PARTY-NOTICES
    dst: /usr/share/doc/linkshim/
  - src: docs
    dst: /usr/share/doc/linkshim/docs
    type: tree
  - src: ../completion.bash
    dst: /usr/share/bash-completion/completions/linkshim
  - src: ../completion.fish
    dst: /usr/share/fish/vendor_completions.d/linkshim.fish
  - src: ../completion.zsh
    dst: /usr/share/zsh/vendor-completions/_linkshim
    packager: deb
  - src: ../completion.zsh
    dst: /usr/share/zsh/site-functions/_linkshim
    packager: rpm
  - dst: /usr/share/doc/linkshim
    type: dir

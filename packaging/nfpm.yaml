# Read by packaging/dist, from inside the unpacked tarball of one architecture.
name: linkshim
version: ${LINKSHIM_VERSION}
arch: ${ARCH}
platform: linux
section: devel
priority: optional
maintainer: ${MAINTAINER}
description: |-
  Repairs broken CUDA links with no edit to the build
  linkshim stands in front of nvcc, gcc, clang and ld. It repairs CUDA links
  that would fail or crash, and shows exactly what it changed.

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

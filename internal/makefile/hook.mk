# make evaluates each line of this by itself, after the makefiles. hook.go first defines
# .linkshim-nvcc and .linkshim-links, each with -chosen, -spared and -guess. Names that start with
# a dot are never exported.
unexport GPATH

# make expands .SHELLFLAGS and IFS for each line of a recipe, with the target's variables in
# scope. So the hook acts on some targets, and no other can tell that it is there.
.linkshim-named = $(filter $@,$(.linkshim-$1-chosen))
.linkshim-has-inputs = $(filter %.cu %.c %.cc %.cpp %.cxx %.C %.f %.f90 %.F90 %.o %.lo,$^)
.linkshim-likely = $(if $(filter $(.linkshim-$1-spared),$@),,$(or $(filter $(.linkshim-$1-chosen),$@),$(and $(.linkshim-$1-guess),$(.linkshim-has-inputs))))

# nvcc: the shell starts the runner's script, which is given the shell's own command.
# A line then becomes one argument, of at most 128 KiB. nvcc's own steps have the same bound, but
# a target that is only likely to run nvcc may have a longer line.
.linkshim-is-large = $(word 400,$(filter-out %.h %.hpp %.cuh %.inl %.tcc /usr/include/%,$+))
.linkshim-runs-nvcc = $(or $(call .linkshim-named,nvcc),$(if $(.linkshim-is-large),,$(call .linkshim-likely,nvcc)))
.linkshim-odd-shell = $(filter-out sh bash %/sh %/bash %/dash %/env -e -u -o -eu -eo -euo -Eeuo pipefail errexit nounset,$(value SHELL))$(value SHELLOPTS)
# With -p, the first bash does not read BASH_ENV as well.
.linkshim-prefix = $(if $(filter %bash,$(SHELL)),-p )$(.linkshim-nvcc) $(SHELL)
.linkshim-hooked-flags = $(if $(.linkshim-odd-shell),,$(if $(.linkshim-runs-nvcc),$(.linkshim-prefix) ))$(.linkshim-flags)
# Under .POSIX, make chooses the flags line by line as long as they are its own. Flags with a $ may differ by target.
.linkshim-odd-flags := $(filter default-ec,$(origin .SHELLFLAGS)$(value .SHELLFLAGS))$(findstring $$,$(value .SHELLFLAGS))
$(if $(.linkshim-nvcc),$(if $(.linkshim-odd-flags),,$(eval .linkshim-flags := $$(.SHELLFLAGS))$(eval override .SHELLFLAGS = $$(.linkshim-hooked-flags))))

# Host compilers: clang and some builds of gcc have a linker of their own, and only COMPILER_PATH
# comes before it.
.linkshim-is-link = $(or $(call .linkshim-named,links),$(call .linkshim-likely,links))
.linkshim-switch = $(eval $(if $(.linkshim-is-link),export COMPILER_PATH := $(.linkshim-links),unexport COMPILER_PATH))
$(if $(.linkshim-links),$(if $(filter-out undefined,$(origin IFS) $(origin COMPILER_PATH)),,$(eval IFS = $$(.linkshim-switch))$(eval unexport IFS)))

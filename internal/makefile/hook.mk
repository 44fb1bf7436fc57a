# make evaluates each line of this by itself, after the makefiles. hook.go first defines
# .linkshim-nvcc and .linkshim-links, each with -chosen, -spared and -guess. Names that start with
# a dot are never exported.
unexport GPATH

# make expands .SHELLFLAGS and IFS for each line of a recipe, with the target's variables in
# scope. So the hook acts on some targets, and no other can tell that it is there.
.linkshim-has-inputs = $(filter %.cu %.c %.cc %.cpp %.cxx %.C %.f %.f90 %.F90 %.o %.lo,$^)
.linkshim-wanted = $(or $(filter $(.linkshim-$1-chosen),$@),$(and $(.linkshim-$1-guess),$(filter-out $(.linkshim-$1-spared),$@),$(.linkshim-has-inputs)))

# nvcc: the shell starts the runner's script, which is given the shell's own command.
# A line then becomes one argument, of at most 128 KiB. nvcc's own steps have the same bound, but
# the target may turn out to run another tool.
.linkshim-is-large = $(word 400,$(filter-out %.h %.hpp %.cuh %.inl %.tcc /usr/include/%,$+))
.linkshim-runs-nvcc = $(and $(call .linkshim-wanted,nvcc),$(if $(.linkshim-is-large),,yes))
.linkshim-odd-shell = $(filter-out sh bash %/sh %/bash %/dash %/env -e -u -o -eu -eo -euo -Eeuo pipefail errexit nounset,$(value SHELL))$(value SHELLOPTS)
# With -p, the first bash does not read BASH_ENV as well.
.linkshim-prefix = $(if $(filter %bash,$(SHELL)),-p )$(.linkshim-nvcc) $(SHELL)
.linkshim-hooked-flags = $(if $(.linkshim-odd-shell),,$(if $(.linkshim-runs-nvcc),$(.linkshim-prefix) ))$(.linkshim-flags)
# Under .POSIX, make chooses the flags line by line as long as they are its own. Flags with a $ may differ by target.
.linkshim-odd-flags := $(filter default-ec,$(origin .SHELLFLAGS)$(value .SHELLFLAGS))$(findstring $$,$(value .SHELLFLAGS))
$(if $(.linkshim-nvcc),$(if $(.linkshim-odd-flags),,$(eval .linkshim-flags := $$(.SHELLFLAGS))$(eval override .SHELLFLAGS = $$(.linkshim-hooked-flags))))

# Host compilers: clang and some builds of gcc have a linker of their own, and only COMPILER_PATH
# comes before it. A target that a chosen pattern fits may still have to be spared.
.linkshim-is-link = $(and $(filter-out %.o %.lo,$@),$(call .linkshim-wanted,links),$(or $(filter $@,$(.linkshim-links-chosen)),$(filter-out $(.linkshim-links-spared),$@)))
.linkshim-switch = $(eval $(if $(.linkshim-is-link),export COMPILER_PATH := $(.linkshim-links),unexport COMPILER_PATH))
$(if $(.linkshim-links),$(if $(filter-out undefined,$(origin IFS) $(origin COMPILER_PATH)),,$(eval IFS = $$(.linkshim-switch))$(eval unexport IFS)))

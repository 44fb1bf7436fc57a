# make evaluates each line of this by itself, after the makefiles. hook.go sets .linkshim-runner,
# .linkshim-linkers, .linkshim-inputs and .linkshim-targets. Names that start with a dot are never exported.
unexport GPATH

# make expands .SHELLFLAGS and IFS for each line of a recipe, with the target's variables in
# scope. So the hook acts on targets that compile or link, and no other can tell that it is there.
.linkshim-builds = $(or $(filter $(.linkshim-inputs),$^),$(filter $(.linkshim-targets),$@))

# nvcc: the shell starts the runner's script, which is given the shell's own command.
# A line then becomes one argument, and the kernel takes none over 128 KiB; a target with that many inputs is left alone.
.linkshim-is-large = $(word 3000,$(subst /, ,$(subst _, ,$(filter-out %.h %.hpp %.cuh %.inl %.tcc,$+))))
.linkshim-odd-shell = $(filter-out sh bash %/sh %/bash %/dash %/env -c -e -u -o -ec -eu -euc -eo -euo pipefail errexit nounset,$(SHELL) $(.linkshim-flags))
# With -p, the first bash does not read BASH_ENV as well.
.linkshim-prefix = $(if $(filter %bash,$(SHELL)),-p )$(.linkshim-runner) $(SHELL)
.linkshim-hooked-flags = $(if $(.linkshim-builds),$(if $(or $(.linkshim-odd-shell),$(.linkshim-is-large),$(value SHELLOPTS)),,$(.linkshim-prefix) ))$(.linkshim-flags)
# Under .POSIX, make chooses the flags line by line as long as they are its own. Flags with a $ may differ by target.
.linkshim-odd-flags := $(filter default-ec,$(origin .SHELLFLAGS)$(value .SHELLFLAGS))$(findstring $$,$(value .SHELLFLAGS))
$(if $(.linkshim-runner),$(if $(.linkshim-odd-flags),,$(eval .linkshim-flags := $$(.SHELLFLAGS))$(eval override .SHELLFLAGS = $$(.linkshim-hooked-flags))))

# Host compilers: clang and some builds of gcc have a linker of their own, and only COMPILER_PATH
# comes before it. ccache hashes that variable, so compiles must not see it.
.linkshim-links = $(and $(filter-out %.o %.lo %.obj,$@),$(.linkshim-builds))
.linkshim-switch = $(eval $(if $(.linkshim-links),export COMPILER_PATH := $(.linkshim-linkers),unexport COMPILER_PATH))
$(if $(.linkshim-linkers),$(if $(filter-out undefined,$(origin IFS) $(origin COMPILER_PATH)),,$(eval IFS = $$(.linkshim-switch))$(eval unexport IFS)))

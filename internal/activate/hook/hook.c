// The loader hook. Activation preloads it into every program. In a compiler or a linker it
// replaces the process by the shim; in any other program it returns at once.
//
// It runs before the C library and the sanitizers have started, so it has its own string helpers.

#include <stdbool.h>
#include <stddef.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "names.h" // written at build time by names/main.go

const char *gnu_get_libc_version(void);

// Weak, so that the hook also loads into a program that lacks them.
#pragma weak gnu_get_libc_version
#pragma weak getauxval
#pragma weak syscall

// Go's runtime reserves address space before main, and dies if it gets none.
#define SHIM_ADDRESS_SPACE (2ULL << 30)

enum kind { OTHER, NVCC, DRIVER, LINKER, LAUNCHER };

// Returns what follows the prefix, or NULL if the text does not start with it.
static char *after(const char *text, const char *prefix) {
  while (*prefix)
    if (*text++ != *prefix++) return NULL;
  return (char *)text;
}

static bool equal(const char *a, const char *b) {
  const char *rest = after(a, b);
  return rest && !*rest;
}

static char *variable(char **env, const char *name_and_sign) {
  for (; *env; env++)
    if (after(*env, name_and_sign)) return after(*env, name_and_sign);
  return NULL;
}

static const char *base_name(const char *path) {
  const char *name = path;
  for (; *path; path++)
    if (*path == '/') name = path + 1;
  return name;
}

// In a list, each word ends in a NUL, and an empty word ends the list.
#define FOR_EACH(word, list) for (const char *word = list; *word; word = next_word(word))

static const char *next_word(const char *word) {
  while (*word++) continue;
  return word;
}

static bool is_version(const char *text) {
  if (*text == '-') text++;
  while (*text == '.' || (*text >= '0' && *text <= '9')) text++;
  return !*text;
}

// Matches NAME, NAME-12 and TARGET-NAME-12. A target has two parts or more, unlike llvm in llvm-ld.
static bool is_named(const char *file, const char *names) {
  int dashes = 0;
  for (const char *part = file; *part; dashes += *part++ == '-') {
    if (part != file && (part[-1] != '-' || dashes < 2)) continue;
    FOR_EACH(name, names)
      if (after(part, name) && is_version(after(part, name))) return true;
  }
  return false;
}

static enum kind kind_of(const char *path) {
  const char *file = base_name(path);
  if (is_named(file, NVCC_NAMES)) return NVCC;
  if (is_named(file, DRIVER_NAMES)) return DRIVER;
  if (is_named(file, LINKER_NAMES)) return LINKER;
  if (is_named(file, LAUNCHER_NAMES)) return LAUNCHER;
  return OTHER;
}

static bool mentions_cuda(char **args) {
  for (; *args; args++)
    for (const char *rest = *args; *rest; rest++)
      FOR_EACH(mark, CUDA_MARKS)
        if (after(rest, mark)) return true;
  return false;
}

static bool stops_before_link(char **args) {
  for (; *args; args++) {
    if (equal(args[-1], "-Xlinker")) continue; // to the linker, -E and -S mean something else
    FOR_EACH(option, NO_LINK_OPTIONS)
      if (equal(*args, option)) return true;
  }
  return false;
}

static bool concerns_shim(enum kind kind, char **args) {
  switch (kind) {
  case NVCC:
    return true;
  case DRIVER:
    return !stops_before_link(args) || mentions_cuda(args);
  case LINKER: // "mold -run make" starts a whole build, whose tools are handed over one by one
    return *args && !equal(*args, "-run") && !equal(*args, "--run");
  case LAUNCHER: // judged by the tool that it is given
    for (; *args && **args != '-'; args++)
      if (kind_of(*args) != OTHER) return concerns_shim(kind_of(*args), args + 1);
    return false;
  default:
    return false;
  }
}

// The kernel gives a script's path to its interpreter, after at most one option. A loader that is
// run by hand has options of its own. Neither can be started again from the path and argv.
static bool started_directly(const char *path, int argc, char **argv) {
  bool is_script = (argc > 1 && equal(argv[1], path)) || (argc > 2 && equal(argv[2], path));
  return !is_script && getauxval(AT_BASE) != 0;
}

static bool has_room_for_shim(void) {
  struct rlimit limit;
  return syscall(SYS_getrlimit, RLIMIT_AS, &limit) != 0 || limit.rlim_cur >= SHIM_ADDRESS_SPACE;
}

// This file's entry in LD_PRELOAD, which is PREFIX followed by HOOK_PATH.
struct entry {
  char *start, *prefix_end, *end;
};

static struct entry own_entry(char **env) {
  char *start = variable(env, "LD_PRELOAD=");
  for (char *at = start; at && *at; at++) {
    if (after(at, HOOK_PATH)) return (struct entry){start, at, after(at, HOOK_PATH)};
    if (*at == ':' || *at == ' ') start = at + 1;
  }
  return (struct entry){NULL, NULL, NULL};
}

// Returns only if the shim cannot be started, and the tool then runs as it is.
static void hand_over(struct entry own, char *path, int argc, char **argv, char **env) {
  char shim[own.prefix_end - own.start + sizeof SHIM_PATH], *end = shim;
  for (const char *from = own.start; from < own.prefix_end; from++) *end++ = *from;
  for (size_t i = 0; i < sizeof SHIM_PATH; i++) *end++ = SHIM_PATH[i];

  char *words[3 + argc + 1];
  words[0] = shim;
  words[1] = HAND_OVER_OPTION;
  words[2] = path;
  for (int i = 0; i <= argc; i++) words[3 + i] = argv[i];
  // Not execve, which tools such as bear wrap: they would record the command twice.
  syscall(SYS_execve, shim, words, env);
}

__attribute__((constructor)) static void start(int argc, char **argv, char **env) {
  // Only glibc passes arguments to a constructor.
  if (!gnu_get_libc_version || !getauxval || argc < 1) return;
  char *path = (char *)getauxval(AT_EXECFN);
  struct entry own = own_entry(env);
  if (!path || !own.start) return;

  // Packagers copy whatever ldd lists.
  if (equal(base_name(path), "ldd"))
    for (char *at = own.start; at < own.end; at++) *at = ' ';

  bool behind_shim = variable(env, RUNNING_VARIABLE "=") != NULL;
  if (behind_shim || !concerns_shim(kind_of(path), argv + 1)) return;
  if (started_directly(path, argc, argv) && has_room_for_shim()) hand_over(own, path, argc, argv, env);
}

// gcc's AddressSanitizer refuses to start behind a preloaded library unless it is given this option.
const char *__asan_default_options(void) { return ASAN_OPTION; }

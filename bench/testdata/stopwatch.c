// Stands in for the tool at the path TOOL, and adds the nanoseconds of each link to the file LOG.
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(int argc, char** argv) {
  long long start = now();
  int status, is_link = 0;
  for (int i = 1; i < argc; i++) is_link |= strcmp(argv[i], "-o") == 0 || argv[i][0] == '@';

  // A query is not logged, and so counts as the time of the shim that asked.
  argv[0] = TOOL;
  if (!is_link || fork() == 0) return execv(TOOL, argv);
  if (wait(&status) < 0) return 1;

  FILE* log = fopen(LOG, "a");
  if (!log) return 1;
  fprintf(log, "%lld\n", now() - start);
  return fclose(log) != 0 || status != 0;
}

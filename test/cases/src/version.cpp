// Calls the driver API, so a link that names only the runtime fails.
#include <cuda.h>

int driver_version() {
  int version = 0;
  cuDriverGetVersion(&version);
  return version;
}

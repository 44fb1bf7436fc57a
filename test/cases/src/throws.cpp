// Prints its verdict from an exception, which a half-static link cannot unwind.
#include <cstdio>
#include <stdexcept>

extern "C" int compute();

int main() {
  try {
    throw std::runtime_error(compute() == 0 ? "ok" : "wrong");
  } catch (std::exception& verdict) {
    std::puts(verdict.what());
  }
}

#include "cli/program.h"

int main(int argc, char** argv) {
  return kernelgate::run_command_line({argv + 1, argv + argc});
}

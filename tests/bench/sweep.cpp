// Plays clocks from standard input to a monitor, and writes its outputs after each. All are words of 64 bits.
#include <cstdint>
#include <cstdio>

#include "Vmonitor.h"
#include "ports.h"

int main() {
  Verilated::randReset(2);
  Vmonitor monitor;
  uint64_t word[2 + INPUT_COUNT];
  while (fread(word, sizeof word, 1, stdin) == 1) {
    monitor.rst = word[0];
    monitor.en = word[1];
    SET_INPUTS;
    monitor.clk = 0;
    monitor.eval();
    monitor.clk = 1;
    monitor.eval();
    const uint64_t outputs[] = {OUTPUTS};
    fwrite(outputs, sizeof outputs, 1, stdout);
  }
}

// Clocks the bench until it finishes. Every register and RAM starts with random contents.
#include "Vbench.h"
#include "verilated.h"

int main() {
    VerilatedContext context;
    context.randReset(2);
    context.randSeed(1);
    Vbench bench{&context};
    for (bench.clk = 1; !context.gotFinish(); bench.clk = !bench.clk) {
        bench.eval();
    }
    bench.final();
}

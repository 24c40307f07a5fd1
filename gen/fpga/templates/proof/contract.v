// A store beside its meaning, for one address that may be any. `answers` says that its outputs are right, and `holds`
// that its state is. Both must be true in the first clocks from power-up, and in any clock after so many in which they
// were. `assumed` is what the pipeline around a store is proved to give it.
module {{ store.prefix }}contract (
  input  wire       clk,
{%- match store.module %}
{%- when Module::Counter %}{% include "proof/contracts/counter.v" %}
{%- when Module::Direct %}{% include "proof/contracts/direct.v" %}
{%- when Module::BypassedDirect %}{% include "proof/contracts/direct.v" %}
{%- when Module::Occupancy %}{% include "proof/contracts/occupancy.v" %}
{%- when Module::Hashed %}{% include "proof/contracts/hashed.v" %}
{%- when Module::PlainHashed %}{% include "proof/contracts/hashed.v" %}
{%- when Module::Window %}{% include "proof/contracts/window.v" %}
{%- when Module::Column %}{% include "proof/contracts/column.v" %}
{%- when Module::PlainMemory %}{% include "proof/contracts/plain_memory.v" %}
{%- when Module::PlainDirect %}{% include "proof/contracts/plain_direct.v" %}
{%- else %}{% include "proof/contracts/memory.v" %}
{%- endmatch %}
{%- let depth = self.induction_depth() %}

  reg [{{ depth }}:0] clock_q = 1;  // one-hot
  reg so_far_q = 1'b1, from_power_up_q;
  wire from_power_up = clock_q[0] ? at_power_up : from_power_up_q;

  always @(posedge clk) begin
    clock_q         <= clock_q << 1;
    so_far_q        <= so_far_q && assumed && answers && holds;
    from_power_up_q <= from_power_up;
  end

  assign differing = {!holds, !answers};
  assign differs   = so_far_q && assumed && |differing && (from_power_up || clock_q[{{ depth }}]);
{% include "proof/assertion.v" %}
endmodule

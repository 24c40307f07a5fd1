// Brings signals that change at any time into the domain of `clk`, STAGES clocks late.
module tw_synchroniser #(
  parameter WIDTH = 4,
  parameter STAGES = 2
) (
  input  wire             clk,
  input  wire [WIDTH-1:0] pins,
  output wire [WIDTH-1:0] settled
);
  (* async_reg = "true" *) reg [STAGES*WIDTH-1:0] stages_q;

  assign settled = stages_q[(STAGES-1)*WIDTH +: WIDTH];
  always @(posedge clk) stages_q <= {stages_q[(STAGES-1)*WIDTH-1:0], pins};
endmodule

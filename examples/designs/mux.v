// A public and a secret client take turns at one unit, which has no state.
module mux (
  input  wire secret_turn,
  input  wire public_in,
  input  wire secret_in,
  output wire public_out,
  output wire secret_out
);
  wire result = !(secret_turn ? secret_in : public_in);

  assign public_out = !secret_turn && result;
  assign secret_out = secret_turn && result;
endmodule

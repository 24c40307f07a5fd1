// A one-time pad of two bits.
module cipher (
  input  wire [1:0] plain,
  input  wire [1:0] key,
  output wire [1:0] coded
);
  assign coded = plain ^ key;
endmodule

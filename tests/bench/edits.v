// Random episodes for a monitor and its edited copy. Words come from a few, so that keys meet again, and each episode
// sets each bit with odds of its own.
module bench;
DECLARED
  reg [31:0] words [0:63];
  reg [95:0] biases;
  reg [5:0]  spread;
  reg        differs = 0;
  integer    clock, left = 0;

  s u_monitor (MONITOR);
  edited_s u_edited (EDITED);

  function [31:0] drawn(input unused);
    drawn = words[$random & spread];
  endfunction

  initial begin
    for (clock = 0; clock < 64; clock = clock + 1) words[clock] = $random;
    for (clock = 0; clock < 3000 && !differs; clock = clock + 1) begin
      rst = left == 0;
      if (rst) begin
        left   = 12 + ($random & 63);
        biases = {$random, $random, $random};
        spread = 63 >> ($random & 7);
      end
      left = left - 1;
DRAWN
      clk = 0;
      #1 clk = 1;
      #1;
COMPARED
    end
    if (!differs) $display("alike");
  end
endmodule

// The registers through which a processor reads a monitor. A port raises `request` for one clock,
// and finds the answer on `result` and `error` from `done` until its next request.
//
//   word 0 id, 1 the number of properties, 2-3 violated, 4-5 satisfied, 6-7 incomplete,
//   8-9 re-arm, 10-11 the properties that interrupt, 12 the flags that do, 16... `details`
module tw_registers #(
  parameter [31:0] ID = 0,
  parameter PROPERTIES = 2,
  parameter DETAILS = 3,
  parameter WORD_BITS = 5,
  parameter LATENCY = 4
) (
  input  wire                  clk,
  input  wire                  rst,
  input  wire                  request,
  input  wire                  write,
  input  wire [WORD_BITS-1:0]  word,
  input  wire [31:0]           data,
  input  wire [3:0]            strobes,
  output reg                   done,
  output reg  [31:0]           result,
  output reg                   error,
  input  wire [PROPERTIES-1:0] violated,
  input  wire [PROPERTIES-1:0] satisfied,
  input  wire [PROPERTIES-1:0] incomplete,
  input  wire [32*DETAILS-1:0] details,
  output reg  [PROPERTIES-1:0] rearm,
  output reg                   irq
);
  localparam WORDS = 16 + DETAILS;
  localparam [WORD_BITS-1:0] REARM = 8, IRQ_PROPERTIES = 10, IRQ_FLAGS = 12;
  localparam [31:0] COUNT = PROPERTIES;

  reg [PROPERTIES-1:0] irq_properties_q;
  reg [2:0]            irq_flags_q;
  reg [LATENCY:0]      settling_q;  // a re-arming is done once its flags and `irq` have fallen

  function [63:0] padded(input [PROPERTIES-1:0] mask);
    begin
      padded = 64'd0;
      padded[PROPERTIES-1:0] = mask;
    end
  endfunction

  wire [32*WORDS-1:0] words = {
    details, 125'd0, irq_flags_q, padded(irq_properties_q), 64'd0,
    padded(incomplete), padded(satisfied), padded(violated), COUNT, ID
  };
  wire [WORD_BITS-1:0]  pair    = {word[WORD_BITS-1:1], 1'b0};
  wire                  writes  = request && write;
  wire                  rearms  = writes && pair == REARM;
  wire [PROPERTIES-1:0] flagged = violated & {PROPERTIES{irq_flags_q[0]}}
                                | satisfied & {PROPERTIES{irq_flags_q[1]}}
                                | incomplete & {PROPERTIES{irq_flags_q[2]}};
  wire                  unused  = &{data, strobes, 1'b0};

  reg [31:0] selected;
  reg        mapped;
  integer w;
  always @* begin
    selected = 32'd0;
    mapped   = 1'b0;
    for (w = 0; w < WORDS; w = w + 1) begin
      selected = selected | words[32*w +: 32] & {32{word == w[WORD_BITS-1:0]}};
      mapped   = mapped || word == w[WORD_BITS-1:0];
    end
  end

  integer p;
  always @(posedge clk) begin
    if (request) begin
      result <= selected;
      error  <= write ? pair != REARM && pair != IRQ_PROPERTIES && word != IRQ_FLAGS : !mapped;
    end
    for (p = 0; p < PROPERTIES; p = p + 1) begin
      rearm[p] <= rearms && word[0] == p[5] && strobes[p[4:3]] && data[p[4:0]];
      if (writes && pair == IRQ_PROPERTIES && word[0] == p[5] && strobes[p[4:3]]) irq_properties_q[p] <= data[p[4:0]];
    end
    if (writes && word == IRQ_FLAGS && strobes[0]) irq_flags_q <= data[2:0];
    settling_q <= {settling_q[LATENCY-1:0], rearms};
    done       <= request && !rearms || settling_q[LATENCY];
    irq        <= |(flagged & irq_properties_q);
    if (rst) begin
      irq_properties_q <= {PROPERTIES{1'b1}};
      irq_flags_q      <= 3'b101;
      settling_q       <= {LATENCY+1{1'b0}};
      rearm            <= {PROPERTIES{1'b0}};
      done             <= 1'b0;
      irq              <= 1'b0;
    end
  end

`ifdef FORMAL
  reg f_started_q = 1'b0, f_open_q;
  always @(posedge clk) begin
    f_started_q <= 1'b1;
    f_open_q    <= !rst && (request || f_open_q && !done);
  end

  always @* begin
    if (!f_started_q) assume (rst);
    if (f_open_q) assume (!request);
    if (f_started_q) assert (f_open_q == (done || |settling_q));
  end

  always @(posedge clk) if (f_started_q && !$past(rst)) begin
    if (!$past(rearms)) assert (rearm == 0);
    if ($past(request && !write && word == 2)) assert (done && !error && result[0] == $past(violated[0]));
    if ($past(request && word >= WORDS)) assert (done && error);
    if ($past(!(|{violated, satisfied, incomplete}))) assert (!irq);
    if (!$past(writes)) assert ($stable(irq_properties_q) && $stable(irq_flags_q));
    cover (rearm[PROPERTIES-1]);
    cover (done && $past(settling_q[LATENCY]));
    cover (irq && $past(!(|{violated, incomplete})));
  end
`endif
endmodule

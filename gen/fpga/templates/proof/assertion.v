`ifdef FORMAL
  always @* assert (!differs);
`endif

// Plays stimulus.txt, a line for each clock, and writes the outputs after each clock to outputs.txt.
module {{ monitor.name }}_bench
`ifdef OWN_CLOCK
  ;
  reg clk = 1'b1;
  always #1 clk = !clk;
`else
  (input wire clk);
`endif

  reg rst, en, next_rst, next_en;
  reg started = 1'b0;
{%- for port in monitor.inputs %}
  reg {{ self.range(port) }}input{{ loop.index0 }}, next_input{{ loop.index0 }};
{%- endfor %}
{%- for port in monitor.outputs %}
  wire {{ self.range(port) }}output{{ loop.index0 }};
{%- endfor %}

  {{ monitor.name }} u_monitor (
{%- for port in monitor.inputs %}
    .{{ port.name }}(input{{ loop.index0 }}),
{%- endfor %}
{%- for port in monitor.outputs %}
    .{{ port.name }}(output{{ loop.index0 }}),
{%- endfor %}
    .clk(clk), .rst(rst), .en(en)
  );

  integer stimulus, outputs, fields;
  initial begin
    stimulus = $fopen("stimulus.txt", "r");
    outputs = $fopen("outputs.txt", "w");
    if (stimulus == 0 || outputs == 0) $finish;
  end

  always @(negedge clk) begin
    if (started) begin
{%- for port in monitor.outputs %}
      $fwrite(outputs, "%h ", output{{ loop.index0 }});
{%- endfor %}
      $fwrite(outputs, "\n");
    end
    fields = $fscanf(stimulus, " %h %h", next_rst, next_en);
{%- for port in monitor.inputs %}
    fields = fields + $fscanf(stimulus, " %h", next_input{{ loop.index0 }});
    input{{ loop.index0 }} <= next_input{{ loop.index0 }};
{%- endfor %}
    rst <= next_rst;
    en <= next_en;
    started <= 1'b1;
    if (fields != {{ monitor.inputs.len() + 2 }}) begin
      $fclose(outputs);
      $finish;
    end
  end
endmodule

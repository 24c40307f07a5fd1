  wire [{{ width - 1 }}:0] cells [0:{{ depth - 1 }}];
{%- for cell in 0..depth %}
  (* hierconn *) wire [{{ width - 1 }}:0] \u_store.{{ array }}[{{ cell }}] ;
  assign cells[{{ cell }}] = \u_store.{{ array }}[{{ cell }}] ;
{%- endfor %}

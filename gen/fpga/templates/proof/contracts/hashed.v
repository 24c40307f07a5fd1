{%- let tag_bits = store.get("TAG_BITS") %}
{%- let bits = store.get("BUCKET_BITS") %}
{%- let ports = store.get("PORTS") %}
{%- let lead = store.get("LEAD") %}
{%- let remover = store.get("REMOVER") %}
{%- let is_plain = store.module == Module::PlainHashed %}
{%- let removes = store.get("REMOVES").max(is_plain.into()) %}
{%- let replaces = store.get("REPLACES") %}
  output reg  [{{ bits - 1 }}:0] followed0, followed1,
  output reg  [{{ tag_bits - 1 }}:0] followed_tag,
  input  wire [{{ ports * tag_bits - 1 }}:0] tags,
  input  wire [{{ ports * bits - 1 }}:0] buckets0, buckets1,
  input  wire [2:0] victim,
  output wire [{{ ports - 1 }}:0] found, full, expected_found, expected_full,
  output wire [{{ 3 * ports - 1 }}:0] places, expected_places, hints,
  input  wire       may_insert, insert, may_remove, remove, clear,
  output wire [1:0] differing,
  output wire       differs
);
  wire [{{ 5 * ports - 1 }}:0] answer;
  {{ self.instance() }} (
    .clk(clk), .tags(tags), .first_buckets(buckets0), .second_buckets(buckets1), .victim(victim),
    .found(answer[0 +: {{ ports }}]), .full(answer[{{ ports }} +: {{ ports }}]), .places(answer[{{ 2 * ports }} +: {{ 3 * ports }}]),
{%- if !is_plain %}
    .hints(hints), .may_insert(may_insert), .may_remove(may_remove),
{%- endif %}
    .insert(insert), .remove(remove), .clear(clear)
  );
{%- if store.get("ANSWER_EARLY") == 1 %}
  reg [{{ 5 * ports - 1 }}:0] answer_q;
  reg [2:0] evicts;
  always @(posedge clk) {answer_q, evicts} <= {answer, victim};
  assign {places, full, found} = answer_q;
{%- else %}
  wire [2:0] evicts = victim;
  assign {places, full, found} = answer;
{%- endif %}

  // One key is followed: its bucket in each bank, and which of their places have its tag. What other keys do there
  // depends on what is not followed, so the meaning takes the store's word for it. That word is checked for the followed
  // key, which may be any.
  reg  [{{ lead }}:0] begun_q;
  wire begun = {% if is_plain %}1'b1{% else %}&begun_q[{{ lead - 1 }}:0]{% endif %};
  reg  [1:0] cleared_q;
  reg  [7:0] used_q, was_used_q, tagged_q, was_tagged_q;
  wire [7:0] hits = used_q & tagged_q, were_hits = was_used_q & was_tagged_q;
  // A tag and either bucket determine a key, so no key is in two places.
  wire       is_doubled = |(hits & hits - 8'd1), was_doubled = |(were_hits & were_hits - 8'd1);
  reg  [2:0] place;
  wire [{{ ports - 1 }}:0] asks, right, hinted;

  integer n;
  always @* begin
    place = {{ replaces }} ? evicts : 3'd0;
    for (n = 7; n >= 0; n = n - 1) if (!used_q[n % 2 * 4 + n / 2]) place = n % 2 * 4 + n / 2;
    for (n = 0; n < 8; n = n + 1) if (hits[n]) place = n;
  end
{%- for port in 0..ports %}

  // By stages: whether the port has the followed tag, and each followed bucket.
  reg  [{{ lead }}:0] tag{{ port }}_q, first{{ port }}_q, second{{ port }}_q;
  wire [{{ lead }}:0] tag{{ port }}    = {tag{{ port }}_q, tags[{{ port * tag_bits }} +: {{ tag_bits }}] == followed_tag};
  wire [{{ lead }}:0] first{{ port }}  = {first{{ port }}_q, buckets0[{{ port * bits }} +: {{ bits }}] == followed0};
  wire [{{ lead }}:0] second{{ port }} = {second{{ port }}_q, buckets1[{{ port * bits }} +: {{ bits }}] == followed1};
  always @(posedge clk) {tag{{ port }}_q, first{{ port }}_q, second{{ port }}_q} <= {tag{{ port }}, first{{ port }}, second{{ port }}};

  wire [7:0] here{{ port }} = begun ? {{ "{" }}{4{second{{ port }}[{{ lead }}]}}, {4{first{{ port }}[{{ lead }}]}}} : 8'd0;
  assign asks[{{ port }}]           = &here{{ port }} && tag{{ port }}[{{ lead }}];
  assign expected_found[{{ port }}] = |hits;
  assign expected_full[{{ port }}]  = &used_q && !(|hits);
  assign expected_places[{{ 3 * port }} +: 3] = place;
  assign right[{{ port }}] = !asks[{{ port }}] || found[{{ port }}] == expected_found[{{ port }}] && full[{{ port }}] == expected_full[{{ port }}]
      && (places[{{ 3 * port }} +: 3] == place || is_doubled);
{%- if store.gives_hints() %}
  assign hinted[{{ port }}] = !(&begun_q[2:0] && cleared_q[1] && first{{ port }}[3] && second{{ port }}[3] && tag{{ port }}[3])
      || were_hits == 0 || were_hits[hints[{{ 3 * port }} +: 3]] || was_doubled;
{%- else %}
  assign hinted[{{ port }}] = 1'b1;
{%- endif %}
{%- endfor %}
{% if is_plain %}
  wire [7:0] put  = insert && !found[0] && (!full[0] || {{ replaces }}) ? 8'd1 << places[2:0] & here0 : 8'd0;
  wire [7:0] drop = remove && found[{{ remover }}] ? 8'd1 << places[{{ 3 * remover }} +: 3] & here{{ remover }} : 8'd0;
{%- else %}
  (* hierconn *) wire [7:0] \u_store.put , \u_store.drop ;
  wire [7:0] put  = \u_store.put & here0;
  wire [7:0] drop = \u_store.drop & here{{ remover }};
{%- endif %}
  wire       adds = insert && !(|hits) && (!(&used_q) || {{ replaces }});
  wire       changes_right = (!asks[0] || put == (adds ? 8'd1 << place : 8'd0))
                          && (!asks[{{ remover }}] || drop == (remove ? hits : 8'd0) || is_doubled);
  wire [7:0] tags_right;

  always @(posedge clk) begin
    {followed0, followed1, followed_tag} <= {followed0, followed1, followed_tag};
    begun_q   <= {begun_q, 1'b1};
    cleared_q <= {cleared_q[0], cleared_q[0] || clear};
    used_q    <= clear ? 8'd0 : used_q & ~drop | put;
    tagged_q  <= tag0[{{ lead }}] ? tagged_q | put : tagged_q & ~put;
    {was_used_q, was_tagged_q} <= {used_q, tagged_q};
  end
{%- if is_plain %}
{{ self.cells() }}
  (* hierconn *) wire [8*2**{{ bits }}-1:0] \u_store.used_q ;
{%- for place in 0..8_usize %}
  wire [{{ bits + 2 }}:0] slot{{ place }} = {1'd{{ place / 4 }}, followed{{ place / 4 }}, 2'd{{ place % 4 }}};
  assign tags_right[{{ place }}] = \u_store.used_q [slot{{ place }}] == used_q[{{ place }}]
      && (!used_q[{{ place }}] || (cells[slot{{ place }}] == followed_tag) == tagged_q[{{ place }}]);
{%- endfor %}
  wire stored_right = !cleared_q[0] || &tags_right;
{%- else %}
{%- for bank in 0..2_usize %}
{{ self.bank_occupancy(bank) }}
{%- for port in 0..ports %}
  (* hierconn *) wire [{{ bits - 1 }}:0] \u_store.g_bank[{{ bank }}].u_tags.g_port[{{ port }}].u_tags.followed = followed{{ bank }};
  (* hierconn *) wire [{{ 4 * tag_bits - 1 }}:0] \u_store.g_bank[{{ bank }}].u_tags.g_port[{{ port }}].u_tags.cell_q ;
{%- endfor %}
{%- for way in 0..4_usize %}
  assign tags_right[{{ 4 * bank + way }}] = 1'b1
{%- for port in 0..ports %}
      && (\u_store.g_bank[{{ bank }}].u_tags.g_port[{{ port }}].u_tags.cell_q [{{ way }}*{{ tag_bits }} +: {{ tag_bits }}] == followed_tag) == was_tagged_q[{{ 4 * bank + way }}]
{%- endfor %};
{%- endfor %}
{%- endfor %}
  wire stored_right = !cleared_q[1] || stored0_alike && stored1_alike && {stored1, stored0} == was_used_q && &(tags_right | ~was_used_q);
{%- endif %}

  wire in_order    = {{ removes }} || (used_q >> 1 & 8'h77 & ~used_q) == 0;
  wire at_power_up = begun_q == 0 && cleared_q == 0;
  wire assumed     = clear || (may_insert || !insert) && (may_remove || !remove) && ({{ removes }} || !remove)
                  && (begun || !may_insert && !may_remove);
  wire answers     = !cleared_q[0] || &right && &hinted && changes_right;
  wire holds       = (!cleared_q[0] || in_order) && stored_right;

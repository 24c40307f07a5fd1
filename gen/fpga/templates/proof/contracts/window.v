{%- let tag_bits = store.get("TAG_BITS") %}
{%- let bits = store.get("BUCKET_BITS") %}
{%- let step_bits = store.get("STEP_BITS") %}
{%- let length = store.get("LENGTH") %}
{%- let a_step = format!("[{}:0]", step_bits - 1) %}
{%- let an_entry = format!("[{}:0]", bits + 4) %}
  output reg  [{{ bits - 1 }}:0] followed0, followed1,
  output reg  [{{ tag_bits - 1 }}:0] followed_tag,
  output reg  {{ a_step }} followed_step,
  input  wire [{{ bits - 1 }}:0] first_bucket, second_bucket,
  input  wire [{{ tag_bits - 1 }}:0] tag,
  input  wire       step, insert, clear,
  output wire       full, found, expected_full,
  output wire {{ a_step }} found_at,
  output reg        expected_found,
  output reg  {{ a_step }} expected_found_at,
  output wire [1:0] differing,
  output wire       differs
);
  {{ self.instance() }} (
    .clk(clk), .first_bucket(first_bucket), .second_bucket(second_bucket), .step(step), .insert(insert), .clear(clear),
    .tag(tag), .full(full), .found(found), .found_at(found_at)
  );

  // The meaning takes an event in stage 4. One key is followed, as in a hashed table. Each place of its buckets knows
  // the step that filled it, and is vacated when that step comes round again.
  (* hierconn *) wire [11:0] \u_store.put_q ;
  reg  [4:1]  step_q, insert_q, clear_q, first_q, second_q;
  reg  [4:0]  cleared_q;
  reg  [11:0] used_q, tagged_q, vacancy;
  reg  [{{ 12 * step_bits - 1 }}:0] steps_q;
  reg  {{ a_step }} now_q, hit_step, found_at_q;
  reg         has_wrapped_q, found_q;
  reg  [2:1]  asked_q;
  wire [11:0] here = {{ "{" }}{6{second_q[4]}}, {6{first_q[4]}}};
  wire [11:0] put  = \u_store.put_q & here, hits = used_q & tagged_q;
  wire        asks = cleared_q[4] && &here && tag == followed_tag;

  assign expected_full = &used_q;

  integer n, place;
  always @* begin
    {vacancy, hit_step} = 0;
    for (n = 11; n >= 0; n = n - 1) begin
      if (!used_q[n % 2 * 6 + n / 2]) vacancy = 12'd1 << n % 2 * 6 + n / 2;
      if (hits[n]) hit_step = steps_q[n*{{ step_bits }} +: {{ step_bits }}];
    end
  end

  always @(posedge clk) begin
    {followed0, followed1, followed_tag, followed_step} <= {followed0, followed1, followed_tag, followed_step};
    step_q    <= {step_q, step};
    insert_q  <= {insert_q, insert};
    clear_q   <= {clear_q, clear};
    first_q   <= {first_q, first_bucket == followed0};
    second_q  <= {second_q, second_bucket == followed1};
    cleared_q <= {cleared_q, cleared_q[0] || clear};
    asked_q   <= {asked_q, asks};
    {expected_found, found_q}       <= {found_q, |hits};
    {expected_found_at, found_at_q} <= {found_at_q, hit_step};
    for (place = 0; place < 12; place = place + 1) begin
      if (step_q[4] && steps_q[place*{{ step_bits }} +: {{ step_bits }}] == now_q) used_q[place] <= 1'b0;
      if (put[place]) {used_q[place], tagged_q[place], steps_q[place*{{ step_bits }} +: {{ step_bits }}]} <= {1'b1, tag == followed_tag, now_q};
    end
    if (step_q[4]) {has_wrapped_q, now_q} <= now_q == {{ length - 1 }} ? {1'b1, {{ step_bits }}'d0} : {has_wrapped_q, now_q + 1'b1};
    if (clear_q[4]) {used_q, has_wrapped_q, now_q} <= 0;
  end

  // The store's state, each part as it was when the event that is now in stage 4 came to it.
  (* hierconn *) wire {{ a_step }} \u_store.leaving_step_q , \u_store.coming_step_q ;
  (* hierconn *) wire [2:0] \u_store.has_wrapped_q ;
  reg [{{ 4 * (step_bits + 1) - 1 }}:0] leaving_q;
  reg [11:0] leavings1_q, leavings_q;
  wire [11:0] comings, leavings, places_right;

  always @(posedge clk) begin
    leaving_q <= {leaving_q, \u_store.has_wrapped_q [0], \u_store.leaving_step_q };
    {leavings_q, leavings1_q} <= {leavings1_q, leavings};
  end
{%- for bank in 0..2_usize %}
{%- let path = format!("\\u_store.g_bank[{bank}]") %}
{{ self.bank_occupancy(bank) }}
{%- for ram in ["u_leavings", "u_tags", "u_steps"] %}
  (* hierconn *) wire [{{ bits - 1 }}:0] {{ path }}.{{ ram }}.followed = followed{{ bank }};
{%- endfor %}
  (* hierconn *) wire [5:0] {{ path }}.u_leavings.cell_q ;
  (* hierconn *) wire [{{ 6 * tag_bits - 1 }}:0] {{ path }}.u_tags.cell_q ;
  (* hierconn *) wire [{{ 6 * step_bits - 1 }}:0] {{ path }}.u_steps.cell_q ;
  assign comings[{{ 6 * bank }} +: 6]  = stored{{ bank }};
  assign leavings[{{ 6 * bank }} +: 6] = {{ path }}.u_leavings.cell_q ;
{%- for way in 0..6_usize %}
{%- let place = 6 * bank + way %}
  wire {{ a_step }} step{{ place }} = steps_q[{{ place }}*{{ step_bits }} +: {{ step_bits }}];
  assign places_right[{{ place }}] = used_q[{{ place }}] == (comings[{{ place }}] ^ (has_wrapped_q && leavings_q[{{ place }}]))
      && (has_wrapped_q || followed{{ bank }} >= now_q || !leavings_q[{{ place }}])
      && (!used_q[{{ place }}] || step{{ place }} < (has_wrapped_q ? {{ length }} : now_q)
          && {{ path }}.u_steps.cell_q [{{ way }}*{{ step_bits }} +: {{ step_bits }}] == step{{ place }}
          && ({{ path }}.u_tags.cell_q [{{ way }}*{{ tag_bits }} +: {{ tag_bits }}] == followed_tag) == tagged_q[{{ place }}]);
{%- endfor %}
{%- endfor %}

  // An entry of the ring names a place exactly if its step has filled that, and has the place's toggle. This is shown of
  // the followed entry, which may be any. So it is true of whichever other is read.
  (* hierconn *) wire {{ a_step }} \u_store.u_ring.followed = followed_step;
  (* hierconn *) wire {{ a_step }} \u_store.u_ring.read_address ;
  (* hierconn *) wire {{ an_entry }} \u_store.u_ring.cell_q , \u_store.u_ring.anything ;
{%- for (name, address, entry) in [("followed", "followed_step", "cell_q"), ("read", "\\u_store.u_ring.read_address ", "anything")] %}
  wire {{ an_entry }} {{ name }}_entry = \u_store.u_ring.{{ entry }} ;
  wire {{ name }}_entry_right = {{ address }} >= (has_wrapped_q ? {{ length }} : now_q) || 1'b1
{%- for place in 0..12_usize %}
      && (used_q[{{ place }}] && step{{ place }} == {{ address }}
          ? {{ name }}_entry == {comings[{{ place }}], 3'd{{ place % 6 }}, 1'd{{ place / 6 }}, followed{{ place / 6 }}}
          : {{ name }}_entry[{{ bits + 3 }}:0] != {3'd{{ place % 6 }}, 1'd{{ place / 6 }}, followed{{ place / 6 }}})
{%- endfor %};
{%- endfor %}

  reg was_read_right_q;
  always @(posedge clk) was_read_right_q <= !cleared_q[4] || read_entry_right;

  wire at_power_up = cleared_q == 0 && asked_q == 0;
  wire assumed     = (clear || step || !insert) && was_read_right_q;
  wire answers     = (!asks || full == expected_full && put == (insert_q[4] ? vacancy : 12'd0))
                  && (!asked_q[2] || found == expected_found && (!found || found_at == expected_found_at));
  wire holds       = !cleared_q[4] || &places_right && followed_entry_right && now_q < {{ length }} && \u_store.coming_step_q == now_q
                  && leaving_q[{{ 3 * (step_bits + 1) }} +: {{ step_bits + 1 }}] == {has_wrapped_q, now_q};

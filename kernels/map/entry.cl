// Opens the operands, and walks this group's patch of them. See src/plan/map/launch.c.

// The host turns every output to run down its columns, and only a structured input can be packed.
INLINE view open_operand(global const void *buffer, long8 fields, int index, long item) {
  view v = open_view(buffer, fields, index == 0 ? Y_TYPE : X_TYPE, item);
  if (index == 0) v.packed_by_rows = v.conjugated = false;
  if (!STRUCTURED && index > 0) v.packing = 0, v.diagonal = DIAGONAL_STORED;
  return v;
}

KERNEL map(LAUNCH_PARAMETERS, OUTPUT(y),
#if OPERANDS > 1
           OUTPUT(x),
#endif
#if OPERANDS > 2 || defined(ROTM)
           INPUT(u),
#endif
#if OPERANDS > 3
           INPUT(v), INPUT(w),
#endif
           const number alpha, const number beta, const long8 shape TABLE_PARAMETER) {
  const index_t patches_down = (index_t)shape.s2, patches_across = (index_t)shape.s3;
  const index_t height = (index_t)shape.s4, width = (index_t)shape.s5;
  index_t down = GROUP_INDEX, across = 0, item = 0;
  // Most groups of most calls can skip a division or two.
  if (down >= patches_down) across = down / patches_down, down -= across * patches_down;
  if (across >= patches_across) item = across / patches_across, across -= item * patches_across;

  job j = {.rows = (index_t)shape.s0, .cols = (index_t)shape.s1, .alpha = alpha, .beta = beta};
  j.as_scal = shape.s7 & 1;
  j.full_product = shape.s7 >> 1;
  j.operands[0] = open_operand(y_buffer, y_fields, 0, item);
#if OPERANDS > 1
  j.operands[1] = open_operand(x_buffer, x_fields, 1, item);
#endif
#ifdef HAS_TABLE
  j.operands[0] = open_operand(y_buffer, fields_at(y_fields, table[item].offsets[0]), 0, 0);
  j.operands[1] = open_operand(x_buffer, fields_at(x_fields, table[item].offsets[1]), 1, 0);
  j.alpha = table[item].alpha.value;
  j.beta = table[item].beta.value;
  if (is_zero(j.alpha) && is_zero(j.beta - from_real(1))) j.rows = 0;
#endif
#if OPERANDS > 2
  j.operands[2] = open_operand(u_buffer, u_fields, 2, item);
#endif
#if OPERANDS > 3
  j.operands[3] = open_operand(v_buffer, v_fields, 3, item);
  j.operands[4] = open_operand(w_buffer, w_fields, 4, item);
#endif
#ifdef ROTM
  prepare_from(&j, OPEN_VIEW(u, X_TYPE, 0));
#else
  prepare(&j);
#endif

#ifdef TILE
  local number tile[TILE * (TILE + 1)];
  walk(&j, down * height, across * width, tile);
#else
  walk(&j, down * height, across * width, height, width, (int)shape.s6);
#endif
}

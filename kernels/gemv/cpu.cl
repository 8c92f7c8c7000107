// The CPU product. Each group is one work-item, and keeps one core busy with its share of the jobs.

INLINE void write_rows(const job *j, const stretch *sums) {
  index_t row = j->rows.begin;
  if (j->y.row_stride == 1 && !has_diagonal_apart(j->a))
    for (; row + LANE_NUMBERS <= j->rows.end; row += LANE_NUMBERS) {
      lanes result = scaled_lanes(j->alpha, LANES_AT(sums, row));
      if (!is_zero(j->beta))
        result += scaled_lanes(j->beta, load_lanes(OUTPUT_TYPE, j->y.base, row));
      store_lanes(OUTPUT_TYPE, j->y.base, row, result);
    }
  for (; row < j->rows.end; row++) write_row(j, row, AT(sums, row));
}

// A worker takes `turn_jobs` neighbouring jobs at a turn.
KERNEL gemv_cpu(GEMV_PARAMETERS, const long by_rows, const long workers, const long turn_jobs) {
  stretch xs, sums;
  for (index_t round = 0; round * workers * turn_jobs < shape.s6; round++)
    for (index_t done = 0; done < turn_jobs; done++) {
      const job j =
          OPEN_JOB(job_in_round(round, GROUP_INDEX, (index_t)workers) * (index_t)turn_jobs + done);
      clear_stretch(&sums, j.rows);
      for (int part = 0; part < part_count(j.a); part++) {
        const view a = stored_or_image(j.a, part);
        add_product(a, by_rows != part, j.rows, job_cols(&j, a), j.x, &xs, &sums);
      }
      write_rows(&j, &sums);
    }
}

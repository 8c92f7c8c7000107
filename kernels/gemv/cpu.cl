// The CPU product. Each group is one work-item, and keeps one core busy with its share of the jobs.

INLINE void write_rows(const job *j, const stretch *sums) {
  index_t row = j->rows.begin;
  if (!FUSES && j->y.row_stride == 1 && !has_diagonal_apart(j->a))
    for (; row + LANE_NUMBERS <= j->rows.end; row += LANE_NUMBERS) {
      lanes result = scaled_lanes(j->alpha, LANES_AT(sums, row));
      if (!is_zero(j->beta))
        result += scaled_lanes(j->beta, load_lanes(OUTPUT_TYPE, j->y.base, row));
      store_lanes(OUTPUT_TYPE, j->y.base, row, result);
    }
  for (; row < j->rows.end; row++) write_row(j, row, AT(sums, row));
}

// In each round a worker takes some neighbouring jobs.
KERNEL(gemv_cpu, gemv_params) {
  MASK_TRAPS;
  const index_t workers = (index_t)params.workers, jobs_a_round = (index_t)params.jobs_a_round;
  DECLARE_STRETCH(xs);
  DECLARE_STRETCH(sums);
  for (index_t round = 0; (long)round * workers * jobs_a_round < params.jobs; round++)
    for (index_t done = 0; done < jobs_a_round; done++) {
      const job j = OPEN_JOB(job_in_round(round, GROUP_INDEX, workers) * jobs_a_round + done);
      clear_stretch(&sums, j.rows);
      for (int part = 0; part < part_count(j.a); part++) {
        const view a = stored_or_image(j.a, part);
        add_sweeps(a, params.by_rows != part, j.rows, job_cols(&j, a), j.x, &xs, &sums);
      }
      write_rows(&j, &sums);
    }
}

/* What each routine means. An equation adds, for one output element, terms that sum to zero. */
#ifndef CLI_EQUATIONS_H
#define CLI_EQUATIONS_H

struct sample;
struct data;

typedef void equation(struct sample *s);
equation equation_rotg, equation_rotmg, equation_rot, equation_rotm, equation_swap, equation_axpby;
equation equation_dot, equation_nrm2, equation_asum, equation_sum, equation_iamax;
equation equation_gemv, equation_ger, equation_syr, equation_syr2;
equation equation_gemm, equation_gemm_fused, equation_syrk, equation_syr2k, equation_trmm,
    equation_trsm;
equation equation_had, equation_omatcopy, equation_im2col, equation_col2im, equation_convgemm;

void prepare_rotmg(struct data *data);
void prepare_rotm(struct data *data);
void prepare_iamax(struct data *data);

#endif

"""A traced call reads back as a case with the same plan."""

import re
from pathlib import Path

from sandbox import Sandbox, main

CASES = """
gemm f16,f64,c32 37x40x24 nn,nt,cn,tc col-major,row-major ldpad_b=0,3 offset_c=0,17
gemm f16 64x8x24 out=f32 alpha=0 beta=2 batch=3
gemm c64 9x8x7 alpha=1+2i beta=1 solver="gemm_direct item_m=2"
gemm_batched 9x8x7 nt batch=5
gemmt 37x24 nn,tn upper,lower col-major,row-major
syrk 37x24 n,t lower herk 37x24 n,c syr2k 37x24 n,t row-major her2k 37x24 n,c beta=2
symm 37x24 left,right upper,lower col-major,row-major hemm 37x24 right
trsm 37x24 left,right n,t upper,lower col-major,row-major unit trmm c32 37x24 c
trsm 37x24 batch=4
gemv 37x24 n,t col-major,row-major inc_x=1,-2 inc_y=1,3 beta=1 gemv 8x9 batch=7
gbmv 37x24 n,t kl=2 ku=5 col-major,row-major ldpad=0,1
symv 37 lower sbmv 37 band=3 upper,lower spmv 37 hemv 37 hbmv 37 row-major hpmv 37
trmv 37 t tbmv 37 band=2 tpmv 37 unit trsv 37 lower tbsv 37 t lower tpsv 37 row-major
ger 37x24 col-major,row-major geru 37x24 gerc 37x24 row-major inc=2
syr 37 spr 37 lower her 37 hpr 37 syr2 37 spr2 37 her2 37 row-major hpr2 37
rotg f32,c32 rotmg rot 37 rotm 37 swap 37 scal 37 scal_real 37 copy 37 inc_y=2
axpy 37 offset_y=1 axpby 37 beta=0 axpby 37 had 37 inc_z=2 axpy_batched 37 batch=3
dot f16 37 result=f16 dotu 37 dotc 37 dsdot 37 sdsdot 37 nrm2 f16,c64 37 asum 37
sum 37 iamax 37 result=u64 iamin 37 imax 37 imin 37
axpy 37 device-alpha gemv 37x24 device-beta gemm 9x8x7 device-alpha device-beta batch=2
omatcopy 37x24 n,t col-major,row-major out=f32,f16
im2col 9x8x3 pad=1 stride=2 col2im 9x8x3 dilation=2 flip
convgemm f32,i8 9x8x3 filter=1,3 filters=5 images=2
gemm i8 9x8x7 gemm 9x8x7 math=split trsm 9x8 math=tf32
gemm_fused i8 9x8x7 out=f16,i8 col-major,row-major row-scale col-bias act=gelu batch=2
getrf 37x24 col-major,row-major getrs 24x3 n,t batch=2 potrf 24 upper,lower geqrf 37x24
unmqr 37x24x9 left,right n,c gels 37x24x3 n,t laswp 37x24x9 backward lange 9 norm=one
convgemm_fused i8 9x8x3 filter=1,3 out=i8 row-bias act=relu
"""


class Trace(Sandbox):
    def plans(self, shapes: str, trace: str) -> set[str]:
        text = self.anyblas(f"explain --shapes {shapes}", ANYBLAS_TRACE=trace)
        return set(re.findall(r"^\w+: .*(?:\n .*)*", text, re.MULTILINE))

    def test_a_trace_gives_the_same_plans_and_the_same_trace(self) -> None:
        (self.folder / "cases").write_text(CASES)
        plans = self.plans("cases", "first")
        self.assertGreater(len(plans), 80)
        self.assertEqual(self.plans("first", "second"), plans)
        lines = (self.folder / "first").read_text().splitlines()
        self.assertIn("gemm f64 37x40x24 nt row-major ldpad_b=3 offset_c=1", lines)
        self.assertIn("axpy f32 37 device-alpha alpha=0.5", lines)
        self.assertEqual(len(lines), len(set(lines)))
        self.assertEqual((self.folder / "second").read_text().splitlines(), lines)

    def test_every_routine_of_the_header_is_a_case_and_is_traced(self) -> None:
        header = (Path(__file__).parents[2] / "include" / "anyblas.h").read_text()
        names = re.findall(r"anyblas_(\w+)\([^()]*anyblas_call \*call\);", header)
        self.assertGreater(len(names), 75)
        cases = [name if name in ("rotg", "rotmg") else f"{name} 9" for name in names]
        (self.folder / "cases").write_text("\n".join(cases))
        for shapes, trace in ("cases", "first"), ("first", "second"):
            planned = {plan.split(":")[0] for plan in self.plans(shapes, trace)}
            self.assertEqual(planned, set(names))
        self.assertLessEqual(set(names), set(self.anyblas("explain --help").split()))
        self.anyblas("check --list", *names)
        self.anyblas("tune --list", *names)

    def test_a_trace_that_cannot_be_written_is_an_error(self) -> None:
        message = self.anyblas("explain sdot 4", status=1, ANYBLAS_TRACE="no/such")
        self.assertIn("ANYBLAS_TRACE: cannot write no/such: No such file", message)


if __name__ == "__main__":
    main()

"""anyblas tune. All but the last class run on the invented timings of invented_worker.c."""

import re
import resource
import signal

from sandbox import UNTIMED, Sandbox, main

BEST = r"gemm_cpu .*panel_n=5 .*block_k=512"


class Tuning(Sandbox):
    def setUp(self) -> None:
        super().setUp()
        plan = self.anyblas("explain sgemm 1024")
        if "gemm_cpu" not in plan:
            self.skipTest("these tests tune the CPU's kernels")
        self.device = plan.splitlines()[0].split(maxsplit=2)[2]

    def tune(self, *words: str, behaviours: str = "", status: int = 0) -> str:
        return self.anyblas(
            f"tune --jobs 2 {words[0]}",
            *words[1:],
            status=status,
            program=UNTIMED,
            INVENTED=behaviours,
        )

    def records(self) -> list[str]:
        (file,) = set(self.tuning.glob("*.tuning")) - {self.tuning / "mine.tuning"}
        return re.findall(r"^\w.*?(?= # \d)", file.read_text(), re.MULTILINE)

    def origin(self, case: str) -> str:
        return re.findall(r"choice: (.*)", self.anyblas(f"explain {case}"))[0]

    def write_records(self, lines: str) -> None:
        self.tuning.mkdir(exist_ok=True)
        text = f"anyblas-tuning 1\n[device {self.device}]\n{lines}"
        (self.tuning / "mine.tuning").write_text(text)


class Costs(Tuning):
    """Under Oclgrind, whose device counts as a GPU."""

    def measure(self, behaviours: str) -> str:
        return self.anyblas(
            "--compute-units 64 --global-mem-size 4000000000",
            UNTIMED,
            *["tune", "--costs", "--jobs", "1"],
            program="oclgrind",
            INVENTED=behaviours,
        )

    def test_costs_that_help_are_saved_once(self) -> None:
        self.assertRegex(self.measure("flat"), r"saved in .*\(2.00x\)")
        self.measure("flat")
        # Every call takes 1 ms, so the largest of each kind sets the rate.
        rates = "f32_gflops=137439 f64_gflops=137439 unit_gflops=137439 memory_gbs=537"
        self.assertEqual(
            self.records(), [f"costs {rates} tile_ns=1953 launch_ns=1000000"]
        )

    def test_costs_that_mislead_are_not_saved(self) -> None:
        self.assertRegex(self.measure("flat misled"), r"not saved: .* 0.50x")
        self.assertEqual(self.records(), [])


class Search(Tuning):
    def test_the_best_is_found_and_used_for_exactly_that_shape(self) -> None:
        # The built-in choice, and so its invented time, depends on the CPU's vectors.
        plan = self.anyblas("explain sgemm 1024x512x1024 nt")
        (block_k,) = re.findall(r"panel_n=6 .*block_k=(\d+)", plan)
        before = {"256": "1.25", "384": "1.14"}[block_k]
        output = self.tune("sgemm 1024x512x1024 nt")
        self.assertRegex(
            output, rf"\ngemm f32 1024x512x1024 nt +{before} ms +1.00 ms +{before}x"
        )
        (record,) = self.records()
        self.assertRegex(record, f"^gemm f32 nt 1024x512x1024 {BEST} prefetch=1$")
        self.assertRegex(self.origin("sgemm 1024x512x1024 nt"), r"\.tuning:4$")
        self.assertEqual(self.origin("sgemm 1024x512x1020 nt"), "built-in")
        fused = "gemm_fused 1024x512x1024 nt act=relu"
        self.assertEqual(self.origin(fused), "built-in")
        self.assertEqual(len(list(self.tuning.iterdir())), 1)
        explained = self.anyblas("explain --tuning sgemm 1024x512x1024 nt")
        self.assertIn(record, re.sub(r" (tile_side|split_k)=\d+", "", explained))

    def test_the_best_is_found_from_a_poor_start(self) -> None:
        self.tune("sgemm 1024 --solver", "gemm_cpu panel_n=1 block_k=16")
        self.assertRegex(self.records()[0], BEST)

    def test_a_poor_record_gives_way_to_the_built_in_choice(self) -> None:
        self.write_records("gemm * * * gemm_direct\n")
        self.tune("dgemm 1024", behaviours="plateau")
        self.assertEqual(self.origin("dgemm 1024"), "built-in")
        self.assertIn("mine.tuning", self.origin("dgemm 512"))

    def test_a_part_of_a_recipe_is_tuned(self) -> None:
        self.tune("strsm 1024")
        (record,) = self.records()
        self.assertRegex(record, rf"^gemm f32 nn\S* 512x1024x512 {BEST}")

    def test_every_family_can_be_tuned(self) -> None:
        cases = "saxpy 9999 sdot 9999 sgemv 99 strsv 99 strsm 99 strmm 99"
        self.tune(f"{cases} im2col 9x9x9 convgemm 9x9x9", behaviours="restless")
        families = "map reduce gemv trsv trsm trmm unfold convolution gemm"
        found = {record.split()[0] for record in self.records()}
        self.assertEqual(found, set(families.split()))

    def test_noise_is_not_stored(self) -> None:
        output = self.tune("sgemm 512..1024+256", behaviours="flat noisy")
        self.assertEqual(output.count("1.00x  none"), 3, output)
        self.assertEqual(self.records(), [])

    def test_a_gain_shows_through_noise(self) -> None:
        self.tune("sgemm 1024", behaviours="jittery")
        self.assertRegex(self.records()[0], "block_k=(448|512|640)")

    def test_a_bad_candidate_costs_only_itself(self) -> None:
        start = "gemm_cpu lanes=8 block_panels=2"
        output = self.tune("sgemm 1024 --solver", start, behaviours="crash wrong")
        self.assertRegex(output, "dropped .*lanes=4.*: its process crashed")
        self.assertRegex(output, "dropped .*panel_n=5.*: invented error")
        self.assertRegex(self.records()[0], "panel_n=6 .*block_k=512")

    def test_a_hang_costs_one_candidate(self) -> None:
        start = "gemm_cpu block_panels=2"
        output = self.tune("sgemm 1024 --budget 15 --solver", start, behaviours="hang")
        self.assertRegex(output, "dropped .*block_panels=1 .*: it did not end within 5")
        self.assertRegex(self.records()[0], BEST)

    def test_a_workers_start_is_not_held_against_its_candidate(self) -> None:
        output = self.tune("sgemm 1024 --budget 8", behaviours="late flat")
        self.assertRegex(output, r"[1-9]\d* tried, 0 of them dropped")

    def test_workers_see_the_drivers_that_the_user_named(self) -> None:
        for command in "tune", "precompile":
            output = self.anyblas(
                f"{command} saxpy 99 --jobs 1",
                program=UNTIMED,
                INVENTED="flat",
                INVENTED_DRIVERS="first:second",
                status=int(command == "precompile"),  # this worker saves no kernel
            )
            self.assertIn("a worker's drivers are first:second", output)


class Classes(Tuning):
    def first_class(self, behaviours: str) -> list[str]:
        """The shapes of the records for the first built-in case, sgemm 1024."""
        process = self.start(
            "tune sgemm --jobs 2", program=UNTIMED, INVENTED=f"{behaviours} stall"
        )
        assert process.stdout
        next(line for line in process.stdout if "stalled" in line)
        process.send_signal(signal.SIGINT)
        self.finish(process, 130)
        return [r.split()[3] for r in self.records() if r.startswith("gemm f32 nn ")]

    def test_a_class_is_as_wide_as_it_proves_safe(self) -> None:
        self.assertEqual(
            self.first_class(""), ["1024x1024x1024", "736..1440x731..1435x736..1440"]
        )

    def test_a_slower_corner_narrows_it(self) -> None:
        self.assertEqual(self.first_class("narrow")[1], "896..1184x891..1179x896..1184")

    def test_a_gain_at_one_shape_stays_there(self) -> None:
        self.assertEqual(self.first_class("needle"), ["1024x1024x1024"])

    def test_a_class_does_not_span_another_choice(self) -> None:
        self.write_records("gemm f32 nn 1300..x*x* gemm_cpu lanes=4 panel_n=2\n")
        self.first_class("")
        self.assertIn("mine.tuning", self.origin("sgemm 1312x1024x1024"))

    def test_no_other_case_is_made_slower(self) -> None:
        (self.folder / "shapes").write_text("sgemm 1024\nsgemm 1024 beta=1\n")
        self.tune("--shapes shapes", behaviours="beta")
        self.assertEqual(self.records(), [])


class Files(Tuning):
    def test_an_interrupted_run_resumes(self) -> None:
        words = "gemm f32,f64 1024"
        process = self.start(f"tune {words}", program=UNTIMED, INVENTED="stall")
        assert process.stdout
        next(line for line in process.stdout if "stalled" in line)
        process.send_signal(signal.SIGINT)
        self.assertIn("cases left: 1", self.finish(process, 130))
        self.assertEqual(len(self.records()), 1)

        output = self.tune(words)
        self.assertIn("resuming: 1 of 2", output)
        self.assertNotIn("f32", output)
        self.assertEqual(len(self.records()), 2)
        self.assertNotIn("resuming", self.tune(words))

    def test_the_budget_ends_even_a_hung_run(self) -> None:
        output = self.tune("dgemm 1024 --budget 1", behaviours="stall")
        self.assertIn("cases left: 1", output)

    def test_tuners_at_once_lose_no_record(self) -> None:
        tuners = [
            self.start(f"tune --jobs 1 sgemm {size}..{size + 48}+16", program=UNTIMED)
            for size in (512, 768, 1024)
        ]
        for process in tuners:
            self.finish(process)
        self.assertEqual(len(self.records()), 12)

    def test_hand_edits_are_kept(self) -> None:
        self.tune("sgemm 512", behaviours="flat")
        (file,) = self.tuning.iterdir()
        old = "\tGEMM  f32 NN 512x512x512 gemm_direct\r\n"
        before = f"# mine\r\nanyblas-tuning 1\r\n[DEVICE {self.device}]\r\n"
        after = "nonsense\r\n[vendor Other]\r\ngemm f32 nn 512x512x512 built-in"
        file.write_bytes((before + old + after).encode())
        self.tune("sgemm 512")
        self.assertTrue(file.read_bytes().decode().startswith(f"{before}{after}\n"))
        self.assertRegex(self.origin("sgemm 512"), ":9$")

        file.write_text("anyblas-tuning 2\n")
        self.assertIn("only version 1", self.tune("sgemm 512", status=1))
        self.assertEqual(file.read_text(), "anyblas-tuning 2\n")

    def test_links_and_the_mode_are_kept(self) -> None:
        self.tune("sgemm 512", behaviours="flat")
        (link,) = self.tuning.iterdir()
        target, twin = self.folder / "target", self.folder / "twin"
        link.unlink()
        link.symlink_to("../target")  # to nothing, so far
        self.tune("sgemm 512")
        target.chmod(0o664)
        twin.hardlink_to(target)
        self.tune("sgemm 768")
        self.assertTrue(link.is_symlink())
        self.assertEqual(target.stat().st_mode & 0o777, 0o664)
        self.assertEqual(len(self.records()), 2)
        self.assertEqual(twin.read_text(), target.read_text())

    def test_zero_bytes_lose_nothing(self) -> None:
        self.tune("sgemm 512")
        (file,) = self.tuning.iterdir()
        damaged = file.read_bytes() + b"# a\0b\ngemm f64 * * gemm_direct\n\0\0"
        file.write_bytes(damaged)
        output = self.start("tune sgemm 768", program=UNTIMED).communicate()[0]
        self.assertTrue(file.read_bytes().startswith(damaged))
        self.assertTrue("zero bytes" in output or len(self.records()) == 2, output)

    def test_a_full_disk_leaves_the_file_as_it_was(self) -> None:
        self.tune("sgemm 512", behaviours="flat")
        (file,) = self.tuning.iterdir()
        old = f"anyblas-tuning 1\n[device {self.device}]\ngemm f32 nn 512x512x512 gemm_cpu\n"
        old += "# mine\n" * 100_000
        file.write_text(old)
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(old) + 5, usual[1]))
        process = self.start("tune sgemm 512", program=UNTIMED)
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        self.assertIn("No space left", self.finish(process, 1))
        self.assertEqual(file.read_text(), old)

    def test_a_file_of_blanks_and_comments_gets_its_version_line(self) -> None:
        self.tune("sgemm 1024")
        (file,) = self.tuning.iterdir()
        for emptied in "\ufeff", "\ufeff# mine\r\n", "\u00a0\n":
            file.write_bytes(emptied.encode())
            self.tune("sgemm 1024")
            self.assertIn(file.name, self.origin("sgemm 1024"))

    def test_check_names_bad_lines(self) -> None:
        self.write_records("gemm * * * gemm_direct\n")
        self.assertIn("records for this device: 1", self.anyblas("tune --check"))
        self.write_records("\ngemm f32 nn * gemm_gone\n")
        output = self.anyblas("tune --check", status=1)
        self.assertIn('mine.tuning:4: there is no solver named "gemm_gone"', output)

    def test_the_list_has_every_routine_and_can_be_narrowed(self) -> None:
        cases = self.anyblas("tune --list").splitlines()
        self.assertEqual(cases[0], "gemm f32 1024")
        self.assertEqual(len(cases), len(set(cases)))
        self.assertGreater(len({case.split()[0] for case in cases}), 60)
        narrowed = self.anyblas("tune --list trsv gemv --type C32").splitlines()
        wanted = [c for c in cases if c.startswith(("trsv c32", "gemv c32"))]
        self.assertEqual(narrowed, wanted)

    def test_bad_input_is_named(self) -> None:
        for words, cause in [
            ("--budget soon", "--budget takes a number"),
            ("--check sgemm", "--check takes no case"),
            ("herk --type f32", "no case is of those"),
            ("--solver nope", 'no solver named "nope"'),
        ]:
            self.assertIn(cause, self.tune(words, status=2))
        (self.folder / "file").touch()
        output = self.anyblas("tune", status=1, ANYBLAS_TUNING_DIR="file/below")
        self.assertIn(".tuning: Not a directory", output)


class OnTheDevice(Tuning):
    def test_thousands_of_launches_give_way_to_one(self) -> None:
        self.write_records("trsv * * * trsv_by_gemv block=1\n")
        if self.origin("strsv 2304") == "built-in":
            self.skipTest("one core never solves by gemv")
        output = self.anyblas("tune strsv 2304 --solver trsv_direct")
        self.assertIn("this shape", output)
        self.assertEqual(self.records(), ["trsv f32 n 2304x2304 trsv_direct"])


if __name__ == "__main__":
    main()

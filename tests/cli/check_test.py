"""weft check. tests/check has the tests of the checker itself."""

import json
import signal
import unittest

from support import APPLICATION, BUILD, HERE, KERNELS, CommandTest, line_of, sample


class Check(CommandTest):
    def results(self) -> list[dict]:
        log = json.loads((self.folder / "out.sarif").read_text())
        self.assertEqual((log["version"], log["runs"][0]["tool"]["driver"]["name"]), ("2.1.0", "Weft"))
        return log["runs"][0]["results"]

    def test_passes_a_clean_application(self) -> None:
        result = self.weft("check", "--sarif", "out.sarif", *sample("sum"))
        self.assertEqual(result.stdout, self.weft("run", *sample("sum")).stdout)
        self.assertEqual(result.stderr, "weft check: no findings in 1 kernel\n")
        self.assertEqual(self.results(), [])

    def test_fails_on_a_finding_and_writes_it(self) -> None:
        faulty = sample("difference", source=self.write("cl/all.cl", KERNELS.read_text()))
        self.fails(1, "[out-of-bounds]", "check", "--sarif", "out.sarif", "--report", "out.jsonl", *faulty)
        (result,) = self.results()
        self.assertEqual((result["ruleId"], result["occurrenceCount"]), ("out-of-bounds", 1))
        self.assertEqual(result["properties"]["work_item"], [0, 0, 0])
        places = [frame["location"]["physicalLocation"] for frame in result["stacks"][0]["frames"]]
        self.assertEqual(
            [place["region"]["startLine"] for place in places], [line_of("overrun"), line_of("difference")]
        )
        self.assertEqual(result["locations"][0]["physicalLocation"], places[0])
        self.assertEqual(places[0]["artifactLocation"]["uri"], "cl/all.cl")
        self.assertEqual(json.loads((self.folder / "out.jsonl").read_text())["message"], result["message"]["text"])

    def test_sarif_has_related_places_file_names_and_character_columns(self) -> None:
        host = self.write("app.cpp", (HERE.parents[1] / "examples/missing_halo.cpp").read_text())
        self.weft("check", "--sarif", "out.sarif", BUILD / "bin/example_missing_halo", status=1)
        places = [place["physicalLocation"] for place in self.results()[0]["relatedLocations"]]
        self.assertEqual(places[0]["artifactLocation"]["uri"], "app.cpp")
        self.assertIn("tile[at + 1]", host.read_text().splitlines()[places[0]["region"]["startLine"] - 1])

        self.write("my dir/a#.cl", "")
        line = "/* é */ c[1];"
        kernel = (
            f'#line 7 "my dir/a#.cl"\nkernel void k(global int* o, local int* l, constant int* c) {{ *o =\n{line} }}'
        )
        self.weft("check", "--sarif", "out.sarif", *sample("k:1,1,4,4", source=self.write("k.cl", kernel)), status=1)
        place = self.results()[0]["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], "my%20dir/a%23.cl")
        self.assertEqual(place["region"], {"startLine": 8, "startColumn": line.index("c[") + 1})

    def test_sarif_gives_every_result_a_file_and_every_rule_help(self) -> None:
        self.write("README.md", "")
        self.weft("check", "--kinds", "1,leak", "--sarif", "out.sarif", *sample("careless", "difference"), status=1)
        files = {result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in self.results()}
        self.assertEqual(files, {"README.md"})
        rules = json.loads((self.folder / "out.sarif").read_text())["runs"][0]["tool"]["driver"]["rules"]
        self.assertEqual({rule["id"] for rule in rules if rule["help"]["text"]}, {"api", "out-of-bounds", "leak"})

    def test_names_a_program_by_the_file_that_has_its_text(self) -> None:
        kernel = "kernel void k(global int* o, local int* l, constant int* c) {\n  o[1] = 0;  // é\n}"
        self.write("work/kernels/past.cl", "\ufeff" + kernel.replace("\n", "\r\n"))
        self.write("work/other.cl", kernel.replace("o[1]", "o[0]"))
        scene = sample("k:1,1,4,4", source=self.write("pasted.cl", "#define A 1\n#define B 2\n" + kernel))
        self.fails(1, "kernels/past.cl:2:8: error", "check", "--report", "out.jsonl", *scene, WEFT_SOURCE_ROOT="work")
        self.assertEqual(json.loads((self.folder / "out.jsonl").read_text())["program_line"], 4)

    def test_does_not_take_its_own_reports_for_the_source(self) -> None:
        source = self.write(".hidden/k.cl", "kernel void k(global int* o, local int* l, constant int* c) { o[1] = 0; }")
        for _ in range(2):
            words = ["check", "--sarif", "out.sarif", "--report", "found", *sample("k:1,1,4,4", source=source)]
            self.assertNotRegex(self.weft(*words, status=1).stderr, "comes from (out.sarif|found)")

    def test_gives_the_hosts_findings_their_lines(self) -> None:
        text = self.weft("check", "--kinds", "1,leak", *sample("careless"), status=1).stderr
        for mark, message in (
            ("leak", "a buffer of 64 bytes that clCreateBuffer made is never released"),
            ("empty", "clCreateBuffer returned CL_INVALID_BUFFER_SIZE"),
            ("huge", "clCreateBuffer returned CL_INVALID_BUFFER_SIZE"),
        ):
            line = line_of(mark, HERE / "sample_application.cpp")
            self.assertIn(f"sample_application.cpp:{line}: error: {message}", text)
        self.assertIn("3 findings", text)
        self.weft("check", "--kinds", "leak", *sample("sum", "shift", "views"))

    def test_writes_a_baseline_that_hides_only_what_it_has_seen(self) -> None:
        self.weft("check", "--write-suppressions", "known.txt", *self.small_kernel("o[1] = 0;"))
        self.weft("check", "--suppress", "known.txt", *self.small_kernel("o[1] = 0;"))
        worse = self.small_kernel("o[1] = 0;\no[2] = 0;")
        self.fails(1, "1 finding", "check", "--suppress", "known.txt", *worse)
        self.weft("check", "--write-suppressions", "known.txt", *worse)
        self.assertEqual(len((self.folder / "known.txt").read_text().splitlines()), 3)
        self.fails(1, "k.cl is not a file of suppressions", "check", "--write-suppressions", "k.cl", *worse)

    def test_takes_kinds_kernels_and_suppressions(self) -> None:
        faulty = sample("difference")
        self.weft("check", "--kinds", "data-race", *faulty)
        self.weft("check", "--kinds", "out-of-bounds", "--kinds", "data-race", *faulty, status=1)
        self.weft("check", "--kernels", "sum,sh*", *faulty)
        self.weft("check", "--kernels", "sum,diff*", *faulty, status=1)
        self.write("known.txt", "weft-suppressions 1\nout-of-bounds previous\n")
        self.weft("check", "--suppress", "known.txt", "env", "--chdir=/", *faulty[1:])
        self.fails(2, "--kinds leaks is not valid: give", "check", "--kinds", "leaks", *faulty)
        self.fails(1, "cannot read none.txt", "check", "--suppress", "none.txt", *faulty)

    def test_says_when_it_checks_less_than_it_seems(self) -> None:
        self.assertIn("warning: no findings, but no kernel was checked", self.weft("check", "true").stderr)
        text = self.weft("check", "--kernels", "s*,diference", *sample("sum", "difference")).stderr
        self.assertRegex(text, r"^[^\n]*no checked kernel matches 'diference'\n[^\n]*no findings in 1 kernel\n$")
        for variable, value in (("WEFT_CHECK", "data-race"), ("WEFT_CHECK_KERNELS", "sum")):
            text = self.weft("check", *sample("difference"), **{variable: value}).stderr
            self.assertIn(f"{variable}={value} in the environment narrows this run", text)
        self.fails(2, "--kinds 0 is not valid", "check", "--kinds", "0", "true")

    def test_is_not_switched_off_by_the_environment(self) -> None:
        for value in ("0", "", "misspelt"):
            self.weft("check", *sample("difference"), status=1, WEFT_CHECK=value)

    def test_keeps_the_applications_own_failure_and_sees_its_children(self) -> None:
        self.weft("check", "sh", "-c", '"$0" "$1" difference; exit 5', APPLICATION, KERNELS, status=5)
        self.weft("check", "sh", "-c", '"$0" "$1" difference; exit 0', APPLICATION, KERNELS, status=1)
        self.weft("check", "--sarif", "out.sarif", *sample("difference", "abort"), status=-signal.SIGABRT)
        self.assertEqual(len(self.results()), 1)

    def test_checks_a_replay(self) -> None:
        self.weft("capture", "-k", "difference", "-o", "faulty.weft", *sample("sum", "difference"))
        self.fails(1, f"input.cl:{line_of('overrun')}:", "replay", "--check", "faulty.weft")
        self.weft("capture", *sample("sum"))
        self.weft("replay", "--check", "--buffers", "out", "launch.weft")
        self.assertTrue((self.folder / "out/out.after.bin").exists())


if __name__ == "__main__":
    unittest.main()

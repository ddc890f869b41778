"""--gpu, --imitate and --portable."""

import unittest

from support import CommandTest, sample

SUM = """int i = get_local_id(0);
    l[i] = c[i];
    for (int step = 32; step; step /= 2) {{
      {guard} barrier(CLK_LOCAL_MEM_FENCE);
      if (i < step) l[i] += l[i + step];
    }}
    if (i == 0) *o = l[0];"""
LAST_WARP = "if (step >= 32)"


class Gpu(CommandTest):
    def test_puts_only_kernels_that_can_tell_in_warps(self) -> None:
        for guard in ("", LAST_WARP):
            body = SUM.format(guard=guard)
            source = self.write("k.cl", f"kernel void k(global int* o, local int* l, constant int* c) {{{body}}}")
            as_gpu = self.weft("compile", "--asm", "--remarks", source, WEFT_DEVICE_TYPE="gpu").stdout
            self.assertEqual(as_gpu == self.weft("compile", "--asm", "--remarks", source).stdout, not guard)
            self.assertEqual("has width 32" in as_gpu, bool(guard))

    def test_what_a_warp_orders_is_a_race_only_on_the_cpu(self) -> None:
        application = self.small_kernel(SUM.format(guard=LAST_WARP), "64,64,256,256")
        self.fails(1, "[data-race]", "check", *application)
        self.weft("check", "--gpu", *application)
        text = self.weft("check", "--gpu", "--portable", *application, status=1).stderr
        self.assertIn("only if 32 work-items run in step [warp]", text)
        self.assertNotIn("[data-race]", text)

    def test_a_warp_does_not_order_its_updates_of_one_word(self) -> None:
        body = "l[get_local_id(0)] = 0;\nl[get_local_id(0) % 4] += 1;"
        self.fails(1, "k.cl:3:", "check", "--gpu", *self.small_kernel(body, "32,32,128,4"))

    def test_a_replay_acts_as_the_captured_device(self) -> None:
        application = self.small_kernel('if (get_local_id(0) == 0) printf("%u\\n", get_max_sub_group_size());', "64,64,4,4")
        self.weft("capture", "--gpu", "-o", "launch.weft", *application)
        self.assertIn("32\n", self.weft("replay", "launch.weft").stdout)

    def test_diff_shows_what_the_filter_changes(self) -> None:
        source = self.write("k.cl", """kernel void k(read_only image2d_t ramp, global float* out) {
            const sampler_t linear = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE;
            *out = read_imagef(ramp, linear, (float2)(0.8f, 0.5f)).x; }""")
        self.weft("capture", "--all", "-o", "exact", *sample("ramp", source=source))
        self.weft("capture", "--all", "--imitate", "nvidia", "-o", "card", *sample("ramp", source=source))
        self.assertRegex(self.weft("diff", "exact", "card", status=1).stdout, r"0\.3\d* in exact, and 0\.30078\d* in card")

    def test_a_seed_repeats_a_run(self) -> None:
        body = 'local int turn; turn = get_group_id(0); barrier(CLK_LOCAL_MEM_FENCE); printf("%d ", turn);'
        application = self.small_kernel(body, "20,1,4,4")
        first, again, other = (self.weft("run", "--imitate", "nvidia", "--threads", "1", "--seed", seed, *application).stdout
                               for seed in ("7", "7", "8"))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_names_the_cards_that_it_has(self) -> None:
        self.fails(2, "nvidia", "run", "--imitate", "voodoo", "--", "true")


if __name__ == "__main__":
    unittest.main()

# SPDX-License-Identifier: GPL-2.0-only
"""stat, list and man with uncore PMUs, on made-up trees of sysfs whose counts are known."""

import base64
import csv
import errno
import json
import os
import re
import zlib

from synthetic.uncore import DMC, DSU, HNF, HNS, MESH, RDWR, Machine

SMMU = {"format/event": "config:0-15", "format/filter_stream_id": "config1:0-31",
        "format/filter_span": "config1:32", "format/filter_enable": "config1:33",
        "events/tlb_miss": "event=0x02"}
CORESIGHT = {"format/event": "config:0-32", "format/filter": "config1:0-31",
             "format/split": "config2:0-3,8-11", "format/late": "config3:4-7",
             "events/cycles": "event=0x100000000", "events/rd": "event=0xf",
             "events/rd.scale": "6.103515625e-5", "events/rd.unit": "MiB",
             "events/level": "event=0x1", "events/level.snapshot": "1"}
ALL_CPUS = range(os.sysconf("SC_NPROCESSORS_ONLN"))


class Clusters(Machine):
    """Two DSUs, and three memory controllers whose names do not sort as their addresses do."""

    prefix = "arm"

    def setUp(self) -> None:
        super().setUp()
        self.dsus = [f"{self.prefix}_dsu_{number}" for number in (0, 1)]
        self.dmcs = [f"{self.prefix}_dmc620_{address}" for address in ("9f", "a0", "100")]
        self.pmu(self.dsus[0], DSU, "0", associated_cpus="0")
        self.pmu(self.dsus[1], DSU, "4000", associated_cpus="4000-4001")
        for dsu, cpu, totals in (self.dsus[0], 0, (100, 150)), (self.dsus[1], 4000, (300, 1000)):
            self.event(dsu, 0x2b, *totals, cpu=cpu)
            self.event(dsu, 0x2a, 30, 40, cpu=cpu)
        for dmc, count in zip(self.dmcs, (1, 20, 400), strict=True):
            self.pmu(dmc, DMC)
            self.event(dmc, (0, 0, RDWR), count, 3 * count)
            self.event(dmc, (0, 0, 2 << 3), 7)

    def test_instances_apart_and_summed(self) -> None:
        events = self.stat("-e arm_dsu/l3d_cache/")["events"]
        names = [f"{dsu}/l3d_cache/" for dsu in self.dsus]
        self.assertEqual([(event["name"], event["count"], event.get("pmu"), event["covers"])
                          for event in events],
                         [(names[0], 100, self.dsus[0], "machine"),
                          (names[1], 300, self.dsus[1], "machine"),
                          ("arm_dsu/l3d_cache/", 400, None, "machine")])
        self.assertEqual(events[2]["sum_of"], names)
        self.assertEqual(len(self.opened()), 2)

    def test_spellings(self) -> None:
        for typed, count in (
                ("arm_dsu_1/l3d_cache/", 300), (f"{self.dsus[1]}/event=43/", 300),
                ("ARM_DSU/L3D_Cache/", 400), ("dsu/r2b/", 400), ("*dsu_[1-9]/config=0x2b/", 300),
                ("arm_dsu/ cycles , event = 0x2b /", 400), ("/dsu/l3d_cache", 400),
                ("/DSU/0x2b", 400), ("/dsu/r2b", 400), ("/dsu/l3d_cache/", 400),
                ("/dmc_clkdiv2/rdwr", 421), ("/dmc_clkdiv2/18", 421), ("clkdiv2_rdwr", 421),
                ("/dmc_clk/upload_stal", 21), ("/dmc_clk/upload_stall", 21), ("/dmc_clk/2", 21)):
            counts = self.counts(f"-e '{typed},duration_time'")
            self.assertEqual(counts[typed], count, typed)
            self.assertIn("duration_time", counts)
        self.assertEqual(self.counts("-e arm_dsu_0/l3d_cache,name=lookups/"), {"lookups": 100})

    def test_windowsperf_gives_a_dsu_the_architectures_names(self) -> None:
        for name, number in ("CPU_CYCLES", 0x11), ("l3d_cache_rd", 0xa0):
            self.event(self.dsus[0], number, number)
            self.event(self.dsus[1], number, number, cpu=4000)
            self.assertEqual(self.counts(f"-e /dsu/{name}")[f"/dsu/{name}"], 2 * number)

    def test_windowsperfs_metrics(self) -> None:
        first, second = self.dsus
        self.assertEqual(self.amounts("-m l3_cache,ddr_bw"), {
            f"{first}/l3_bandwidth/": 6400, f"{second}/l3_bandwidth/": 19200, "l3_bandwidth": 25600,
            f"{first}/l3_miss_rate/": 30, f"{second}/l3_miss_rate/": 10, "l3_miss_rate": 15,
            f"{self.dmcs[0]}/ddr_bw/": 64, f"{self.dmcs[1]}/ddr_bw/": 1280,
            f"{self.dmcs[2]}/ddr_bw/": 25600, "ddr_bw": 421 * 64})

    def test_an_event_is_opened_once(self) -> None:
        self.stat("-m l3_cache -e /dsu/l3d_cache,arm_dsu_0/event=0x2b/")
        self.assertEqual(len(self.opened()), 4)

    def test_dmc_goes_by_address_and_cpus_choose_clusters(self) -> None:
        self.assertEqual(self.amounts("-m ddr_bw --dmc 2"),
                         {f"{self.dmcs[2]}/ddr_bw/": 400 * 64, "ddr_bw": 400 * 64})
        self.assertEqual(self.amounts("-m ddr_bw --dmc 0-1")["ddr_bw"], 21 * 64)
        self.assertEqual(self.counts("-e /dsu/l3d_cache,arm_dsu_1/r2b/ -c 0"), {
            f"{self.dsus[0]}/l3d_cache/": 100, "/dsu/l3d_cache": 100, "arm_dsu_1/r2b/": 300})
        self.refused("-m ddr_bw --dmc 3", "no controller 3; this machine's run from 0 to 2")
        self.refused("-m ddr_bw --dmc x", "--dmc takes")

    def test_text_says_what_is_covered(self) -> None:
        text = self.pmux("stat -o - -e /dsu/l3d_cache -m l3_miss_rate true")
        self.assertRegex(text, rf"\n +300 +{self.dsus[1]}/l3d_cache/ .*\n +400 +/dsu/l3d_cache ")
        self.assertRegex(text, r"\n +15\.000 +l3_miss_rate +percent")
        self.assertIn("cover the whole machine", text)
        self.assertRegex(text, r" 400 +/dsu/l3d_cache +0\.400 +/sec")
        self.assertEqual(self.said, "pmux: counting /dsu/l3d_cache, arm_dsu/l3d_cache_refill/, "
                         "arm_dsu/l3d_cache/ for the whole machine, not only the command, "
                         "until it ends\n")
        self.assertIn("at 64 bytes for each", self.pmux("stat -o - -m ddr_bw true"))

    def test_a_timeline_has_each_rounds_part(self) -> None:
        rows = list(csv.DictReader(self.pmux(
            "stat -t -n 2 -i 0 --timeout 10ms -e /dsu/l3d_cache -m ddr_bw").splitlines()))
        self.assertEqual([(row[f"{self.dsus[0]}/l3d_cache/"], row["/dsu/l3d_cache"], row["status"])
                          for row in rows], [("100", "400", "counted"), ("50", "750", "counted")])
        self.assertEqual([round(float(row["ddr_bw"]) * int(row["uncore_time"]) / 64e9)
                          for row in rows], [421, 842])

    def test_a_timelines_page_has_them(self) -> None:
        self.pmux("stat -t -n 2 -i 0 --timeout 10ms -e /dsu/l3d_cache -m ddr_bw --html page.html")
        [packed] = re.findall(r'<script id="data"[^>]*>(.*?)<',
                              (self.folder / "page.html").read_text())
        series = json.loads(zlib.decompress(base64.b64decode(packed + "==")))["series"]
        values = {each["name"]: each["values"] for each in series if each["covers"] == "machine"}
        self.assertEqual(values["/dsu/l3d_cache"], [400, 750])
        self.assertIn(f"{self.dmcs[2]}/ddr_bw/", values)

    def test_a_breakdown_has_them_once_in_the_total(self) -> None:
        line = "stat -a --per-cpu -e /dsu/l3d_cache -m l3_miss_rate --timeout 1ms"
        rows = list(csv.reader(self.pmux(f"{line} -x,").splitlines()))
        self.assertEqual([row[:2] for row in rows if row[3] == "/dsu/l3d_cache"],
                         [["total", "400"]])
        self.assertEqual([(row[0], row[6]) for row in rows if row[7] == "l3_miss_rate"],
                         [("total", "15.000000")])
        result = json.loads(self.pmux(f"{line} --json"))
        self.assertEqual([(cpu["events"], cpu["metrics"]) for cpu in result["cpus"]][0], ([], []))
        self.assertNotIn("CPU", self.pmux(line))
        self.assertIn("total,30.000000,10.000000,15.000000,counted",
                      self.pmux(f"{line} -x, --metric-only"))
        objects = [json.loads(text) for text in self.pmux(f"{line} -j").splitlines()]
        self.assertEqual([(each["cpu"], each["counter-value"]) for each in objects
                          if each.get("event") == "/dsu/l3d_cache"], [("total", "400.000000")])

    def test_each_instance_is_scaled_by_its_own_share(self) -> None:
        self.event(self.dsus[0], 0x2b, 100, share=0.25)
        self.assertEqual([(event["count"], event["status"])
                          for event in self.stat("-e /dsu/l3d_cache")["events"]],
                         [(400, "scaled"), (300, "counted"), (700, "scaled")])

    def test_a_pmu_that_stopped_is_disturbed(self) -> None:
        self.event(self.dsus[0], 0x2b, 100, enabled=1)
        result = self.stat("-m l3_bandwidth")
        self.assertEqual([metric["status"] for metric in result["metrics"]],
                         ["disturbed", "counted", "disturbed"])
        self.assertIn("missed some of the time", self.said)

    def test_a_cluster_that_is_offline(self) -> None:
        self.write(f"pmus/{self.dsus[1]}/cpumask", "")
        self.assertEqual(self.counts("-e /dsu/l3d_cache"),
                         {f"{self.dsus[0]}/l3d_cache/": 100, "/dsu/l3d_cache": 100})
        self.refused("-e arm_dsu_1/l3d_cache/", "are offline", 1)

    def test_groups(self) -> None:
        self.stat("-e {/dsu/l3d_cache,/dsu/l3d_cache_refill}")
        self.assertEqual(["member" in line for line in self.opened()], [False, False, True, True])
        for group in "/dsu/l3d_cache,/dmc_clkdiv2/rdwr", "cycles,/dsu/l3d_cache":
            self.refused(f"-e {{{group}}}", "cannot span PMUs")
        self.refused("-e {/dmc_clkdiv2/rdwr,/dmc_clk/request}", "Drop the braces", 1)

    def test_mistakes(self) -> None:
        for typed, words in (
                ("/dsu/l3d_cach", "Did you mean l3d_cache"), ("/dmc/rdwr", "write /dsu/EVENT"),
                ("/dsu/", "write /dsu/EVENT"), ("arm_dsu_7/cycles/", "no PMU called 'arm_dsu_7'"),
                ("arm_dsu//", "name an event"), ("arm_dsu/cycles", "closing '/'"),
                ("arm_dsu/evnt=1/", "no term 'evnt'. Did you mean event"),
                ("arm_dmc620/event=64/", "from 0 to 0x3f, not '64'"),
                ("arm_dsu/event=x/", "not 'x'"), ("arm_dsu/event=1,EVENT=2/", "twice"),
                ("arm_dsu/cycles,l3d_cache/", "two events"), ("clkdiv2_rdw", "mean clkdiv2_rdwr"),
                ("arm_dsu/cycles/u", "no level"), ("/dsu/cycles:k", "no level"),
                ("clkdiv2_rdwr:100", "no level or period"), ("{/dsu/cycles}:u", "no level"),
                ("arm_dsu/cycles,ports=RNF/", "only a CMN")):
            self.refused(f"-e {typed}", words)
        self.refused("-m ddr_bw:u", "no level")

    def test_the_kernels_refusals(self) -> None:
        self.refused("-e /dsu/cycles", f"the driver of {self.dsus[0]} refuses it", 1)
        self.errno = errno.EACCES
        self.refused("-e /dsu/cycles", "CAP_PERFMON", 1)

    def test_list(self) -> None:
        listed = json.loads(self.pmux("list --json"))
        self.assertEqual([(pmu["name"], pmu["unit"], pmu.get("dmc")) for pmu in listed["pmus"]],
                         [(dmc, "DMC-620", number) for number, dmc in enumerate(self.dmcs)] +
                         [(dsu, "DSU", None) for dsu in self.dsus])
        self.assertIn({"name": f"{self.dsus[1]}/l3d_cache/", "terms": "event=0x2b"},
                      [{key: event.get(key) for key in ("name", "terms")}
                       for event in listed["events"]])
        self.assertLessEqual({"ddr_bw", "l3_miss_rate"}, {row["name"] for row in listed["metrics"]})
        self.assertEqual([row["unit"] for row in listed["absent"]],
                         ["CMN", "SMMU", "CoreSight PMU"])
        self.assertEqual(self.pmux("list rdwr").count(f"{self.prefix}_dmc620/clkdiv2_rdwr/"), 1)
        self.assertEqual(self.pmux("list -v rdwr").count("/clkdiv2_rdwr/"), 3)
        self.assertIn(f"{self.dsus[1]}/cycles/", self.pmux("list arm_dsu_1"))
        self.assertNotIn("dsu", self.pmux("list --core n1"))

    def test_man(self) -> None:
        self.assertIn("arm_dmc620@clkdiv2_rdwr@ * 64", self.pmux("man ddr_bw"))
        for name in "/dmc_clkdiv2/rdwr", "arm_dmc620/clkdiv2_rdwr/", "clkdiv2_rdwr":
            self.assertEqual(self.pmux(f"man {name}").count(f"config2={RDWR:#x}"), 3)


class ClustersOfTheModule(Clusters):
    prefix = "armpmu_x"


class Terms(Machine):
    def test_smmu(self) -> None:
        for number, name in enumerate(("smmuv3_pmcg_ff88840", "smmuv3_pmcg_27fffe0a2")):
            self.pmu(name, SMMU)
            self.event(name, (2, 0x42 | 1 << 33), 5 + number)
        typed = "smmuv3_pmcg/tlb_miss,filter_enable,filter_stream_id=0x42/"
        self.assertEqual(self.counts(f"-e {typed}")[typed], 11)

    def test_wide_split_and_late_fields(self) -> None:
        self.pmu("arm_cspmu_mc_0", CORESIGHT)
        self.event("arm_cspmu_mc_0", (1 << 32, 0, 0xa05, 0x30), 9)
        typed = "arm_cspmu_mc_0/cycles,split=0xa5,late=3/"
        self.assertEqual(self.counts(f"-e {typed}"), {typed: 9})

    def test_scale_and_unit(self) -> None:
        for name in "ampere_mcu_pmu_0", "ampere_mcu_pmu_1":
            self.pmu(name, CORESIGHT)
            self.event(name, 0xf, 3 << 13)
        total = self.stat("-e ampere_mcu_pmu/rd/")["events"][2]
        self.assertEqual((total["count"], total["unit"], total["raw_count"]), (3, "MiB", 6 << 13))
        line = "stat -o - -e ampere_mcu_pmu/rd/"
        self.assertRegex(self.pmux(f"{line} true"), r" 1\.50 +MiB +ampere_mcu_pmu_1/rd/")
        self.assertIn("\n3.000000,MiB,ampere_mcu_pmu/rd/,", self.pmux(f"{line} -x, true"))
        self.assertIn('"3.000000", "unit": "MiB"', self.pmux(f"{line} -j true"))
        self.assertIn(",1.500000,1.500000,3.000000,", self.pmux(f"{line} -t -n 1 true"))
        self.assertRegex(self.pmux(f"{line} -r 2 true"), r" 3\.00 +MiB")
        self.write("own.json", json.dumps({"metrics": {"twice": {
            "formula": "ampere_mcu_pmu@rd@ << 1"}}}))
        self.assertEqual(self.amounts("--telemetry own.json -m twice")["twice"], 6)
        self.write("pmus/ampere_mcu_pmu_1/events/rd.unit", "kB")
        self.refused("-e ampere_mcu_pmu/rd/", "different units")

    def test_a_snapshot_is_not_subtracted(self) -> None:
        self.pmu("gauge", CORESIGHT)
        self.event("gauge", 1, 50, 20)
        rows = self.pmux("stat -x, -I 5 -n 2 -e gauge/level/").splitlines()
        self.assertEqual([row.split(",")[1] for row in rows], ["50", "20"])

    def test_the_cpus_that_are_opened(self) -> None:
        self.pmu("sockets", DSU, "0,80")
        self.pmu("each_cpu", DSU, None)
        self.pmu("arm_dmc620_10008c000", DMC, None)
        for pmu, config, cpus in (("sockets", 0x11, (0, 80)), ("each_cpu", 0x11, ALL_CPUS),
                                  ("arm_dmc620_10008c000", (0, 0, RDWR), ALL_CPUS)):
            for cpu in cpus:
                self.event(pmu, config, 10, cpu=cpu)
        counts = self.counts("-e sockets/cycles/,each_cpu/cycles/,clkdiv2_rdwr")
        self.assertEqual([*counts.values()], [20, 10 * len(ALL_CPUS), 10])

    def test_files_that_make_no_sense(self) -> None:
        for number, (file, text) in enumerate((
                ("format/event", "config:9-64"), ("format/event", "config9:0"), ("type", "x"),
                ("cpumask", "a"), ("events/rd", ""), ("events/rd", "nothing=1"),
                ("events/rd.scale", "1,5"))):
            self.pmu(f"odd{number}", CORESIGHT)
            self.write(f"pmus/odd{number}/{file}", text)
            self.refused(f"-e odd{number}/rd/", "cannot understand", 1)

    def test_too_many_counts(self) -> None:
        self.pmu("wide", DSU, "0-4095")
        self.refused("-e " + ",".join(f"wide/event={code}/" for code in range(5)),
                     "the limit is 16384")

    def test_a_cores_pmu_is_not_listed(self) -> None:
        self.pmu("apple_firestorm_pmu", DSU, None, cpus="0")
        self.pmu("arm_spe_0", DSU)
        self.assertEqual(json.loads(self.pmux("list --json"))["pmus"], [])


class Bandwidth(Machine):
    def test_from_either_kind_of_home_node_less_the_retries(self) -> None:
        for number, (files, node) in enumerate(((HNF, 5), (HNS, 0x200))):
            self.setUp()
            for mesh, requests in ("arm_cmn_0", 1000), ("arm_cmn_1", 500 + number):
                self.pmu(mesh, MESH | files)
                self.event(mesh, node | 0xd << 16, requests)
                self.event(mesh, node | 0xc << 16, 100)
            self.assertEqual(self.amounts("-m ddr_bw"), {
                "arm_cmn_0/ddr_bw/": 900 * 64, "arm_cmn_1/ddr_bw/": (400 + number) * 64,
                "ddr_bw": (1300 + number) * 64})

    def test_the_controllers_come_before_the_mesh(self) -> None:
        self.pmu("arm_cmn_0", MESH | HNF)
        self.pmu("arm_dmc620_1", DMC)
        self.event("arm_dmc620_1", (0, 0, RDWR), 3)
        self.assertEqual(self.amounts("-m ddr_bw"), {"ddr_bw": 192})


class Lacking(Machine):
    def test_each_command_names_the_unit(self) -> None:
        for line, unit in (("-e /dsu/l3d_cache", "DSU"), ("-m l3_cache", "DSU"),
                           ("-e arm_dsu_0/cycles/", "DSU"), ("-e /dmc_clk/request", "DMC-620"),
                           ("-m ddr_bw", "DMC-620 or CMN"), ("--dmc 0", "DMC-620"),
                           ("-e arm_cmn/dtc_cycles/", "CMN"), ("-e smmuv3_pmcg/cycles/", "SMMU"),
                           ("-e nvidia_scf_pmu_0/cycles/", "CoreSight PMU")):
            self.refused(line, f"there is no {unit} to count: ", 1)
        self.assertRegex(self.pmux("list dsu", 1), r"\nDSU +\w+")
        self.assertIn("no PMU for 'dsu'", self.said)
        self.assertRegex(self.pmux("list ddr_bw", 1), r"\nDMC-620 +\w+.*\nCMN +\w+")
        self.pmux("man /dsu/l3d_cache", 1)
        self.assertIn("there is no DSU", self.said)
        self.assertIn("l3_miss_rate", self.pmux("man l3_cache"))

    def test_a_device_without_a_driver(self) -> None:
        for modalias, typed, driver in (
                ("of:Ndsu-pmuT(null)Carm,dsu-pmu", "/dsu/cycles", "arm_dsu_pmu"),
                ("acpi:ARMHD620:", "/dmc_clk/request", "arm_dmc620_pmu"),
                ("acpi:ARMHC700:", "arm_cmn_0/dtc_cycles/", "arm-cmn"),
                ("platform:arm-smmu-v3-pmcg", "smmuv3_pmcg/cycles/", "arm_smmuv3_pmu"),
                ("platform:arm-cs-arch-pmu", "ampere_mcu_pmu/rd/", "arm_cspmu_module")):
            self.write("devices/it/modalias", modalias)
            self.refused(f"-e {typed}", "no driver is bound to it", 1)
            self.assertIn(f"'sudo modprobe {driver}'", self.said)
            if driver in ("arm_dmc620_pmu", "arm-cmn"):
                self.refused("-m ddr_bw", f"'sudo modprobe {driver}'", 1)

"""Captures as people save, compress and damage them."""

import gzip
import sqlite3
import subprocess

from captures import loop, write_csv, write_rocpd
from harness import KERNELS, SAMPLES, Case

HEADER = "Kernel_Name,Start_Timestamp,End_Timestamp\n"


class SavedFileTest(Case):
    def test_csv_as_people_save_it(self):
        write_csv(loop([("gemm<1>", 70), ("größe", 5)]), self.new / "1")
        text = (self.new / "1_kernel_trace.csv").read_text()
        header, rows = text.split("\n", 1)
        turned = "".join(",".join(["x", *line.split(",")[::-1]]) + "\n" for line in text.split("\n")
                         if line)
        forms = {"CRLF": text.replace("\n", "\r\n"), "CR": text.replace("\n", "\r"),
                 "byte order mark": "\ufeff" + text, "UTF-16": text.encode("utf-16"),
                 "semicolons": text.replace(",", ";"), "columns turned": turned,
                 "lower case": f"{header.lower()}\n{rows}",
                 "title and blank lines": "Run of Monday\n\n" + text.replace("\n", "\n\n"),
                 "no last line end": text.rstrip(), "no quotes": text.replace('"', "")}
        self.write("c", text)
        expected = self.json("summarize", "c")
        for name, form in forms.items():
            with self.subTest(name):
                (self.new / "c").write_bytes(form if isinstance(form, bytes) else form.encode())
                self.assertEqual(self.json("summarize", "c"), expected)

    def compressed_files(self):
        """Yields each kind of capture with each compression: the plain file, the tool, the bytes."""
        write_rocpd(loop(KERNELS), self.new / "1")
        for file in (self.new / "1_results.db", SAMPLES / "json/pytorch", SAMPLES / "text/rocprof"):
            yield file, "gzip", gzip.compress(file.read_bytes())
            yield file, "zstd", subprocess.check_output(["zstd", "-qc", file])

    def test_a_compressed_file_reads_as_the_plain_file(self):
        for file, tool, packed in self.compressed_files():
            with self.subTest(file.name, tool=tool):
                (self.new / "c").write_bytes(packed)
                self.assertEqual(self.json("summarize", "c"), self.json("summarize", file))

    def test_a_compressed_file_that_is_cut_off_is_refused(self):
        for file, tool, packed in self.compressed_files():
            with self.subTest(file.name, tool=tool):
                (self.new / "c").write_bytes(packed[:-9])
                self.assertIn("cut off", self.gate("summarize", "c", code=2).stderr)

    def test_a_foreign_database_is_neither_changed_nor_obeyed(self):
        write_rocpd(loop(KERNELS), self.new / "1")
        file = self.new / "1_results.db"
        database = sqlite3.connect(file)
        database.executescript("""
            DROP TABLE rocpd_info_agent_a1;
            CREATE VIEW rocpd_info_agent_a1 (id, logical_index, name, product_name) AS
              WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i, i, i, i FROM n""")
        database.close()
        before = file.read_bytes()
        self.gate("summarize", file, code=2)
        self.assertEqual((file.read_bytes(), list(self.new.iterdir())), (before, [file]))

    def test_times_that_were_never_set(self):
        for rows, cause in (("k,5,5\nk,9,9\n", "not real"), (f"k,0,{2**40}\n", "no start time")):
            with self.subTest(cause):
                self.assertIn(cause, self.gate("summarize", self.write("c", HEADER + rows), code=2).stderr)

    def test_bad_numbers_have_a_line(self):
        event = '{"traceEvents": [\n{"ph": "X", "cat": "kernel", "name": "k", "ts": %s, "dur": %s}]}'
        for text in [HEADER + f"k,1,{2**64}\n", HEADER + "k,1.5,2.5\n", HEADER + "k,-1,2\n",
                     event % (1, -1), event % ("1e30", 1), event % (1, "NaN")]:
            with self.subTest(text):
                self.write("c", text)
                self.assertIn("c:2:", self.gate("summarize", "c", code=2).stderr)

    def test_signs_of_a_spreadsheet_or_a_trimmed_file(self):
        rows = "".join(f"k,{10**18 + i * 30_000},{10**18 + i * 30_000 + 10_000}\n" for i in range(5))
        for text, sign in [("Kernel_Name,Start_Timestamp,End_Timestamp\n" + rows, "spreadsheet"),
                           ("Name,Calls,TotalDurationNs,Percentage\nk,1,9,82.6\n", "only 83%")]:
            with self.subTest(sign):
                self.assertIn(sign, self.json("summarize", self.write("c", text))["notes"][0])

"""`history import`."""

import gzip
import json
import sqlite3
from contextlib import closing

from harness import REAL_HISTORIES, needs_real_histories
from runs import HistoryCase, date_of


class ImportTest(HistoryCase):
    def imported(self, text, *arguments):
        (self.new / "kernelgate.db").unlink(missing_ok=True)
        (self.new / "file").write_bytes(text if isinstance(text, bytes) else text.encode())
        self.gate("history", "import", "file", *arguments)
        return [(row["date"], row["workload"], row["value"], row["better"]) for row in self.rows()]

    def test_csv_as_people_save_it(self):
        clean = "date,commit,workload,value,unit\n2026-02-13,a,w,1234.5,ms\n2026-03-01,b,w,1.25,ms\n"
        expected = [("2026-02-13T00:00:00Z", "w", 1234.5, "lower"),
                    ("2026-03-01T00:00:00Z", "w", 1.25, "lower")]
        for text in [
                clean, gzip.compress(clean.encode()), clean.encode("utf-16"),
                "\ufeffNightly results\r\n\r\n" + clean.replace("\n", "\r\n").strip(),
                "Value;Unit;Workload;Commit;Date\n1.234,5;ms;w;a;13.02.2026\n1,250;ms;w;b;1.3.26\n",
                clean.replace("1234.5", '"1,234.5"').replace("2026-02-13", "2/13/2026")
                .replace("2026-03-01", "03/01/2026 12:00 AM")]:
            with self.subTest(text):
                self.assertEqual(self.imported(text), expected, text)

    def test_what_is_ambiguous_or_wrong_is_named(self):
        for row, message, remedy in [
                ("01/02/2026,a,w,1", "2: '01/02/2026' is ambiguous", ["--date-order", "dmy"]),
                ('2026-02-01,a,w,"1,000"', "2: '1,000' is ambiguous", ["--decimal", "comma"]),
                ("2026-02-30,a,w,1", "2: date is", None), ("2026-02-01,a,w,x", "2: value is", None),
                ("2026-02-01,a,w,1,5", "2: the row does not have", None)]:
            with self.subTest(row):
                text = f"date,commit,workload,value\n{row}\n"
                done = self.gate("history", "import", self.write("bad.csv", text), code=2)
                self.assertIn("bad.csv:" + message, done.stderr)
                if remedy:
                    self.assertEqual(self.imported(text, *remedy),
                                     [("2026-02-01T00:00:00Z", "w", 1, "higher")])

    def data_js(self):
        benches = [{"name": "a", "value": "2", "unit": "tok/s"},
                   {"name": "b", "value": 3, "unit": "errors"}]
        run = {"commit": {"id": "c"}, "date": 1767225600000, "tool": "customSmallerIsBetter",
               "benches": benches}
        return "window.BENCHMARK_DATA = " + json.dumps({"entries": {"Suite": [run]}})

    def test_a_direction_comes_from_the_unit_or_else_the_tool(self):
        self.assertEqual(self.imported(self.data_js()), [(date_of(0), "a", 2, "higher"),
                                                         (date_of(0), "b", 3, "lower")])

    def test_the_user_can_correct_a_direction(self):
        self.imported(self.data_js())
        self.assertIn("added 0", self.gate("history", "import", "file", "--better", "b=higher").stdout)
        self.assertEqual([row["better"] for row in self.rows()], ["higher"] * 2)

    def test_a_file_that_is_cut_off_is_refused(self):
        self.write("file", self.data_js()[:-9])
        self.assertIn("cut off", self.gate("history", "import", "file", code=2).stderr)

    def test_a_grown_file_adds_only_its_new_values(self):
        lines = ["date,commit,workload,value\n", "2026-01-01,a,w,1\n", "2026-01-02,b,w,2\n",
                 "2026-01-02,b,w,2\n", "2026-01-02,b,other,3\n", "2026-01-03,c,w,4\n"]
        for count in (3, 3, 4, 6, 6):
            self.gate("history", "import", self.write("old.csv", "".join(lines[:count])))
            self.assertEqual(len(self.rows()), count - 1)

    def test_imported_values_are_the_past_of_the_rate(self):
        self.suite()
        self.build(self.new, 50)
        self.write("old.csv", "date,commit,workload,value\n"
                   + "".join(f"2020-01-{day:02},c{day},w,100\n" for day in range(1, 20)))
        self.gate("history", "import", "old.csv", "--target", "cpu")
        for _ in range(5):
            self.gate("run")
            self.gate("history", "add", "kernelgate-out")
        (change,) = self.json("history", "changes")["changes"]
        self.assertEqual((change["metric"], change["change"]), ("rate", -0.5))


@needs_real_histories
class RealImportTest(HistoryCase):
    def test_every_value_arrives(self):
        for name, count in (("cuda_jl.csv.gz", 18_592), ("amdgpu_jl_data.js.gz", 4_081),
                            ("atom_mi355x.csv.gz", 53_973)):
            with self.subTest(name):
                self.gate("history", "import", REAL_HISTORIES / name, "--db", name + ".db")
                with closing(sqlite3.connect(self.new / (name + ".db"))) as database:
                    self.assertEqual(database.execute("SELECT count(*) FROM measurements").fetchone(),
                                     (count,))

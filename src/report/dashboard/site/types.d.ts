// What store/json/history_json.cpp writes. An empty list or an unknown value may be left out.

type Kind = "step" | "drift" | "crash" | "accuracy" | "silence";

interface Change {
  workload: string;
  target: string;
  metric: string;
  unit: string;
  kind: Kind;
  commit: string;
  subject?: string;
  date: string;
  range: [string, string];
  before: number;
  after: number;
  change: number;
  accepted: string | null;
  recovered: boolean;
  unconfirmed_runs: number;
  /** The first run at the new level, and the two ends of the range, as indices on the page. */
  visit: number;
  visits: [number, number];
  environment?: string[];
  moved?: { label: string; ns: number }[];
}

interface Incident {
  id: string;
  kind: Kind;
  state: "open" | "accepted" | "fixed";
  reason?: string | null;
  link?: string | null;
  date: string;
  range: [string, string];
  unconfirmed_runs: number;
  commits?: { commit: string; subject?: string }[];
  commit_count: number;
  bisect_command?: string | null;
  members: Change[];
}

interface OverviewRow {
  id: string;
  page: string;
  unit: string;
  date: number;
  value?: number;
  state: "steady" | "worse" | "failing" | "silent";
  tags?: string[];
  change?: number;
  sparkline: string;
}

interface RunnerDay {
  date: number;
  results: number;
  noise?: number;
  inconclusive: number;
  flaky: number;
  disturbed: number;
  crashed: number;
}

interface Overview {
  repository: string;
  latest: number;
  open: number;
  incidents: Incident[];
  targets: { name: string; workloads: OverviewRow[]; health: RunnerDay[] }[];
}

interface Visit {
  commit: string;
  subject?: string;
  date: number;
  outcome: string;
  accuracy?: string;
  disturbed?: boolean;
  environment?: string[];
  /** For each kernel in turn: its index, its calls and its time. */
  kernels?: number[];
}

interface Plateau {
  first: number;
  last: number;
  low: number;
  high: number;
}

interface Series {
  name: string;
  unit: string;
  better: "higher" | "lower";
  values: (number | null)[];
  plateaus: Plateau[];
  changes: Change[];
}

interface Page {
  visits: Visit[];
  series: Series[];
  kernels: { name: string; label: string }[];
}

/** The same workload on another target. Its page is loaded only if it is to be drawn. */
interface Sibling {
  target: string;
  page?: Page;
}

type Child = Node | string | false | null | undefined | Child[];

interface Line {
  label: string;
  values: (number | null)[];
  /** If it has runs of its own, their places on the time axis. */
  times?: number[];
}

interface Chart {
  title: string;
  /** The places of the runs on the time axis, in seconds and rising. */
  times: number[];
  /** The run that the cursor starts on. */
  at?: number;
  /** The first and last index shown. */
  range: [number, number];
  lines: Line[];
  format: (value: number) => string;
  describe: (index: number) => Child;
  stacked?: boolean;
  fromZero?: boolean;
  bands?: Plateau[];
  marks?: { at: number; kind: string }[];
  zoom?: (first: number, last: number, at: number) => void;
  choose?: (index: number) => void;
}

/** What the charts of one workload have in common. */
type Shared = Pick<Chart, "times" | "at" | "range" | "marks" | "zoom" | "choose">;

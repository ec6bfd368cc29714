// What store/json/dashboard_json.cpp writes. An empty list or an unknown value may be left out.

interface Change {
  workload: string;
  target: string;
  metric: string;
  unit: string;
  kind: "step" | "drift";
  commit: string;
  subject?: string;
  date: string;
  range: [string, string];
  before: number;
  after: number;
  change: number;
  undone: boolean;
  accepted: string | null;
  visit: number;
  environment?: string[];
  moved?: { label: string; ns: number }[];
}

interface Glance {
  id: string;
  page: string;
  unit: string;
  date: number;
  value?: number;
  failing: boolean;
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
}

interface Overview {
  repository: string;
  slowdowns: Change[];
  targets: { name: string; workloads: Glance[]; health: RunnerDay[] }[];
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

type Child = Node | string | false | undefined | Child[];

interface Line {
  label: string;
  values: (number | null)[];
}

interface Chart {
  title: string;
  dates: number[];
  /** The first and last index shown. */
  range: [number, number];
  lines: Line[];
  format: (value: number) => string;
  describe: (index: number) => Child;
  stacked?: boolean;
  fromZero?: boolean;
  bands?: Plateau[];
  marks?: { at: number; kind: string }[];
  zoom?: (first: number, last: number) => void;
  choose?: (index: number) => void;
}

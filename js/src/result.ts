import { METRICS, type Metric } from "./catalog.js";
import { ERROR, FAMILY, OPTIONS } from "./generated/abi.js";
import { call, check, explain } from "./library.js";
import { allocate, ask, view } from "./memory.js";
import { Struct } from "./struct.js";

/** The values of an evaluation: plain data, ready for JSON. */
export interface Result {
  rows: number;
  labels: number;
  /** Such as `micro_f1` or `precision_at_5`; null where a metric has no value. */
  metrics: Record<string, number | null>;
  /** Why each null of `metrics` has no value. */
  notes: Record<string, string>;
  /** Each `label_` metric without that prefix, such as `recall`, with a value for each label. */
  perLabel: Record<string, (number | null)[]>;
  /** Of the means over rows, under the family `standard-errors`. */
  standardErrors: Record<string, number>;
  /** The least and the greatest that each metric of binned curves can be. */
  bounds: Record<string, [number, number]>;
}

/** The workspace of `labelmeter_sort`, which gives exact curves. */
export interface Sorted {
  address: number;
  size: number;
}

const NO_VALUE: number[] = [
  ERROR.undefined,
  ERROR["not-probabilities"],
  ERROR["mixed-score-types"],
];

export function rowsOf(handle: number): number {
  const rows = allocate(8);
  check(call("rows", handle, rows));
  return Number(view().getBigUint64(rows, true));
}

/** Reads the metrics of these families, or of all that the evaluator has. */
export function readResult(handle: number, exact?: { families: number; sorted: Sorted }): Result {
  const options = new Struct(OPTIONS);
  check(call("get_options", handle, options.address, OPTIONS.size));
  const families = exact?.families ?? options.get("families");
  const cutoffs = Array.from({ length: options.get("cutoff_count") }, (_, index) =>
    view().getUint32(options.get("cutoffs") + 4 * index, true),
  );
  const labels = ask((answer) => call("labels", handle, answer));
  const result: Result = {
    rows: rowsOf(handle),
    labels,
    metrics: {},
    notes: {},
    perLabel: {},
    standardErrors: {},
    bounds: {},
  };
  const [first, second] = [8, 8].map(allocate);
  const double = (address: number) => view().getFloat64(address, true);

  function read({ id, family }: Metric, at: number): number {
    return exact && family === "curves"
      ? call("sorted_value", exact.sorted.address, exact.sorted.size, id, at, first, 0)
      : call("value_at", handle, id, at, first);
  }

  function valueFrom(status: number): number | null {
    if (NO_VALUE.includes(status)) return null;
    check(status);
    return double(first);
  }

  function add(name: string, metric: Metric, at: number): void {
    const status = read(metric, at);
    if (status === ERROR["no-propensities"]) return;
    result.metrics[name] = valueFrom(status);
    if (status !== 0) {
      result.notes[name] = explain(status);
    } else if (metric.family === "curves" && !exact) {
      check(call("bounds", handle, metric.id, at, first, second));
      result.bounds[name] = [double(first), double(second)];
    } else if (call("standard_error", handle, metric.id, at, first) === 0) {
      result.standardErrors[name] = double(first);
    }
  }

  for (const metric of Object.values(METRICS)) {
    if (!(families & FAMILY[metric.family])) continue;
    if (metric.argument === "none") {
      add(metric.name, metric, 0);
    } else if (metric.argument === "cutoff") {
      for (const k of cutoffs) add(metric.name.replace(/k$/, String(k)), metric, k);
    } else if (metric.argument === "label") {
      const values = Array.from({ length: labels }, (_, label) => valueFrom(read(metric, label)));
      result.perLabel[metric.name.replace(/^label_/, "")] = values;
    }
  }
  return result;
}

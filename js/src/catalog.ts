import { ARGUMENT, DIRECTION, ERROR, FAMILY, METRIC_INFO } from "./generated/abi.js";
import { call, check, nameOf, text } from "./library.js";
import { withScratch } from "./memory.js";
import { Struct } from "./struct.js";

export type Family = keyof typeof FAMILY;

/** What a program can know about a metric. */
export interface Metric {
  readonly name: string;
  readonly description: string;
  readonly id: number;
  readonly family: Family;
  /** Which way is better. */
  readonly direction: keyof typeof DIRECTION;
  /** What it is read at. */
  readonly argument: keyof typeof ARGUMENT;
}

/** Every metric by its name, as the library lists them. */
export const METRICS: Readonly<Record<string, Metric>> = withScratch(() => {
  const metrics: Record<string, Metric> = {};
  const info = new Struct(METRIC_INFO);
  for (let index = 0; ; index++) {
    const status = call("describe_metric", index, info.address, METRIC_INFO.size);
    if (status === ERROR["unknown-metric"]) return Object.freeze(metrics);
    check(status);
    const name = text(info.get("name"));
    metrics[name] = Object.freeze({
      name,
      description: text(info.get("description")),
      id: info.get("metric"),
      family: nameOf(FAMILY, info.get("family")),
      direction: nameOf(DIRECTION, info.get("direction")),
      argument: nameOf(ARGUMENT, info.get("argument")),
    });
  }
});

import {
  columnsOf,
  type Extras,
  type Flags,
  type PackedBatch,
  packBatch,
  placeOf,
  type Scores,
} from "./batch.js";
import { LabelmeterError } from "./error.js";
import { FAMILY, FAULT } from "./generated/abi.js";
import { call, check } from "./library.js";
import { allocate, ask, withScratch } from "./memory.js";
import { type Options, type PackedOptions, packOptions } from "./options.js";
import { type Result, readResult, type Sorted } from "./result.js";
import { Struct } from "./struct.js";
import { addBatch, checkLabels, createTotals } from "./totals.js";

export interface EvaluateOptions extends Options, Extras {
  /** The number of labels, where no matrix is an array of rows. */
  labels?: number;
}

function sort(labels: number, options: PackedOptions, batch: PackedBatch): Sorted {
  const input = [labels, options.address, batch.address];
  const size = ask((answer) => call("sort_size", ...input, answer));
  const [address, fault] = [allocate(size), new Struct(FAULT)];
  check(call("sort", address, size, ...input, fault.address), placeOf(fault));
  return { address, size };
}

/** Evaluates scores, predicted sets or both against the truth. */
export function evaluate(
  truth: Flags,
  scores: Scores | null,
  { labels: given, predictions, weights, ...rest }: EvaluateOptions = {},
): Result {
  const labels = given ?? columnsOf(truth) ?? columnsOf(scores) ?? columnsOf(predictions);
  if (labels === undefined) {
    throw new LabelmeterError("no-labels", "Pass arrays of rows, or the option labels.");
  }
  checkLabels(labels);
  return withScratch(() => {
    const options = packOptions(rest);
    const batch = packBatch(labels, truth, scores, { predictions, weights });
    if (weights && rest.weightExponent === undefined) {
      const exponent = options.addressOf("weight_exponent");
      check(call("weight_exponent", batch.get("weights"), weights.length, exponent));
      options.set("weighted", 1);
    }

    const families = options.get("families");
    const isExact = families & FAMILY.curves && scores && rest.bins === undefined;
    if (isExact) {
      // An evaluator, which counts the rows, must have some metrics.
      const others = families & ~FAMILY.curves;
      options.set("families", others & ~FAMILY["standard-errors"] ? others : others | FAMILY.five);
    }
    const { handle } = createTotals(labels, options);
    addBatch(handle, batch);
    const exact = isExact ? { families, sorted: sort(labels, options, batch) } : undefined;
    return readResult(handle, exact);
  });
}

// Turns arrays into the library's batch. A cell that C's types cannot hold becomes one that the
// library refuses, so that it names the place.
import { LabelmeterError, type Place } from "./error.js";
import { BATCH, type FAULT, LAYOUT, MATRIX, MISSING, TYPE } from "./generated/abi.js";
import { call, check } from "./library.js";
import { copyIn } from "./memory.js";
import { Struct } from "./struct.js";

/** An array of rows, or all cells in one array, row after row. */
export type Matrix<Cell> = ArrayLike<Cell> | readonly ArrayLike<Cell>[];

/** 0 or 1 for each cell. */
export type Flags = Matrix<number | boolean | null>;

/** `Int8Array`, `Uint8Array` and `Int16Array` hold quantised scores. */
export type Scores = Matrix<number>;

/** What a batch may have beside truth and scores. */
export interface Extras {
  /** The predicted sets, in place of those that a threshold makes of the scores. */
  predictions?: Flags;
  /** One for each row. */
  weights?: ArrayLike<number>;
}

const SCORE_TYPES = {
  Float32Array: [Float32Array, TYPE.f32],
  Float64Array: [Float64Array, TYPE.f64],
  Int8Array: [Int8Array, TYPE.i8],
  Uint8Array: [Uint8Array, TYPE.u8],
  Uint8ClampedArray: [Uint8ClampedArray, TYPE.u8],
  Int16Array: [Int16Array, TYPE.i16],
} as const;
type TypeName = keyof typeof SCORE_TYPES;

const INVALID_FLAG = 2;
const SIZE_MAX = 2 ** 32 - 1;

function toFlag(cell: unknown): number {
  if (cell === 0 || cell === 1 || typeof cell === "boolean") return Number(cell);
  return cell === null || cell === MISSING ? MISSING : INVALID_FLAG;
}

function toNumber(cell: unknown): number {
  return typeof cell === "number" ? cell : Number.NaN;
}

/** Unlike `instanceof`, this knows the arrays of other realms, such as a test runner's. */
function typeName(array: unknown): string | undefined {
  return ArrayBuffer.isView(array) ? (array as Uint8Array)[Symbol.toStringTag] : undefined;
}

function isArray(value: unknown): value is ArrayLike<unknown> {
  return typeof value === "object" && value !== null && "length" in value;
}

function mismatch(reason: string, row?: number): never {
  throw new LabelmeterError("shape-mismatch", reason, { row });
}

/** The length of the first row, if the matrix is an array of rows. */
export function columnsOf(matrix: Matrix<unknown> | null | undefined): number | undefined {
  return isArray(matrix?.[0]) ? matrix[0].length : undefined;
}

/** The runs of cells that make up a matrix: its rows, or itself. */
function runsOf(name: string, matrix: Matrix<unknown>, labels: number): ArrayLike<unknown>[] {
  if (!isArray(matrix)) mismatch(`${name} must be an array.`);
  if (columnsOf(matrix) === undefined) {
    if (matrix.length % labels === 0) return [matrix];
    mismatch(`${name} has ${matrix.length} cells, which are not whole rows of ${labels} labels.`);
  }
  return Array.from(matrix, (row, index) =>
    isArray(row) && row.length === labels
      ? row
      : mismatch(`${name} needs ${labels} labels.`, index),
  );
}

function join(runs: ArrayLike<unknown>[], type: TypeName, convert: (cell: unknown) => number) {
  if (runs.length === 1 && typeName(runs[0]) === type) return runs[0] as Uint8Array;
  const width = runs[0].length;
  const cells = new SCORE_TYPES[type][0](runs.length * width);
  runs.forEach((run, index) => {
    for (let cell = 0; cell < width; cell++) cells[index * width + cell] = convert(run[cell]);
  });
  return cells;
}

/** The type that all runs have, if the library knows it. Doubles hold any other. */
function scoreType(runs: ArrayLike<unknown>[]): TypeName {
  const names = new Set(runs.map((run) => typeName(run) ?? ""));
  const known = [...names].filter((name) => Object.hasOwn(SCORE_TYPES, name)) as TypeName[];
  if (names.size === 1 && known.length === 1) return known[0];
  if (known.some((name) => !name.startsWith("Float"))) {
    throw new LabelmeterError("mixed-score-types", "Quantised rows must all have one type.");
  }
  return "Float64Array";
}

export type PackedBatch = Struct<keyof typeof BATCH.fields>;

/** Writes a batch into scratch memory. */
export function packBatch(
  labels: number,
  truth: Flags,
  scores: Scores | null,
  { predictions, weights, ...unknown }: Extras,
): PackedBatch {
  for (const name of Object.keys(unknown)) {
    throw new LabelmeterError("unknown-option", `A batch has no ${name}.`);
  }
  const batch = new Struct(BATCH);
  check(call("batch_init", batch.address, BATCH.size));

  function put(name: "truth" | "scores" | "predictions", given: Matrix<unknown>): number {
    const runs = runsOf(name, given, labels);
    const type = name === "scores" ? scoreType(runs) : "Uint8Array";
    const cells = join(runs, type, name === "scores" ? toNumber : toFlag);
    const matrix = new Struct(MATRIX, batch.addressOf(name));
    matrix.set("layout", LAYOUT.dense);
    matrix.set("element_type", SCORE_TYPES[type][1]);
    matrix.set("data", copyIn(cells));
    matrix.set("length", cells.length);
    return cells.length / labels;
  }

  const rows = put("truth", truth);
  batch.set("rows", rows);
  const expectRows = (name: string, count: number) =>
    count === rows || mismatch(`truth has ${rows} rows, and ${name} ${count}.`);
  if (scores) expectRows("scores", put("scores", scores));
  if (predictions) expectRows("predictions", put("predictions", predictions));
  if (weights !== undefined) {
    expectRows("weights", weights?.length);
    batch.set("weights", copyIn(Float64Array.from(weights, toNumber)));
  }
  return batch;
}

export function placeOf(fault: Struct<keyof typeof FAULT.fields>): Place {
  const [row, label] = [fault.get("row"), fault.get("column")].map((index) =>
    index === SIZE_MAX ? undefined : index,
  );
  return { row, label };
}

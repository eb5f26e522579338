import type { ERROR } from "./generated/abi.js";

/** A `LABELMETER_ERROR_*` of the C library, such as `"nan-score"`. */
export type ErrorCode = keyof typeof ERROR;

export interface Place {
  row?: number | undefined;
  label?: number | undefined;
}

/** A refused input or request. The call changed nothing. */
export class LabelmeterError extends Error {
  override readonly name = "LabelmeterError";
  readonly code: ErrorCode;
  /** The faulty row of the call's input, from 0, if the fault lies in one. */
  readonly row: number | undefined;
  /** The faulty label, from 0, if the fault lies in one. */
  readonly label: number | undefined;

  constructor(code: ErrorCode, reason: string, { row, label }: Place = {}) {
    const place = Object.entries({ row, label })
      .filter(([, index]) => index !== undefined)
      .map(([name, index]) => `${name} ${index}`)
      .join(", ");
    super(place ? `${place}: ${reason}` : reason);
    this.code = code;
    this.row = row;
    this.label = label;
  }
}

import { allocate, view } from "./memory.js";

export interface Layout<Field extends string> {
  readonly size: number;
  readonly fields: Record<Field, readonly [offset: number, type: string]>;
}

/** A struct of labelmeter.h in the library's memory. */
export class Struct<Field extends string> {
  constructor(
    readonly layout: Layout<Field>,
    readonly address = allocate(layout.size),
  ) {}

  addressOf(field: Field): number {
    return this.address + this.layout.fields[field][0];
  }

  /** An unsigned field, or a pointer. */
  get(field: Field): number {
    return view().getUint32(this.addressOf(field), true);
  }

  set(field: Field, value: number): void {
    if (this.isInteger(field)) view().setUint32(this.addressOf(field), value, true);
    else view().setFloat64(this.addressOf(field), value, true);
  }

  isInteger(field: Field): boolean {
    return this.layout.fields[field][1] !== "double";
  }
}

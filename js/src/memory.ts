// The library has no allocator, so all memory beyond its own is ours: first the states that are in
// use, then the scratch of one call.
//
// A state holds no pointer, so it can live in an array that JavaScript collects, and needs no
// freeing. It is copied in on first use, and out again only when others need the room.
import { LabelmeterError } from "./error.js";
import { check, memory } from "./library.js";

const PAGE = 65536;
const RESIDENT_BYTES = 64 << 20;
const START = memory.buffer.byteLength;

let top = START;
const residents = new Map<State, number>();

/** An evaluator of the C library. */
export interface State {
  /** Out of date while the state is resident. */
  readonly bytes: Uint8Array;
  /** Where in those bytes its handle points. */
  readonly offset: number;
}

export function allocate(size: number): number {
  const address = top;
  const end = address + Math.ceil(size / 16) * 16;
  if (end > memory.buffer.byteLength) {
    try {
      memory.grow(Math.ceil((end - memory.buffer.byteLength) / PAGE));
    } catch {
      throw new LabelmeterError("size-overflow", `WebAssembly has no room for ${size} more bytes.`);
    }
  }
  top = end;
  return address;
}

/** Views last until the next allocation. */
export function bytesAt(address: number, size: number): Uint8Array {
  return new Uint8Array(memory.buffer, address, size);
}

let cachedView = new DataView(memory.buffer);

export function view(): DataView {
  if (cachedView.buffer !== memory.buffer) cachedView = new DataView(memory.buffer);
  return cachedView;
}

export function copyIn(array: ArrayBufferView): number {
  const address = allocate(array.byteLength);
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  bytesAt(address, bytes.length).set(bytes);
  return address;
}

/** The size or pointer that a function writes to the address that it is given. */
export function ask(write: (address: number) => number): number {
  const address = allocate(4);
  check(write(address));
  return view().getUint32(address, true);
}

function evictAll(): void {
  for (const [{ bytes }, address] of residents) bytes.set(bytesAt(address, bytes.length));
  residents.clear();
  top = START;
}

function handleOf(state: State): number {
  const address = residents.get(state) ?? copyIn(state.bytes);
  residents.set(state, address);
  return address + state.offset;
}

/** Runs `body` with the handles of these states, and frees what it allocates. */
export function withStates<T>(states: State[], body: (...handles: number[]) => T): T {
  const absent = states.filter((state) => !residents.has(state));
  const needed = absent.reduce((sum, { bytes }) => sum + bytes.length, 0);
  if (needed > 0 && top - START + needed > RESIDENT_BYTES) evictAll();
  const handles = states.map(handleOf);
  const mark = top;
  try {
    return body(...handles);
  } finally {
    top = mark;
  }
}

/** Runs `body`, and frees what it allocates. */
export function withScratch<T>(body: () => T): T {
  return withStates([], body);
}

/** One result. Speeds are ratios to a baseline measured in the same run, so they carry over between machines. */
export interface Figure {
  name: string;
  value: number;
  unit: string;
  target?: string;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

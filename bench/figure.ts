/** One result. Speeds are ratios to a baseline measured in the same run, so they carry over between machines. */
export interface Figure {
  name: string;
  value: number;
  unit: string;
  /** The first and third quartiles, where the value is a median of pairs. */
  spread?: [number, number];
  target?: string;
}

export const range = (length: number) => Array.from({ length }, (_, index) => index);

function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * share)] ?? Number.NaN;
}

export const median = (values: number[]) => quantile(values, 0.5);

export function typical(values: number[]): Pick<Figure, 'value' | 'spread'> {
  return { value: median(values), spread: [quantile(values, 0.25), quantile(values, 0.75)] };
}

export function describeFigure({ name, value, unit, spread, target }: Figure): string {
  const short = (number: number) => Number(number.toPrecision(3));
  const quartiles = spread && `[${spread.map(short).join(' to ')}]`;
  return [`${name}:`, short(value), unit, quartiles, target && `(target: ${target})`]
    .filter((part) => part === 0 || part)
    .join(' ');
}

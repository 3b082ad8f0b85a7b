const brand = Symbol.for('carryon.error');

/** A failure that the user can act on: `message` names the cause and `remedy` says what to do. */
export class CarryonError extends Error {
  override readonly name = 'CarryonError';
  readonly [brand] = true;

  constructor(
    /** Stable across releases, unlike the wording. */
    readonly code: string,
    message: string,
    readonly remedy: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  /** Unlike `instanceof`, this also recognises errors from a second copy of the package. */
  static is(error: unknown): error is CarryonError {
    return error instanceof Error && brand in error;
  }
}

/** One line for a person about anything that was thrown. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return 'remedy' in error ? `${error.message} ${error.remedy}` : error.message;
}

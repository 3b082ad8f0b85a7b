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

/** The system's refusals in words, by their codes. Each is given the path, or "it". */
const REFUSALS: Record<string, (path: string, call: string) => string> = {
  ENOENT: (path, call) => `${path} ${call.startsWith('spawn') ? 'was not found on the PATH' : 'does not exist'}`,
  ENOTDIR: (path) => `a part of the path ${path} is a file, not a folder`,
  EEXIST: (path, call) => `${path} ${call === 'mkdir' ? 'is a file, not a folder' : 'exists already'}`,
  EISDIR: (path) => `${path} is a folder, not a file`,
  EACCES: (path) => `you have no permission to use ${path}`,
  EPERM: (path) => `the system does not permit that use of ${path}`,
  EROFS: (path) => `${path} is on a disk that is read-only`,
  ENOSPC: () => 'the disk is full',
  EDQUOT: () => 'your share of the disk is used up',
  EMFILE: () => 'too many files are open',
  ELOOP: (path) => `${path} is a link that leads back to itself`,
  ENAMETOOLONG: (path) => `the name ${path} is too long`,
};

/** One line for a person about anything that was thrown. A refusal by the system is a clause, with no full stop. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if ('remedy' in error) return `${error.message} ${error.remedy}`;
  const { code = '', syscall, path = 'it' }: Error & { code?: string; syscall?: string; path?: string } = error;
  // A socket's errors have the same codes, and name an address.
  return (syscall && !('address' in error) && REFUSALS[code]?.(path, syscall)) || error.message;
}

export type VaultErrorCode = 'key-missing' | 'key-invalid' | 'key-mismatch' | 'unsupported-version';

/** The vault cannot be opened, and nothing in it has been changed. */
export class VaultError extends Error {
  override readonly name = 'VaultError';
  readonly code: VaultErrorCode;
  /** What the user can do about it. */
  readonly remedy: string;

  constructor(code: VaultErrorCode, message: string, remedy: string) {
    super(message);
    this.code = code;
    this.remedy = remedy;
  }
}

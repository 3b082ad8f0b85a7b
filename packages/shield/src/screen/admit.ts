/** Asks the user a question, and gives their answer. */
export type Consent = (question: string) => boolean | Promise<boolean>;

export type Admission<Input> =
  | { readonly input: Input; readonly refusal?: undefined }
  /** `refusal` is for the model, in place of the tool's result. */
  | { readonly refusal: string; readonly input?: undefined };

interface Decision {
  readonly type: string;
  readonly value?: unknown;
  readonly reason?: string;
  readonly granted?: boolean;
}

const NO_CONSENT =
  'carryon: the user has not agreed to give this call the real value of a secret, so nothing was done. ' +
  'Use the variable or the file that holds the secret, or leave it out.';

/**
 * Carries out a screen's verdicts, or the engine's effects, on a call's input or a prompt. Where they need the user's
 * consent, it is refused unless `consent` gives that or a grant covers it.
 */
export async function admit<Input>(
  input: Input,
  verdicts: readonly Decision[],
  consent?: Consent,
): Promise<Admission<Input>> {
  const denial = verdicts.find(({ type }) => type === 'deny');
  if (denial) return { refusal: denial.reason ?? '' };
  for (const { type, granted, reason = '' } of verdicts)
    if (type === 'ask' && !granted && (await consent?.(reason)) !== true) return { refusal: NO_CONSENT };
  const rewrite = verdicts.find(({ type }) => type === 'rewrite');
  return { input: rewrite ? (rewrite.value as Input) : input };
}

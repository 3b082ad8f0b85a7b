import fc from 'fast-check';

/** `npm run faults` sets both. Otherwise every run tries the same few cases. */
export const SEED = Number(process.env.FAULT_SEED ?? 1);
export const IS_LONG = process.env.FAULT_RUN === 'long';

fc.configureGlobal({ seed: SEED, numRuns: IS_LONG ? 1000 : 60 });

/** fast-check, seeded. */
export { fc };

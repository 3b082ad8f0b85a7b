/** Raised only by a change that an older adapter or engine could not follow. */
export const PROTOCOL_VERSION = 1;

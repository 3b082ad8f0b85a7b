import { shortId } from '@carryon/core';

/** With fewer, a whole id leaves a list little room for anything else. */
const COLUMNS_FOR_WHOLE_IDS = 120;

/** As much of a session's id as is worth typing. Only the ids that agents make up differ in their start. */
export const typedId = (id: string) => (/^(?:[\da-f]{8}-|ses_)/.test(id) ? shortId(id) : id);

/** A session's id for a list: whole, unless the terminal is narrow. */
export const listedId = (id: string) =>
  (process.stdout.columns || Infinity) < COLUMNS_FOR_WHOLE_IDS ? typedId(id) : id;

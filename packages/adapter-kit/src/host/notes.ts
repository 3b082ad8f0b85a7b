const NOTE = /\n*<carryon-note>\n[\s\S]*\n<\/carryon-note>$/;

/** Labels text that is added to a tool's result or to a summary, so that it is not taken for part of that. */
export const asNote = (text: string) => `<carryon-note>\n${text}\n</carryon-note>`;

/** `text` without the notes at its end, which a reader leaves out. */
export const withoutNotes = (text: string) => text.replace(NOTE, '');

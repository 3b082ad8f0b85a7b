/** The YAML and Markdown parsers are slow to load, and most projects have no entries or plans for them to read. */
export const loadLibrary = () => import('./index.ts');

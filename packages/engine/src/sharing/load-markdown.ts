/** Its YAML and Markdown parsers are slow to load, and a hook would pay that for every event. */
export const loadMarkdown = () => import('./markdown.ts');

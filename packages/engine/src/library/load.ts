/** The YAML and Markdown parsers are slow to load, and a hook would pay that for every event. */
export const loadKnowledge = () => import('../features/knowledge/index.ts');

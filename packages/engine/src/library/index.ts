export { changedSince } from '@carryon/memory/internal/knowledge';
export { activePlan } from './active-plan.ts';
export { searchKnowledge, showKnowledge } from './find.ts';
export { openLibrary } from './library.ts';
export { dropKnowledgeVectors, embedKnowledge, unembeddedKnowledge } from './vectors.ts';

/** Some open models put their reasoning before the answer. */
export const withoutThoughts = (answer: string) => answer.replace(/^\s*<think>.*?<\/think>/s, '').trim();

/** A page has its title already, and models add one whatever they are told. */
export const withoutTitle = (markdown: string) => markdown.replace(/^# .*\s+/, '');

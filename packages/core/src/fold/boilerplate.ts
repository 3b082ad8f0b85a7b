/** What harnesses add around a text for the context that it was first given to. No successor needs it. */
const ADDITIONS = [
  /\nagentId: .*|<usage>[^<]*<\/usage>/g,
  /\n{1,2}If you need specific details from before (?:exiting plan mode|compaction)\b.*/g,
  /\nPlease continue the conversation from where we left.*/g,
];

export function withoutBoilerplate(text: string): string {
  return ADDITIONS.reduce((rest, addition) => rest.replace(addition, ''), text);
}

/** A summary may begin with the model's working, which it then repeats. */
export function summaryIn(text: string): string {
  return withoutBoilerplate(text.slice(Math.max(0, text.search(/(?<=^(?:Summary:|<summary>)\n)/m))));
}

/**
 * `text.charCodeAt(index)` for hot loops. Strings come in many internal shapes, and looking the method up on
 * each of them costs several times as much as reading the character.
 */
export function codeAt(text: string, index: number): number {
  return String.prototype.charCodeAt.call(text, index);
}

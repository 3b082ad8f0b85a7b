import ignore from 'ignore';

/**
 * Reads an ignore file, which has the syntax of `.gitignore`. The result tests a POSIX or Windows path relative to
 * the file's folder; a path outside that folder is never ignored.
 */
export function parseIgnoreFile(text: string): (relativePath: string) => boolean {
  const patterns = ignore({ ignorecase: false }).add(text);
  return (relativePath) => {
    const path = relativePath.replaceAll('\\', '/').replace(/^(?:\.\/)+/, '');
    const leavesFolder = /^[A-Za-z]:|(?:^|\/)\.\.(?:\/|$)/.test(path);
    return !leavesFolder && ignore.isPathValid(path) && patterns.ignores(path);
  };
}

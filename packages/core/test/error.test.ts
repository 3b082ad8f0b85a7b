import { expect, it } from 'vitest';
import { describeError } from '../src/index.ts';

it.each([
  [{ code: 'ENOENT', syscall: 'spawn git', path: 'git' }, 'git was not found on the PATH'],
  [{ code: 'ENOENT', syscall: 'open', path: '/a' }, '/a does not exist'],
  [{ code: 'EACCES', syscall: 'open', path: '/a' }, 'you have no permission to use /a'],
  [{ code: 'EISDIR', syscall: 'read' }, 'it is a folder, not a file'],
  [{ code: 'EROFS', syscall: 'mkdir', path: '/a' }, '/a is on a disk that is read-only'],
  [{ code: 'ENOSPC', syscall: 'write' }, 'the disk is full'],
  [{ code: 'ENOENT', syscall: 'connect', address: '/a' }, 'as it was'],
  [{ code: 'EIO', syscall: 'read' }, 'as it was'],
])('puts %j into words', (fields, words) => {
  expect(describeError(Object.assign(new Error('as it was'), fields))).toBe(words);
});

import type { Call } from '../call.ts';
import { Options } from '../options.ts';
import type { Rule } from '../rule.ts';

/** The root, a home, the current folder or its parent, all that is in one of those, or a repository's history. */
const EVERYTHING = /^(?:(?:\/|~|\$\{?(?:HOME|PWD)\}?|\.\.?)\/*\*?|\*|(?:.*\/)?\.git\/*)$/;

function removesTree({ program, args }: Call): boolean {
  if (/^(?:rimraf|del-cli|premove)(?:@|$)/.test(program)) return args.some((arg) => !arg.startsWith('-'));
  const given = (pattern: RegExp) => args.some((arg) => pattern.test(arg));
  if (/^(?:remove-item|ri|del|erase|rd|rmdir)$/.test(program))
    return (given(/^-r(?:ec\w*)?$/i) && given(/^-fo\w*$/i)) || (given(/^\/s$/i) && given(/^\/q$/i));
  if (!/^g?rm$/.test(program)) return false;
  const options = new Options(args);
  if (options.has('--help', '--version') && !options.has('--verbose')) return false;
  const isSweeping = options.has('-f', '--force') || options.operands.some((path) => EVERYTHING.test(path));
  return options.has('-r', '-R', '--recursive') && isSweeping;
}

const FIND_TAKES_A_VALUE = /^-(?:i?(?:name|path|wholename|regex|lname)|printf)$/;

function deletesFound({ program, args, fedBy }: Call): boolean {
  if (/^g?find$/.test(program))
    return args.some((arg, index) => arg === '-delete' && !FIND_TAKES_A_VALUE.test(args[index - 1] ?? ''));
  return /^(?:g?rm|unlink|shred)$/.test(program) && fedBy.some((each) => /^(?:g?find|fd|fdfind)$/.test(each));
}

/** Devices have too many names to list, so this lists what else is under /dev. */
const DEVICE =
  /^\/+dev\/+(?!(?:null|zero|full|u?random|std(?:in|out|err)|console|kmsg|ptmx)$|tty|cu\.|(?:fd|pts|shm|tcp|udp|mqueue)(?:\/|$))./;
const isDevice = (path: string | undefined) => DEVICE.test(path ?? '');

function writesDevice({ program, args, writes }: Call): boolean {
  if (writes.some(isDevice)) return true;
  const options = new Options(args);
  const namesDevice = options.operands.some(isDevice);
  if (/^(?:g?dd|dcfldd)$/.test(program)) return args.some((arg) => arg.startsWith('of=') && isDevice(arg.slice(3)));
  if (/^(?:cp|ddrescue)$/.test(program))
    return isDevice(options.operands[program === 'cp' ? options.operands.length - 1 : 1]);
  if (program === 'wipefs')
    return namesDevice && options.has('-a', '-o', '--all', '--offset') && !options.has('-n', '--no-act');
  if (/^(?:[cs]?fdisk|s?gdisk|parted)$/.test(program))
    return (
      namesDevice && !options.has('-l', '-p', '--list', '--print', '--dump') && options.operands.at(-1) !== 'print'
    );
  if (program === 'diskutil') return /erase|^(?:zero|random|partition)disk|^reformat/i.test(args[0] ?? '');
  if (program === 'cryptsetup') return namesDevice && args.some((arg) => /^(?:luksFormat|erase)$/.test(arg));
  return (
    namesDevice && /^(?:mkfs(?:\..+)?|mke2fs|mkswap|mkdosfs|newfs\w*|tee|shred|blkdiscard|pvcreate)$/.test(program)
  );
}

export const FILE_RULES: Rule[] = [
  {
    id: 'remove-tree',
    harm: 'remove a whole tree of files, with no way back',
    safer: 'Remove files by name, use `git rm -r` for tracked ones, or move the folder aside.',
    matches: removesTree,
  },
  {
    id: 'find-delete',
    harm: 'delete whatever the search happens to match',
    safer: 'List the matches first, then remove those that you mean by name.',
    matches: deletesFound,
  },
  {
    id: 'block-device',
    harm: 'overwrite a disk',
    safer: 'Write to an image file, and leave the device to the user.',
    matches: writesDevice,
  },
];

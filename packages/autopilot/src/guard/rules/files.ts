import type { Call } from '../call.ts';
import { Options } from '../options.ts';
import type { Rule } from '../rule.ts';

/** The root, a home, the current folder or one above it, the repository, or all that is in one of those. */
const EVERYTHING =
  /^(?=.)(?:~|\$\{?(?:HOME|PWD)\}?|\$\((?:pwd|git rev-parse --show-toplevel)\)|`pwd`)?(?:\/|\.\.?(?=\/|$))*(?:\.?\*|\*\*(?:\/\*)?|\*\/)?$/;
const HISTORY = /(?:^|\/)\.git(?:\/+(?:objects|refs|\*))?\/*$/;

function removesTree({ program, args }: Call): boolean {
  if (/^(?:rimraf|del-cli|premove)(?:@|$)/.test(program)) return args.some((arg) => !arg.startsWith('-'));
  const given = (pattern: RegExp) => args.some((arg) => pattern.test(arg));
  if (/^(?:remove-item|ri|del|erase|rd|rmdir)$/.test(program))
    return (given(/^-r(?:ec\w*)?$/i) && given(/^-fo\w*$/i)) || (given(/^\/s$/i) && given(/^\/q$/i));
  if (!/^g?rm$/.test(program)) return false;
  const options = new Options(args);
  if (options.has('--help', '--version') && !options.has('--verbose')) return false;
  const sweeping = options.operands.filter((path) => EVERYTHING.test(path) || HISTORY.test(path));
  if (!options.has('-r', '-R', '--recursive')) return sweeping.some((path) => path.endsWith('*'));
  return options.has('-f', '--force') || sweeping.length > 0;
}

const RSYNC_VALUED = '-B -e -f -M -T --exclude --filter --include --rsh';

function mirrors({ program, args }: Call): boolean {
  const options = new Options(args, program.endsWith('rsync') ? RSYNC_VALUED : '');
  if (options.has('-n', '--dry-run', '--dryrun', '--list-only', '--help')) return false;
  const names = (...words: string[]) => words.some((word) => options.operands.includes(word));
  switch (program) {
    case 'rsync':
    case 'openrsync':
      return args.some((arg) => /^--(?:del$|delete|remove-s)/.test(arg));
    case 'rclone':
      return names('sync', 'purge', 'delete');
    case 'robocopy':
      return args.some((arg) => /^\/+(?:mir|purge)$/i.test(arg)) && !args.some((arg) => /^\/+l$/i.test(arg));
    case 'aws':
      return names('s3') && (options.has('--delete') || (names('rm', 'rb') && options.has('--recursive', '--force')));
    case 'gsutil':
      return (names('rsync') && options.has('-d')) || (names('rm') && options.has('-r', '-R'));
    default:
      return /^g?tar$/.test(program) && args.includes('--recursive-unlink');
  }
}

export const REMOVERS = /^(?:g?rm|unlink|shred|truncate)$/;
const FIND_TAKES_A_VALUE = /^-(?:i?(?:name|path|wholename|regex|lname)|printf)$/;

function deletesFound({ program, args, fedBy }: Call): boolean {
  if (/^g?find$/.test(program))
    return args.some((arg, index) => arg === '-delete' && !FIND_TAKES_A_VALUE.test(args[index - 1] ?? ''));
  return REMOVERS.test(program) && fedBy.includes('found');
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
    id: 'sync-delete',
    harm: 'delete files on one side of a copy',
    safer: 'Copy without deleting, or into a new folder. A dry run shows what would go.',
    matches: mirrors,
  },
  {
    id: 'block-device',
    harm: 'overwrite a disk',
    safer: 'Write to an image file, and leave the device to the user.',
    matches: writesDevice,
  },
];

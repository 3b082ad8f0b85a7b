import { formatOf } from '../spelling/format.ts';
import { inXml } from '../spelling/write.ts';
import { placeInDotenv } from './dotenv.ts';
import { stringAround } from './languages.ts';
import { around, layer, lineAround, type Place, unclear, without } from './place.ts';
import { placeInShell } from './shell.ts';
import { placeInValue } from './values.ts';
import { placeInYaml } from './yaml.ts';

const XML = layer('XML', inXml);
const CDATA = without('a CDATA section', /]]>/);
const INI = without('an INI file, whose readers differ on quotes, comments and %', /[;#%"\\\n]|^['\s]|\s$/);
const PROPERTIES = layer('a properties file', (text) =>
  text
    .replace(/\\|^ /g, '\\$&')
    .replace(/[^ -~]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`),
);
const NETRC = without('a netrc file, whose readers differ on quotes', /[\s"'\\]|^#/);
const PGPASS = layer('a password file', (text) => text.replace(/[\\:]/g, '\\$&'));

/** Where a marker stands in all or part of a file. `format` is for a part, whose beginning tells nothing. */
export function placeInFile(path: string, text: string, marker: string, format = formatOf(path, text)): Place {
  const line = lineAround(text, marker);
  switch (format) {
    case 'dotenv':
      return placeInDotenv(text, marker);
    case 'yaml':
    case 'compose':
      return placeInYaml(text, marker, format === 'compose');
    case 'netrc':
      return [NETRC];
    case 'shell':
      return placeInShell(text, marker, placeInFile);
    case 'xml': {
      const { before } = around(text, marker);
      if (before.lastIndexOf('<script') > before.lastIndexOf('</script')) return [unclear('a script in a page')];
      const content = line.split(/[<>"]/).find((part) => part.includes(marker)) ?? marker;
      return [
        ...placeInValue(content, marker),
        before.lastIndexOf('<![CDATA[') > before.lastIndexOf(']]>') ? CDATA : XML,
      ];
    }
    case 'ini':
      return [...placeInValue(line, marker), INI];
    case 'properties':
      return [...placeInValue(line, marker), PROPERTIES];
    case 'pgpass':
      return [PGPASS];
    case 'text':
      return placeInValue(line, marker);
    case 'unknown':
      return [...placeInValue(line, marker), unclear('a kind of file whose quoting carryon does not know')];
    default: {
      const { content, layer } = stringAround(format, text, marker);
      return [...placeInValue(content, marker), layer];
    }
  }
}

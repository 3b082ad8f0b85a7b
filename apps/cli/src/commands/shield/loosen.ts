import { CarryonError } from '@carryon/core';
import { findPlaceholders } from '@carryon/shield';
import { Command, InvalidArgumentError } from '@commander-js/extra-typings';
import { carryon } from '../../carryon.ts';
import { print } from '../../output.ts';

/** The braces may be left out, as some shells would expand them. */
function parsePlaceholder(text: string): string {
  const [placeholder] = findPlaceholders(`{{${text.replace(/^\{+|\}+$/g, '')}}}`);
  // Commander would repeat the argument in its message, and a mistaken one may be the secret itself.
  if (!placeholder)
    throw new CarryonError(
      'usage',
      'That is not a placeholder.',
      'Give one from `carryon shield list`, such as GITHUB_TOKEN_1a2b3c4d.',
    );
  return placeholder;
}

function parseProgram(text: string): string {
  if (!/^\S+$/.test(text)) throw new InvalidArgumentError('Give one word, as it stands at the start of the command.');
  return text;
}

export const allow = new Command('allow')
  .description('Stop masking a value in this project, as it is no secret')
  .argument('<placeholder>', 'its placeholder', parsePlaceholder)
  .option('--undo', 'mask it again')
  .action(async (placeholder, { undo }) => {
    const isKnown = await carryon.shield.allow(placeholder, { undo });
    if (undo) print(`${placeholder} is masked again.`);
    else if (isKnown) print(`The value behind ${placeholder} is no longer masked in this project.`);
    else print(`${placeholder} stands for nothing in this project, so from now on it may be written as plain text.`);
  });

export const grant = new Command('grant')
  .description('Let the agent give one secret to one program without being asked, for unattended runs')
  .argument('<placeholder>', "the secret's placeholder", parsePlaceholder)
  .argument('<program>', 'the program, such as curl, or mcp:NAME for an MCP server', parseProgram)
  .option('--undo', 'ask again')
  .action(async (placeholder, program, { undo }) => {
    await carryon.shield.grant(placeholder, program, { undo });
    print(
      undo
        ? `You will be asked before ${program} gets ${placeholder}.`
        : `${program} may be given ${placeholder}, where your permission rules allow the call.`,
    );
  });

export const trust = new Command('trust')
  .description(
    'Let this repository exempt values from masking, with its present .carryon/shieldignore and its carryon:allow comments',
  )
  .option('--undo', 'ignore its exemptions again')
  .action(async ({ undo }) => {
    await carryon.shield.trust({ undo });
    print(undo ? 'This repository can no longer loosen the shield.' : 'Trusted, until .carryon/shieldignore changes.');
  });

import { cloudRules } from './cloud.ts';
import { contextRules } from './context.ts';
import { dataRules } from './data.ts';
import { developmentRules } from './development.ts';
import { keyRules } from './key.ts';
import { messagingRules } from './messaging.ts';
import { modelRules } from './model.ts';
import { monitoringRules } from './monitoring.ts';
import { paymentRules } from './payment.ts';
import type { Rule } from './rule.ts';

const structure = (id: string, format: string): Rule => ({ type: 'structure', id, format });

/** Every built-in rule. Where two find the same text, the earlier one names it. */
export const rules: readonly Rule[] = [
  ...cloudRules,
  ...modelRules,
  ...developmentRules,
  ...paymentRules,
  ...messagingRules,
  ...monitoringRules,
  ...dataRules,
  ...keyRules,
  structure('private-key', 'Body of a PEM, OpenSSH, PGP, SSH2, PuTTY or OpenVPN private key, with or without armour'),
  structure('bip39-phrase', 'BIP 39 English recovery phrase with a valid checksum'),
  structure('bitcoin-key', 'Bitcoin private key in wallet import format, with a valid checksum'),
  structure('discord-token', 'Discord bot token'),
  ...contextRules,
  structure('cookie', 'Session value in a Cookie or Set-Cookie header (RFC 6265)'),
  structure('kubernetes-secret', 'Values under data or stringData of a Kubernetes Secret'),
  structure('password', 'Value assigned to a name such as password or secret'),
  structure('api-key', 'Random value assigned to a name such as API key, token or credential'),
  structure('prefixed-token', 'Random value behind a short prefix, the convention that most vendors follow'),
];

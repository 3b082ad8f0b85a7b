import { DIGITS, LOWER, type Random, UPPER } from '../random.ts';

export type Make = (random: Random) => string;

const ALNUM = UPPER + LOWER + DIGITS;
const WORDS = 'amber basil cedar dingo ember fjord gecko heron igloo jumbo koala lemur mango otter'.split(' ');
const word: Make = (r) => r.pick(WORDS);
const capital: Make = (r) => word(r).replace(/./, (letter) => letter.toUpperCase());
const digits = (r: Random, length: number) => r.from(DIGITS)(length);

/** Passwords as people and their managers make them. None holds a quote, a space or a separator of fields. */
export const PASSWORDS: Make[] = [
  (r) => r.alnum(12 + r.int(12)),
  (r) => r.alnum(2) + r.from(`${ALNUM}!#$%^*!#$%^*_-+.?~`)(12) + r.alnum(2),
  (r) => `${capital(r)}${digits(r, 4)}${r.pick('!#*')}`,
  (r) => `${capital(r)}-${word(r)}-${capital(r)}${digits(r, 1)}`,
  (r) => `${word(r)}${digits(r, 3)}`,
  (r) => `${capital(r).replace(/[aeo]/, '3')}_${word(r)}${digits(r, 2)}`,
];

/** Keys of vendors that have no rule. */
export const KEYS: Make[] = [
  (r) => r.hex(r.pick([32, 40, 64])),
  (r) => r.alnum(24 + r.int(24)),
  (r) => r.uuid(),
  (r) => r.bytes(32).toString('base64'),
  (r) => r.bytes(30).toString('base64url'),
  (r) => `${r.from(LOWER)(3)}_${r.pick(['live', 'prod', 'sk'])}_${r.alnum(32)}`,
  (r) => r.from(UPPER + DIGITS)(24),
];

export const PASSWORD_NAMES = 'password,db password,smtp pass,admin pwd,ldap bind pw,passphrase,root passwd'.split(',');
export const KEY_NAMES = [
  ...'api key,acme api key,client secret,access token,webhook secret,signing key,encryption key'.split(','),
  ...'zentro token,app secret,license key,master key,refresh token,consumer secret,private key'.split(','),
];

import { alnum, base58, base64, hex, lower, named, type Rule, token, upper, urlSafe } from './rule.ts';

/** Private keys, wallet keys and signed tokens. */
export const keyRules: readonly Rule[] = [
  token(
    'jwt',
    'JSON Web Token (RFC 7519), signed or encrypted',
    'eyJ ewog',
    `${urlSafe('10,4000')}={0,2}\\.(?:${urlSafe('3,16000')}={0,2}\\.${urlSafe('16,')}|\\.${urlSafe('16,22')}\\.${urlSafe('16,')})(?:\\.${urlSafe('16,')}){0,2}`,
  ),
  token('paseto', 'PASETO local token', 'v2.local. v3.local. v4.local.', urlSafe('60,')),
  token('age-key', 'age identity', 'AGE-SECRET-KEY-1', upper(58)),
  token(
    'rsa-key',
    'PKCS #1 private key in base64, without armour',
    'MII',
    `${alnum(2)}[AQgw]IBAAK[BC]${base64('100,')}`,
  ),
  token(
    'pkcs8-key',
    'PKCS #8 RSA private key in base64, without armour',
    'MII',
    `${alnum(2)}[AQgw]IBADANBgkq${base64('100,')}`,
  ),
  token(
    'ec-key',
    'SEC 1 or PKCS #8 elliptic-curve key in base64, without armour',
    'MHcCAQEE MHQCAQEE MIGkAgEBBD MIGHAgEAMBMG MIGTAgEAMBMG',
    base64('100,'),
  ),
  token('ed25519-key', 'PKCS #8 Ed25519 or X25519 key in base64, without armour', 'MC4CAQAwBQYDK2V', base64(49)),
  token('openssh-key', 'OpenSSH private key in base64, without armour', 'b3BlbnNzaC1rZXktdjE', base64('100,')),
  token('extended-private-key', 'BIP 32 extended private key', 'xprv yprv zprv tprv', base58(107)),
  token('nostr-key', 'Nostr secret key (NIP-19)', 'nsec1', lower(58)),
  token('sui-key', 'Sui private key (SIP-15)', 'suiprivkey1', lower(59)),
  token('aptos-key', 'Aptos private key (AIP-80)', 'ed25519-priv-0x secp256k1-priv-0x', hex(64)),
  token('tezos-key', 'Tezos Ed25519 secret key', 'edsk', base58('50,94')),
  token('nats-seed', 'NATS user, account or operator NKey seed', 'SUA SAA SOA', '[A-Z2-7]{55}'),
  token('django-key', 'Django generated SECRET_KEY', 'django-insecure-', '[a-z0-9!@#$%^&*(_=+)-]{50}'),
  named('ethereum-key', 'Ethereum account private key', 'eth wallet deployer signer', `(?:0x)?${hex(64)}`),
  named('solana-key', 'Solana keypair in base58', 'solana wallet', base58('87,88')),
  named('laravel-key', 'Laravel application key', 'app', `base64:${base64(43)}`),
];

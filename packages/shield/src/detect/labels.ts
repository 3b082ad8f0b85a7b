import { ruleForNamedValue } from './named-values.ts';
import { matchAt, type Report } from './span.ts';

/** Words for a password or key in other languages, where they cannot be part of an identifier. */
const LABELS = [
  ...'contraseña|mot de passe|hasło|lösenord|şifre|jelszó|mật khẩu|kata sandi|schlüssel|clave'.split('|'),
  ...'пароль токен ключ κωδικός パスワード トークン 비밀번호 סיסמה पासवर्ड รหัสผ่าน'.split(' '),
  'كلمة المرور',
].flatMap((label) => [label, label.charAt(0).toUpperCase() + label.slice(1)]);
/** A keyword needs three characters, so these take the one after them. */
const SHORT_LABELS = '密码 密碼 口令 密钥 秘钥 令牌 암호'.split(' ');

export const LABEL_KEYWORDS = [
  ...new Set(LABELS),
  ...SHORT_LABELS.flatMap((label) => [...'：:=是为為 "*'].map((next) => label + next)),
];

/** A few words may say what the password is for. */
const VALUE =
  /(?:mot de passe|mật khẩu|kata sandi|كلمة المرور|[^\s:：=]{2,12}?)(?:(?: [\p{L}\d.@_-]{1,24}){1,6}(?= ?[:：]| [—-] ))?["'*]{0,2}(?: ?[:：=]|[是为為は는은][:：]?| (?:es|est|ist|—|-) )\*{0,2} {0,8}["'`「]?([!#-&(-[\]-_a-~]{6,200})/iuy;

/** Judges the value after the label at `index`. Returns the offset up to which nothing is left to find. */
export function findLabelled(text: string, index: number, report: Report): number {
  const written = matchAt(VALUE, text, index)?.[1];
  if (!written) return index;
  const start = VALUE.lastIndex - written.length;
  const value = written.replace(/[.,;]$/, '');
  const ruleId = ruleForNamedValue('', 'password', value, 'loose');
  if (ruleId) report(ruleId, start, start + value.length);
  return start;
}

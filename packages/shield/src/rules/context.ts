import type { ContextRule } from './rule.ts';

type Fields = Omit<ContextRule, 'type' | 'origin'>;
const chosen = (fields: Fields): ContextRule => ({ type: 'context', origin: 'chosen', ...fields });
const generated = (fields: Fields): ContextRule => ({ type: 'context', origin: 'generated', ...fields });

const WORD = String.raw`[^\s"'\x60\\\x1b]{3,256}`;
const QUOTED = String.raw`(?:"([^"\n]{3,256})"|'([^'\n]{3,256})')`;
const ARGUMENT = `(?:${QUOTED}|(?!-)(${WORD}))`;
/** The rest of a shell command up to the start of a later argument, across continued lines. */
const ARGUMENTS = String.raw`(?= )(?:[^\n|;&]|\\\r?\n){0,300}?[ \t]`;

/** Secrets in URLs, headers, commands and configuration syntax. */
export const contextRules: readonly ContextRule[] = [
  chosen({
    id: 'url-password',
    format: 'Password in the user information of a URL (RFC 3986)',
    keywords: ['://'],
    pattern: String.raw`://[^\s:/"'<>]{0,128}:(?!\d{1,5}[/?#,;)])((?:(?!://)[^\s"'\x60<>\\@]){1,256}(?:@[^\s"'\x60<>\\@/,;]{1,64}){0,3})@[\w[$({/]`,
    example: 'postgres://app:<secret>@db.internal/app',
  }),
  generated({
    id: 'url-token',
    format: 'Token as the user of a Git or HTTP URL',
    keywords: ['://'],
    pattern: String.raw`://([\w-]{20,256})(?::(?:x-oauth-basic)?)?@(?![\w.-]{0,60}sentry)\w`,
    example: 'https://<secret>@git.internal/app.git',
  }),
  chosen({
    id: 'go-mysql-password',
    format: 'Go MySQL driver data source name',
    keywords: ['@tcp('],
    pattern: String.raw`(?<=\w:([^\s:"'\x60]{3,128}))@tcp\(`,
    example: 'app:<secret>@tcp(db:3306)/shop',
  }),
  chosen({
    id: 'oracle-password',
    format: 'Oracle JDBC thin URL',
    keywords: [':thin:'],
    pattern: String.raw`:thin:\w{1,64}/([^\s@]{3,128})@`,
    example: 'jdbc:oracle:thin:app/<secret>@db:1521/shop',
  }),
  generated({
    id: 'url-signature',
    format: 'Signature of an Azure SAS, S3 or Cloud Storage signed URL',
    keywords: ['sig=', 'Signature='],
    pattern: String.raw`(?<=[?&;]|, |X-Amz-|X-Goog-)(?:sig|Signature)=([\w%+/=-]{24,512})`,
    example: 'https://files.internal/a?sv=2022-11-02&sig=<secret>',
  }),
  generated({
    id: 'url-key',
    format: 'API key in a query string',
    keywords: ['?key=', '&key=', 'appid='],
    pattern: String.raw`(?:[?&]key|(?<=[?&])appid)=([\w-]{24,256})(?![\w/.-])`,
    example: 'https://api.internal/v1?key=<secret>',
  }),
  generated({
    id: 'slack-webhook',
    format: 'Slack incoming webhook, workflow or trigger URL',
    keywords: ['hooks.slack.com/'],
    pattern: String.raw`hooks\.slack\.com/[a-z]{8,9}/(?:[A-Z0-9]{1,24}/){2,3}([A-Za-z0-9]{16,})`,
    example: 'https://hooks.slack.com/services/T024BE7LD/B07QX3M1Z/<secret>',
  }),
  generated({
    id: 'discord-webhook',
    format: 'Discord webhook URL',
    keywords: ['/webhooks/'],
    pattern: String.raw`/webhooks/\d{17,20}/([\w-]{30,})`,
    example: 'https://discord.com/api/webhooks/109876543210987654/<secret>',
  }),
  generated({
    id: 'teams-webhook',
    format: 'Microsoft Teams incoming webhook URL',
    keywords: ['/IncomingWebhook/'],
    pattern: String.raw`/IncomingWebhook/([A-Za-z0-9]{32}[\w/-]{0,120})`,
    example: 'https://corp.webhook.office.com/webhookb2/id/IncomingWebhook/<secret>',
  }),
  generated({
    id: 'zapier-webhook',
    format: 'Zapier catch hook URL',
    keywords: ['/hooks/catch/'],
    pattern: String.raw`/hooks/catch/\d{1,12}/(\w{6,})`,
    example: 'https://hooks.zapier.com/hooks/catch/4821937/<secret>',
  }),
  generated({
    id: 'lark-webhook',
    format: 'Lark or Feishu bot webhook URL',
    keywords: ['/bot/v2/hook/'],
    pattern: String.raw`/bot/v2/hook/([\w-]{30,})`,
    example: 'https://open.larksuite.com/open-apis/bot/v2/hook/<secret>',
  }),
  generated({
    id: 'rpc-url-key',
    format: 'Infura or Alchemy endpoint URL',
    keywords: ['infura.io/', 'alchemy.com/'],
    pattern: String.raw`(?:infura\.io/(?:ws/)?v3|alchemy\.com/v2)/([\w-]{20,})`,
    example: 'https://mainnet.infura.io/v3/<secret>',
  }),
  generated({
    id: 'bearer-token',
    format: 'Bearer credentials (RFC 6750)',
    keywords: ['Bearer ', 'bearer ', 'BEARER '],
    pattern: String.raw`\w{6} +([\w.~+/|:-]{11,}[\w+/-]=*)`,
    example: 'Authorization: Bearer <secret>',
  }),
  generated({
    id: 'authorization-header',
    format: 'HTTP Authorization header of any scheme (RFC 9110)',
    keywords: ['uthorization', 'UTHORIZATION'],
    pattern: String.raw`\w{12}["'\]]{0,2} {0,2}(?:[:=,]|=>)? {0,8}["'\x60[]{0,2}(?:[A-Za-z][\w-]{1,20} )?([\w.~+/:-]{11,}[\w+/-]=*)(?![\w(=+/-])`,
    example: 'Authorization: Basic <secret>',
  }),
  chosen({
    id: 'curl-password',
    format: 'curl --user or --proxy-user',
    keywords: [' -u', '\t-u', '--user', '--proxy-user'],
    pattern: String.raw`(?:\s-u ?|--(?:proxy-)?user[ =])(?=\S{1,128}:\S{3})(?<=\bcurl\b[^|;]{0,400})["']?[\w.@+/$-]{1,128}:(${WORD})`,
    example: 'curl -u deploy:<secret> https://repo.internal',
  }),
  generated({
    id: 'curl-token',
    format: 'curl --user with a key and an empty password',
    keywords: [' -u '],
    pattern: String.raw` -u ["']?([\w-]{20,256}):["']?(?:\s|$)`,
    example: 'curl https://api.internal -u <secret>:',
  }),
  chosen({
    id: 'mysql-password',
    format: 'MySQL and MariaDB clients, -p',
    keywords: ['mysql', 'mariadb'],
    pattern: `(?:mysql|mariadb)[a-z-]{0,8}${ARGUMENTS}-p${ARGUMENT}`,
    example: 'mysql -u root -p<secret> shop',
  }),
  chosen({
    id: 'login-password',
    format: 'sshpass, mongosh and login subcommands, -p',
    keywords: ['sshpass', 'mongo', ' login '],
    pattern: `(?:sshpass|mongo(?:sh|dump|restore|export|import)?|(?<=docker|podman|az|oc|cf|registry) login)${ARGUMENTS}-p ?${ARGUMENT}`,
    example: 'docker login -u ci -p <secret> registry.internal',
  }),
  chosen({
    id: 'stdin-password',
    format: 'Password piped to --password-stdin or sudo -S',
    keywords: ['--password-stdin', 'sudo -S'],
    pattern: String.raw`(?<=echo (?:-n )?["']?(${WORD})["']? \| [^\n|]{0,160})(?:--password-stdin|sudo -S)`,
    example: 'echo "<secret>" | docker login -u ci --password-stdin',
  }),
  chosen({
    id: 'account-password',
    format: 'htpasswd -b, ssh-keygen -N and the OpenLDAP clients, -w',
    keywords: ['htpasswd -', 'ssh-keygen ', 'ldap'],
    pattern: `(?:htpasswd -[a-zA-Z]{0,4}b[a-zA-Z]{0,4}(?: [^ ]{1,200}){2}|ssh-keygen${ARGUMENTS}-N|ldap(?:search|add|modify|delete|whoami)${ARGUMENTS}-w) ${ARGUMENT}`,
    example: 'htpasswd -b users deploy <secret>',
  }),
  chosen({
    id: 'chpasswd-password',
    format: 'User and password piped to chpasswd',
    keywords: ['chpasswd'],
    pattern: String.raw`(?<=\w:(${WORD})["']? ?\| ?(?:sudo )?)chpasswd`,
    example: 'echo "root:<secret>" | chpasswd',
  }),
  chosen({
    id: 'sqlcmd-password',
    format: 'sqlcmd and Mosquitto clients, -P',
    keywords: ['sqlcmd', 'mosquitto_'],
    pattern: `(?:sqlcmd|mosquitto_[ps]ub)${ARGUMENTS}-P ?${ARGUMENT}`,
    example: 'sqlcmd -S db -U sa -P <secret>',
  }),
  chosen({
    id: 'redis-password',
    format: 'redis-cli -a, and requirepass or masterauth in redis.conf',
    keywords: ['redis-cli', 'requirepass', 'masterauth'],
    pattern: `(?:redis-cli${ARGUMENTS}-a|requirepass|masterauth) ${ARGUMENT}`,
    example: 'redis-cli -h cache -a <secret> ping',
  }),
  chosen({
    id: 'openssl-password',
    format: 'OpenSSL pass phrase argument',
    keywords: [' pass:'],
    pattern: `(?<=-pass(?:in|out|word)?) pass:${ARGUMENT}`,
    example: 'openssl pkcs12 -export -passout pass:<secret>',
  }),
  chosen({
    id: 'sql-password',
    format: 'SQL IDENTIFIED BY',
    keywords: ['IDENTIFIED ', 'identified '],
    pattern: String.raw`(?:IDENTIFIED|(?<=['"\x60] |user \w{1,64} )identified) (?:(?:WITH|with) \w{1,40} )?(?:BY|by) ${QUOTED}`,
    example: "CREATE USER app IDENTIFIED BY '<secret>';",
  }),
  chosen({
    id: 'powershell-password',
    format: 'PowerShell ConvertTo-SecureString',
    keywords: ['ConvertTo-SecureString '],
    pattern: `ConvertTo-SecureString (?:-String )?${QUOTED}`,
    example: 'ConvertTo-SecureString "<secret>" -AsPlainText',
  }),
  chosen({
    id: 'basic-auth-password',
    format: 'User and password pair of an HTTP client',
    keywords: ['auth=(', 'auth = (', 'BasicAuth(', 'Credential(', 'Credentials(', '.login('],
    pattern: String.raw`[\w.= ]{5,11}\(["'][^"'\n]{1,128}["'], ?${QUOTED}\)`,
    example: 'requests.get(url, auth=("deploy", "<secret>"))',
  }),
  chosen({
    id: 'netrc-password',
    format: '.netrc entry',
    keywords: ['machine '],
    pattern: String.raw`machine [\w.:-]{1,128}\s(?:[^\n]{0,80}\s)?login \S{1,128}\s(?:[^\n]{0,80}\s)?password (${WORD})`,
    example: 'machine api.internal login deploy password <secret>',
  }),
  chosen({
    id: 'pgpass-password',
    format: 'PostgreSQL password file line',
    keywords: [':543', ':6432:', ':6543:', ':*:'],
    pattern: String.raw`(?<=(?:^|[^\w./-])(?:[\w./-]{1,128}|\*)):(?:543\d|6432|6543|\*):(?:[\w-]{1,64}|\*):(?:[\w.@-]{1,64}|\*):(${WORD})`,
    example: 'db.internal:5432:shop:app:<secret>',
  }),
  generated({
    id: 'jwk-private-part',
    format: 'Private members of a JSON Web Key (RFC 7518)',
    keywords: ['"d"', '"p"', '"q"', '"k"', '"dp"', '"dq"', '"qi"'],
    pattern: String.raw`"\w{1,2}": ?"([\w-]{32,})"`,
    example: '{"kty": "EC", "d": "<secret>"}',
  }),
  generated({
    id: 'kubeconfig-key',
    format: 'client-key-data in a kubeconfig',
    keywords: ['client-key-data'],
    pattern: 'client-key-data"?: "?([A-Za-z0-9+/]{32,}={0,2})',
    example: 'client-key-data: <secret>',
  }),
];

/**
 * How a secret file is shown:
 * - `settings`: names with values, as in dotenv, INI, TOML, YAML and properties files
 * - `json`, `xml`: the structure, with values masked
 * - `fields`: one record a line, of which the password is masked
 * - `armoured`: the armour of a key, with its body masked
 * - `lines`: every line is a secret
 * - `opaque`: withheld
 */
export type FileFormat = 'settings' | 'json' | 'xml' | 'fields' | 'armoured' | 'lines' | 'opaque';

export interface SecretFile {
  readonly id: string;
  readonly description: string;
  readonly format: FileFormat;
  /** Matched against the end of a path, in any case. `*` stands for any part of one name. */
  readonly globs: readonly string[];
}

function file(id: string, description: string, format: FileFormat, globs: string): SecretFile {
  return { id, description, format, globs: globs.split(', ') };
}

/** The first match counts. */
export const secretFiles: readonly SecretFile[] = [
  file('dotenv', 'environment file', 'settings', '.env, .env.*, .env-*, .env_*, *.env, .flaskenv'),
  file('direnv', 'direnv file', 'settings', '.envrc, .envrc.*'),
  file('wrangler-vars', 'Cloudflare Workers secrets', 'settings', '.dev.vars, .dev.vars.*'),
  file(
    'secrets-settings',
    'secrets file',
    'settings',
    '.secrets, secrets.yml, secrets.yaml, secrets.toml, .secrets.toml, secrets.ini, secrets.properties',
  ),
  file('secrets-json', 'secrets file', 'json', 'secrets.json, .secrets.json, local.settings.json'),
  file('aws-credentials', 'AWS credentials', 'settings', '.aws/credentials'),
  file('aws-cache', 'AWS session cache', 'json', '.aws/sso/cache/*.json, .aws/cli/cache/*.json'),
  file('s3-config', 'S3 client configuration', 'settings', '.s3cfg, .boto'),
  file('s3fs-password', 's3fs password file', 'lines', '.passwd-s3fs, passwd-s3fs'),
  file(
    'gcp-credentials',
    'Google Cloud credentials',
    'json',
    'application_default_credentials.json, legacy_credentials/*/adc.json',
  ),
  file(
    'gcp-service-account',
    'Google service account key',
    'json',
    'service-account*.json, service_account*.json, serviceaccountkey.json, *-firebase-adminsdk-*.json',
  ),
  file('gcp-token-store', 'gcloud token database', 'opaque', 'gcloud/credentials.db, gcloud/access_tokens.db'),
  file('oauth-client', 'OAuth client secret', 'json', 'client_secret*.json'),
  file(
    'azure-tokens',
    'Azure token cache',
    'json',
    '.azure/accesstokens.json, msal_token_cache.json, service_principal_entries.json',
  ),
  file('azure-publish', 'Azure publish profile', 'xml', '*.publishsettings'),
  file('doctl', 'DigitalOcean CLI configuration', 'settings', 'doctl/config.yaml'),
  file('fly', 'Fly.io CLI configuration', 'settings', '.fly/config.yml'),
  file('vercel', 'Vercel CLI login', 'json', 'com.vercel.cli/auth.json'),
  file('firebase', 'Firebase CLI login', 'json', 'configstore/firebase-tools.json'),
  file('databricks', 'Databricks CLI configuration', 'settings', '.databrickscfg'),
  file('rclone', 'rclone configuration', 'settings', 'rclone.conf, .rclone.conf'),
  file(
    'kubeconfig',
    'Kubernetes client configuration',
    'settings',
    '.kube/config, kubeconfig, kubeconfig.yaml, *.kubeconfig',
  ),
  file(
    'docker',
    'container registry login',
    'json',
    '.docker/config.json, .dockercfg, .dockerconfigjson, containers/auth.json',
  ),
  file('mounted-secret', 'mounted container secret', 'lines', 'run/secrets/*, serviceaccount/token'),
  file('terraform-credentials', 'Terraform login', 'json', 'credentials.tfrc.json'),
  file('terraform-config', 'Terraform CLI configuration', 'settings', '.terraformrc, terraform.rc'),
  file('terraform-variables', 'Terraform variables', 'settings', 'terraform.tfvars, *.auto.tfvars, secret*.tfvars'),
  file('terraform-state', 'Terraform state', 'json', '*.tfstate, *.tfstate.backup'),
  file('pulumi', 'Pulumi login', 'json', '.pulumi/credentials.json'),
  file('carryon-key', "key of carryon's vault", 'opaque', 'vault/key'),
  file('vault-token', 'Vault token', 'lines', '.vault-token'),
  file(
    'ansible-password',
    'Ansible Vault password',
    'lines',
    '.vault_pass, .vault_pass.txt, .vault-pass, .vault_password',
  ),
  file('npmrc', 'npm configuration', 'settings', '.npmrc'),
  file('pypirc', 'Python package index login', 'settings', '.pypirc, pypoetry/auth.toml'),
  file('gem-credentials', 'RubyGems credentials', 'settings', '.gem/credentials, gem/credentials'),
  file('cargo-credentials', 'Cargo credentials', 'settings', '.cargo/credentials, .cargo/credentials.toml'),
  file('composer-auth', 'Composer credentials', 'json', '.composer/auth.json, composer/auth.json'),
  file('maven-settings', 'Maven settings', 'xml', '.m2/settings.xml, .m2/settings-security.xml'),
  file(
    'gradle-properties',
    'Gradle user or signing properties',
    'settings',
    '.gradle/gradle.properties, keystore.properties, key.properties',
  ),
  file('git-credentials', 'Git credential store', 'fields', '.git-credentials, git/credentials'),
  file(
    'forge-cli',
    'GitHub or GitLab CLI login',
    'settings',
    'gh/hosts.yml, GitHub CLI/hosts.yml, glab-cli/config.yml, .config/hub',
  ),
  file('netrc', 'netrc file', 'fields', '.netrc, _netrc, .authinfo'),
  file('pgpass', 'PostgreSQL password file', 'fields', '.pgpass, pgpass.conf'),
  file(
    'database-client',
    'database client configuration',
    'settings',
    '.my.cnf, .pg_service.conf, .dbt/profiles.yml, .snowsql/config',
  ),
  file('mysql-login', 'MySQL login path file', 'opaque', '.mylogin.cnf'),
  file('password-hashes', 'password hashes', 'fields', '.htpasswd, htpasswd, etc/shadow, etc/gshadow'),
  file('rails-key', 'Rails master key', 'lines', 'config/master.key, config/credentials/*.key'),
  file('sentry', 'Sentry CLI configuration', 'settings', '.sentryclirc'),
  file('huggingface', 'Hugging Face token', 'lines', 'huggingface/token, .huggingface/token'),
  file('kaggle', 'Kaggle credentials', 'json', 'kaggle.json'),
  file(
    'agent-login',
    'coding agent login',
    'json',
    '.codex/auth.json, agent/auth.json, .gemini/oauth_creds.json, github-copilot/apps.json',
  ),
  file('credentials-json', 'credentials file', 'json', 'credentials.json, .credentials.json'),
  file(
    'ssh-key',
    'SSH private key',
    'armoured',
    'id_rsa, id_dsa, id_ecdsa, id_ed25519, id_*_sk, .ssh/id_*, ssh_host_*_key, *.ppk',
  ),
  file('pem-key', 'private key', 'armoured', '*.key, *.pem, *.p8'),
  file('age-keys', 'age identities', 'lines', 'age/keys.txt'),
  file('wireguard', 'WireGuard configuration', 'settings', 'wireguard/*.conf, wg0.conf'),
  file('key-store', 'key store', 'opaque', '*.p12, *.pfx, *.jks, *.jceks, *.keystore, *.bks'),
  file('kerberos', 'Kerberos keytab or ticket cache', 'opaque', '*.keytab, krb5cc_*'),
  file('gnupg', 'GnuPG secret keyring', 'opaque', 'secring.gpg'),
  file(
    'password-manager',
    'password database',
    'opaque',
    '*.kdbx, *.kdb, *.psafe3, *.1pux, *.keychain, *.keychain-db, *.keyring',
  ),
  file(
    'browser-logins',
    'browser login store',
    'opaque',
    'Default/Login Data, Default/Cookies, key4.db, cookies.sqlite',
  ),
  file('wallet', 'cryptocurrency wallet', 'opaque', 'wallet.dat, solana/id.json, keystore/UTC--*'),
];
